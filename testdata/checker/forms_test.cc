// What is priced is what is emitted. Sample recipes are tried on many processors. For each that
// takes a row of its target's table, and so its price from that row, the assembly must hold the
// row's instruction. Each row must be taken by some sample.

#include "vplan/target/forms.h"

#include <cmath>
#include <map>

#include "driver/llvm/machine.h"
#include "gtest/gtest.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"
#include "vplan/codegen/codegen.h"
#include "vplan/ir/builder.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

struct Cpu {
  std::string name;
  std::string features;
};

// The last line of each is the recipe. It may use the pointers %p and %q and the integers %i and
// %n, and its result, if it has one, is %r.
std::vector<std::string> Samples(const std::string& scale) {
  std::vector<std::string> samples;
  auto vector = [&](int lanes, int bits) {
    return llvm::formatv("<{0}{1} x i{2}>", scale, lanes, bits).str();
  };
  auto load = [&](const char* name, int lanes, int bits) {
    return llvm::formatv("{0}.at = gep %q, {1}\n{0} = load {0}.at : {2}\n", name, 512 * name[1],
                         vector(lanes, bits))
        .str();
  };
  for (const int bits : {8, 16, 32, 64}) {
    for (const int register_bits : {128, 256, 512}) {
      const int lanes = register_bits / bits;
      const std::string type = vector(lanes, bits);
      const std::string inputs =
          load("%a", lanes, bits) + load("%b", lanes, bits) + "%m = icmp slt %a, %b\n";
      auto add = [&](const std::string& recipe) { samples.push_back(inputs + recipe); };
      add("%r = load-ahead %p : " + type);
      add("%r = count-active %m : i64");
      add("%r = active-lane-mask %i, %n : " + vector(lanes, 1));
      for (const std::string history : {"", "%n, "}) {
        add("compress-store %a, " + history + "%p if %m");
        add("%r = expand-load " + history + "%p if %m : " + type);
      }
      add("%r, %s = load-group %p [0, 1] {fields=2} : " + type);
      add("%r, %s = load-group %p [0, 1] {align=64, fields=2} : " + type);
      add("store-group %a, %b, %p [0, 1] {fields=2}");
      if (scale.empty() && bits >= 32) {
        add("%r, %s, %t, %u = load-group %p [0, 1, 2, 4] {align=64, fields=6} : " + type);
        add(load("%c", lanes, bits) + load("%d", lanes, bits) +
            "store-group %a, %b, %c, %d, %p [0, 1, 2, 3] {fields=4}");
      }
      for (const int table_bits : {128, 256, 512}) {
        if (scale.empty())
          add(load("%t", table_bits / bits, bits) + "%r = permute %t, %a : " + type);
      }
      if (scale.empty() && bits < 64)
        add("%r = mul-add-pairs %a, %b : " + vector(lanes / 2, 2 * bits));
      for (const int sum_bits : {32, 64}) {
        if (bits > 16) break;
        const std::string sums = vector(register_bits / sum_bits, sum_bits);
        const std::string start = load("%s", register_bits / sum_bits, sum_bits);
        for (const std::string signs : {"", "signed-b", "signed-a signed-b"})
          add(start + "%r = dot " + signs + " %s, %a, %b : " + sums);
        add(start + "%r = sum-abs-diff %s, %a, %b : " + sums);
        const std::string constant = "%c = broadcast i" + std::to_string(bits);
        add(start + constant + " 1 : " + type + "\n%r = dot %s, %a, %c : " + sums);
        add(start + constant + " -3 : " + type + "\n%r = dot signed-b %s, %a, %c : " + sums);
      }
    }
  }
  return samples;
}

