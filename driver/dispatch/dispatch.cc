#include "driver/dispatch/dispatch.h"

#include "driver/common/dispatch_levels.h"
#include "driver/dispatch/detection.h"
#include "driver/dispatch/outline.h"
#include "driver/dispatch/retarget.h"
#include "driver/dispatch/worth.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "vplan/frontend/frontend.h"

namespace vplan {
namespace {

using llvm::Attribute;
using llvm::BasicBlock;
using llvm::Loop;

constexpr char kVersionAttribute[] = "vplan-version";
constexpr char kFallbackProperty[] = "vplan.loop.fallback";
constexpr char kNoVersionProperty[] = "vplan.loop.no_version";

// In instructions. A larger excerpt is not tried as a whole, and a function with no loop and fewer
// is not tried at all.
constexpr size_t kLargestExcerpt = 3000;
constexpr size_t kSmallestBlock = 32;
// With more instructions outside its loops, the parts of an excerpt are tried too.
constexpr size_t kLittleGlue = 60;
// The baseline code of a loop with versions is planned as if it had so many more rivals.
constexpr unsigned kFallbackRivals = 16;

bool Forbids(const llvm::Function& function, llvm::StringRef features) {
  const llvm::StringRef own = function.getFnAttribute("target-features").getValueAsString();
  return llvm::any_of(llvm::split(features, ','), [&](llvm::StringRef feature) {
    return llvm::is_contained(llvm::split(own, ','), "-" + feature.str());
  });
}

// A level with all its features, those of the lower ones too.
struct Level {
  const DispatchLevel* row;
  std::string features;
};

// Those that the options name and that would add to `function`, the poorest first.
std::vector<Level> LevelsFor(const llvm::Function& function, const Options& options) {
  std::vector<Level> levels;
  if (Forbids(function, "sse,sse2,neon,fp-armv8")) return levels;
  std::string features;
  for (const DispatchLevel& row : DispatchLevels()) {
    if (row.arch != function.getParent()->getTargetTriple().getArch()) continue;
    if (Forbids(function, row.features)) break;
    features += (features.empty() ? "" : ",") + row.features.str();
    if (llvm::is_contained(options.dispatch, row.name) && !HasFeatures(function, features))
      levels.push_back({&row, features});
  }
  return levels;
}

std::optional<Refusal> WhyNoVersions(const llvm::Function& function) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  if (!triple.isOSBinFormatELF() || (triple.isAArch64() && !triple.isOSLinux()))
    return Refusal{"VPlan cannot test the processor on this operating system"};
  if (function.hasOptSize() || function.hasFnAttribute(Attribute::Cold))
    return Refusal{"its function is cold, or optimized for size"};
  auto sets_a_mode = [](const Attribute& attribute) {
    return attribute.isStringAttribute() &&
           (attribute.getKindAsString().starts_with("aarch64_") ||
            attribute.getKindAsString() == "no_caller_saved_registers");
  };
  const llvm::CallingConv::ID convention = function.getCallingConv();
  if ((convention != llvm::CallingConv::C && convention != llvm::CallingConv::Fast) ||
      function.hasGC() || function.isPresplitCoroutine() ||
      function.hasFnAttribute(Attribute::Naked) || function.hasFnAttribute(Attribute::StrictFP) ||
      llvm::any_of(function.getAttributes().getFnAttrs(), sets_a_mode))
    return Refusal{"its function has a calling convention or a mode of its own"};
  return std::nullopt;
}

// Whether a pragma lets the order of a floating-point sum follow the width of the vectors.
bool MayReorder(const Loop& loop) {
  auto carries_float = [&](const llvm::Instruction& instruction) {
    const auto* store = dyn_cast<llvm::StoreInst>(&instruction);
    if (store && loop.isLoopInvariant(store->getPointerOperand()))
      return store->getValueOperand()->getType()->isFPOrFPVectorTy();
    return isa<llvm::PHINode>(instruction) && instruction.getParent() == loop.getHeader() &&
           instruction.getType()->isFPOrFPVectorTy();
  };
  return ReadPragmas(loop).hints.reorder && llvm::any_of(loop.blocks(), [&](BasicBlock* block) {
           return llvm::any_of(*block, carries_float);
         });
}

// With link-time optimization a function comes here twice.
bool CallsVersion(const BasicBlock* block) {
  return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
    const auto* call = dyn_cast<llvm::CallInst>(&instruction);
    return call && call->getCalledFunction() && !LevelOfVersion(*call->getCalledFunction()).empty();
  });
}

