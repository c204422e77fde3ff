#include "vplan/verifier/type_rules.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/overlays.h"

namespace vplan {
namespace {

bool IsInt(const VPType& type) { return type.scalar->isIntegerTy(); }
bool IsFloat(const VPType& type) { return type.scalar->isFloatingPointTy(); }
bool IsPointer(const VPType& type) { return type.scalar->isPointerTy(); }
bool IsMask(const VPType& type) { return type.scalar->isIntegerTy(1); }
bool IsIndex(const VPType& type) { return type.IsScalar() && type.scalar->isIntegerTy(kIndexBits); }
bool IsCondition(const VPType& type) { return type.IsScalar() && IsMask(type); }
bool IsFixedVector(const VPType& type) { return type.IsVector() && !type.lanes.isScalable(); }
bool SameShape(const VPType& a, const VPType& b) { return a.With(nullptr) == b.With(nullptr); }
VPType ElementOf(const VPType& type) { return VPType::Scalar(type.scalar); }

// How many times the lanes of `part` go into those of `whole`, or 0 if not
// evenly.
uint64_t PartsIn(const VPType& whole, const VPType& part) {
  const uint64_t all = whole.lanes.getKnownMinValue();
  const uint64_t each = part.lanes.getKnownMinValue();
  return whole.lanes.isScalable() == part.lanes.isScalable() && all % each == 0 ? all / each : 0;
}

bool IsValidCast(Opcode opcode, const VPType& from, const VPType& to) {
  const unsigned before = BitsOf(from.scalar);
  const unsigned after = BitsOf(to.scalar);
  switch (opcode) {
    case Opcode::kTrunc:
      return IsInt(from) && IsInt(to) && before > after;
    case Opcode::kZExt:
    case Opcode::kSExt:
      return IsInt(from) && IsInt(to) && before < after;
    case Opcode::kFPTrunc:
      return IsFloat(from) && IsFloat(to) && before > after;
    case Opcode::kFPExt:
      return IsFloat(from) && IsFloat(to) && before < after;
    case Opcode::kFPToUI:
    case Opcode::kFPToSI:
      return IsFloat(from) && IsInt(to);
    case Opcode::kUIToFP:
    case Opcode::kSIToFP:
      return IsInt(from) && IsFloat(to);
    case Opcode::kPtrToInt:
      return IsPointer(from) && IsInt(to);
    case Opcode::kIntToPtr:
      return IsInt(from) && IsPointer(to);
    default:
      return from.scalar == to.scalar || (!IsPointer(from) && !IsPointer(to) && before == after);
  }
}

class RecipeChecker {
 public:
  explicit RecipeChecker(const VPRecipe& recipe)
      : recipe_(recipe),
        in_(llvm::map_to_vector<4>(recipe.inputs(), [](VPValue* value) { return value->type(); })),
        out_(recipe.ResultTypes()) {}

  std::optional<std::string> Check() {
    CheckArity();
    CheckAttributes();
    if (problem_) return problem_;
    if (recipe_.Has(kElementwise)) CheckForms();
    if (recipe_.AccessesMemory()) CheckMemory();
    CheckTypeRule();
    if (recipe_.mask()) CheckMask();
    return problem_;
  }

 private:
  bool Require(bool holds, const llvm::Twine& problem) {
    if (!holds && !problem_) problem_ = problem.str();
    return holds;
  }

  bool Is(Opcode opcode) const { return recipe_.Is(opcode); }
  bool IsGroup() const { return Is(Opcode::kLoadGroup) || Is(Opcode::kStoreGroup); }

  // The type that says in which form, and for how many lanes, the recipe works.
  VPType Shape() const {
    if (!out_.empty()) return out_[0];
    for (const VPValue* operand : recipe_.operands()) {
      if (!operand->type().IsScalar()) return operand->type();
    }
    return in_[0];
  }

  void CheckArity() {
    const OpcodeInfo& info = InfoOf(recipe_.opcode());
    Require(in_.size() >= info.min_operands && in_.size() <= info.max_operands,
            "it cannot have " + llvm::Twine(in_.size()) + " operands");
    const bool is_multi_def = Is(Opcode::kPack) || Is(Opcode::kLoadGroup);
    Require(is_multi_def ? !out_.empty() : out_.size() == (recipe_.HasSideEffects() ? 0 : 1),
            "it cannot have " + llvm::Twine(out_.size()) + " results");
    Require(llvm::all_of(in_, IsValidType) && llvm::all_of(out_, IsValidType) &&
                (!recipe_.mask() || IsValidType(recipe_.mask()->type())),
            "it has a type that no value can have");
    Require(!recipe_.mask() || recipe_.Has(kMaskable), "it cannot be masked");
    Require(recipe_.list().empty() || IsGroup() || Is(Opcode::kShuffle), "it takes no list");
  }

