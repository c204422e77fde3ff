#include "driver/common/source_text.h"

#include "driver/common/function_names.h"
#include "driver/common/refusal_text.h"
#include "gtest/gtest.h"

namespace vplan {
namespace {

// The '@' marks the column.
std::string At(llvm::StringRef (*quote)(llvm::StringRef, unsigned), std::string line) {
  const size_t position = line.find('@');
  return quote(line.erase(position, 1), position + 1).str();
}

TEST(SourceTextTest, FindsTheIndexOfALoop) {
  EXPECT_EQ(IndexAt("  for (unsigned long row = 0; row < n; row++)", 3), "row");
  EXPECT_EQ(IndexAt("for(i=0;i<n;i++) for (float *p = a, *q = b;;)", 1), "i");
  EXPECT_EQ(IndexAt("for(i=0;i<n;i++) for (float *p = a, *q = b;;)", 18), "p");
  EXPECT_EQ(IndexAt("for (; i < n; i += 2)", 1), "");
  EXPECT_EQ(IndexAt("while (n = next())", 1), "");
  EXPECT_EQ(IndexAt("", 0), "");
}

TEST(SourceTextTest, QuotesLoads) {
  EXPECT_EQ(At(AccessAt, "x = @out[i - 1] / 2;"), "out[i - 1]");
  EXPECT_EQ(At(AccessAt, "x = @a[b[i]][(j)];"), "a[b[i]][(j)]");
  EXPECT_EQ(At(AccessAt, "x = @s->rows[i] + 1;"), "s->rows[i]");
  EXPECT_EQ(At(AccessAt, "x = 2 * p[i].@next;"), "p[i].next");
  EXPECT_EQ(At(AccessAt, "x = y * @*p++;"), "*p++");
  EXPECT_EQ(At(AccessAt, "x = @*(p + i);"), "*(p + i)");
  EXPECT_EQ(At(AccessAt, "\tx = @größe[i];"), "größe[i]");
}

TEST(SourceTextTest, QuotesStores) {
  EXPECT_EQ(At(AccessAt, "for (;;) out[i] @= x;"), "out[i]");
  EXPECT_EQ(At(AccessAt, "if (c) s->a[i].x @<<= 1;"), "s->a[i].x");
  EXPECT_EQ(At(AccessAt, "while (n--) *p++ @= 0;"), "*p++");
  EXPECT_EQ(At(AccessAt, "else *p @+= 1;"), "*p");
  EXPECT_EQ(At(AccessAt, "count[a[i]]@++;"), "count[a[i]]");
  EXPECT_EQ(At(AccessAt, "@--count[i];"), "count[i]");
}

TEST(SourceTextTest, QuotesAssignedVariables) {
  EXPECT_EQ(At(AssignedAt, "for (i = 0; i < n; i++) sum @+= a[i];"), "sum");
  EXPECT_EQ(At(AssignedAt, "h = (h <= 3) @* 31 + c;"), "h");
  EXPECT_EQ(At(AssignedAt, "char *p = q @+ 1;"), "p");
  EXPECT_EQ(At(AssignedAt, "if (c) k@++;"), "k");
  EXPECT_EQ(At(AssignedAt, "x = 1; f(a @+ b);"), "");
}

TEST(SourceTextTest, QuotesNothingOfTextThatMakesNoSense) {
  EXPECT_EQ(At(AccessAt, "x = @a[i +"), "");
  EXPECT_EQ(At(AccessAt, "j] @= 0;"), "");
  EXPECT_EQ(At(AccessAt, "@= 0;"), "");
  EXPECT_EQ(At(AccessAt, "x = @*"), "");
  EXPECT_EQ(At(AccessAt, "@++"), "");
  EXPECT_EQ(AccessAt("short", 80), "");
  EXPECT_EQ(AssignedAt("", 0), "");
}

TEST(SourceTextTest, ReadsOnlyRegularFiles) {
  EXPECT_EQ(SourceFiles().Line(testing::TempDir(), 1), "");
  EXPECT_EQ(SourceFiles().Line("missing.c", 1), "");
}

TEST(RefusalTextTest, NamesSubjectsWithoutTheirSource) {
  const Refusal refusal = {
      "{1} feeds {0} 12 iterations later, as i32 {2}",
      {{Opcode::kLoad, {.line = 3, .column = 9}}, {.opcode = Opcode::kLoopPhi, .name = "sum.012"}}};
  SourceFiles sources;
  EXPECT_EQ(DescribeRefusal(refusal, "missing.c", sources),
            "the variable 'sum' feeds the load (3:9) 12 iterations later, as i32 {2}");
  EXPECT_EQ(GeneralizeRefusal(refusal), "a variable feeds a load N iterations later, as i32 {N}");
}

TEST(FunctionNamesTest, MatchesSymbolsAndSourceNames) {
  for (const char* wanted : {"", "blur", "image::blur", "_ZN5image4blurEPfi"}) {
    EXPECT_TRUE(NamesFunction(wanted, "_ZN5image4blurEPfi")) << wanted;
  }
  EXPECT_FALSE(NamesFunction("lur", "_ZN5image4blurEPfi"));
  EXPECT_TRUE(NamesFunction("sum", "_Z3sumIfET_PS0_"));
}

}  // namespace
}  // namespace vplan
