#include "driver/opt/compile_database.h"

#include "driver/common/errors.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace vplan {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(CompileDatabaseTest, KeepsTheFlagsThatShapeTheCode) {
  const auto entries = ParseCompileDatabase(R"([
    {"directory": "/b", "file": "../s/a b.c",
     "command": "ccache gcc -DX=\"1 2\" -MD -MT a.o -MF a.d -Werror -O2 -o a.o -c '/s/a b.c'"},
    {"directory": "sub", "file": "b.cc", "arguments": ["/usr/bin/c++", "@more", "-flto", "b.cc"]},
    {"directory": "/b", "file": "c.s", "command": "cc -c c.s"}])",
                                            "/b/compile_commands.json");
  ASSERT_TRUE(entries.ok()) << entries.status();
  ASSERT_EQ(entries->size(), 2u);
  EXPECT_EQ((*entries)[0].file, "/s/a b.c");
  EXPECT_THAT((*entries)[0].flags, ElementsAre("-DX=1 2", "-O2"));
  EXPECT_EQ((*entries)[1].file, "/b/sub/b.cc");
  EXPECT_THAT((*entries)[1].flags, ElementsAre("--driver-mode=g++", "@more"));
}

TEST(CompileDatabaseTest, RefusesOtherText) {
  auto error = [](llvm::StringRef text) {
    return MessageOf(ParseCompileDatabase(text, "db").status());
  };
  EXPECT_THAT(error(""), HasSubstr("db: invalid JSON"));
  EXPECT_THAT(error(R"([{"file": )"), HasSubstr("db: invalid JSON"));
  EXPECT_THAT(error("{}"), HasSubstr("db: expected a list"));
  EXPECT_THAT(error("[1]"), HasSubstr("db: entry 1 needs"));
  EXPECT_THAT(error(R"([{"directory": "/", "file": "a.c", "arguments": []}])"),
              HasSubstr("db: entry 1 needs"));
  EXPECT_THAT(error(R"(["\"", )" + std::string(1'000'000, '[')), HasSubstr("nest too deeply"));
}

}  // namespace
}  // namespace vplan
