#include "driver/common/refusal_text.h"

#include "driver/common/function_names.h"
#include "driver/common/macro_text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

using llvm::StringRef;

struct Noun {
  StringRef word;
  StringRef link;  // Between the word and a quoted name; empty if it takes none.
};

Noun NounOf(Opcode opcode) {
  switch (opcode) {
    case Opcode::kCall:
    case Opcode::kIntrinsic:
      return {"call", " to "};
    case Opcode::kLoopPhi:
    case Opcode::kPhi:
    case Opcode::kBlend:
      return {"variable", " "};
    case Opcode::kUDiv:
    case Opcode::kSDiv:
    case Opcode::kURem:
    case Opcode::kSRem:
    case Opcode::kFDiv:
    case Opcode::kFRem:
      return {"division"};
    case Opcode::kMul:
    case Opcode::kFMul:
      return {"multiplication"};
    case Opcode::kAdd:
    case Opcode::kFAdd:
      return {"addition"};
    case Opcode::kSub:
    case Opcode::kFSub:
      return {"subtraction"};
    case Opcode::kShl:
    case Opcode::kLShr:
    case Opcode::kAShr:
      return {"shift"};
    case Opcode::kICmp:
    case Opcode::kFCmp:
      return {"comparison"};
    case Opcode::kSelect:
      return {"choice"};
    case Opcode::kBranch:
    case Opcode::kSwitch:
      return {"branch"};
    case Opcode::kExitIf:
    case Opcode::kLoopUntil:
    case Opcode::kCounted:
      return {"exit"};
    default:
      if (InfoOf(opcode).traits & kWrites) return {"store", " to "};
      if (InfoOf(opcode).traits & kReads) return {"load", " of "};
      return {InfoOf(opcode).traits & kCast ? "conversion" : "operation"};
  }
}

const llvm::Instruction* InstructionOf(const Subject& subject) {
  return dyn_cast_or_null<llvm::Instruction>(
      static_cast<const llvm::Value*>(subject.origin.handle));
}

bool HasLine(const llvm::DILocation* location) { return location && location->getLine() != 0; }

// A phi has no position of its own, so it is shown where the loop computes its
// next value.
const llvm::DILocation* LocationOf(const llvm::Instruction& instruction) {
  constexpr size_t kMostVisits = 16;
  llvm::SmallVector<const llvm::Instruction*> queue = {&instruction};
  for (size_t i = 0; i < queue.size() && i < kMostVisits; ++i) {
    const auto* phi = dyn_cast<llvm::PHINode>(queue[i]);
    if (!phi && HasLine(queue[i]->getDebugLoc())) return queue[i]->getDebugLoc();
    if (!phi) continue;
    const unsigned start = queue.size();
    for (const llvm::Value* value : phi->incoming_values()) {
      if (const auto* from = dyn_cast<llvm::Instruction>(value)) queue.push_back(from);
    }
    // The loop comes later in the source than what precedes it.
    std::sort(queue.begin() + start, queue.end(), [](const auto* a, const auto* b) {
      auto line = [](const llvm::Instruction* x) {
        return HasLine(x->getDebugLoc()) ? x->getDebugLoc().getLine() : ~0u;
      };
      return line(a) > line(b);
    });
  }
  return nullptr;
}

struct Place {
  std::string file;  // As the compiler was given it.
  std::string path;  // Where to read it.
  unsigned line;
  unsigned column;
};

Place PlaceOf(const Subject& subject, StringRef loop_file) {
  const llvm::Instruction* instruction = InstructionOf(subject);
  const llvm::DILocation* location = instruction ? LocationOf(*instruction) : nullptr;
  if (!location) {
    return {loop_file.str(), loop_file.str(), subject.origin.line, subject.origin.column};
  }
  // An access in an inlined accessor, such as operator[], is best shown where
  // the loop calls it.
  while (location->getFilename() != loop_file && HasLine(location->getInlinedAt())) {
    location = location->getInlinedAt();
  }
  llvm::SmallString<128> path;
  if (!llvm::sys::path::is_absolute(location->getFilename())) path = location->getDirectory();
  llvm::sys::path::append(path, location->getFilename());
  return {location->getFilename().str(), path.str().str(), location->getLine(),
          location->getColumn()};
}

