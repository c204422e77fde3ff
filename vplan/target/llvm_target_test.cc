#include "vplan/target/llvm_target.h"

#include <cmath>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

using llvm::ElementCount;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Cpu {
  const char* label;
  const char* triple;
  const char* name;
  const char* features = "";
  bool scalable = false;
};

constexpr Cpu kSse2 = {"sse2", "x86_64-linux-gnu", "x86-64"};
constexpr Cpu kV2 = {"v2", "x86_64-linux-gnu", "x86-64-v2"};
constexpr Cpu kV3 = {"v3", "x86_64-linux-gnu", "x86-64-v3"};
constexpr Cpu kV4 = {"v4", "x86_64-linux-gnu", "x86-64-v4"};
constexpr Cpu kIcelake = {"icelake", "x86_64-linux-gnu", "icelake-server"};
constexpr Cpu kZen5 = {"zen5", "x86_64-linux-gnu", "znver5"};
constexpr Cpu kNeon = {"neon", "aarch64-linux-gnu", "generic", "+neon"};
constexpr Cpu kSve = {"sve", "aarch64-linux-gnu", "generic", "+sve2", true};
constexpr Cpu kRvv = {"rvv", "riscv64-linux-gnu", "generic-rv64", "+m,+d,+v", true};
constexpr Cpu kCpus[] = {kSse2, kV2, kV3, kV4, kIcelake, kZen5, kNeon, kSve, kRvv};

void PrintTo(const Cpu& cpu, std::ostream* stream) { *stream << cpu.label; }

// The target of a function that clang has compiled for `cpu`.
class Processor {
 public:
  explicit Processor(const Cpu& cpu)
      : cpu_(cpu),
        llvm_machine_(CreateLlvmMachine(cpu)),
        tti_(llvm_machine_->getTargetTransformInfo(DeclareFunction())) {
    PlanInfo info = {.triple = cpu.triple, .cpu = cpu.name};
    for (const auto& feature : llvm_machine_->getMCSubtargetInfo()->getEnabledProcessorFeatures()) {
      info.features += std::string("+") + feature.Key + ",";
    }
    target_ = MakeLlvmTarget(tti_, info);
  }

  const Machine& machine() const { return target_->machine(); }

  bool Supports(Feature feature, unsigned bits, ElementCount lanes) {
    return target_->Supports(feature, VPType::Vector(llvm::Type::getIntNTy(context_, bits), lanes));
  }

  // The lanes of one register, of the kind that this processor is meant for.
  ElementCount Lanes(unsigned bits) const {
    return ElementCount::get(
        (cpu_.scalable ? machine().scalable_bits : machine().vector_bits) / bits, cpu_.scalable);
  }

  double ExpectedLanes(unsigned bits) const { return target_->ExpectedLanes(Lanes(bits)); }

  // `recipe` may use the pointer %p, and in `lanes` the pointers %ps, the mask %m, the bytes %b,
  // the integers %x and %y, and the floats %f and %g. "$" stands for the count of lanes.
  Price PriceOf(llvm::StringRef recipe, ElementCount lanes) {
    std::string text = R"(plan {
      phase vector
      live-in %p : ptr
      live-in %i, %j : i32
      entry:
        %ps = load %p : <$ x ptr>
        %b = load %p : <$ x i8>
        %x = load %p : <$ x i32>
        %y = load %p : <$ x i32>
        %f = load %p : <$ x float>
        %g = load %p : <$ x float>
        %m = icmp slt %x, %y
        )" + recipe.str() +
                       "\nleave\n}";
    const std::string count =
        (lanes.isScalable() ? "vscale x " : "") + std::to_string(lanes.getKnownMinValue());
    while (text.find('$') != std::string::npos) text.replace(text.find('$'), 1, count);
    const auto plan = ParsePlan(text, context_);
    EXPECT_TRUE(plan.ok()) << plan.status() << " in " << recipe.str();
    return plan.ok() ? target_->PriceOf(*RecipesIn((*plan)->root()).end()[-2]) : Price();
  }
  Price PriceOf(llvm::StringRef recipe) { return PriceOf(recipe, Lanes(32)); }
  double Cycles(llvm::StringRef recipe) { return PriceOf(recipe).Throughput(); }

 private:
  static std::unique_ptr<llvm::TargetMachine> CreateLlvmMachine(const Cpu& cpu) {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    const llvm::Triple triple(cpu.triple);
    std::string error;
    return std::unique_ptr<llvm::TargetMachine>(
        llvm::TargetRegistry::lookupTarget(triple, error)
            ->createTargetMachine(triple, cpu.name, cpu.features, {}, std::nullopt));
  }

  llvm::Function& DeclareFunction() {
    module_.setDataLayout(llvm_machine_->createDataLayout());
    auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context_), false);
    auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "f", module_);
    function->addFnAttr("min-legal-vector-width", "0");
    return *function;
  }

  const Cpu cpu_;
  llvm::LLVMContext context_;
  llvm::Module module_{"target", context_};
  std::unique_ptr<llvm::TargetMachine> llvm_machine_;
  llvm::TargetTransformInfo tti_;
  std::unique_ptr<Target> target_;
};