  void CheckAttributes() {
    for (const auto& [key, value] : recipe_.attributes()) {
      const AttributeInfo& info = InfoOf(key);
      Require(InfoOf(recipe_.opcode()).Takes(key), "it takes no {" + info.spelling + "}");
      Require(value >= 0 || info.least < 0, "its {" + info.spelling + "} cannot be negative");
      Require(value >= info.least && value <= info.most,
              "its {" + info.spelling + "} must be from " + llvm::Twine(info.least) + " to " +
                  llvm::Twine(info.most));
    }
    Require(!recipe_.HasFlags(kOpaque) || Is(Opcode::kFreeze), "only a 'freeze' can be opaque");
    Require(!recipe_.HasFlags(kPageTest) || Is(Opcode::kExitIf),
            "only an 'exit-if' can test pages");
    Require(!recipe_.HasFlags(kAssumed) || Is(Opcode::kLoad) || Is(Opcode::kStore),
            "only a load or a store can be assumed");
  }

  void CheckMask() {
    const VPType& mask = recipe_.mask()->type();
    const VPType shape = recipe_.MayWrite() && !Shape().IsLanes() ? in_[0] : Shape();
    Require(IsMask(mask), "its mask must be of i1");
    Require(SameShape(mask, shape) || (shape.IsLanes() && mask.IsScalar()),
            "its mask must have its form and its lanes");
    Require(!shape.IsVector() || !recipe_.Has(kElementwise) || Is(Opcode::kCall),
            "it cannot be masked in vector form");
  }

  void CheckForms() {
    const VPType shape = Shape();
    for (auto [index, type] : llvm::enumerate(in_)) {
      const bool may_be_scalar = shape.IsLanes() || Is(Opcode::kGep) || Is(Opcode::kIntrinsic) ||
                                 (index == 0 && (Is(Opcode::kSelect) || Is(Opcode::kCall)));
      Require(SameShape(type, shape) || (may_be_scalar && type.IsScalar()),
              "operand " + llvm::Twine(index) + " must have its form and its lanes");
    }
  }

  void RequireOneType(bool (*is_kind)(const VPType&), llvm::StringRef kind) {
    auto agrees = [&](const VPType& type) {
      return recipe_.Has(kElementwise) ? type.scalar == out_[0].scalar : type == out_[0];
    };
    Require(is_kind(out_[0]) && llvm::all_of(in_, agrees),
            "its operands and its result must have one " + kind);
  }

  void CheckTypeRule() {
    switch (InfoOf(recipe_.opcode()).type_rule) {
      case TypeRule::kIntBinary:
        return RequireOneType(IsInt, "integer type");
      case TypeRule::kFloat:
        return RequireOneType(IsFloat, "floating-point type");
      case TypeRule::kMask:
        return RequireOneType(Is(Opcode::kGuard) ? IsCondition : IsMask, "type, of i1");
      case TypeRule::kSame:
        RequireOneType(IsValidType, "type");
        return CheckSame();
      case TypeRule::kCompare:
        return CheckCompare();
      case TypeRule::kSelect:
        Require(
            IsMask(in_[0]) && in_[1].scalar == out_[0].scalar && in_[2].scalar == out_[0].scalar,
            "it needs a condition of i1 and two values of its result's type");
        return;
      case TypeRule::kCast:
        Require(IsValidCast(recipe_.opcode(), in_[0], out_[0]),
                "it cannot cast between these types");
        return;
      case TypeRule::kInduction:
        return CheckInduction();
      case TypeRule::kPartialSum:
        Require(out_[0].IsVector() && IsInt(out_[0]) && in_[0] == out_[0] && in_[1] == in_[2] &&
                    in_[1].IsVector() && IsInt(in_[1]) && PartsIn(in_[1], out_[0]) > 0 &&
                    BitsOf(in_[1].scalar) < BitsOf(out_[0].scalar),
                "it needs its sums, and two equal vectors of a multiple of narrower integers");
        return;
      case TypeRule::kOwn:
        if (recipe_.AccessesMemory()) return;
        if (recipe_.Has(kElementwise)) return CheckElementwise();
        return recipe_.HasSideEffects() ? CheckControl() : CheckAcrossLanes();
    }
  }

