#include "driver/opt/compiler_command.h"

#include "driver/common/files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/Triple.h"

namespace vplan {
namespace {

using llvm::StringRef;
using Words = llvm::ArrayRef<std::string>;

bool IsAnyOf(StringRef word, std::initializer_list<StringRef> words) {
  return llvm::is_contained(words, word);
}

bool StartsWithAny(StringRef word, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return word.starts_with(prefix); });
}

// Many flags have a spelling with two dashes too.
StringRef WithOneDash(StringRef flag) { return flag.drop_front(flag.starts_with("--")); }

// Whether the next word is a file to write, or a part of one.
bool PrecedesOutput(StringRef flag) {
  return IsAnyOf(
      WithOneDash(flag),
      {"-o", "-output", "-MF", "-MJ", "-MQ", "-MT", "-aux-info", "-dependency-dot",
       "-dependency-file", "-diagnostic-log-file", "-dumpbase", "-dumpbase-ext", "-dumpdir",
       "-gen-cdb-fragment-path", "-header-include-file", "-module-dependency-dir",
       "-opt-record-file", "-serialize-diagnostic-file", "-serialize-diagnostics"});
}

// Whether the next word, which may look like an input or a compiler, is this flag's value.
bool PrecedesValue(StringRef flag) {
  return PrecedesOutput(flag) ||
         IsAnyOf(WithOneDash(flag), {"-B", "-D", "-I", "-L", "-U", "-Xassembler", "-Xclang",
                                     "-Xlinker", "-Xpreprocessor", "-idirafter", "-imacros",
                                     "-include", "-iquote", "-isystem", "-mllvm", "-x"});
}

// Most of what clang writes lands beside its output, which is in a temporary directory. These
// flags choose a place of their own.
bool WritesElsewhere(StringRef flag) {
  return (flag.starts_with("-o") && !flag.starts_with("-obj")) ||
         StartsWithAny(
             WithOneDash(flag),
             {"-M", "-Wp,-M", "-output=", "-fcrash-diagnostics-dir=", "-fmodule-output",
              "-fmodules-cache-path=", "-foptimization-record-file=", "-fproc-stat-report",
              "-fthin-link-bitcode=", "-ftime-trace=", "-save-stats", "-save-temps",
              "-stats-file="});
}

// A report needs plain IR whatever the warnings, plain errors, and the true names of the sources.
bool HindersReport(StringRef flag) {
  return IsAnyOf(flag, {"-c", "-S", "-E", "--", "-fsyntax-only", "--analyze"}) ||
         StartsWithAny(flag, {"-Werror", "-Wa,", "-flto", "-fpass-plugin=", "-fcolor-diagnostics",
                              "-fdiagnostics-color", "-fdiagnostics-format", "-fmessage-length=",
                              "-fdebug-compilation-dir=", "-fdebug-prefix-map=",
                              "-ffile-compilation-dir=", "-ffile-prefix-map="});
}

// A precompiled header may be missing, or be another compiler's. CMake includes its text as well.
bool ConcernsPrecompiledHeader(Words argument) {
  if (argument.size() < 2) return false;
  if (argument[0] == "-x") return StringRef(argument[1]).ends_with("-header");
  return argument[0] == "-Xclang" && IsAnyOf(argument[1], {"-emit-pch", "-include-pch"});
}

bool IsInput(StringRef word) {
  static const llvm::Regex kInput(
      R"(^[^-].*\.(c|cc|cp|cpp|cppm|cxx|c\+\+|cu|ii?|mm?|sx?|f|f90|l?o|obj|l?a|so[.0-9]*)$)",
      llvm::Regex::IgnoreCase);
  return kInput.match(word);
}

