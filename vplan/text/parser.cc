#include "vplan/text/parser.h"

#include "llvm/ADT/MapVector.h"
#include "vplan/text/literals.h"
#include "vplan/text/printer.h"
#include "vplan/text/recipe_parser.h"
#include "vplan/text/scanner.h"
#include "vplan/text/spellings.h"
#include "vplan/text/version1.h"
#include "vplan/verifier/verifier.h"

namespace vplan {
namespace {

using text::Cite;
using text::Scanner;

template <typename T, size_t N>
T ParseKeyword(Scanner& scanner, const text::Spelling<T> (&table)[N]) {
  std::string choices;
  for (const auto& [value, word] : table) {
    if (scanner.AcceptWord(word)) return value;
    choices += (choices.empty() ? "" : ", ") + word.str();
  }
  scanner.Expected("one of " + choices);
  return table[0].first;
}

void ParseValue(Scanner& scanner, unsigned& value) { value = scanner.Unsigned(UINT32_MAX); }
void ParseValue(Scanner& scanner, uint64_t& value) { value = scanner.Unsigned(UINT64_MAX); }
void ParseValue(Scanner& scanner, llvm::ElementCount& value) { value = text::ParseCount(scanner); }
void ParseValue(Scanner& scanner, LoopKind& value) {
  value = ParseKeyword(scanner, text::kLoopKinds);
}
void ParseValue(Scanner& scanner, Duty& value) { value = ParseKeyword(scanner, text::kDuties); }
void ParseValue(Scanner& scanner, std::optional<bool>& value) {
  constexpr text::Spelling<bool> kTruth[] = {{true, "true"}, {false, "false"}};
  value = ParseKeyword(scanner, kTruth);
}
void ParseValue(Scanner& scanner, std::vector<TripShare>& shares) {
  constexpr size_t kMostShares = 256;
  shares.clear();
  scanner.Expect("(");
  do {
    const uint64_t trips = scanner.Unsigned(UINT32_MAX);
    scanner.Expect(":");
    const uint64_t runs = scanner.Unsigned(UINT64_MAX);
    if (trips == 0 || runs == 0) scanner.Expected("a trip count and its runs, both above 0");
    shares.push_back({trips, runs});
  } while (shares.size() < kMostShares && scanner.Accept(","));
  scanner.Expect(")");
}

// Reads one `key` or `key=value` into `record`.
template <typename Record>
void ParseField(Scanner& scanner, Record& record) {
  bool found = false;
  std::string choices;
  text::ForEachField(record, [&](const char* key, auto member) {
    choices += (choices.empty() ? "" : ", ") + std::string(key);
    if (found || !scanner.AcceptWord(key)) return;
    found = true;
    if constexpr (std::is_same_v<decltype(member), bool Record::*>) {
      record.*member = true;
    } else {
      scanner.Expect("=");
      ParseValue(scanner, record.*member);
    }
  });
  if (!found) scanner.Expected("one of " + choices);
}

// Reads one plan: its declarations and its blocks.
class PlanParser {
 public:
  PlanParser(Scanner& scanner, VPlan& plan)
      : scanner_(scanner), plan_(plan), recipes_(scanner, plan) {}

  void Parse() {
    const Scanner::Position start = scanner_.Here();
    scanner_.ExpectWord("plan");
    if (!scanner_.At("{")) plan_.info().function = scanner_.Name();
    scanner_.Expect("{");
    while (scanner_.NextLine() && !AtHeading() && !scanner_.At("}")) ParseDeclaration();
    ParseBlocks(plan_.root(), 0);
    if (scanner_.ok()) ConnectBlocks();
    if (scanner_.ok()) recipes_.ResolveOperands();
    if (!scanner_.ok()) return;
    text::InferDuties(plan_);
    if (const std::optional<VerifierError> error = Verify(plan_)) {
      const auto block = blocks_.find(const_cast<VPBlock*>(error->block));
      scanner_.Fail(error->recipe            ? recipes_.PositionOf(error->recipe)
                    : block != blocks_.end() ? block->second.position
                                             : start,
                    error->message);
    }
  }

 private:
  using BlockNames = std::vector<std::pair<std::string, Scanner::Position>>;

  struct BlockText {
    Scanner::Position position = 0;
    BlockNames predecessors;
    BlockNames successors;
    VPBlock* next = nullptr;  // The successor if none is named.
  };