  void CheckSame() {
    if (Is(Opcode::kPredPhi)) {
      Require(out_[0].IsLanes(), "it must be in lanes form");
    } else if (recipe_.Has(kPinned)) {
      Require(!out_[0].IsLanes(), "it cannot be in lanes form");
    } else if (!recipe_.Has(kElementwise)) {
      Require(out_[0].IsVector(), "it must be in vector form");
    }
    if (Is(Opcode::kSplice)) {
      Require(recipe_.Get<uint64_t>(Attr::kCarried) <= out_[0].lanes.getKnownMinValue(),
              "its {carried} lanes must lie within the vector");
    }
  }

  void CheckCompare() {
    const bool is_float = Is(Opcode::kFCmp);
    Require(IsMask(out_[0]) && in_[0].scalar == in_[1].scalar && IsFloat(in_[0]) == is_float,
            "it compares two operands of one type that suits it, and yields i1");
    const auto first = static_cast<int64_t>(is_float ? Predicate::kFalse : Predicate::kEq);
    const auto last = static_cast<int64_t>(is_float ? Predicate::kTrue : Predicate::kSle);
    const int64_t predicate = recipe_.Get(Attr::kPredicate);
    Require(recipe_.HasAttr(Attr::kPredicate) && predicate >= first && predicate <= last,
            "it needs a {predicate} that suits it");
  }

  void CheckInduction() {
    const Form form = Is(Opcode::kInduction)     ? Form::kScalar
                      : Is(Opcode::kScalarSteps) ? Form::kLanes
                                                 : Form::kVector;
    Require(out_[0].form == form, "its result has the wrong form");
    Require(in_[0] == ElementOf(out_[0]) &&
                (IsPointer(in_[0]) ? IsIndex(in_[1]) : in_[1] == in_[0]) && IsIndex(in_[2]),
            "it needs a scalar start and step of its type (i64 steps a pointer), and an i64 index");
  }

  void CheckElementwise() {
    if (Is(Opcode::kGep)) {
      Require(IsPointer(out_[0]) && in_[0].scalar == out_[0].scalar && IsIndex(ElementOf(in_[1])),
              "it needs a pointer and an i64 index, and yields a pointer");
      Require(recipe_.HasAttr(Attr::kScale), "it needs a {scale}");
    } else if (Is(Opcode::kCall)) {
      Require(in_[0].IsScalar() && IsPointer(in_[0]), "its callee must be a scalar pointer");
    } else if (Is(Opcode::kIntrinsic)) {
      CheckIntrinsic();
    } else {
      Require(in_.size() % 2 == 1, "it needs a value, then pairs of a mask and a value");
      for (auto [index, type] : llvm::enumerate(in_)) {
        Require(index % 2 == 1 ? IsMask(type) : type.scalar == out_[0].scalar,
                "operand " + llvm::Twine(index) + " has the wrong type");
      }
    }
  }

  void CheckIntrinsic() {
    const int64_t id = recipe_.Get(Attr::kIntrinsic);
    if (!Require(id > 0 && id < llvm::Intrinsic::num_intrinsics, "it needs an {intrinsic}")) return;
    auto lower = [](const VPType& type) -> llvm::Type* {
      return type.IsVector() ? llvm::VectorType::get(type.scalar, type.lanes) : type.scalar;
    };
    auto* signature =
        llvm::FunctionType::get(lower(out_[0]), llvm::map_to_vector(in_, lower), false);
    llvm::SmallVector<llvm::Type*> overloads;
    if (!Require(llvm::Intrinsic::getIntrinsicSignature(id, signature, overloads),
                 "its types are not those of its intrinsic")) {
      return;
    }
    const llvm::AttributeList attributes =
        llvm::Intrinsic::getAttributes(signature->getContext(), id, signature);
    for (auto [index, input] : llvm::enumerate(recipe_.inputs())) {
      Require(isa<VPConstant>(input) || !attributes.hasParamAttr(index, llvm::Attribute::ImmArg),
              "operand " + llvm::Twine(index) + " must be a constant");
    }
  }

  void CheckMemory() {
    const VPType& address = in_.back();
    const auto data = recipe_.MayWrite() ? llvm::ArrayRef(in_).drop_back() : llvm::ArrayRef(out_);
    Require(IsPointer(address), "its address must be a pointer");
    Require(llvm::isPowerOf2_64(recipe_.Get(Attr::kAlign)),
            "it needs an {align} that is a power of two");
    if ((Is(Opcode::kLoad) || Is(Opcode::kStore)) && !data[0].IsVector()) {
      Require(!address.IsVector(), "its address cannot be a vector");
      return CheckForms();
    }
    Require(data[0].IsVector(), "its data must be a vector");
    const VPValue* history = cast<VPMemoryRecipe>(recipe_).history();
    Require(!history || IsIndex(history->type()), "its history must be a scalar i64");
    if (Is(Opcode::kGather) || Is(Opcode::kScatter)) {
      Require(SameShape(address, data[0]), "it needs a vector with an address for each lane");
    } else {
      Require(address.IsScalar(), "its address must be a scalar");
    }
    Require(!(Is(Opcode::kLoad) || Is(Opcode::kStore)) || !data[0].IsVector() ||
                !recipe_.HasAttr(Attr::kFields),
            "a plain access to a vector has no {fields}");
    Require(!Is(Opcode::kLoadAhead) || !recipe_.HasAttr(Attr::kFields) || IsFixedVector(data[0]),
            "only a fixed vector can read ahead in records");
    if (IsGroup()) CheckGroup(data);
  }

