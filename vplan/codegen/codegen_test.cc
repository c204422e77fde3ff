// Runs each plan twice, natively and in the interpreter, for every x86 level that the host has.

#include "vplan/codegen/codegen.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstring>
#include <random>

#include "absl/strings/str_replace.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "vplan/interp/interpreter.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

struct Level {
  std::string cpu;
  std::string needs;
  bool portable = false;
};

std::vector<Level> HostLevels() {
  std::vector<Level> levels = {{.portable = true}};
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  for (const Level& level : {Level{"x86-64", "sse2"}, Level{"x86-64-v3", "avx2"},
                             Level{"icelake-server", "avx512vbmi2"}}) {
    if (features.lookup(level.needs)) levels.push_back(level);
  }
  return levels;
}

// A page of random bytes with a fault on either side.
class GuardedPage {
 public:
  GuardedPage()
      : size_(sysconf(_SC_PAGESIZE)),
        mapping_(static_cast<uint8_t*>(
            mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(mapping_ + size_, size_, PROT_READ | PROT_WRITE);
  }
  ~GuardedPage() { munmap(mapping_, 3 * size_); }

  uint8_t* data() const { return mapping_ + 2 * size_ - kPageBytes; }

 private:
  size_t size_;
  uint8_t* mapping_;
};

// `body` sees a page from %p to %end, with %q and %r in it, and the number %n.
std::string PlanWith(const std::string& body, const std::string& phase) {
  return "plan test {\n phase " + phase + R"(
    live-in %p : ptr
    live-in %n : i64
    entry:
      %q = gep %p, 1024
      %r = gep %p, 2048
      %end = gep %p, 4096
    )" + body +
         (body.find("leave") == std::string::npos ? "\n leave" : "") + "\n}\n";
}

using Compiled = int32_t(uint8_t*, int64_t, uint8_t*);

void ExpectSameRun(const VPlan& plan, Compiled* compiled, int64_t n) {
  SCOPED_TRACE("n = " + std::to_string(n));
  const GuardedPage page;
  constexpr uint64_t kBase = Memory::kArenaBytes;
  Inputs inputs{.live_ins = {{"%p", Lane::Int(64, kBase)}, {"%n", Lane::Int(64, n)}}};
  inputs.memory.SetObject({kBase, kBase + kPageBytes});
  std::mt19937 random(n);
  for (int64_t offset = 0; offset < kPageBytes; ++offset) {
    page.data()[offset] = random();
    inputs.memory.Set(kBase + offset, {page.data()[offset], Memory::kSet});
  }
  const Outcome expected = Interpreter(plan).Run(inputs);
  ASSERT_EQ(expected.end, Outcome::End::kLeft) << expected.problem;

  uint64_t live_outs[8][kLiveOutBytes / 8] = {};
  EXPECT_EQ(compiled(page.data(), n, reinterpret_cast<uint8_t*>(live_outs)),
            expected.last->Get(Attr::kExit));
  for (const auto [index, lane] : llvm::enumerate(expected.live_outs)) {
    if (!lane.poison) EXPECT_EQ(live_outs[index][0], lane.AsUnsigned()) << "live-out " << index;
  }
  for (int64_t offset = 0; offset < kPageBytes; ++offset) {
    const Memory::Byte byte = expected.memory.Get(kBase + offset);
    if (byte.marks & (Memory::kPoison | Memory::kOfNaN)) continue;
    ASSERT_EQ(page.data()[offset], byte.value) << "byte " << offset;
  }
}

void ExpectAgreement(const std::string& body, const std::string& phase = "vector") {
  SCOPED_TRACE(body);
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  auto context = std::make_unique<llvm::LLVMContext>();
  auto jit = llvm::cantFail(llvm::orc::LLJITBuilder().create());
  auto plan = ParsePlan(PlanWith(body, phase), *context);
  ASSERT_TRUE(plan.ok()) << plan.status();

  auto module = std::make_unique<llvm::Module>("test", *context);
  const std::vector<Level> levels = HostLevels();
  for (const Level& level : levels) {
    (*plan)->info().triple = llvm::sys::getProcessTriple();
    (*plan)->info().cpu = level.cpu;
    EmitFunction(**plan, *module, "run." + level.cpu, {.portable = level.portable});
  }
  ASSERT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
  const llvm::orc::ThreadSafeContext shared(std::move(context));
  llvm::cantFail(jit->addIRModule({std::move(module), shared}));
  for (const Level& level : levels) {
    SCOPED_TRACE(level.cpu);
    auto* compiled = llvm::cantFail(jit->lookup("run." + level.cpu)).toPtr<Compiled>();
    for (const int64_t n : {0, 1, 7, 21, 64, 99}) ExpectSameRun(**plan, compiled, n);
  }
  plan->reset();
}

// Replaces $0, $1 and so on in `body` by each row in turn.
void ExpectAgreementForEach(const std::string& body,
                            const std::vector<std::vector<std::string>>& rows) {
  for (const std::vector<std::string>& row : rows) {
    std::vector<std::pair<std::string, std::string>> replacements;
    for (const auto [index, text] : llvm::enumerate(row)) {
      replacements.emplace_back("$" + std::to_string(index), text);
    }
    ExpectAgreement(absl::StrReplaceAll(body, replacements));
  }
}