std::string VariableName(const Subject& subject, StringRef line, unsigned column) {
  if (const llvm::Instruction* phi = InstructionOf(subject)) {
    llvm::SmallVector<llvm::DbgVariableRecord*> records;
    llvm::findDbgValues(const_cast<llvm::Instruction*>(phi), records);
    if (!records.empty()) return records.front()->getVariable()->getName().str();
  }
  // clang names the phis of `sum` "sum.0", "sum.012" and so on.
  const auto [stem, suffix] = StringRef(subject.name).ltrim('%').split('.');
  if (!stem.empty() && llvm::isAlpha(stem[0]) && !suffix.empty() &&
      (llvm::isDigit(suffix[0]) || suffix.starts_with("addr"))) {
    return stem.str();
  }
  const StringRef assigned = AssignedAt(line, column);
  return assigned.empty() ? subject.name : assigned.str();
}

// As the source is likely to spell it: "max" for `llvm.smax.i32`. Empty if it has no name there.
std::string NameOfIntrinsic(llvm::Intrinsic::ID id) {
  StringRef name = llvm::Intrinsic::getBaseName(id);
  name.consume_front("llvm.");
  for (const StringRef stem : {"min", "max"}) {
    if (name.starts_with(stem) || name.drop_front() == stem) return stem.str();
  }
  constexpr StringRef kFunctions[] = {
      "abs",    "acos",    "asin",    "atan", "atan2",     "ceil",  "copysign", "cos",
      "cosh",   "exp",     "exp10",   "exp2", "fabs",      "floor", "fma",      "frexp",
      "ldexp",  "llrint",  "llround", "log",  "log10",     "log2",  "lrint",    "lround",
      "memcpy", "memmove", "memset",  "modf", "nearbyint", "pow",   "rint",     "round",
      "sin",    "sincos",  "sinh",    "sqrt", "tan",       "tanh",  "trunc"};
  return llvm::is_contained(kFunctions, name.split('.').first) ? name.split('.').first.str() : "";
}

// LLVM makes intrinsics of plain expressions too, and of a processor's builtins.
Noun NounOf(const Subject& subject) {
  const auto* call = dyn_cast_or_null<llvm::IntrinsicInst>(InstructionOf(subject));
  const Noun noun = NounOf(subject.opcode);
  return call && noun.word == "call" && NameOfIntrinsic(call->getIntrinsicID()).empty()
             ? Noun{"operation"}
             : noun;
}

// Of the accesses that a macro stands for, the one that `subject` is, or else all that it may be.
std::string AccessInMacro(const Subject& subject, StringRef expansion) {
  std::vector<StringRef> accesses = AccessesIn(expansion, InfoOf(subject.opcode).traits & kWrites);
  const llvm::Instruction* instruction = InstructionOf(subject);
  if (const llvm::Value* address =
          instruction ? llvm::getLoadStorePointerOperand(instruction) : nullptr) {
    const StringRef base = llvm::getUnderlyingObject(address)->getName();
    auto has_other_base = [&](StringRef access) {
      return access.ltrim("*").take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }) !=
             base;
    };
    if (!llvm::all_of(accesses, has_other_base)) std::erase_if(accesses, has_other_base);
  }
  constexpr size_t kMostChoices = 3;
  return accesses.size() > kMostChoices ? "" : llvm::join(accesses, "' or '");
}