class Trial {
 public:
  Trial(const std::string& triple, const Cpu& cpu, const std::string& sample)
      : plan_(*ParsePlan(llvm::formatv(R"(plan f {{
          triple "{0}"
          cpu "{1}"
          features "{2}"
          phase vector
          live-in %p, %q : ptr
          live-in %i, %n : i64
          entry:
          {3}
          leave
          })",
                                       triple, cpu.name, cpu.features, sample)
                             .str(),
                         context_)),
        recipe_(*RecipesIn(plan_->root()).end()[-2]) {
    VPBuilder builder = VPBuilder::AtEnd(plan_->entry());
    // Fields are extended to their record's size, unless the sample aligns it to 64. A mask is made
    // into something to store.
    for (VPValue* result : recipe_.results()) {
      if (recipe_.Is(Opcode::kLoadGroup) && result->bits() < 64 && recipe_.Get(Attr::kAlign) != 64)
        result = builder.Resize(result, plan_->IntType(2 * result->bits()), false);
      if (result->bits() == 1) result = builder.Resize(result, plan_->IntType(8), true);
      VPValue* address =
          builder.Gep(plan_->LiveInFor(*plan_->Inputs()[1]), builder.Index(-4096 * ++stores_));
      builder.Create(Opcode::kStore, {result, address}, {}, {{Attr::kAlign, 1}});
    }
  }

  const MachineForm* Form() const { return SelectForm(Isa(plan_->info()), recipe_); }

  double Cycles() {
    return (*CreatePlanTarget(plan_->info(), context_))->PriceOf(recipe_).Throughput();
  }

  std::string Assembly() {
    llvm::Module module("sample", context_);
    EmitFunction(*plan_, module, "f");
    const auto machine = *CreateMachine(plan_->info().triple, plan_->info().cpu);
    CompleteTarget(module, *machine);
    return *EmitAssembly(module, *machine);
  }

 private:
  llvm::LLVMContext context_;
  std::unique_ptr<VPlan> plan_;
  VPRecipe& recipe_;
  int stores_ = 0;
};

void CheckTable(const std::string& triple, const std::vector<Cpu>& cpus) {
  std::map<const MachineForm*, int> trials;
  for (const Cpu& cpu : cpus) {
    std::vector<std::string> samples = Samples("");
    if (cpu.features.ends_with("+sve2") || cpu.features.ends_with("+v"))
      llvm::append_range(samples, Samples("vscale x "));
    for (const std::string& sample : samples) {
      Trial trial(triple, cpu, sample);
      const MachineForm* form = trial.Form();
      if (!form) continue;
      ++trials[form];
      SCOPED_TRACE(cpu.name + " " + cpu.features + "\n" + sample);
      const double cycles = trial.Cycles();
      EXPECT_TRUE(cycles > 0 && std::isfinite(cycles)) << cycles;
      const std::string assembly = trial.Assembly();
      EXPECT_TRUE(llvm::Regex(("\t[a-z]*(" + form->instruction + ")").str()).match(assembly))
          << "no " << form->instruction.str() << " in\n"
          << assembly;
    }
  }
  for (const auto [row, form] : llvm::enumerate(FormsOf(Isa({.triple = triple})))) {
    EXPECT_GT(trials[&form], 0) << "no sample takes row " << row << ", " << form.instruction.str()
                                << ": add one to `Samples`, or a processor to the test";
  }
}

constexpr char kX86[] = "x86_64-linux-gnu";

TEST(FormsTest, X86) {
  CheckTable(kX86,
             {{"x86-64"}, {"x86-64-v2"}, {"x86-64-v3"}, {"alderlake"}, {"x86-64-v4"}, {"znver5"}});
}

TEST(FormsTest, AArch64) {
  CheckTable(
      "aarch64-linux-gnu",
      {{"generic", "+neon"}, {"generic", "+neon,+dotprod,+i8mm"}, {"generic", "+neon,+sve2"}});
}

TEST(FormsTest, RiscV) { CheckTable("riscv64-linux-gnu", {{"generic-rv64", "+m,+d,+v"}}); }

// `pmaddwd` would overflow in the first, and takes no unsigned words.
TEST(FormsTest, ADotProductWithoutAFormCostsMoreThanOneWith) {
  auto dot = [](const char* signs, const char* sums) {
    return llvm::formatv(
               "%a = load %p : <16 x i16>\n%s = load %q : {1}\n%r = dot {0} %s, %a, %a : {1}",
               signs, sums)
        .str();
  };
  Trial direct(kX86, {"x86-64-v3"}, dot("signed-a signed-b", "<8 x i32>"));
  ASSERT_NE(direct.Form(), nullptr);
  for (const std::string& sample : {dot("signed-a signed-b", "<4 x i64>"), dot("", "<8 x i32>")}) {
    Trial generic(kX86, {"x86-64-v3"}, sample);
    EXPECT_EQ(generic.Form(), nullptr) << sample;
    EXPECT_EQ(generic.Assembly().find("pmaddwd"), std::string::npos) << sample;
    EXPECT_GT(generic.Cycles(), 3 * direct.Cycles()) << sample;
  }
}

}  // namespace
}  // namespace vplan