TEST(CodegenTest, Elementwise) {
  ExpectAgreement(R"(
      %a = load %p : <8 x i32>
      %b = load %q : <8 x i32>
      %less = icmp slt %a, %b
      %below = icmp ult %a, %b
      %above = not %below
      %both = logical-and %less, %above
      %either = logical-or %less, %above
      %sum = add %a, %b
      %least = intrinsic umin %a, %b
      %f = sitofp %a : <8 x float>
      %negated = fneg %f
      %bits = bitcast %negated : <8 x i32>
      %blend = blend %sum, %either, %least, %both, %bits
      store %blend, %r)");
}

TEST(CodegenTest, Inductions) {
  ExpectAgreement(R"(
      %small = trunc %n : i8
      %wrapping = widen-induction i8 100, %small, %n : <16 x i8>
      store %wrapping, %p
      %ramp = widen-induction float 0.5, float 0.25, %n : <4 x float>
      store %ramp, %q
      %addresses = scalar-steps %r, 16, %n : [4 x ptr]
      %indices = widen-canonical-iv %n : <4 x i64>
      %lanes = unpack %indices : [4 x i64]
      store %lanes, %addresses
      %one = induction 5, -3, %n : i64
      leave %one)");
}

TEST(CodegenTest, LaneMasksAndTheirCounts) {
  ExpectAgreementForEach(R"(
      %active = active-lane-mask 3, %n : <$0 x i1>
      %x = load %p if %active : <$0 x $1>
      store %x, %r if %active
      %idle = not %active
      %count = count-active %active : i64
      %first = first-active-lane %idle : i64
      %last = last-active-lane %active : i64
      %any = any %active : i1
      leave %count, %first, %last, %any)",
                         {{"2", "i64"}, {"8", "i32"}, {"64", "i8"}});
}

TEST(CodegenTest, GathersAndCompression) {
  ExpectAgreement(R"(
      %bytes = load %p : <8 x i8>
      %indices = zext %bytes : <8 x i64>
      %odd = trunc %bytes : <8 x i1>
      %from = gep %q, %indices {scale=4} : <8 x ptr>
      %x = gather %from if %odd : <8 x i32>
      %to = gep %end, %indices {scale=-4} : <8 x ptr>
      %inside = gep %to, -4 : <8 x ptr>
      scatter %x, %inside if %odd
      compress-store %x, %r if %odd
      %y = expand-load %q if %odd : <8 x i32>
      store %y, %p if %odd)");
}

TEST(CodegenTest, LoadGroupsEndWithTheirLastField) {
  ExpectAgreementForEach(
      R"(
      %start = gep %end, -$3
      %a, %b = load-group %start [0, $2] {factor=$1} : <$0 x i16>
      store %a, %p
      store %b, %q)",
      {{"8", "2", "1", "32"}, {"8", "3", "1", "46"}, {"2", "7", "2", "20"}, {"3", "4", "2", "22"}});
}

TEST(CodegenTest, GroupsSkipGapsAndMaskedRecords) {
  ExpectAgreement(R"(
      %active = active-lane-mask 0, %n : <8 x i1>
      %a, %b = load-group %p if %active [0, 2] {factor=4} : <8 x i32>
      %f = bitcast %b : <8 x float>
      store-group %f, %a, %q if %active [0, 1] {factor=3}
      %c, %d = load-group %p [0, 1] {factor=2} : <8 x i32>
      store-group %d, %c, %r [0, 1] {factor=2})");
}

TEST(CodegenTest, LoadAheadReadsNoMoreThanItsLanes) {
  ExpectAgreementForEach(
      R"(
      %start = gep %end, -$1
      %x = load-ahead %start : <$0>
      store %x, %p)",
      {{"2 x i8", "2"}, {"4 x i16", "8"}, {"3 x i32", "12"}, {"32 x float", "128"}});
}

TEST(CodegenTest, MovesAcrossLanes) {
  ExpectAgreement(R"(
      %a = load %p : <4 x i32>
      %b = load %q : <4 x i32>
      %reversed = reverse %a
      %spliced = splice %reversed, %b {offset=1}
      %shuffled = shuffle %spliced, %a [7, 0, 2, 5] : <4 x i32>
      %whole = concat %shuffled, %spliced : <8 x i32>
      %wide = reinterpret %whole : <4 x i64>
      %inserted = insert %wide, %n, 2 : <4 x i64>
      %high = slice %inserted {part=1} : <2 x i64>
      store %whole, %r
      store %high, %q
      %lanes = unpack %a, %b : [8 x i32]
      %lane = and %n, 7
      %picked = extract %lanes, %lane : i32
      %last = extract-last %lanes : i32
      %built = build %picked, %last : <2 x i32>
      store %built, %p)");
}