  void ParseDeclaration() {
    PlanInfo& info = plan_.info();
    const llvm::StringRef word = scanner_.PeekWord();
    if (const auto member = text::Lookup(text::kInfoStrings, word)) {
      scanner_.Accept(word);
      info.** member = scanner_.String();
    } else if (const auto separation = text::Lookup(text::kSeparations, word)) {
      scanner_.Accept(word);
      const int64_t first = scanner_.Integer(0, INT64_MAX);
      scanner_.ExpectWord("from");
      do {
        plan_.Separate(first, scanner_.Integer(0, INT64_MAX), *separation);
      } while (scanner_.Accept(","));
    } else if (scanner_.AcceptWord("phase")) {
      info.phase = ParseKeyword(scanner_, text::kPhases);
    } else if (scanner_.AcceptWord("established")) {
      while (!scanner_.AtLineEnd()) info.established |= ParseKeyword(scanner_, text::kProperties);
    } else if (scanner_.AcceptWord("hints")) {
      while (!scanner_.AtLineEnd()) ParseField(scanner_, info.hints);
    } else if (scanner_.AcceptWord("live-in")) {
      ParseLiveIns();
    } else if (scanner_.AcceptWord("variant")) {
      VectorVariant& variant = info.variants.emplace_back();
      variant.scalar = ParseFunction();
      scanner_.Expect("->");
      variant.vector = ParseFunction();
      while (!scanner_.AtLineEnd()) ParseField(scanner_, variant);
    } else {
      scanner_.Expected("a declaration or the label of a block");
    }
    scanner_.ExpectLineEnd();
  }

  void ParseLiveIns() {
    std::vector<text::RecipeParser::Reference> names;
    do {
      const auto& name = names.emplace_back(recipes_.ParseReference());
      if (name.space != "ir" || name.nth != 1 || !name.literal.empty()) {
        scanner_.Fail(name.position, "a live-in is named as in ir<%n> or ir<@table>");
      }
    } while (scanner_.Accept(","));
    scanner_.Expect(":");
    LiveIn description{.type = text::ParseScalarType(scanner_, plan_.context())};
    if (names.size() == 1 && scanner_.AcceptWord("contents")) {
      description.contents = scanner_.String();
    }
    for (const auto& name : names) {
      description.name = name.name;
      if (scanner_.ok()) recipes_.Define(name, plan_.GetLiveIn(description));
    }
  }

  const LiveIn* ParseFunction() {
    const VPValue* value = recipes_.Require(recipes_.ParseReference());
    return value ? &cast<VPExternalDef>(value)->description() : nullptr;
  }

  bool AtHeading() {
    if (scanner_.At("<")) return true;
    if (scanner_.PeekWord().empty() && !scanner_.At("\"")) return false;
    const Scanner::Position start = scanner_.Here();
    scanner_.Name();
    const bool is_label = scanner_.At(":");
    scanner_.Rewind(start);
    return is_label;
  }

  BlockNames ParseBlockNames() {
    BlockNames names;
    do {
      const Scanner::Position position = scanner_.Here();
      names.emplace_back(scanner_.Name(), position);
    } while (scanner_.Accept(","));
    return names;
  }

  // Reads up to and including the closing brace.
  void ParseBlocks(VPRegionBlock& region, unsigned depth) {
    if (depth > kMaxRegionDepth) {
      return scanner_.Fail(scanner_.Here(),
                           "regions may nest at most " + llvm::Twine(kMaxRegionDepth) + " deep");
    }
    VPBlock* previous = nullptr;
    while (scanner_.NextLine() && !scanner_.At("}")) {
      if (!AtHeading()) return scanner_.Expected("the label of a block");
      VPBlock* block = ParseBlock(region, depth);
      if (previous) blocks_[previous].next = block;
      previous = block;
      if (scanner_.NextLine() && scanner_.Accept("->")) {
        blocks_[block].successors = ParseBlockNames();
        scanner_.ExpectLineEnd();
      }
    }
    scanner_.Expect("}");
  }

  VPBlock* ParseBlock(VPRegionBlock& region, unsigned depth) {
    const Scanner::Position position = scanner_.Here();
    VPBlock::Kind kind = VPBlock::Kind::kBasic;
    if (scanner_.Accept("<x1>")) {
      kind = VPBlock::Kind::kLoop;
    } else if (scanner_.Accept("<xVFxUF>")) {
      kind = VPBlock::Kind::kReplicate;
    } else if (scanner_.At("<")) {
      scanner_.Expected("'<x1>' or '<xVFxUF>'");
    }
    const std::string name = scanner_.Name();
    scanner_.Expect(":");
    VPBlock* block = kind == VPBlock::Kind::kBasic ? region.AddBasicBlock(name)
                                                   : cast<VPBlock>(region.AddRegion(kind, name));
    blocks_[block].position = position;
    if (!by_name_.try_emplace(name, block).second) {
      scanner_.Fail(position, "there is already a block named " + Cite(name));
    } else if (blocks_.size() > kMaxPlanRecipes) {
      scanner_.Fail(position,
                    "a plan may have at most " + llvm::Twine(kMaxPlanRecipes) + " blocks");
    }

    if (auto* inner = dyn_cast<VPRegionBlock>(block)) {
      if (inner->IsLoop()) ParseLoopHeading(*inner, position);
      scanner_.Expect("{");
      ParseBlocks(*inner, depth + 1);
      return block;
    }
    if (scanner_.Accept("<-")) blocks_[block].predecessors = ParseBlockNames();
    scanner_.ExpectLineEnd();
    while (scanner_.NextLine() && !scanner_.At("}") && !scanner_.At("->") && !AtHeading()) {
      recipes_.ParseRecipe(*cast<VPBasicBlock>(block));
    }
    return block;
  }

