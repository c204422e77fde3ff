#include "driver/opt/input.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/opt/clang.h"
#include "driver/opt/ir_reader.h"
#include "driver/opt/subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

using llvm::StringRef;

enum class Format : uint8_t { kUnknown, kC, kCxx, kFortran, kIr, kPlans, kJson };

Format FormatOfName(StringRef path) {
  return llvm::StringSwitch<Format>(llvm::sys::path::extension(path).lower())
      .Cases({".c", ".i"}, Format::kC)
      .Cases({".cc", ".cpp", ".cxx", ".c++", ".ii"}, Format::kCxx)
      .Cases({".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18"}, Format::kFortran)
      .Cases({".ll", ".bc"}, Format::kIr)
      .Case(".vplan", Format::kPlans)
      .Case(".json", Format::kJson)
      .Default(Format::kUnknown);
}

Format FormatOfContents(StringRef contents) {
  if (llvm::identify_magic(contents) == llvm::file_magic::bitcode) return Format::kIr;
  if (contents.contains('\0')) return Format::kUnknown;
  for (StringRef rest = contents.ltrim(); !rest.empty(); rest = rest.ltrim()) {
    const StringRef line = rest.substr(0, rest.find_first_of("\r\n"));
    // Source may start with an attribute in "[[", but with no other bracket.
    if (line[0] == '{' || (line[0] == '[' && !line.starts_with("[["))) return Format::kJson;
    rest = rest.drop_front(line.size());
    if (line.starts_with(";") || line.starts_with("//")) continue;
    const StringRef word = line.take_while(llvm::isAlpha);
    if (word == "vplan" && !line.contains('(')) return Format::kPlans;
    const bool ir = StringRef("@%!$").contains(line[0]) || line.starts_with("source_filename") ||
                    llvm::is_contained({"target", "define", "declare", "attributes"}, word);
    return ir ? Format::kIr : Format::kC;
  }
  return Format::kUnknown;
}

absl::Status RefuseJson(StringRef name, StringRef text) {
  if (text.contains("\"vplan-trace\"")) {
    return BadFile(name, "this is a trace; open it with 'vplan-inspector " + name + "'");
  }
  if (text.ltrim().starts_with("[") && text.contains("\"directory\"")) {
    return BadFile(name, "this is a compilation database; report on its files with 'vplan-opt -p " +
                             name + "'");
  }
  return BadFile(name, "this is JSON, not C, C++, LLVM IR or a plan file");
}

// LLVM's reader of bitcode trusts its input. This notices a crash in programs that have enabled
// crash recovery.
bool CrashesReader(const std::string& contents) {
  if (llvm::identify_magic(contents) != llvm::file_magic::bitcode) return false;
  auto context = std::make_unique<llvm::LLVMContext>();
  context->setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  const bool survives = llvm::CrashRecoveryContext().RunSafely(
      [&] { ReadModule(contents, "", *context).IgnoreError(); });
  // After a crash it is not safe to destroy.
  if (!survives) llvm::BuryPointer(std::move(context));
  return !survives;
}

// clang cuts from an absolute path the start that it shares with the compilation directory, and the
// rest is then relative to neither. A directory that starts with "/." shares nothing.
std::string FlagToKeepPaths(llvm::ArrayRef<std::string> flags) {
  llvm::SmallString<128> directory;
  for (StringRef flag : flags) {
    if (flag.consume_front("-working-directory=")) directory = flag;
  }
  std::ignore = llvm::sys::fs::make_absolute(directory);
  return ("-fdebug-compilation-dir=/." + directory).str();
}

// These add the flags that leave the IR unoptimized.

std::vector<std::string> ClangFlags(llvm::ArrayRef<std::string> flags) {
  std::vector<std::string> all = {FlagToKeepPaths(flags)};
  llvm::append_range(all, flags);
  all.insert(all.end(), {"-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"});
  return all;
}

// The project's own module files are read, but not written.
std::vector<std::string> FlangFlags(llvm::ArrayRef<std::string> flags,
                                    std::string module_directory) {
  std::vector<std::string> all;
  for (StringRef flag : flags) {
    const bool names_modules = flag.consume_front("-J") || flag.consume_front("-module-dir");
    all.push_back((names_modules ? "-I" : "") + flag.str());
  }
  // flang cannot leave LLVM's passes out, but each of them can be told to skip its turn.
  all.insert(all.end(), {"-module-dir", std::move(module_directory), "-mllvm",
                         "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"});
  return all;
}