// What stands before the compiler's own name, as "arm-none-eabi" in arm-none-eabi-g++-12. None if
// `program` is not named like a compiler.
std::optional<StringRef> CompilerPrefix(StringRef program) {
  static const llvm::Regex kName(
      R"(^(([^-=][^=]*)-)?(g?cc|[cg]\+\+|clang(\+\+)?)(-?[0-9.]+)?(-posix|-win32)?(\.exe)?$)");
  llvm::SmallVector<StringRef> parts;
  if (program.starts_with("-") || program.contains('=') ||
      !kName.match(llvm::sys::path::filename(program), &parts)) {
    return std::nullopt;
  }
  return parts[2];
}

// Launchers, their flags and variables may come first, as in `env X=1 nice -n 5 ccache gcc`. A
// compiler of an unknown name is the last word before the flags and inputs.
size_t FindCompiler(Words words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (CompilerPrefix(words[i]) && (i == 0 || !PrecedesValue(words[i - 1]))) return i;
  }
  const auto is_argument = [](StringRef word) {
    return StartsWithAny(word, {"-", "@"}) || IsInput(word);
  };
  return words.drop_front().take_until(is_argument).size();
}

std::vector<std::string> FlagsOfCompiler(StringRef program) {
  std::vector<std::string> flags;
  if (llvm::sys::path::filename(program).contains("++")) flags.emplace_back("--driver-mode=g++");
  const StringRef prefix = CompilerPrefix(program).value_or("");
  // A system with an unknown processor is a target too, which clang then refuses.
  const llvm::Triple triple(prefix);
  if (triple.getArch() != llvm::Triple::UnknownArch || prefix.contains("-linux")) {
    flags.push_back(("--target=" + prefix).str());
  }
  return flags;
}

void ReadVariable(StringRef assignment, Compilation& compilation) {
  const auto [name, value] = assignment.split('=');
  if (name == "VPLAN_OPTIONS") compilation.options.insert(0, (value + ",").str());
  const bool is_cxx = llvm::is_contained(compilation.flags, "--driver-mode=g++") ||
                      !StringRef(compilation.file).ends_with(".c");
  if (name != "CPATH" && name != (is_cxx ? "CPLUS_INCLUDE_PATH" : "C_INCLUDE_PATH")) return;
  for (const StringRef directory : llvm::split(value, ':')) {
    if (directory.empty()) continue;
    compilation.flags.push_back(((name == "CPATH" ? "-I" : "-isystem") + directory).str());
  }
}

// A file that cannot be read stays in the command, for clang to complain of.
std::vector<std::string> WithResponseFiles(Words words, StringRef directory) {
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator allocator;
  llvm::consumeError(llvm::cl::ExpansionContext(allocator, llvm::cl::TokenizeGNUCommandLine)
                         .setCurrentDir(directory)
                         .expandResponseFiles(expanded));
  return {expanded.begin(), expanded.end()};
}

// Takes a flag with its value, or else one word.
Words TakeArgument(Words& words) {
  size_t size = PrecedesValue(words[0]) ? 2 : 1;
  // As in `-Xclang -dependency-file -Xclang a.d`.
  if (words.size() > 3 && IsAnyOf(words[0], {"-Xclang", "-Xpreprocessor"}) &&
      words[2] == words[0] && !words[3].starts_with("-")) {
    size = 4;
  }
  const Words argument = words.take_front(size);
  words = words.drop_front(argument.size());
  return argument;
}

void ReadArguments(Words words, Compilation& compilation) {
  bool past_file = false;
  while (!words.empty()) {
    const Words argument = TakeArgument(words);
    const bool forwarded = IsAnyOf(argument[0], {"-Xclang", "-Xpreprocessor", "-mllvm"});
    const StringRef flag = forwarded && argument.size() > 1 ? argument[1] : argument[0];
    if (!forwarded && flag.starts_with("-o") && !flag.starts_with("-obj"))
      compilation.output = ResolvePath(
          compilation.directory, flag == "-o" ? StringRef(argument.back()) : flag.drop_front(2));
    StringRef options = flag;
    options.consume_front("-mllvm=");
    options = WithOneDash(options);
    if (options.consume_front("-vplan-options=")) {
      compilation.options += (options + ",").str();
    } else if (!forwarded && IsInput(flag)) {
      past_file |= ResolvePath(compilation.directory, flag) == compilation.file;
    } else if (argument[0] == "-mllvm" ||
               !(PrecedesOutput(flag) || WritesElsewhere(flag) || HindersReport(flag) ||
                 ConcernsPrecompiledHeader(argument) || (past_file && flag.starts_with("-x")))) {
      llvm::append_range(compilation.flags, argument);
    }
  }
}