  void CheckGroup(llvm::ArrayRef<VPType> fields) {
    for (const VPType& field : fields) {
      Require(SameShape(field, fields[0]) && BitsOf(field.scalar) == BitsOf(fields[0].scalar),
              "its fields must be vectors of one length and size");
    }
    const llvm::ArrayRef<int> list = recipe_.list();
    Require(list.size() == fields.size() && list.front() >= 0 &&
                std::ranges::adjacent_find(list, std::greater_equal<>()) == list.end() &&
                list.back() < recipe_.Get(Attr::kFields),
            "its list must name each field, ascending and below its number of {fields}");
  }

  void CheckControl() {
    switch (recipe_.opcode()) {
      case Opcode::kIterate:
      case Opcode::kBranchOnCount:
        Require(llvm::all_of(in_, IsIndex), "its operands must be scalars of i64");
        return;
      case Opcode::kSwitch: {
        Require(in_[0].IsScalar() && IsInt(in_[0]), "it needs a scalar integer");
        llvm::SmallPtrSet<const VPValue*, 8> cases;
        for (const VPValue* value : recipe_.inputs().drop_front()) {
          Require(
              isa<VPConstantInt>(value) && value->type() == in_[0] && cases.insert(value).second,
              "its cases must be distinct constants of its value's type");
        }
        return;
      }
      case Opcode::kBranchOnMask:
        Require(IsMask(in_[0]) && !in_[0].IsVector(), "it needs a scalar or lanes of i1");
        return;
      case Opcode::kExitIf:
        Require(IsCondition(in_[0]), "its condition must be a scalar i1");
        Require(in_.size() == 1 || (in_.size() == 3 && in_[1] == in_[2] && in_[1].IsScalar()),
                "it needs both a scalar phi and a value of its type, or neither");
        return;
      case Opcode::kLeave:
        Require(llvm::all_of(in_, std::mem_fn(&VPType::IsScalar)), "live-outs must be scalars");
        return;
      default:
        Require(IsCondition(in_[0]), "its condition must be a scalar i1");
    }
  }

  void CheckAcrossLanes() {
    const auto [holds, rule] = AcrossLanesRule();
    Require(holds, rule);
  }