// Those of kCpus that have `feature` for a register of elements of so many bits.
std::vector<std::string> CpusWith(Feature feature, unsigned bits) {
  std::vector<std::string> labels;
  for (const Cpu& cpu : kCpus) {
    Processor processor(cpu);
    if (processor.Supports(feature, bits, processor.Lanes(bits))) labels.emplace_back(cpu.label);
  }
  return labels;
}

TEST(MachineTest, FixedVectorsHaveThePreferredWidth) {
  EXPECT_EQ(Processor(kSse2).machine().vector_bits, 128u);
  EXPECT_EQ(Processor(kV3).machine().vector_bits, 256u);
  EXPECT_EQ(Processor(kV4).machine().vector_bits, 256u);
  EXPECT_EQ(Processor(kZen5).machine().vector_bits, 512u);
  EXPECT_EQ(Processor(kNeon).machine().vector_bits, 128u);
}

TEST(MachineTest, Avx512AddsRegistersForVectorsAndMasks) {
  EXPECT_EQ(Processor(kV4).machine().vector_registers,
            2 * Processor(kV3).machine().vector_registers);
  EXPECT_EQ(Processor(kV3).machine().mask_registers, 0u);
  EXPECT_GT(Processor(kV4).machine().mask_registers, 0u);
}

TEST(MachineTest, RiscVWithoutItsExtensionHasNoVectors) {
  Processor processor({"rv64", "riscv64-linux-gnu", "generic-rv64", "+m,+d"});
  EXPECT_EQ(processor.machine().vector_bits, 0u);
  EXPECT_EQ(processor.machine().scalable_bits, 0u);
  EXPECT_FALSE(processor.Supports(Feature::kReadAhead, 8, ElementCount::getFixed(16)));
}

TEST(MachineTest, OnlyIntelServersSinceIceLakeGainFromWiderVectors) {
  for (const char* cpu : {"icelake-server", "sapphirerapids", "graniterapids"}) {
    EXPECT_TRUE(GainsFromWideVectors(cpu)) << cpu;
  }
  for (const char* cpu : {"skylake-avx512", "icelake-client", "x86-64-v4"}) {
    EXPECT_FALSE(GainsFromWideVectors(cpu)) << cpu;
  }
}

TEST(LegalityTest, Avx2MasksWordsButNotBytes) {
  for (const Feature feature : {Feature::kMaskedLoad, Feature::kMaskedStore}) {
    EXPECT_THAT(CpusWith(feature, 32), ElementsAre("v3", "v4", "icelake", "zen5", "sve", "rvv"));
    EXPECT_THAT(CpusWith(feature, 8), ElementsAre("v4", "icelake", "zen5", "sve", "rvv"));
  }
}

TEST(LegalityTest, X86GathersAndScattersNoBytes) {
  for (const Feature feature : {Feature::kGather, Feature::kScatter}) {
    EXPECT_THAT(CpusWith(feature, 32), ElementsAre("v4", "icelake", "zen5", "sve", "rvv"));
    EXPECT_THAT(CpusWith(feature, 8), ElementsAre("sve", "rvv"));
  }
}

TEST(LegalityTest, Avx2GathersOnlyOnAProcessorThatIsTunedForIt) {
  const ElementCount lanes = ElementCount::getFixed(8);
  Processor skylake({"skylake", "x86_64-linux-gnu", "skylake"});
  EXPECT_FALSE(Processor(kV3).Supports(Feature::kGather, 32, lanes));
  EXPECT_TRUE(skylake.Supports(Feature::kGather, 32, lanes));
  EXPECT_FALSE(skylake.Supports(Feature::kScatter, 32, lanes));
}