TEST(CodegenTest, Permute) {
  ExpectAgreementForEach(R"(
      %table = load %p : <$0 x $2>
      %any = load %q : <$1 x i8>
      %size = broadcast i8 $0 : <$1 x i8>
      %indices = urem %any, %size
      %found = permute %table, %indices : <$1 x $2>
      store %found, %r)",
                         {{"16", "32", "i8"},
                          {"10", "8", "i8"},
                          {"64", "64", "i8"},
                          {"20", "32", "i16"},
                          {"8", "8", "i32"},
                          {"32", "16", "float"},
                          {"4", "4", "i64"}});
}

TEST(CodegenTest, Reductions) {
  ExpectAgreement(R"(
      %a = load %p : <8 x i16>
      %f = sitofp %a : <8 x float>
      %odd = trunc %a : <8 x i1>
      %nan = broadcast float nan : <8 x float>
      %holes = select %odd, %nan, %f
      %sum = reduce add %a : i16
      %product = reduce mul %a : i16
      %least = reduce smin %a : i16
      %most = reduce umax %a : i16
      %ordered = reduce-ordered float 0.1, %f : float
      %number = reduce maximumnum %holes : float
      store %number, %r
      leave %sum, %product, %least, %most, %ordered)");
}

TEST(CodegenTest, PartialSums) {
  ExpectAgreementForEach(R"(
      %a = load %p : <$1>
      %b = load %q : <$1>
      %sums = load %r : <$2 x $3>
      %next = $0 %sums, %a, %b : <$2 x $3>
      %total = reduce add %next : $3
      leave %total)",
                         {{"dot signed-b", "64 x i8", "16", "i32"},
                          {"dot signed-a", "32 x i8", "4", "i64"},
                          {"dot", "8 x i8", "8", "i32"},
                          {"dot signed-a signed-b", "16 x i16", "8", "i32"},
                          {"dot signed-a signed-b", "16 x i16", "4", "i64"},
                          {"dot", "16 x i16", "8", "i32"},
                          {"sum-abs-diff", "32 x i8", "8", "i32"},
                          {"sum-abs-diff", "8 x i8", "2", "i64"},
                          {"sum-abs-diff", "16 x i16", "8", "i32"}});
  ExpectAgreement(R"(
      %a = load %p : <32 x i8>
      %ones = broadcast i8 1 : <32 x i8>
      %sums = load %r : <8 x i32>
      %next = dot %sums, %a, %ones : <8 x i32>
      %total = reduce add %next : i32
      leave %total)");
}

TEST(CodegenTest, MaskedLanesAndReplicateRegions) {
  ExpectAgreement(R"(
      %x = load %p : <4 x i8>
      %three = broadcast i8 3 : <4 x i8>
      %small = and %x, %three
      %zero = broadcast i8 0 : <4 x i8>
      %nonzero = icmp ne %small, %zero
      %mask = unpack %nonzero : [4 x i1]
      %divisors = unpack %small : [4 x i8]
      %quotients = udiv i8 200, %divisors if %mask : [4 x i8]
      %to = scalar-steps %q, 1, 0 : [4 x ptr]
    <xVFxUF> region: {
      test:
        branch-on-mask %mask
        -> work, join
      work:
        %rests = urem i8 200, %divisors : [4 x i8]
        store %quotients, %to
      join:
        %merged = pred-phi %rests
    }
    rest:
      %packed = pack %merged : <4 x i8>
      store %packed, %r if %nonzero)");
}

TEST(CodegenTest, SymbolicValuesAndResume) {
  ExpectAgreement(R"(
      %limit = add %n, 19
      %zeros = broadcast i8 0 : <8 x i8>
    <x1> main: kind=vector vf=8 uf=2 widened {
      body:
        %sums = loop-phi %zeros, %next
        iterate 3, %limit
        %at = gep %p, iv<main>
        %x = load %at : <8 x i8>
        %high = broadcast i8 -8 : <8 x i8>
        %found = icmp ugt %x, %high
        %stop = any %found : i1
        exit-if %stop
        %next = add %sums, %x
        branch-on-count iv<main>, vtc<main>
    }
    after:
      %index = resume iv<main>
      %kept = resume %sums
      store %kept, %r
      leave %index, vtc<main>, vfxuf<main>)");
}

TEST(CodegenTest, ExitIfUndoesTheStoresOfItsIteration) {
  ExpectAgreement(R"(
    <x1> main: kind=vector {
      body:
        iterate 0, 50
        %at = gep %q, iv<main> {scale=8}
        store %n, %at
        store iv<main>, %at
        %stop = icmp eq iv<main>, %n
        exit-if %stop
        branch-on-count iv<main>, vtc<main>
    }
    after:
      %index = resume iv<main>
      leave %index)",
                  "predicated");
}

TEST(CodegenTest, TwoEdgesBetweenTheSameBlocks) {
  ExpectAgreement(R"(
      switch %n, 1, 7, 21
      -> other, join, join, other
    join:
      %x = phi 10, 10 : i64
      leave %x {exit=1}
    other:
      leave %n)",
                  "scalar");
}

}  // namespace
}  // namespace vplan