void SetProperty(Loop& loop, llvm::StringRef name, llvm::StringRef text) {
  llvm::LLVMContext& context = loop.getHeader()->getContext();
  llvm::SmallVector<llvm::Metadata*> property = {llvm::MDString::get(context, name)};
  if (!text.empty()) property.push_back(llvm::MDString::get(context, text));
  loop.setLoopID(llvm::makePostTransformationMetadata(context, loop.getLoopID(), name,
                                                      llvm::MDNode::get(context, property)));
}

class Dispatcher {
 public:
  Dispatcher(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
             const Options& options, std::vector<Level> levels, RunTrial trial)
      : function_(function),
        analyses_(analyses),
        loops_(analyses.getResult<llvm::LoopAnalysis>(function)),
        options_(options),
        levels_(std::move(levels)),
        trial_(trial) {}

  std::vector<llvm::Function*> Run(bool before_link) {
    std::vector<Choice> choices;
    if (const std::optional<Refusal> refusal = WhyNoVersions(function_)) {
      Note(nullptr, *refusal);
    } else {
      choices = Choose(nullptr);
    }
    // All copies are made while the analyses hold.
    std::vector<llvm::Function*> all;
    for (Choice& choice : choices) {
      for (const Level* level : choice.levels) {
        llvm::Function* version = Copy(*choice.excerpt, choice.nest, level);
        // It goes when the linker drops its caller, unless that may yet be inlined elsewhere.
        if (!before_link) version->setComdat(function_.getComdat());
        choice.versions.push_back(version);
        all.push_back(version);
      }
    }
    for (Choice& choice : choices) {
      if (choice.fewest_trips > 1) choice.is_long = TestTrips(*choice.nest, choice.fewest_trips);
      MarkFallback(choice);
    }
    for (const auto& [loop, cause] : causes_) SetProperty(*loop, kNoVersionProperty, cause);
    if (choices.empty()) return all;

    llvm::for_each(choices, EmitChoice);
    analyses_.invalidate(function_, llvm::PreservedAnalyses::none());
    return all;
  }

 private:
  // An excerpt and the levels for which it gets a version. A null `nest` is the whole function.
  struct Choice {
    Loop* nest;
    std::unique_ptr<Excerpt> excerpt;
    std::vector<const Level*> levels;
    double worth = 0;
    uint64_t fewest_trips = 0;
    std::vector<llvm::Function*> versions;
    llvm::Value* is_long = nullptr;
  };

  llvm::SmallVector<Loop*, 4> LoopsOf(Loop* nest) const {
    return nest ? nest->getLoopsInPreorder() : loops_.getLoopsInPreorder();
  }
  llvm::SmallVector<BasicBlock*> BlocksOf(const Loop* nest) const {
    if (nest) return llvm::SmallVector<BasicBlock*>(nest->blocks());
    return llvm::SmallVector<BasicBlock*>(llvm::make_pointer_range(function_));
  }

  // The cause that is noted last, which is that of the smallest excerpt, stands.
  void Note(Loop* nest, const Refusal& refusal) {
    for (Loop* loop : LoopsOf(nest)) causes_[loop] = refusal.text;
  }

  std::optional<Refusal> WhyInexact(Loop* nest) const {
    if (options_.dispatch_inexact) return std::nullopt;
    if (llvm::any_of(llvm::make_pointee_range(LoopsOf(nest)), MayReorder))
      return Refusal{"its pragma would let a floating-point sum differ between processors"};
    for (const BasicBlock* block : BlocksOf(nest)) {
      if (std::optional<Refusal> refusal = vplan::WhyInexact(*block)) return refusal;
    }
    return std::nullopt;
  }

  std::optional<Refusal> WhyNotTried(Loop* nest) const {
    size_t size = 0;
    for (const BasicBlock* block : BlocksOf(nest)) {
      if (CallsVersion(block)) return Refusal{"a loop inside it has one"};
      if (std::optional<Refusal> refusal = WhyImmovable(*block)) return refusal;
      size += block->size();
    }
    if (size > kLargestExcerpt) return Refusal{"it is too large to be copied"};
    return nest ? WhyNoExcerpt(*nest) : WhyNoExcerpt(function_);
  }

  bool NeverRan(const Loop* nest) const {
    return function_.hasProfileData() &&
           analyses_.getResult<llvm::BlockFrequencyAnalysis>(function_).getBlockProfileCount(
               nest ? nest->getHeader() : &function_.getEntryBlock()) == 0;
  }

  bool HasMuchGlue(const Loop* nest) const {
    size_t glue = 0;
    for (const BasicBlock* block : BlocksOf(nest)) {
      if (loops_.getLoopFor(block) == nest) glue += block->size();
    }
    return glue > kLittleGlue;
  }