TEST(LegalityTest, CompressingBytesTakesMoreThanV4) {
  const ElementCount lanes = ElementCount::getFixed(16);
  EXPECT_FALSE(Processor(kV3).Supports(Feature::kCompress, 32, lanes));
  EXPECT_TRUE(Processor(kV4).Supports(Feature::kCompress, 32, lanes));
  EXPECT_FALSE(Processor(kV4).Supports(Feature::kCompress, 8, lanes));
  EXPECT_TRUE(Processor(kIcelake).Supports(Feature::kCompress, 8, lanes));
}

TEST(LegalityTest, NeonNeedsAnExtensionForDotProducts) {
  const ElementCount lanes = ElementCount::getFixed(16);
  Processor extended({"dotprod", "aarch64-linux-gnu", "generic", "+neon,+dotprod"});
  for (const Feature feature : {Feature::kDot, Feature::kSumAbsDiff}) {
    EXPECT_THAT(CpusWith(feature, 8),
                ElementsAre("sse2", "v2", "v3", "v4", "icelake", "zen5", "sve"));
    EXPECT_TRUE(extended.Supports(feature, 8, lanes));
    EXPECT_THAT(CpusWith(feature, 32), IsEmpty());
  }
}

TEST(LegalityTest, ATableNeedsAByteShuffleAndAFewRegisters) {
  EXPECT_FALSE(Processor(kSse2).Supports(Feature::kPermute, 8, ElementCount::getFixed(16)));
  EXPECT_TRUE(Processor(kV2).Supports(Feature::kPermute, 8, ElementCount::getFixed(16)));
  EXPECT_FALSE(Processor(kV3).Supports(Feature::kPermute, 8, ElementCount::getFixed(256)));
  EXPECT_TRUE(Processor(kZen5).Supports(Feature::kPermute, 8, ElementCount::getFixed(256)));
}

TEST(LegalityTest, ScalableVectorsHaveLaneMasksButDoNotReadAhead) {
  EXPECT_THAT(CpusWith(Feature::kLaneMask, 1), ElementsAre("sve", "rvv"));
  EXPECT_THAT(CpusWith(Feature::kReadAhead, 8),
              ElementsAre("sse2", "v2", "v3", "v4", "icelake", "zen5", "neon"));
  EXPECT_TRUE(Processor(kSve).Supports(Feature::kReadAhead, 8, ElementCount::getFixed(16)));
}

TEST(LegalityTest, ATypeThatNoRegisterHoldsHasNoPrice) {
  const ElementCount one = ElementCount::getScalable(1);
  EXPECT_TRUE(std::isinf(Processor(kSve).PriceOf("%r = add %x, %y", one).Throughput()));
  EXPECT_TRUE(std::isfinite(Processor(kRvv).PriceOf("%r = add %x, %y", one).Throughput()));
  EXPECT_TRUE(std::isinf(Processor(kRvv).Cycles("%r = zext %x : <$ x i128>")));
}

class PriceTest : public testing::TestWithParam<Cpu> {
 protected:
  Processor cpu_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, PriceTest, testing::ValuesIn(kCpus), testing::PrintToStringParamName());

TEST_P(PriceTest, OnlySveAndRvvAreScalable) {
  EXPECT_EQ(cpu_.machine().scalable_bits > 0, GetParam().scalable);
}

TEST_P(PriceTest, CommonWorkHasAPrice) {
  for (const char* recipe :
       {"%r = mul %x, %y", "%r = sdiv %x, %y", "%r = fdiv %f, %g", "%r = select %m, %x, %y",
        "%r = zext %b : <$ x i32>", "%r = fptosi %f : <$ x i32>", "%r = reverse %x",
        "%r = broadcast %i : <$ x i32>", "%r = reduce add %x : i32", "%r = any %m : i1",
        "%r, %s = load-group %p [0, 1] {factor=2} : <$ x i32>", "store %x, %p"}) {
    EXPECT_GT(cpu_.Cycles(recipe), 0) << recipe;
    EXPECT_TRUE(std::isfinite(cpu_.Cycles(recipe))) << recipe;
  }
}

TEST_P(PriceTest, AVectorBeatsItsLanes) {
  const double lanes = cpu_.ExpectedLanes(32);
  EXPECT_LT(cpu_.Cycles("%r = add %x, %y"), lanes * cpu_.Cycles("%r = add %i, %j"));
  EXPECT_LT(cpu_.Cycles("store %x, %p"), lanes * cpu_.Cycles("store %i, %p"));
}

