#include "vplan/interp/samples.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/interp/explorer.h"
#include "vplan/interp/trip_solver.h"

namespace vplan {
namespace {

using interp::DrawContext;
using interp::Exploration;
using interp::PointerInto;
using interp::Random;
using interp::Scenario;
using interp::Style;
using interp::Survey;
using interp::Temper;

// Every sample is run again after every pass, so no more are made once they take this many steps.
constexpr uint64_t kStepBudget = 60'000;
constexpr uint64_t kMostTrips = 1 << 17;

// A sample with what it came from, so that it can be varied.
struct Found {
  Scenario scenario;
  Sample sample;
};

class Generator {
 public:
  Generator(const VPlan& plan, unsigned lanes, unsigned vscale, uint64_t seed)
      : survey_(plan), interpreter_(plan), lanes_(lanes), vscale_(vscale), random_(seed) {}

  SampleSet Generate() && {
    const uint64_t n = lanes_;
    constexpr Temper kTame = Temper::kTame;
    constexpr Temper kVaried = Temper::kVaried;
    constexpr Temper kWild = Temper::kWild;
    // The most telling come first.
    const std::pair<uint64_t, Temper> wishes[] = {
        {n + 1, kTame}, {2 * n + n / 2 + 1, kVaried}, {1, kVaried},   {n, kWild},
        {n - 1, kTame}, {2 * n - 1, kWild},           {n, kVaried},   {2 * n, kWild},
        {2, kWild},     {n / 2 + 1, kVaried},         {n + 2, kWild}, {3 * n + 2, kTame}};
    for (auto [trips, temper] : wishes) {
      if (steps_ > kStepBudget && set_.samples.size() >= 2) break;
      if (std::optional<Found> found = Find(trips, temper)) Keep(std::move(found->sample));
      if (set_.samples.empty() && failures_ > 60) break;
    }
    // Few lanes make short runs, which leave room for more kinds of data.
    for (int i = 0; i < 16 && steps_ < kStepBudget / 4 && !set_.samples.empty(); ++i) {
      const uint64_t trips = n + random_.Below(2 * n + 2);
      if (std::optional<Found> found = Find(trips, random_.Pick({kVaried, kWild}))) {
        Keep(std::move(found->sample));
      }
    }
    if (!set_.samples.empty()) {
      AddOverlaps();
      AddPoison();
    }
    return std::move(set_);
  }

  SampleSet GenerateLong(uint64_t trips) && {
    for (int i = 0; i < 4 && steps_ < kStepBudget; ++i) {
      std::optional<Found> found = Find(trips + random_.Below(trips / 8 + 1), Temper::kVaried);
      if (found) Keep(std::move(found->sample));
    }
    return std::move(set_);
  }

  // Grows tamer with each failure. Gives the run that came nearest to `trips`.
  std::optional<Found> Find(uint64_t trips, Temper temper) {
    constexpr int kAttempts = 12;
    if (survey_.max_trips != 0) trips = std::min(trips, survey_.max_trips);
    trips = std::max<uint64_t>(trips, 1);
    std::optional<Found> best;
    uint64_t best_miss = UINT64_MAX;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const Temper limit = attempt < 4   ? Temper::kWild
                           : attempt < 6 ? Temper::kVaried
                                         : Temper::kTame;
      std::optional<Found> found = Attempt(trips, std::min(temper, limit));
      if (!found) continue;
      const uint64_t miss = llvm::AbsoluteDifference(found->sample.trips, trips);
      const bool inexact = !found->sample.exact && temper != Temper::kWild;
      const bool is_long = found->sample.outcome.steps > kStepBudget / 2;
      if (2 * miss + inexact < best_miss) {
        best_miss = 2 * miss + inexact;
        best = std::move(found);
      }
      if (best_miss == 0 || is_long || (!survey_.searches && !inexact && attempt >= 2)) break;
    }
    return best;
  }

 private:
  void Keep(Sample sample) {
    steps_ += sample.outcome.steps;
    set_.samples.push_back(std::move(sample));
  }

