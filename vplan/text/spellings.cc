#include "vplan/text/spellings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/Support/ConvertUTF.h"
#include "vplan/ir/combiner.h"

namespace vplan::text {
namespace {

constexpr Spelling<Predicate> kIntegerPredicates[] = {
    {Predicate::kEq, "eq"},   {Predicate::kNe, "ne"},   {Predicate::kUgt, "ugt"},
    {Predicate::kUge, "uge"}, {Predicate::kUlt, "ult"}, {Predicate::kUle, "ule"},
    {Predicate::kSgt, "sgt"}, {Predicate::kSge, "sge"}, {Predicate::kSlt, "slt"},
    {Predicate::kSle, "sle"},
};

constexpr Spelling<Predicate> kFloatPredicates[] = {
    {Predicate::kFalse, "false"}, {Predicate::kOeq, "oeq"},  {Predicate::kOgt, "ogt"},
    {Predicate::kOge, "oge"},     {Predicate::kOlt, "olt"},  {Predicate::kOle, "ole"},
    {Predicate::kOne, "one"},     {Predicate::kOrd, "ord"},  {Predicate::kUno, "uno"},
    {Predicate::kFUeq, "ueq"},    {Predicate::kFUgt, "ugt"}, {Predicate::kFUge, "uge"},
    {Predicate::kFUlt, "ult"},    {Predicate::kFUle, "ule"}, {Predicate::kFUne, "une"},
    {Predicate::kTrue, "true"},
};

template <typename T>
std::optional<int64_t> AsNumber(std::optional<T> value) {
  return value ? std::optional(static_cast<int64_t>(*value)) : std::nullopt;
}

std::optional<int64_t> LookupIntrinsic(llvm::StringRef word) {
  const std::string name = word.starts_with("llvm.") ? word.str() : "llvm." + word.str();
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(name);
  if (id == llvm::Intrinsic::not_intrinsic || llvm::Intrinsic::getBaseName(id) != name) {
    return std::nullopt;
  }
  return id;
}

}  // namespace

std::optional<Attr> HeadAttribute(Opcode opcode) {
  if (InfoOf(opcode).type_rule == TypeRule::kCompare) return Attr::kPredicate;
  if (opcode == Opcode::kIntrinsic) return Attr::kIntrinsic;
  if (opcode == Opcode::kReduce) return Attr::kCombiner;
  return std::nullopt;
}

std::string SpellAttribute(Attr key, int64_t value) {
  switch (key) {
    case Attr::kPredicate:
    case Attr::kKeyOrder: {
      const auto predicate = static_cast<Predicate>(value);
      return predicate < Predicate::kEq ? Spell(kFloatPredicates, predicate)
                                        : Spell(kIntegerPredicates, predicate);
    }
    case Attr::kIntrinsic:
      if (value <= 0 || value >= llvm::Intrinsic::num_intrinsics) return "<unknown>";
      return llvm::Intrinsic::getBaseName(value).str();
    case Attr::kCombiner:
      if (value < 0 || value > static_cast<int64_t>(Combiner::kMaximumNum)) return "<unknown>";
      return InfoOf(static_cast<Combiner>(value)).spelling.str();
    case Attr::kRole:
      return Spell(kRoles, static_cast<Role>(value));
    case Attr::kAccess:
      return Spell(kAccesses, static_cast<Access>(value));
    case Attr::kBitOrder:
      return Spell(kBitOrders, static_cast<BitOrder>(value));
    default:
      return std::to_string(value);
  }
}

std::optional<int64_t> LookupAttribute(Opcode opcode, Attr key, llvm::StringRef word) {
  switch (key) {
    case Attr::kPredicate:
    case Attr::kKeyOrder: {
      // A key's order never holds for a NaN, so its `ugt` is the integers'.
      const std::optional<Predicate> of_integers = Lookup(kIntegerPredicates, word);
      const bool is_float = opcode == Opcode::kFCmp || (opcode != Opcode::kICmp && !of_integers);
      return AsNumber(is_float ? Lookup(kFloatPredicates, word) : of_integers);
    }
    case Attr::kIntrinsic:
      return LookupIntrinsic(word);
    case Attr::kCombiner:
      return AsNumber(ParseCombiner(word));
    case Attr::kRole:
      return AsNumber(Lookup(kRoles, word));
    case Attr::kAccess:
      return AsNumber(Lookup(kAccesses, word));
    case Attr::kBitOrder:
      return AsNumber(Lookup(kBitOrders, word));
    default:
      int64_t value = 0;
      return word.getAsInteger(10, value) ? std::nullopt : std::optional(value);
  }
}

bool IsWordCharacter(char c) { return llvm::isAlnum(c) || llvm::StringRef("_.$-+").contains(c); }

std::string Quote(llvm::StringRef text) {
  const llvm::UTF8* start = text.bytes_begin();
  const bool is_unicode = llvm::isLegalUTF8String(&start, text.bytes_end());
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\') {
      quoted += {'\\', c};
    } else if (llvm::isPrint(c) || (is_unicode && !llvm::isASCII(c))) {
      quoted += c;
    } else {
      quoted += "\\" + llvm::toHex(llvm::StringRef(&c, 1));
    }
  }
  return quoted + '"';
}

std::string SpellName(llvm::StringRef name) {
  // A final dash would make an arrow of the `>` that may follow.
  const bool is_word = !name.empty() && llvm::all_of(name, IsWordCharacter) && name.back() != '-';
  return is_word ? name.str() : Quote(name);
}

}  // namespace vplan::text