TEST_P(PriceTest, TwoRegistersTakeTwiceAsLongWithTheSameLatency) {
  for (const char* recipe : {"%r = add %x, %y", "%r = load %p : <$ x i32>", "store %x, %p"}) {
    const Price one = cpu_.PriceOf(recipe);
    const Price two = cpu_.PriceOf(recipe, cpu_.Lanes(32) * 2);
    EXPECT_DOUBLE_EQ(two.Throughput(), 2 * one.Throughput()) << recipe;
    EXPECT_EQ(two.latency, one.latency) << recipe;
  }
}

TEST_P(PriceTest, ReplicatedWorkIsPaidForEachLane) {
  EXPECT_DOUBLE_EQ(cpu_.PriceOf("%r = add %i, %j : [8 x i32]").Throughput(),
                   8 * cpu_.Cycles("%r = add %i, %j"));
}

TEST_P(PriceTest, DivisionIsSlowerThanMultiplication) {
  EXPECT_GT(cpu_.Cycles("%r = sdiv %x, %y"), cpu_.Cycles("%r = mul %x, %y"));
  EXPECT_GT(cpu_.Cycles("%r = fdiv %f, %g"), cpu_.Cycles("%r = fmul %f, %g"));
  EXPECT_GT(cpu_.PriceOf("%r = fdiv %f, %g").latency, cpu_.PriceOf("%r = fmul %f, %g").latency);
}

TEST_P(PriceTest, AConstantDivisorSparesTheDivider) {
  EXPECT_GT(cpu_.PriceOf("%r = udiv %i, %j").divider, 0);
  EXPECT_EQ(cpu_.PriceOf("%r = udiv %i, 7").divider, 0);
}

TEST_P(PriceTest, ConsecutiveAccessesAreTheCheapest) {
  const double load = cpu_.Cycles("%r = load %p : <$ x i32>");
  EXPECT_GE(cpu_.Cycles("%r = load %p if %m : <$ x i32>"), load);
  EXPECT_GT(cpu_.Cycles("%r = load-group %p [0] {factor=2} : <$ x i32>"), load);
  EXPECT_GT(cpu_.Cycles("%r = gather %ps : <$ x i32>"), load);
  EXPECT_GT(cpu_.Cycles("scatter %x, %ps"), cpu_.Cycles("store %x, %p"));
}

TEST_P(PriceTest, EarlierQuestionsDoNotChangeAPrice) {
  const char* const recipes[] = {"%r = icmp eq %x, %y",      "%r = icmp ule %x, %y",
                                 "%r = mul %x, %y",          "%r = mul %b, %b",
                                 "%r = reduce add %x : i32", "%r = reduce umax %x : i32"};
  for (const char* recipe : recipes) {
    EXPECT_EQ(cpu_.Cycles(recipe), Processor(GetParam()).Cycles(recipe)) << recipe;
  }
}

TEST(X86PriceTest, TheProcessorsTableReachesThePrice) {
  Processor haswell({"haswell", "x86_64-linux-gnu", "haswell"});
  Processor skylake({"skylake", "x86_64-linux-gnu", "skylake"});
  Processor zen3({"zen3", "x86_64-linux-gnu", "znver3"});
  constexpr char kGather[] = "%r = gather %ps : <$ x i32>";
  EXPECT_GT(skylake.Cycles(kGather), 2 * haswell.Cycles(kGather));
  EXPECT_GT(zen3.Cycles("store %x, %p if %m"), 4 * haswell.Cycles("store %x, %p if %m"));
}

TEST(X86PriceTest, MaskRegistersMakeChoicesAndMaskedStoresCheaper) {
  for (const char* recipe :
       {"%r = select %m, %x, %y", "store %x, %p if %m", "compress-store %x, %p if %m"}) {
    EXPECT_LT(Processor(kV4).Cycles(recipe), Processor(kV3).Cycles(recipe)) << recipe;
  }
}

TEST(X86PriceTest, AShuffleWithinBlocksBeatsOneAcrossThem) {
  Processor v3(kV3);
  EXPECT_LT(v3.Cycles("%r = splice %x, %y {offset=4}"), v3.Cycles("%r = splice %x, %y {offset=1}"));
}

}  // namespace
}  // namespace vplan