  std::optional<Found> Try(const Scenario& scenario) {
    Exploration exploration = Explore(survey_, interpreter_, scenario);
    if (exploration.sample) return Found{scenario, std::move(*exploration.sample)};
    set_.last_failure = exploration.failure;
    ++failures_;
    return std::nullopt;
  }

  int64_t AlignOf(const VPValue* pointer) const {
    return survey_.streams.contains(pointer) ? survey_.streams.find(pointer)->second.align : 1;
  }

  Scenario DrawScenario(uint64_t trips, Temper temper) {
    Scenario scenario{.lanes = lanes_, .trips = trips, .seed = random_.Next()};
    scenario.inputs.vscale = vscale_;
    const DrawContext context{survey_, lanes_, trips};
    uint64_t arena = 0;
    for (const VPExternalDef* input : survey_.inputs) {
      Lane& value = scenario.inputs.live_ins[input->description().name];
      if (input->scalar_type()->isPointerTy()) {
        const int64_t align = std::max<int64_t>(AlignOf(input), temper == Temper::kTame ? 16 : 1);
        value = {llvm::APInt(kIndexBits, PointerInto(++arena) + align * random_.Between(-40, 40))};
      } else {
        const Style style = ChooseStyle(survey_, input, temper, random_);
        value = Draw(style, input->scalar_type(), context, random_);
      }
    }
    for (const VPRecipe* recipe : RecipesIn(survey_.plan.root())) {
      if (!recipe->MayRead()) continue;
      scenario.styles[recipe] = ChooseStyle(survey_, recipe->result(), temper, random_);
    }
    return scenario;
  }

  std::optional<Found> Attempt(uint64_t trips, Temper temper) {
    Scenario scenario = DrawScenario(trips, temper);
    // Half of the searches end before their count does.
    const uint64_t spare = survey_.searches && random_.OneIn(2) ? 1 + random_.Below(lanes_) : 0;
    SolveForTrips(survey_, trips + spare, scenario.inputs, random_);
    const std::optional<uint64_t> counted = CountedTrips(survey_, scenario.inputs);
    if (counted && !survey_.searches) {
      // A long run is the last resort, for a count that no live-in shortens.
      const bool has_choice = !set_.samples.empty() && set_.samples.front().trips < *counted / 8;
      if (*counted > (has_choice ? 8 * trips + 64 : kMostTrips)) {
        set_.last_failure = "a loop that runs for too long";
        return std::nullopt;
      }
      scenario.trips = *counted;
    }
    if (!survey_.searches) return Try(scenario);
    scenario.trips = std::min(trips, counted.value_or(trips));
    std::optional<Found> found = SteerSearch(scenario);
    return found ? MoveToPageEdges(std::move(*found)) : std::nullopt;
  }

  // Learns from short runs which seeds keep the loop going and which end it, and strings them
  // together so that it ends in the last of the iterations that are wanted.
  std::optional<Found> SteerSearch(Scenario scenario) {
    constexpr int kProbes = 10;
    constexpr size_t kEnoughSeeds = 8;
    std::vector<uint64_t> staying;
    std::vector<uint64_t> leaving;
    std::optional<Found> best;
    for (int probe = 0; probe < kProbes && staying.size() < kEnoughSeeds; ++probe) {
      scenario.seed = random_.Next();
      std::optional<Found> found = Try(scenario);
      if (!found) return best;
      const uint64_t trips = found->sample.trips;
      if (trips >= scenario.trips) return found;
      for (uint64_t i = 0; i < trips; ++i) {
        (i + 1 < trips ? staying : leaving).push_back(scenario.SeedOf(i));
      }
      if (!best || trips > best->sample.trips) best = std::move(found);
    }
    for (int round = 0; round < kProbes && !staying.empty(); ++round) {
      std::vector<uint64_t>& seeds = scenario.iteration_seeds;
      while (seeds.size() + 1 < scenario.trips) seeds.push_back(random_.Pick(staying));
      seeds.push_back(random_.Pick(random_.OneIn(4) ? staying : leaving));
      std::optional<Found> found = Try(scenario);
      if (!found) break;
      const uint64_t trips = found->sample.trips;
      if (trips >= scenario.trips) return found;
      std::erase(staying, seeds[trips - 1]);
      seeds.resize(trips - 1);
      if (trips > best->sample.trips) best = std::move(found);
    }
    return best;
  }