std::string NameOf(const Subject& subject, const Place& place, SourceFiles& sources) {
  const Noun noun = NounOf(subject);
  if (noun.link.empty()) return "";
  const StringRef line = place.line == 0 ? "" : sources.Line(place.path, place.line);
  const unsigned column = place.column;
  if (noun.word == "variable") {
    // Such a name is the standard library's, and tells the user nothing.
    const std::string name = VariableName(subject, line, column);
    return name.starts_with("__") ? "" : name;
  }
  const llvm::Instruction* instruction = InstructionOf(subject);
  if (noun.word == "call") {
    const auto* call = dyn_cast_or_null<llvm::CallBase>(instruction);
    if (!call || !call->getCalledFunction()) return "";
    if (const llvm::Intrinsic::ID id = call->getIntrinsicID()) return NameOfIntrinsic(id);
    return SourceName(call->getCalledFunction()->getName());
  }
  if (const auto expansion = ExpansionAt(place.path, place.line, column, sources))
    return AccessInMacro(subject, *expansion);
  if (const StringRef quote = AccessAt(line, column); !quote.empty()) return quote.str();
  const llvm::Value* address =
      instruction ? llvm::getLoadStorePointerOperand(instruction) : nullptr;
  return column == 0 && address && address->hasName() ? "%" + address->getName().str() : "";
}

std::string DescribeSubject(const Subject& subject, StringRef file, SourceFiles& sources) {
  const Noun noun = NounOf(subject);
  const Place place = PlaceOf(subject, file);
  std::string text = "the " + noun.word.str();
  if (const std::string name = NameOf(subject, place, sources); !name.empty()) {
    text += llvm::formatv("{0}'{1}'", noun.link, name);
  }
  if (place.line == 0) return text;
  const std::string where =
      place.file == file ? "" : llvm::sys::path::filename(place.file).str() + ":";
  return llvm::formatv("{0} ({1}{2}:{3})", text, where, place.line, place.column);
}

std::string Substitute(StringRef text, llvm::ArrayRef<Subject> subjects,
                       llvm::function_ref<std::string(const Subject&)> describe,
                       bool keep_numbers) {
  std::string result;
  while (!text.empty()) {
    if (text.size() >= 3 && text[0] == '{' && llvm::isDigit(text[1]) && text[2] == '}' &&
        static_cast<size_t>(text[1] - '0') < subjects.size()) {
      result += describe(subjects[text[1] - '0']);
      text = text.drop_front(3);
    } else if (!keep_numbers && llvm::isDigit(text[0]) &&
               (result.empty() || !llvm::isAlnum(result.back()))) {
      result += 'N';
      text = text.ltrim("0123456789.:");
    } else {
      result += text.front();
      text = text.drop_front();
    }
  }
  return result;
}

}  // namespace

std::string DescribeRefusal(const Refusal& refusal, StringRef file, SourceFiles& sources) {
  auto describe = [&](const Subject& subject) { return DescribeSubject(subject, file, sources); };
  return Substitute(refusal.text, refusal.subjects, describe,
                    /*keep_numbers=*/true);
}

std::string GeneralizeRefusal(const Refusal& refusal) {
  auto describe = [](const Subject& subject) {
    const StringRef word = NounOf(subject.opcode).word;
    return (StringRef("aeiou").contains(word[0]) ? "an " : "a ") + word.str();
  };
  return Substitute(refusal.text, refusal.subjects, describe,
                    /*keep_numbers=*/false);
}

std::string QuoteAccesses(StringRef note, StringRef path, SourceFiles& sources) {
  std::vector<std::string> words;
  for (const StringRef word : llvm::split(note, ' ')) {
    unsigned line = 0;
    unsigned column = 0;
    const bool is_position = !word.split(':').first.getAsInteger(10, line) &&
                             !word.split(':').second.getAsInteger(10, column);
    const bool in_macro = is_position && ExpansionAt(path, line, column, sources);
    const StringRef access =
        is_position && !in_macro ? AccessAt(sources.Line(path, line), column) : "";
    if (!access.empty() && words.size() > 1 && words.back() == "at")
      words.back() = words[words.size() - 2] == "index" ? "of" : "to";
    words.push_back(access.empty() ? word.str() : ("'" + access + "' (" + word + ")").str());
  }
  return llvm::join(words, " ");
}

}  // namespace vplan
