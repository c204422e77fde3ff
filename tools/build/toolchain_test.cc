// Checks that the libraries of //third_party compile, link and run together.

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

namespace vplan {
namespace {

TEST(ToolchainTest, ClangStandsBesideLlvm) {
  EXPECT_EQ(LLVM_VERSION_MAJOR, 22);
  EXPECT_TRUE(llvm::sys::fs::can_execute(VPLAN_LLVM_BIN_DIR "/clang"));
}

// Deriving from an LLVM class fails to link if the two disagree about RTTI.
TEST(ToolchainTest, DerivesFromLlvmClasses) {
  struct Stream : llvm::raw_string_ostream {
    using raw_string_ostream::raw_string_ostream;
  };
  std::string text;
  Stream(text) << 42;
  EXPECT_EQ(text, "42");
}

TEST(ToolchainTest, LinksAbseil) {
  absl::StatusOr<int> result = absl::InvalidArgumentError(absl::StrCat("line ", 3));
  EXPECT_THAT(result.status().ToString(), testing::HasSubstr("line 3"));
}

}  // namespace
}  // namespace vplan