  uint64_t AddressOf(const Scenario& scenario, const VPValue* pointer) const {
    const std::string& name = cast<VPExternalDef>(pointer)->description().name;
    return scenario.inputs.live_ins.at(name).AsUnsigned();
  }

  // Moves all pointers into the object of `pointer`, by no more than keeps it aligned.
  void MoveObject(Scenario& scenario, const VPValue* pointer, uint64_t distance) const {
    const uint64_t arena = Memory::ArenaOf(AddressOf(scenario, pointer));
    for (const VPExternalDef* input : survey_.inputs) {
      if (input->scalar_type()->isPointerTy() &&
          Memory::ArenaOf(AddressOf(scenario, input)) == arena) {
        scenario.inputs.live_ins[input->description().name].bits +=
            llvm::alignDown(distance, AlignOf(pointer));
      }
    }
  }

  const Memory::Object* ObjectOf(const Found& found, const VPValue* pointer) const {
    if (!llvm::is_contained(survey_.inputs, pointer)) return nullptr;
    return found.sample.inputs.memory.ObjectNear(AddressOf(found.scenario, pointer));
  }

  // Reading ahead goes wrong only where an object ends with its page.
  std::optional<Found> MoveToPageEdges(Found found) {
    Scenario moved = found.scenario;
    for (const auto& [pointer, stream] : survey_.streams) {
      const Memory::Object* object = ObjectOf(found, pointer);
      if (!object || random_.OneIn(4)) continue;
      const uint64_t edge = random_.OneIn(3) ? object->begin : object->end;
      MoveObject(moved, pointer, -edge % kPageBytes);
    }
    std::optional<Found> result = Try(moved);
    return result && result->sample.trips == found.sample.trips ? result : found;
  }

  // Lays one object over another, at the distances where guards change their answer.
  void AddOverlaps() {
    std::vector<std::pair<const VPValue*, const VPValue*>> pairs;
    for (const auto* a = survey_.streams.begin(); a != survey_.streams.end(); ++a) {
      for (const auto* b = std::next(a); b != survey_.streams.end(); ++b) {
        if (!survey_.AreDisjoint(a->second, b->second)) pairs.emplace_back(a->first, b->first);
      }
    }
    constexpr size_t kPlacements = 12;
    const size_t wanted = kPlacements * std::min<size_t>(pairs.size(), 3);
    const uint64_t budget = steps_ + kStepBudget;
    std::optional<Found> apart;
    for (size_t i = 0; i < wanted && steps_ < budget; ++i) {
      if (i % 4 == 0) apart = Find(lanes_ + random_.Pick({0, 1, 1, 2}), Temper::kTame);
      if (!apart) continue;
      // All placements of a few pairs, or some of many.
      const auto [a, b] = pairs.size() <= 3 ? pairs[i / kPlacements] : random_.Pick(pairs);
      AddOverlap(*apart, a, b, i % kPlacements);
    }
  }