  // The excerpts in `nest` that gain most: itself, or some of its parts.
  std::vector<Choice> Choose(Loop* nest) {
    if (nest && llvm::findOptionMDForLoop(nest, kFallbackProperty)) {
      for (Loop* loop : LoopsOf(nest)) causes_.erase(loop);
      return {};
    }
    if (NeverRan(nest)) {
      Note(nest, Refusal{"the profile says that it never runs"});
      return {};
    }
    if (const std::optional<Refusal> refusal = WhyInexact(nest)) {
      Note(nest, *refusal);
      // A call inside a nest would change how the baseline vectorizes it, and so its results.
      return nest ? std::vector<Choice>() : ChooseParts(nest);
    }
    if (const std::optional<Refusal> refusal = WhyNotTried(nest)) {
      Note(nest, *refusal);
      return ChooseParts(nest);
    }

    Choice whole = {nest, nest ? Outline(*nest, analyses_) : WholeFunction(function_)};
    Note(nest, Refusal{"it would gain too little to repay the call and the code"});
    const TrialOutcome richest = Try(whole, &levels_.back());
    if (richest.vectorized == 0) return {};
    const TrialOutcome baseline = Try(whole, nullptr);
    ChooseLevels(whole, baseline, richest);

    std::vector<Choice> choices;
    if ((richest.left_scalar || HasMuchGlue(nest)) && richest.benefit > baseline.benefit &&
        !(nest && baseline.spans_nest))
      choices = ChooseParts(nest);
    double of_parts = 0;
    for (const Choice& part : choices) of_parts += part.worth;
    if (!whole.levels.empty() && (choices.empty() || whole.worth >= of_parts)) {
      choices.clear();
      choices.push_back(std::move(whole));
    }
    return choices;
  }

  std::vector<Choice> ChooseParts(const Loop* nest) {
    const std::vector<Loop*> parts =
        nest ? nest->getSubLoops() : std::vector(loops_.rbegin(), loops_.rend());
    std::vector<Choice> choices;
    for (Loop* part : parts) llvm::move(Choose(part), std::back_inserter(choices));
    return choices;
  }

