#include "vplan/text/literals.h"

#include <charconv>

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"
#include "vplan/text/parser.h"
#include "vplan/text/spellings.h"

namespace vplan::text {
namespace {

constexpr Spelling<llvm::Type::TypeID> kFloatTypes[] = {
    {llvm::Type::HalfTyID, "half"},
    {llvm::Type::BFloatTyID, "bfloat"},
    {llvm::Type::FloatTyID, "float"},
    {llvm::Type::DoubleTyID, "double"},
};

// Longer than any integer of kMaxTextIntegerBits.
constexpr size_t kMaxLiteralLength = 2000;

bool IsIntegerLiteral(llvm::StringRef word) {
  word.consume_front("-");
  return !word.empty() && llvm::all_of(word, llvm::isDigit);
}

std::string SpellFloat(const llvm::APFloat& value) {
  const llvm::fltSemantics& format = value.getSemantics();
  if (value.bitwiseIsEqual(llvm::APFloat::getQNaN(format))) return "nan";
  if (value.isNaN() || llvm::APFloat::getSizeInBits(format) > 64) {
    return "0x" + llvm::toString(value.bitcastToAPInt(), 16, /*Signed=*/false);
  }
  char digits[32];
  char* end = &format == &llvm::APFloat::IEEEdouble()
                  ? std::to_chars(digits, std::end(digits), value.convertToDouble()).ptr
                  : std::to_chars(digits, std::end(digits), value.convertToFloat()).ptr;
  const std::string text(digits, end);
  return IsIntegerLiteral(text) ? text + ".0" : text;
}

llvm::Constant* MakeInteger(llvm::StringRef literal, llvm::Type* type) {
  const unsigned bits = type->getIntegerBitWidth();
  if (literal == "true" || literal == "false") {
    return bits == 1 ? llvm::ConstantInt::getBool(type, literal == "true") : nullptr;
  }
  const bool negative = literal.consume_front("-");
  llvm::APInt value;
  const unsigned radix = literal.consume_front("0x") ? 16 : 10;
  if (literal.getAsInteger(radix, value) || value.getActiveBits() > bits) return nullptr;
  value = value.zextOrTrunc(bits);
  if (negative && value.ugt(llvm::APInt::getSignMask(bits))) return nullptr;
  return llvm::ConstantInt::get(type, negative ? -value : value);
}

llvm::Constant* MakeFloat(llvm::StringRef literal, llvm::Type* type) {
  llvm::APFloat value(type->getFltSemantics());
  if (literal.consume_front("0x")) {
    llvm::APInt bits;
    if (literal.getAsInteger(16, bits) || bits.getActiveBits() > BitsOf(type)) return nullptr;
    value = llvm::APFloat(type->getFltSemantics(), bits.zextOrTrunc(BitsOf(type)));
  } else {
    const auto status = llvm::expectedToOptional(
        value.convertFromString(literal, llvm::APFloat::rmNearestTiesToEven));
    if (!status || (*status & llvm::APFloat::opOverflow)) return nullptr;
  }
  return llvm::ConstantFP::get(type->getContext(), value);
}

}  // namespace

std::string SpellScalarType(const llvm::Type* type) {
  if (!type) return "<unknown>";
  std::string text;
  llvm::raw_string_ostream(text) << *type;
  return text;
}

std::string SpellCount(llvm::ElementCount count) {
  return (count.isScalable() ? "vscale x " : "") + std::to_string(count.getKnownMinValue());
}

std::string SpellLiteral(const llvm::Constant* constant) {
  if (isa<llvm::PoisonValue>(constant)) return "poison";
  if (isa<llvm::ConstantPointerNull>(constant)) return "null";
  if (const auto* real = dyn_cast<llvm::ConstantFP>(constant)) return SpellFloat(real->getValue());
  const auto* integer = dyn_cast<llvm::ConstantInt>(constant);
  if (!integer) return "<unknown>";
  if (integer->getBitWidth() == 1) return integer->isOne() ? "true" : "false";
  return llvm::toString(integer->getValue(), 10, /*Signed=*/true);
}

bool IsLiteral(llvm::StringRef word) {
  word.consume_front("-");
  return (!word.empty() && llvm::isDigit(word.front())) ||
         llvm::is_contained({"true", "false", "null", "poison", "inf", "nan"}, word);
}

llvm::Type* ImpliedType(llvm::StringRef literal, const VPRecipe& recipe,
                        llvm::ArrayRef<VPValue*> inputs, llvm::LLVMContext& context) {
  if (literal == "true" || literal == "false") return llvm::Type::getInt1Ty(context);
  if (literal == "null") return llvm::PointerType::get(context, 0);
  if (recipe.MayWrite() || recipe.Has(kCast) || literal.starts_with("0x")) return nullptr;
  llvm::Type* result = recipe.num_results() > 0 ? recipe.result()->scalar_type() : nullptr;
  if (literal == "poison") return result;

  const bool is_integer = IsIntegerLiteral(literal);
  llvm::Type* fallback =
      is_integer ? llvm::Type::getIntNTy(context, kIndexBits) : llvm::Type::getDoubleTy(context);
  auto fits = [&](const llvm::Type* type) {
    return type &&
           (is_integer ? type->isIntegerTy() && !type->isIntegerTy(1) : type->isFloatingPointTy());
  };
  const bool is_lane_number = is_integer && !recipe.Has(kElementwise) && !recipe.Has(kPhi) &&
                              !inputs.empty() && inputs.front() &&
                              !inputs.front()->type().IsScalar();
  if (is_lane_number) return fallback;
  if (fits(result)) return result;
  for (const VPValue* input : inputs.take_front(3)) {
    if (input && !isa<VPConstant>(input) && fits(input->scalar_type())) return input->scalar_type();
  }
  return fallback;
}

llvm::Constant* MakeConstant(llvm::StringRef literal, llvm::Type* type) {
  if (literal.size() > kMaxLiteralLength) return nullptr;
  if (literal == "poison") return llvm::PoisonValue::get(type);
  if (type->isPointerTy()) return literal == "null" ? llvm::Constant::getNullValue(type) : nullptr;
  return type->isIntegerTy() ? MakeInteger(literal, type) : MakeFloat(literal, type);
}

llvm::Type* AcceptScalarType(Scanner& scanner, llvm::LLVMContext& context) {
  if (scanner.AcceptWord("ptr")) {
    unsigned address_space = 0;
    if (scanner.AcceptWord("addrspace")) {
      scanner.Expect("(");
      address_space = scanner.Unsigned((1 << 24) - 1);
      scanner.Expect(")");
    }
    return llvm::PointerType::get(context, address_space);
  }
  const llvm::StringRef word = scanner.PeekWord();
  llvm::Type* type = nullptr;
  unsigned bits = 0;
  if (const auto id = Lookup(kFloatTypes, word)) {
    type = llvm::Type::getPrimitiveType(context, *id);
  } else if (word.starts_with("i") && !word.drop_front().getAsInteger(10, bits) && bits >= 1 &&
             bits <= kMaxTextIntegerBits) {
    type = llvm::IntegerType::get(context, bits);
  }
  if (type) scanner.Accept(word);
  return type;
}

llvm::Type* ParseScalarType(Scanner& scanner, llvm::LLVMContext& context) {
  if (llvm::Type* type = AcceptScalarType(scanner, context)) return type;
  scanner.Expected("a type (i1 to i" + llvm::Twine(kMaxTextIntegerBits) +
                   ", half, bfloat, float, double or ptr)");
  return llvm::Type::getInt1Ty(context);
}

llvm::ElementCount ParseCount(Scanner& scanner) {
  const bool scalable = scanner.AcceptWord("vscale");
  if (scalable) scanner.ExpectWord("x");
  return llvm::ElementCount::get(scanner.Integer(1, kMaxTextLanes), scalable);
}

VPType ParseType(Scanner& scanner, llvm::LLVMContext& context) {
  VPType type;
  if (scanner.Accept("<")) {
    type.form = Form::kVector;
  } else if (scanner.Accept("[")) {
    type.form = Form::kLanes;
  } else {
    return VPType::Scalar(ParseScalarType(scanner, context));
  }
  type.lanes = ParseCount(scanner);
  scanner.ExpectWord("x");
  type.scalar = ParseScalarType(scanner, context);
  scanner.Expect(type.IsVector() ? ">" : "]");
  return type;
}

}  // namespace vplan::text