  void AddOverlap(const Found& apart, const VPValue* a, const VPValue* b, size_t placement) {
    const Memory::Object* fixed = ObjectOf(apart, a);
    const Memory::Object* moving = ObjectOf(apart, b);
    if (!fixed || !moving || fixed == moving) return;
    const uint64_t element = survey_.streams.find(a)->second.element_bytes;
    const uint64_t starts = fixed->begin - moving->begin;
    const uint64_t within = 1 + random_.Below(lanes_);
    const uint64_t distances[] = {starts + element,
                                  starts - element,
                                  starts + (lanes_ - 1) * element,
                                  starts - (lanes_ - 1) * element,
                                  starts + lanes_ * element,
                                  starts - lanes_ * element,
                                  starts,
                                  starts + within * AlignOf(b),
                                  starts - within * AlignOf(b),
                                  fixed->end - moving->begin - AlignOf(b),
                                  fixed->begin - moving->end + AlignOf(b),
                                  AddressOf(apart.scenario, a) - AddressOf(apart.scenario, b)};
    Scenario scenario = apart.scenario;
    MoveObject(scenario, b, distances[placement]);
    if (std::optional<Found> found = Try(scenario)) {
      found->sample.overlaps = true;
      Keep(std::move(found->sample));
    }
  }

  // A live-in may be poison while a condition keeps the source from using it.
  void AddPoison() {
    constexpr size_t kMostTries = 8;
    std::vector<const VPExternalDef*> suspects;
    for (const VPExternalDef* input : survey_.inputs) {
      if (survey_.PurposesOf(input) & ~interp::kForCount) suspects.push_back(input);
    }
    const uint64_t budget = steps_ + kStepBudget / 8;
    for (size_t i = 0; i < std::min(kMostTries, 2 * suspects.size()) && steps_ < budget; ++i) {
      Scenario scenario = DrawScenario(lanes_ + 1, Temper::kTame);
      const Style style = i % 2 == 0 ? Style::kRare : Style::kPositive;
      for (auto& entry : scenario.styles) entry.second = style;
      SolveForTrips(survey_, scenario.trips, scenario.inputs, random_);
      scenario.inputs.live_ins[random_.Pick(suspects)->description().name].poison = true;
      if (auto sample = Explore(survey_, interpreter_, scenario).sample) Keep(std::move(*sample));
    }
  }

  const Survey survey_;
  Interpreter interpreter_;
  const uint64_t lanes_;
  const unsigned vscale_;
  Random random_;
  SampleSet set_;
  uint64_t steps_ = 0;
  unsigned failures_ = 0;
};

std::string DescribeObject(const Memory& memory, const Memory::Object& object) {
  constexpr uint64_t kShownBytes = 32;
  const uint64_t size = object.end - object.begin;
  std::string text = llvm::formatv("{0} bytes at {1:x}:", size, object.begin);
  for (uint64_t i = 0; i < std::min(size, kShownBytes); ++i) {
    const Memory::Byte byte = memory.Get(object.begin + i);
    text += " " + (byte.marks & Memory::kSet ? llvm::toHex({byte.value}, true) : "..");
  }
  return text + (size > kShownBytes ? " and more\n" : "\n");
}

}  // namespace

SampleSet GenerateSamples(const VPlan& plan, unsigned lanes, unsigned vscale, uint64_t seed) {
  return Generator(plan, std::max(lanes, 1U), vscale, seed).Generate();
}

SampleSet GenerateLongSamples(const VPlan& plan, unsigned trips) {
  return Generator(plan, 4, 1, 0).GenerateLong(trips);
}

std::optional<Sample> GenerateSimpleSample(const VPlan& plan, uint64_t trips, unsigned vscale) {
  std::optional<Found> found = Generator(plan, 4, vscale, 0).Find(trips, Temper::kTame);
  return found ? std::optional(std::move(found->sample)) : std::nullopt;
}

std::string DescribeInputs(const VPlan& plan, const Inputs& inputs) {
  std::string text;
  for (const LiveIn* live_in : plan.Inputs()) {
    auto value = inputs.live_ins.find(live_in->name);
    if (value == inputs.live_ins.end()) continue;
    text += live_in->name + " = " + FormatLane(value->second, live_in->type) + "\n";
  }
  if (inputs.vscale != 1) text += llvm::formatv("vscale = {0}\n", inputs.vscale);
  for (const auto& [arena, object] : inputs.memory.objects()) {
    text += DescribeObject(inputs.memory, object);
  }
  return text;
}

}  // namespace vplan
