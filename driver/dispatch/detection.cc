#include "driver/dispatch/detection.h"

#include "driver/common/dispatch_levels.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;

// The number is that of the table of levels.
constexpr char kRankName[] = "__vplan_rank_1";
constexpr char kConstructorName[] = "__vplan_find_rank_1";
constexpr char kCapName[] = "VPLAN_MAX_LEVEL";

// Those up to 100 are reserved for the implementation, and the sanitizers take the first.
constexpr int kPriority = 50;
constexpr int kStandardError = 2;

// Writes the constructor.
class Detection {
 public:
  explicit Detection(llvm::GlobalVariable& rank)
      : rank_(rank),
        module_(*rank.getParent()),
        is_x86_(module_.getTargetTriple().isX86()),
        builder_(rank.getContext()),
        levels_(llvm::filter_to_vector(DispatchLevels(), [&](const DispatchLevel& level) {
          return level.arch == module_.getTargetTriple().getArch();
        })) {}

  llvm::Function* Emit() {
    function_ =
        llvm::Function::createWithDefaultAttr(llvm::FunctionType::get(builder_.getVoidTy(), false),
                                              rank_.getLinkage(), 0, kConstructorName, &module_);
    function_->setVisibility(rank_.getVisibility());
    function_->setComdat(rank_.getComdat());
    // The copy that the linker keeps may come from a file with a higher baseline than the others.
    function_->addFnAttr("target-cpu", is_x86_ ? "x86-64" : "generic");
    function_->addFnAttr("target-features", is_x86_ ? "+sse2" : "+neon");
    function_->addFnAttr(llvm::Attribute::DisableSanitizerInstrumentation);
    function_->addFnAttr(llvm::Attribute::NoUnwind);
    function_->addFnAttr(llvm::Attribute::OptimizeForSize);

    builder_.SetInsertPoint(BasicBlock::Create(builder_.getContext(), "", function_));
    Value* found = RankOf(is_x86_ ? AskProcessor() : AskKernel());
    Value* allowed = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, found, Cap());
    builder_.CreateStore(allowed, &rank_)->setAtomic(llvm::AtomicOrdering::Unordered);
    builder_.CreateRetVoid();
    return function_;
  }

 private:
  using Words = llvm::SmallVector<Value*>;

  // `condition ? then() : otherwise`, where `then` must not run unless the condition holds.
  Value* If(Value* condition, llvm::function_ref<Value*()> then, Value* otherwise) {
    BasicBlock* before = builder_.GetInsertBlock();
    auto* taken = BasicBlock::Create(builder_.getContext(), "", function_);
    auto* after = BasicBlock::Create(builder_.getContext(), "", function_);
    builder_.CreateCondBr(condition, taken, after);
    builder_.SetInsertPoint(taken);
    Value* value = then();
    taken = builder_.CreateBr(after)->getParent();
    builder_.SetInsertPoint(after);
    llvm::PHINode* result = builder_.CreatePHI(value->getType(), 2);
    result->addIncoming(otherwise, before);
    result->addIncoming(value, taken);
    return result;
  }

  // A function of the C library, which a freestanding program may lack.
  Value* CallIfLinked(llvm::StringRef name, llvm::ArrayRef<Value*> arguments, Value* otherwise) {
    auto* type = llvm::FunctionType::get(
        otherwise->getType(), llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
    llvm::GlobalValue* callee = module_.getNamedValue(name);
    if (!callee)
      callee = llvm::Function::Create(type, llvm::Function::ExternalWeakLinkage, name, module_);
    if (callee->hasLocalLinkage() || !isa<llvm::Function>(callee)) return otherwise;
    return If(
        builder_.CreateIsNotNull(callee),
        [&] { return builder_.CreateCall(type, callee, arguments); }, otherwise);
  }

  Value* Text(const llvm::Twine& text) {
    llvm::GlobalVariable* global = builder_.CreateGlobalString(text.str());
    global->setComdat(rank_.getComdat());
    return global;
  }

  Value* Assembly(llvm::StringRef text, llvm::StringRef constraints, unsigned results,
                  llvm::ArrayRef<Value*> arguments) {
    llvm::Type* word = builder_.getInt32Ty();
    auto* type = llvm::FunctionType::get(
        llvm::StructType::get(builder_.getContext(), std::vector(results, word)),
        std::vector(arguments.size(), word), false);
    return builder_.CreateCall(llvm::InlineAsm::get(type, text, constraints, true), arguments);
  }

  Value* HasAll(Value* word, uint32_t bits) {
    return builder_.CreateICmpEQ(builder_.CreateAnd(word, bits), builder_.getInt32(bits));
  }

  Words AskProcessor() {
    enum : uint8_t { kEax, kEbx, kEcx };
    constexpr uint32_t kHasXcr0 = 1U << 27;
    Value* zero = builder_.getInt32(0);
    auto cpuid = [&](uint32_t leaf) {
      return Assembly("cpuid", "={ax},={bx},={cx},={dx},0,2", 4, {builder_.getInt32(leaf), zero});
    };
    Value* last_leaf = builder_.CreateExtractValue(cpuid(0), kEax);
    Value* basic = builder_.CreateExtractValue(cpuid(1), kEcx);
    Value* extended = builder_.CreateExtractValue(cpuid(0x80000001), kEcx);
    Value* has_seventh = builder_.CreateICmpUGE(last_leaf, builder_.getInt32(7));
    Value* seventh = cpuid(7);
    auto of_seventh = [&](unsigned word) {
      return builder_.CreateSelect(has_seventh, builder_.CreateExtractValue(seventh, word), zero);
    };
    auto read_xcr0 = [&] {
      return builder_.CreateExtractValue(Assembly("xgetbv", "={ax},={dx},{cx}", 2, zero), kEax);
    };
    return {basic, of_seventh(kEbx), of_seventh(kEcx), extended,
            If(HasAll(basic, kHasXcr0), read_xcr0, zero)};
  }

  // The reference is not weak, since that would not bring the function into a static link. The
  // compiler's runtime needs it too.
  Words AskKernel() {
    constexpr uint64_t kHardwareCapabilities[] = {16, 26};
    const llvm::FunctionCallee ask =
        module_.getOrInsertFunction("getauxval", builder_.getInt64Ty(), builder_.getInt64Ty());
    return llvm::map_to_vector(kHardwareCapabilities, [&](uint64_t key) {
      return builder_.CreateTrunc(builder_.CreateCall(ask, builder_.getInt64(key)),
                                  builder_.getInt32Ty());
    });
  }

  Value* RankOf(const Words& words) {
    Value* rank = builder_.getInt8(0);
    Value* has_all = builder_.getTrue();
    for (const DispatchLevel& level : levels_) {
      for (const auto [word, needs] : llvm::zip(words, level.needs)) {
        if (needs != 0) has_all = builder_.CreateAnd(HasAll(word, needs), has_all);
      }
      rank = builder_.CreateSelect(has_all, builder_.getInt8(level.rank), rank);
    }
    return rank;
  }

  // The rank that the environment allows.
  Value* Cap() {
    Value* no_cap = builder_.getInt8(levels_.back().rank);
    Value* name =
        CallIfLinked("getenv", Text(kCapName), llvm::ConstantPointerNull::get(builder_.getPtrTy()));
    auto has_text = [&] {
      return builder_.CreateIsNotNull(builder_.CreateLoad(builder_.getInt8Ty(), name));
    };
    return If(
        If(builder_.CreateIsNotNull(name), has_text, builder_.getFalse()),
        [&] { return RankNamed(name); }, no_cap);
  }

  Value* RankNamed(Value* name) {
    Value* unknown = builder_.getInt8(UINT8_MAX);
    Value* rank = unknown;
    std::vector<llvm::StringRef> names;
    auto allow = [&](llvm::StringRef known, unsigned its_rank) {
      Value* order = CallIfLinked("strcmp", {name, Text(known)}, builder_.getInt32(1));
      rank = builder_.CreateSelect(builder_.CreateIsNull(order), builder_.getInt8(its_rank), rank);
      names.push_back(known);
    };
    allow("baseline", 0);
    if (is_x86_) allow("x86-64", 0);
    for (const DispatchLevel& level : levels_) allow(level.name, level.rank);

    auto warn = [&] {
      const std::string warning = std::string("vplan: warning: ") + kCapName + " is none of " +
                                  llvm::join(names, ", ") + "; taking baseline\n";
      CallIfLinked(
          "write",
          {builder_.getInt32(kStandardError), Text(warning), builder_.getInt64(warning.size())},
          builder_.getInt64(0));
      return builder_.getInt8(0);
    };
    return If(builder_.CreateICmpEQ(rank, unknown), warn, rank);
  }

  llvm::GlobalVariable& rank_;
  llvm::Module& module_;
  const bool is_x86_;
  llvm::IRBuilder<> builder_;
  const llvm::SmallVector<DispatchLevel> levels_;
  llvm::Function* function_ = nullptr;
};

}  // namespace

Value* LoadRank(llvm::IRBuilderBase& builder) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::GlobalVariable* rank = module.getNamedGlobal(kRankName);
  if (!rank) {
    rank = new llvm::GlobalVariable(module, builder.getInt8Ty(), false,
                                    llvm::GlobalValue::LinkOnceODRLinkage, builder.getInt8(0),
                                    kRankName);
    rank->setVisibility(llvm::GlobalValue::HiddenVisibility);
    rank->setComdat(module.getOrInsertComdat(kRankName));
    llvm::appendToGlobalCtors(module, Detection(*rank).Emit(), kPriority, rank);
  }
  // Every value that it can see leads to the same results. So it needs no order, and a function
  // that promises to read no such memory may keep that promise.
  llvm::LoadInst* load = builder.CreateLoad(builder.getInt8Ty(), rank, "vplan.rank");
  load->setAtomic(llvm::AtomicOrdering::Unordered);
  return load;
}

}  // namespace vplan