std::string CaveatOf(StringRef compiler, Words flags) {
  auto last_of = [&](std::initializer_list<StringRef> prefixes) {
    const auto reversed = llvm::reverse(flags);
    const auto found =
        llvm::find_if(reversed, [&](StringRef flag) { return StartsWithAny(flag, prefixes); });
    return found == reversed.end() ? StringRef() : StringRef(*found);
  };
  if (llvm::sys::path::filename(compiler).starts_with("vplan-")) {
    const bool insists = last_of({"-fvectorize", "-fno-vectorize"}) == "-fvectorize";
    const StringRef flag = last_of({"-fno-vectorize", "-ftree-vectorize", "-fno-tree-vectorize"});
    if (insists || !flag.starts_with("-fno-")) return "";
    return ("the build has " + flag + ", under which VPlan takes only loops with a pragma").str();
  }
  const bool from_cmake_function = !last_of({"-view-bfi-func-name=vplan-build-"}).empty();
  if (last_of({"-fpass-plugin="}).contains("vplan") && !from_cmake_function &&
      last_of({"-flto", "-fno-lto"}).starts_with("-flto")) {
    return "the build has -flto, under which VPlan runs only if the linker loads it too, as with "
           "vplan-clang or CMake's vplan_vectorize()";
  }
  return "";
}

bool Blames(StringRef error, StringRef flag) {
  if (!flag.starts_with("-") || StartsWithAny(flag, {"--target=", "-march=", "-mcpu="})) {
    return false;
  }
  const auto quotes = [&](const llvm::Twine& text) {
    return error.contains(("'" + text + "'").str());
  };
  if (quotes(flag)) return true;
  const auto [name, values] = flag.split('=');
  if (error.starts_with("Error in reading profile")) {
    return name.starts_with("-fprofile") && name.ends_with("-use");
  }
  if (error.starts_with("unsupported option")) return quotes(name + "=");
  return StartsWithAny(flag, {"-f", "-m"}) && !values.empty() &&
         llvm::any_of(llvm::split(values, ','), quotes);
}

}  // namespace

Compilation ReadCommand(Words words, std::string directory, std::string file) {
  const size_t compiler = FindCompiler(words);
  Compilation compilation = {std::move(directory), std::move(file),
                             FlagsOfCompiler(words[compiler])};
  const Words arguments = words.drop_front(compiler + 1).take_until([](StringRef word) {
    return IsAnyOf(word, {"&&", "||", "|", ";", ">", "2>", "2>&1"});
  });
  const std::vector<std::string> expanded = WithResponseFiles(arguments, compilation.directory);
  ReadArguments(expanded, compilation);
  compilation.caveat = CaveatOf(words[compiler], expanded);
  if (compilation.output.empty())
    compilation.output =
        ResolvePath(compilation.directory, llvm::sys::path::stem(compilation.file).str() + ".o");
  for (const std::string& word : words.take_front(compiler)) ReadVariable(word, compilation);
  return compilation;
}

std::vector<std::string> TakeRejectedFlags(std::vector<std::string>& flags, StringRef errors) {
  std::vector<std::string> rejected;
  for (const StringRef line : llvm::split(errors, '\n')) {
    const auto [origin, message] = line.split("error: ");
    // An error in the source has a line and a column.
    if (origin.count(':') > 1) continue;
    const StringRef error = message.split("; did you mean").first;
    std::erase_if(flags, [&](const std::string& flag) {
      if (!Blames(error, flag)) return false;
      rejected.push_back(flag);
      return true;
    });
  }
  return rejected;
}

}  // namespace vplan