// `file` is "-" where `contents` are to be compiled in its place.
absl::StatusOr<Input> Compile(StringRef name, StringRef file, StringRef contents,
                              llvm::ArrayRef<std::string> flags) {
  const bool fortran = FormatOfName(name) == Format::kFortran;
  const absl::StatusOr<std::string> compiler = fortran ? FindFlang() : FindClang();
  if (!compiler.ok()) return BadFile(name, MessageOf(compiler.status()));
  // Flags such as -ftime-trace and -MD write their files beside the output.
  const TemporaryDirectory directory;
  if (!directory.status().ok()) return BadFile(name, MessageOf(directory.status()));
  const std::string output = directory.PathOf("out.bc");
  std::vector<std::string> command = {*compiler};
  llvm::append_range(command,
                     fortran ? FlangFlags(flags, directory.PathOf(".")) : ClangFlags(flags));
  // Asking for remarks makes it keep source positions, without emitting debug information.
  command.insert(command.end(),
                 {"-c", "-emit-llvm", "-Rpass=vplan", "-Qunused-arguments", "-o", output});
  command.push_back((file != "-" && file.starts_with("-") ? "./" : "") + file.str());
  absl::StatusOr<ProgramResult> result = RunProgram(command, contents);
  if (!result.ok()) return BadFile(name, MessageOf(result.status()));
  if (result->exit_code != 0 || !llvm::sys::fs::exists(output)) {
    return BadFile(name, (fortran ? "flang" : "clang") +
                             (" cannot compile it\n" + StringRef(result->errors).rtrim()));
  }
  absl::StatusOr<std::string> bitcode = ReadFile(output);
  if (!bitcode.ok()) return BadFile(name, MessageOf(bitcode.status()));
  PipelineFlags pipeline_flags = ReadPipelineFlags(flags);
  pipeline_flags.level = pipeline_flags.level.value_or('0');
  return Input{Input::Kind::kIr, name.str(), *std::move(bitcode), std::move(pipeline_flags),
               std::move(result->errors)};
}

}  // namespace

absl::StatusOr<Input> ReadInput(StringRef path, llvm::ArrayRef<std::string> clang_flags) {
  const StringRef name = InputName(path);
  if (llvm::sys::fs::exists(path + "/compile_commands.json")) {
    return BadFile(
        name, "this is a build directory; report on its files with 'vplan-opt -p " + name + "'");
  }
  const absl::StatusOr<std::string> contents = ReadFile(path);
  if (!contents.ok()) return contents.status();
  const StringRef text = WithoutByteOrderMark(*contents);
  if (text.trim().empty()) return BadFile(name, "the file is empty");
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) {
    return BadFile(name, "the file is UTF-16; save it as UTF-8");
  }

  const bool guessed = FormatOfName(path) == Format::kUnknown;
  const Format format = guessed ? FormatOfContents(text) : FormatOfName(path);
  auto compile_as = [&](const char* language) {
    std::vector<std::string> flags = {"-O3", "-x", language};
    llvm::append_range(flags, clang_flags);
    // A pipe can be read only once.
    const bool again = path != "-" && llvm::sys::fs::is_regular_file(path);
    return again ? Compile(name, path, "", flags) : Compile(name, "-", *contents, flags);
  };
  switch (format) {
    case Format::kUnknown:
      return BadFile(name, "this is not C, C++, LLVM IR or a plan file");
    case Format::kJson:
      return RefuseJson(name, text);
    case Format::kIr:
      if (CrashesReader(*contents)) return BadFile(name, "cannot read the bitcode: it is damaged");
      return Input{Input::Kind::kIr, name.str(), text.str(), ReadPipelineFlags(clang_flags)};
    case Format::kPlans:
      return Input{Input::Kind::kPlans, name.str(), text.str()};
    case Format::kCxx:
      return compile_as("c++");
    case Format::kFortran: {
      // The extension tells flang the source form, and whether to preprocess.
      std::vector<std::string> flags = {"-O3"};
      llvm::append_range(flags, clang_flags);
      return Compile(name, path, "", flags);
    }
    case Format::kC:
      break;
  }
  absl::StatusOr<Input> as_c = compile_as("c");
  if (as_c.ok() || path.ends_with(".c")) return as_c;
  // Neither ".C" nor the lack of an extension tells the two languages apart.
  absl::StatusOr<Input> as_cxx = compile_as("c++");
  if (as_cxx.ok()) return as_cxx;
  if (!guessed) return as_c;
  return BadInput(MessageOf(as_c.status()) + "\n" + name +
                  ": note: it was taken for C or C++, as it is neither LLVM IR nor a plan file");
}

absl::StatusOr<Input> CompileSource(StringRef file, std::vector<std::string> clang_flags) {
  return Compile(file, file, "", clang_flags);
}

}  // namespace vplan