  std::pair<bool, llvm::StringRef> AcrossLanesRule() const {
    const VPType& out = out_[0];
    const VPType in = in_.empty() ? out : in_[0];
    const bool alike = llvm::all_equal(in_) && llvm::all_equal(out_) && in.scalar == out.scalar;
    switch (recipe_.opcode()) {
      case Opcode::kCounted:
        return {IsCondition(out) && in == out && IsIndex(in_[1]) && in_[2] == out,
                "it needs scalars of i1, i64 and i1, and yields i1"};
      case Opcode::kWidenCanonicalIV:
        return {alike && in.IsScalar() && IsInt(in) && out.IsVector(),
                "it makes a vector of a scalar integer"};
      case Opcode::kActiveLaneMask:
        return {in.IsScalar() && IsInt(in) && in_[1] == in && out.IsVector() && IsMask(out),
                "it makes a vector of i1 from two scalar integers of one type"};
      case Opcode::kStepVector:
        return {out.IsVector() && IsInt(out), "it yields a vector of integers"};
      case Opcode::kVScale:
        return {IsIndex(out), "it yields an i64"};
      case Opcode::kBroadcast:
        return {alike && in.IsScalar() && out.IsVector(), "it makes a vector of a scalar"};
      case Opcode::kBuild:
        return {alike && in.IsScalar() && out.IsVector() && PartsIn(out, in) == in_.size(),
                "it needs a scalar for each lane of a fixed vector"};
      case Opcode::kPack:
        return {alike && in.IsLanes() && out.IsVector() && PartsIn(in, out) == out_.size(),
                "it splits lanes into equal vectors"};
      case Opcode::kUnpack:
        return {alike && in.IsVector() && out.IsLanes() && PartsIn(out, in) == in_.size(),
                "it joins equal vectors into lanes"};
      case Opcode::kExtract:
        return {!in.IsScalar() && IsIndex(in_[1]) && out == ElementOf(in),
                "it yields the element of a vector or lanes at an i64 lane"};
      case Opcode::kExtractLast:
        return {!in.IsScalar() && out == ElementOf(in),
                "it yields an element of a vector or lanes"};
      case Opcode::kInsert:
        return {in.IsVector() && out == in && in_[1] == ElementOf(in) && IsIndex(in_[2]),
                "it needs a vector of its type, an element and an i64 lane"};
      case Opcode::kShuffle: {
        const int64_t available = in.lanes.getKnownMinValue() * in_.size();
        auto exists = [&](int lane) { return lane >= -1 && lane < available; };
        return {alike && IsFixedVector(in) && IsFixedVector(out) &&
                    recipe_.list().size() == out.lanes.getKnownMinValue() &&
                    llvm::all_of(recipe_.list(), exists),
                "its list must pick each lane from equal fixed vectors"};
      }
      case Opcode::kSlide:
        return {IsFixedVector(in) && out == in && IsIndex(in_[1]) && BitsOf(in.scalar) % 8 == 0,
                "it needs a fixed vector of whole bytes, and an i64 distance"};
      case Opcode::kPermute:
        return {
            IsFixedVector(in) && IsFixedVector(in_[1]) && IsInt(in_[1]) &&
                out == in_[1].With(in.scalar),
            "it yields an element of a fixed table for each lane of a fixed vector of integers"};
      case Opcode::kMulAddPairs:
        return {IsFixedVector(in) && IsInt(in) && in_[1] == in && out.IsVector() && IsInt(out) &&
                    PartsIn(in, out) == 2 && BitsOf(out.scalar) == 2 * BitsOf(in.scalar),
                "it makes half as many integers of twice the width from two equal fixed vectors"};
      case Opcode::kConcat:
        return {alike && in.IsVector() && out.IsVector() && PartsIn(out, in) == in_.size(),
                "it lays equal vectors end to end"};
      case Opcode::kSlice:
        return {alike && in.IsVector() && out.IsVector() &&
                    recipe_.Get<uint64_t>(Attr::kPart) < PartsIn(in, out),
                "its {part} must be one of the equal parts of a vector"};
      case Opcode::kReinterpret:
        return {!in.IsLanes() && !out.IsLanes() && !IsPointer(in) && !IsPointer(out) &&
                    in.lanes * BitsOf(in.scalar) == out.lanes * BitsOf(out.scalar),
                "it needs scalars or vectors of one size, without pointers"};
      case Opcode::kReduce: {
        const auto combiner = recipe_.Get<uint64_t>(Attr::kCombiner);
        return {in.IsVector() && out == ElementOf(in) && recipe_.HasAttr(Attr::kCombiner) &&
                    combiner <= static_cast<uint64_t>(Combiner::kMaximumNum) &&
                    (combiner < static_cast<uint64_t>(Combiner::kFAdd) ? IsInt(in) : IsFloat(in)),
                "it reduces a vector to its element, with a {combiner} that suits it"};
      }
      case Opcode::kReduceOrdered:
        return {IsFloat(out) && in == out && in_[1].IsVector() && out == ElementOf(in_[1]),
                "it adds a floating-point vector to a scalar of its element type"};
      case Opcode::kAny:
        return {IsMask(in) && !in.IsLanes() && IsCondition(out),
                "it makes a scalar i1 of a scalar or a vector of i1"};
      case Opcode::kCountActive:
      case Opcode::kFirstActiveLane:
      case Opcode::kLastActiveLane:
        return {IsMask(in) && in.IsVector() && IsIndex(out), "it makes an i64 of a vector of i1"};
      default:
        return {false, "the verifier has no rule for this opcode"};
    }
  }

  const VPRecipe& recipe_;
  const llvm::SmallVector<VPType, 4> in_;
  const llvm::SmallVector<VPType, 1> out_;
  std::optional<std::string> problem_;
};

}  // namespace

bool IsValidType(const VPType& type) {
  if (!type.scalar || type.lanes.isZero()) return false;
  if (!type.scalar->isIntOrPtrTy() && !(IsFloat(type) && BitsOf(type.scalar) <= 64)) return false;
  return type.IsScalar() ? type.lanes.isScalar() : type.IsVector() || !type.lanes.isScalable();
}

std::optional<std::string> CheckTypeRules(const VPRecipe& recipe) {
  return RecipeChecker(recipe).Check();
}

}  // namespace vplan