  void ParseLoopHeading(VPRegionBlock& loop, Scanner::Position position) {
    const auto values = loop.loop_values();
    for (auto [value, word] : llvm::zip(values, text::kLoopValues)) {
      recipes_.Define({.position = position, .space = word.str(), .name = loop.name()}, value);
    }
    while (!scanner_.AtLineEnd() && !scanner_.At("{")) {
      if (scanner_.AcceptWord("at")) {
        loop.loop().origin = text::ParseOrigin(scanner_);
      } else if (!scanner_.AcceptWord("materialized")) {
        ParseField(scanner_, loop.loop());
      } else if (!scanner_.Accept("=")) {
        for (VPLoopValue* value : values) value->Materialize(nullptr);
      } else {
        const auto* word = llvm::find(text::kLoopValues, scanner_.PeekWord());
        if (word == std::end(text::kLoopValues)) return scanner_.Expected("iv, vf, vfxuf or vtc");
        scanner_.Accept(*word);
        values[word - text::kLoopValues]->Materialize(nullptr);
      }
    }
  }

  llvm::SmallVector<VPBlock*> FindBlocks(const BlockNames& names) {
    llvm::SmallVector<VPBlock*> found;
    for (const auto& [name, position] : names) {
      if (VPBlock* block = by_name_.lookup(name)) {
        found.push_back(block);
      } else {
        scanner_.Fail(position, "there is no block named " + Cite(name));
      }
    }
    return found;
  }

  void ConnectBlocks() {
    for (const auto& [block, written] : blocks_) {
      for (VPBlock* successor : FindBlocks(written.successors)) block->AddSuccessor(successor);
      const auto* basic = dyn_cast<VPBasicBlock>(block);
      if (written.successors.empty() && written.next && !(basic && basic->terminator())) {
        block->AddSuccessor(written.next);
      }
    }
    for (const auto& [block, written] : blocks_) {
      if (written.predecessors.empty()) continue;
      const llvm::SmallVector<VPBlock*> order = FindBlocks(written.predecessors);
      llvm::SmallVector<VPBlock*> listed = order;
      llvm::SmallVector<VPBlock*> actual(block->predecessors());
      llvm::sort(listed);
      llvm::sort(actual);
      if (listed != actual) {
        return scanner_.Fail(written.position,
                             "these are not the predecessors of " + Cite(block->name()));
      }
      block->SetPredecessorOrder(order);
    }
  }

  Scanner& scanner_;
  VPlan& plan_;
  text::RecipeParser recipes_;
  llvm::MapVector<VPBlock*, BlockText> blocks_;
  llvm::StringMap<VPBlock*> by_name_;
};

void ParseVersion(Scanner& scanner) {
  const Scanner::Position position = scanner.Here();
  if (!scanner.AcceptWord("vplan")) {
    return scanner.Expected("the version line, 'vplan " + llvm::Twine(kPlanTextVersion) + "'");
  }
  if (const int64_t version = scanner.Integer(1, INT32_MAX); version > kPlanTextVersion) {
    scanner.Fail(position, "this file has format version " + llvm::Twine(version) +
                               ", and needs a newer VPlan: this one reads up to version " +
                               llvm::Twine(kPlanTextVersion));
  }
  scanner.ExpectLineEnd();
}

Scanner StartScanning(llvm::StringRef text, llvm::StringRef file_name) {
  Scanner scanner(text, file_name);
  if (text.size() > kMaxPlanTextBytes) {
    scanner.Fail(0,
                 "a plan file may have at most " + llvm::Twine(kMaxPlanTextBytes >> 20) + " MiB");
  }
  scanner.NextLine();
  return scanner;
}

}  // namespace

absl::StatusOr<std::vector<std::unique_ptr<VPlan>>> ParsePlanFile(llvm::StringRef text,
                                                                  llvm::StringRef file_name,
                                                                  llvm::LLVMContext& context) {
  Scanner scanner = StartScanning(text, file_name);
  ParseVersion(scanner);
  std::vector<std::unique_ptr<VPlan>> plans;
  while (scanner.NextLine()) {
    PlanParser(scanner, *plans.emplace_back(std::make_unique<VPlan>(context))).Parse();
  }
  if (!scanner.ok()) return scanner.status();
  return plans;
}

absl::StatusOr<std::unique_ptr<VPlan>> ParsePlan(llvm::StringRef text, llvm::LLVMContext& context) {
  Scanner scanner = StartScanning(text, "<plan>");
  if (scanner.PeekWord() == "vplan") ParseVersion(scanner);
  scanner.NextLine();
  auto plan = std::make_unique<VPlan>(context);
  PlanParser(scanner, *plan).Parse();
  if (scanner.NextLine()) scanner.Expected("nothing after the plan");
  if (!scanner.ok()) return scanner.status();
  return plan;
}

}  // namespace vplan