  void ChooseLevels(Choice& choice, const TrialOutcome& baseline, const TrialOutcome& richest) {
    const VersionWorth worth(function_, choice.nest, loops_,
                             analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_),
                             choice.excerpt->CallCost());
    const bool forced = options_.force || options_.force_vf;
    if (!forced) choice.fewest_trips = worth.fewest_trips();
    TrialOutcome poorer = baseline;
    for (const Level& level : levels_) {
      const TrialOutcome outcome = &level == &levels_.back() ? richest : Try(choice, &level);
      const double gained = worth.Of(outcome, poorer, &level == &levels_.front()) -
                            (choice.levels.empty() ? worth.CallPrice(outcome) : 0);
      if (outcome.vectorized == 0 || (gained <= 0 && !forced)) continue;
      choice.levels.push_back(&level);
      choice.worth += gained;
      poorer = outcome;
    }
  }

  TrialOutcome Try(const Choice& choice, const Level* level) {
    llvm::Function& copy = *Copy(*choice.excerpt, choice.nest, level);
    const std::vector<LoopReport> reports = trial_(copy);
    const TrialOutcome outcome = TrialOutcome::Of(copy, reports);
    Discard(copy, analyses_);
    return outcome;
  }

  // A null `level` is the baseline.
  llvm::Function* Copy(Excerpt& excerpt, const Loop* nest, const Level* level) {
    // Demanglers take a suffix of letters, digits and underscores.
    std::string suffix = level ? level->row->name.str() : "baseline";
    llvm::replace(suffix, '-', '_');
    llvm::Function* copy = excerpt.Copy("." + suffix);
    copy->addFnAttr(Attribute::NoInline);
    if (const unsigned rivals = nest ? RivalsOutside(*nest, loops_) : 0) {
      for (Loop* loop : analyses_.getResult<llvm::LoopAnalysis>(*copy).getLoopsInPreorder())
        llvm::addStringMetadataToLoop(loop, kRivalsProperty, rivals);
      analyses_.clear(*copy, copy->getName());
    }
    if (!level) return copy;

    copy->addFnAttr(kVersionAttribute, level->row->name);
    Retarget(*copy, level->features, options_.dispatch_inexact);
    if (copy->getFnAttribute("target-cpu").getValueAsString().starts_with("x86-64")) {
      copy->addFnAttr("target-cpu", level->row->cpu);
      if (copy->getFnAttribute("tune-cpu").getValueAsString() == "generic")
        copy->removeFnAttr("tune-cpu");
    }
    if (HasFeatures(*copy, "avx512f") && !copy->hasFnAttribute("prefer-vector-width"))
      copy->addFnAttr("prefer-vector-width", "512");
    return copy;
  }

  // Whether `loop` may run `fewest` iterations or more, or null if that cannot be told before it.
  llvm::Value* TestTrips(const Loop& loop, uint64_t fewest) {
    auto& evolution = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_);
    const llvm::SCEV* back_edges = evolution.getSymbolicMaxBackedgeTakenCount(&loop);
    llvm::Instruction* end = loop.getLoopPreheader()->getTerminator();
    llvm::SCEVExpander expander(evolution, "vplan.trips");
    if (!llvm::isUIntN(back_edges->getType()->getIntegerBitWidth(), fewest) ||
        !expander.isSafeToExpandAt(back_edges, end))
      return nullptr;
    llvm::Value* count = expander.expandCodeFor(back_edges, back_edges->getType(), end);
    llvm::IRBuilder<> builder(end);
    return builder.CreateICmpUGE(builder.CreateFreeze(count),
                                 llvm::ConstantInt::get(count->getType(), fewest - 1));
  }

  // Few processors are left to run the fallback, so its size counts for more.
  void MarkFallback(const Choice& choice) {
    const bool serves_many = choice.levels.front() != &levels_.front();
    for (Loop* loop : LoopsOf(choice.nest)) {
      causes_.erase(loop);
      SetProperty(*loop, kFallbackProperty, "");
      if (serves_many) continue;
      llvm::addStringMetadataToLoop(loop, kRivalsProperty, kFallbackRivals);
      if (llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified)
        SetProperty(*loop, "llvm.loop.unroll.disable", "");
    }
  }

  static void EmitChoice(const Choice& choice) {
    llvm::BranchInst* entrance = choice.excerpt->AddEntrance();
    BasicBlock* fallback = entrance->getSuccessor(0);
    BasicBlock* first = entrance->getParent();
    llvm::IRBuilder<> builder(entrance);
    entrance->eraseFromParent();
    builder.SetInsertPoint(first);
    auto add_block = [&](llvm::StringRef name) {
      return BasicBlock::Create(builder.getContext(), name, fallback->getParent(), fallback);
    };
    if (choice.is_long) {
      BasicBlock* long_enough = add_block("vplan.long");
      builder.CreateCondBr(choice.is_long, long_enough, fallback);
      builder.SetInsertPoint(long_enough);
    }
    llvm::Value* rank = LoadRank(builder);
    for (const auto [level, version] : llvm::reverse(llvm::zip(choice.levels, choice.versions))) {
      BasicBlock* call = add_block("vplan.version");
      BasicBlock* next = level == choice.levels.front() ? fallback : add_block("vplan.dispatch");
      builder.CreateCondBr(builder.CreateICmpUGE(rank, builder.getInt8(level->row->rank)), call,
                           next);
      builder.SetInsertPoint(call);
      choice.excerpt->EmitCall(*version, builder);
      builder.SetInsertPoint(next);
    }
  }

  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  const llvm::LoopInfo& loops_;
  const Options& options_;
  const std::vector<Level> levels_;
  const RunTrial trial_;
  llvm::MapVector<Loop*, std::string> causes_;
};

}  // namespace

std::vector<llvm::Function*> AddVersions(llvm::Function& function,
                                         llvm::FunctionAnalysisManager& analyses,
                                         const Options& options, bool before_link, RunTrial trial) {
  if (function.getInstructionCount() < kSmallestBlock &&
      analyses.getResult<llvm::LoopAnalysis>(function).empty())
    return {};
  std::vector<Level> levels = LevelsFor(function, options);
  if (levels.empty()) return {};
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::LoopSimplifyPass());
  passes.addPass(llvm::LCSSAPass());
  passes.addPass(llvm::InjectTLIMappings());
  passes.run(function, analyses);
  return Dispatcher(function, analyses, options, std::move(levels), trial).Run(before_link);
}

void KeepRemaindersRolled(llvm::Function& version) {
  const llvm::DominatorTree dominators(version);
  const llvm::LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (ReadPragmas(*loop).vectorized &&
        llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified)
      SetProperty(*loop, "llvm.loop.unroll.runtime.disable", "");
  }
}

llvm::StringRef LevelOfVersion(const llvm::Function& function) {
  return function.getFnAttribute(kVersionAttribute).getValueAsString();
}

llvm::StringRef WhyNoVersion(const Loop& loop) {
  const llvm::MDNode* property = llvm::findOptionMDForLoop(&loop, kNoVersionProperty);
  const auto* cause = property && property->getNumOperands() == 2
                          ? llvm::dyn_cast_or_null<llvm::MDString>(property->getOperand(1))
                          : nullptr;
  return cause ? cause->getString() : "";
}

}  // namespace vplan
