#include "vplan/frontend/nests/name_nest.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"

namespace vplan::nest {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Value;

// Empty if only LLVM has a name for it.
std::string VariableOf(const Value& value) {
  if (!llvm::isa<llvm::Constant>(value)) {
    llvm::SmallVector<llvm::DbgVariableRecord*> records;
    llvm::findDbgValues(const_cast<Value*>(&value), records);
    for (const llvm::DbgVariableRecord* record : records) {
      if (!record->getExpression()->isComplex()) return record->getVariable()->getName().str();
    }
  }
  const llvm::StringRef name = value.getName().split('.').first;
  return name == "indvars" || name == "wide" ? "" : name.str();
}

std::string TextOf(const llvm::Constant& constant) {
  if (const auto* integer = dyn_cast<llvm::ConstantInt>(&constant)) {
    if (integer->getBitWidth() == 1) return integer->isOne() ? "true" : "false";
    return std::to_string(integer->getSExtValue());
  }
  llvm::SmallString<24> digits;
  if (const auto* real = dyn_cast<llvm::ConstantFP>(&constant))
    real->getValue().toString(digits, 7);
  if (llvm::isa<llvm::UndefValue>(constant)) return "undefined";
  return constant.isNullValue() ? "0" : digits.str().str();
}

std::string OperationOf(const Instruction& instruction) {
  if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction))
    return llvm::Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second.str();
  if (const auto* call = dyn_cast<llvm::CallInst>(&instruction))
    return call->getCalledFunction()->getName().str();
  llvm::StringRef name = instruction.getOpcodeName();
  if (const auto* compare = dyn_cast<llvm::CmpInst>(&instruction)) {
    name = llvm::CmpInst::getPredicateName(compare->getPredicate());
    // An unordered or unsigned comparison is not what the sign would suggest.
    if (name.starts_with("u")) return name.str();
    name = name.take_back(2);
  }
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases({"add", "fadd"}, "+")
      .Cases({"sub", "fsub"}, "-")
      .Cases({"mul", "fmul"}, "*")
      .Cases({"sdiv", "fdiv"}, "/")
      .Case("srem", "%")
      .Case("shl", "<<")
      .Case("ashr", ">>")
      .Case("and", "&")
      .Case("or", "|")
      .Case("xor", "^")
      .Case("eq", "==")
      .Case("ne", "!=")
      .Case("lt", "<")
      .Case("le", "<=")
      .Case("gt", ">")
      .Case("ge", ">=")
      .Default(name)
      .str();
}

class Namer {
 public:
  Names Run(const ImportedNest& nest, const History& history) {
    for (auto [symbol, value] : nest.parameters) {
      while (const auto* cast = dyn_cast<llvm::SCEVCastExpr>(value)) value = cast->getOperand();
      const auto* unknown = dyn_cast<llvm::SCEVUnknown>(value);
      names_.parameters[symbol] = unknown ? NameOf(*unknown->getValue(), "n") : Unique("n");
    }
    for (const Array& array : history.arrays) {
      if (array.base) NameOf(*array.base, "array");
    }
    for (const Expr* expr : Reach(nest.tree.guard.conditions)) Name(*expr);
    for (const Version& version : history.versions) {
      for (const Expr* expr : Reach(version.results)) Name(*expr);
      for (const Expr* expr : ExprsIn(IfNode({}, version.body))) Name(*expr);
    }
    return std::move(names_);
  }

 private:
  std::string Unique(const std::string& stem) {
    std::string name = stem;
    for (unsigned number = 2; !taken_.insert(name).second; ++number)
      name = stem + std::to_string(number);
    return name;
  }

  const std::string& NameOf(const Value& value, const char* fallback) {
    std::string& name = names_.values[&value];
    if (!name.empty()) return name;
    const auto* constant = dyn_cast<llvm::Constant>(&value);
    if (constant) name = TextOf(*constant);
    if (!name.empty()) return name;
    const std::string variable = VariableOf(value);
    return name = Unique(variable.empty() ? fallback : variable);
  }

  void Name(const Expr& expr) {
    if (expr.Is(Expr::Kind::kInvariant)) NameOf(*expr.source, "value");
    if (expr.Is(Expr::Kind::kOperation))
      names_.values[expr.source] = OperationOf(*llvm::cast<Instruction>(expr.source));
  }

  Names names_;
  llvm::StringSet<> taken_;
};

}  // namespace

Names NameNest(const ImportedNest& nest, const History& history) {
  return Namer().Run(nest, history);
}

}  // namespace vplan::nest
