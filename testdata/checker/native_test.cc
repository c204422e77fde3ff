// The step checker sees plans alone. This test closes the chain at both ends: for each loop of the
// kernels, the interpreter must agree with native runs of the source's IR, of the imported plan and
// of a vectorized plan.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>

#include "driver/opt/clang.h"
#include "driver/planner/planner.h"
#include "gtest/gtest.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "vplan/codegen/codegen.h"
#include "vplan/frontend/frontend.h"
#include "vplan/interp/difference.h"
#include "vplan/interp/samples.h"
#include "vplan/target/fake_target.h"
#include "vplan/text/printer.h"

namespace vplan {
namespace {

// Memory cannot be moved if it holds pointers, and the interpreter only pretends to know other
// functions.
bool CanRunNatively(const VPlan& plan) {
  namespace id = llvm::Intrinsic;
  return llvm::none_of(RecipesIn(plan.root()), [](const VPRecipe* recipe) {
    const auto* access = dyn_cast<VPMemoryRecipe>(recipe);
    return recipe->Is(Opcode::kCall) || (access && access->data()->scalar_type()->isPointerTy()) ||
           llvm::is_contained({id::exp, id::log, id::sin, id::cos, id::pow},
                              recipe->Get<id::ID>(Attr::kIntrinsic));
  });
}

// Copies the source's own instructions to a function like that of `EmitFunction`.
llvm::Function* CopySource(const ImportedLoop& loop, llvm::FunctionType* type,
                           llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "source", module);
  llvm::IRBuilder<> entry(llvm::BasicBlock::Create(context, "", function));
  llvm::ValueToValueMapTy copies;
  for (auto [input, argument] : llvm::zip(loop.plan->Inputs(), function->args())) {
    copies[static_cast<const llvm::Value*>(input->handle)] = &argument;
  }
  copies[loop.source.preheader] = entry.GetInsertBlock();
  for (const llvm::BasicBlock* block : loop.source.blocks) {
    copies[block] = llvm::CloneBasicBlock(block, copies, "", function);
  }
  for (auto [number, exit] : llvm::enumerate(loop.source.exits)) {
    llvm::IRBuilder<> out(llvm::BasicBlock::Create(context, "", function));
    copies[exit.block] = out.GetInsertBlock();
    std::vector<llvm::Value*> phis;
    for (const llvm::PHINode* phi : exit.live_outs) {
      phis.push_back(out.Insert(phi->clone()));
    }
    for (auto [i, phi] : llvm::enumerate(phis)) {
      out.CreateStore(phi, out.CreatePtrAdd(function->getArg(function->arg_size() - 1),
                                            out.getInt64(i * kLiveOutBytes)));
    }
    out.CreateRet(out.getInt32(number));
  }

  // What the plan computes from its live-ins, the source did before the loop.
  std::function<void(llvm::Instruction&)> remap = [&](llvm::Instruction& user) {
    for (llvm::Value* operand : user.operands()) {
      auto* earlier = dyn_cast<llvm::Instruction>(operand);
      if (!earlier || copies.count(earlier) || earlier->getFunction() == function) continue;
      llvm::Instruction* copy = earlier->clone();
      remap(*copy);
      copies[earlier] = entry.Insert(copy);
    }
    user.dropUnknownNonDebugMetadata();
    if (auto* call = dyn_cast<llvm::CallInst>(&user)) {
      call->setCalledFunction(module.getOrInsertFunction(call->getCalledFunction()->getName(),
                                                         call->getFunctionType()));
    }
    llvm::RemapInstruction(&user, copies, llvm::RF_IgnoreMissingLocals);
  };
  for (llvm::BasicBlock& block : llvm::drop_begin(*function)) {
    for (llvm::Instruction& instruction : block) remap(instruction);
  }
  entry.CreateBr(cast<llvm::BasicBlock>(copies[loop.source.header]));
  return function;
}

// Adds `i32 call.NAME(ptr arguments, ptr live_outs)`, with an argument in each slot of
// kLiveOutBytes.
void AddCaller(llvm::Function& callee) {
  llvm::IRBuilder<> builder(callee.getContext());
  auto* caller = cast<llvm::Function>(
      callee.getParent()
          ->getOrInsertFunction(("call." + callee.getName()).str(), builder.getInt32Ty(),
                                builder.getPtrTy(), builder.getPtrTy())
          .getCallee());
  builder.SetInsertPoint(llvm::BasicBlock::Create(callee.getContext(), "", caller));
  std::vector<llvm::Value*> arguments;
  for (const llvm::Argument& argument : llvm::drop_end(callee.args())) {
    arguments.push_back(builder.CreateLoad(
        argument.getType(),
        builder.CreatePtrAdd(caller->getArg(0),
                             builder.getInt64(argument.getArgNo() * kLiveOutBytes))));
  }
  arguments.push_back(caller->getArg(1));
  builder.CreateRet(builder.CreateCall(&callee, arguments));
}

using Caller = int(const void* arguments, void* live_outs);
using Slot = std::array<uint64_t, kLiveOutBytes / 8>;

// A sample whose objects were moved into one block of this process, each to the same place in a
// page.
class HostSample {
 public:
  static bool Fits(const Sample& sample) {
    return llvm::all_of(sample.inputs.memory.objects(), [](const auto& entry) {
      return entry.second.end - entry.second.begin < kBytes / 32;
    });
  }

  HostSample(const VPlan& plan, const Sample& sample)
      : plan_(plan), inputs_{.live_ins = sample.inputs.live_ins} {
    const Memory& memory = sample.inputs.memory;
    uint64_t page = llvm::alignTo(begin(), kPageBytes) + kPageBytes;
    std::map<uint64_t, uint64_t> moves;
    for (const auto& [arena, object] : memory.objects()) {
      const uint64_t move = page - llvm::alignDown(object.begin, kPageBytes);
      for (uint64_t at = object.begin; at < object.end; ++at) {
        inputs_.memory.Set(at + move, {memory.Get(at).value, Memory::kSet});
      }
      moves[arena] = move;
      page = llvm::alignTo(object.end + move + 1, kPageBytes);
    }
    for (const LiveIn* input : plan.Inputs()) {
      Lane& value = inputs_.live_ins.try_emplace(input->name, Lane::Int(64, 0)).first->second;
      if (!input->contents.empty()) {
        value.bits = page;
        for (const char byte : input->contents) {
          inputs_.memory.Set(page++, {static_cast<uint8_t>(byte), Memory::kSet});
        }
        page = llvm::alignTo(page, kPageBytes);
      } else if (input->type->isPointerTy()) {
        value.bits += moves[Memory::ArenaOf(value.AsUnsigned())];
      }
    }
    inputs_.memory.SetObject({begin(), begin() + kBytes});
  }

  const Inputs& inputs() const { return inputs_; }

  // Takes its `leave` and the types of the stored bytes from `like`.
  Outcome Run(Caller* caller, const Outcome& like) {
    std::memset(block_.get(), 0, kBytes);
    inputs_.memory.ForEach(
        Memory::kSet, [&](uint64_t at, Memory::Byte byte) { block_[at - begin()] = byte.value; });
    const std::vector<uint8_t> before(block_.get(), block_.get() + kBytes);
    std::vector<Slot> arguments;
    for (const LiveIn* input : plan_.Inputs()) {
      const llvm::APInt bits = inputs_.live_ins.at(input->name).bits.zext(128);
      arguments.push_back({bits.getRawData()[0], bits.getRawData()[1]});
    }
    std::vector<Slot> live_outs(64);
    EXPECT_EQ(caller(arguments.data(), live_outs.data()), like.last->Get(Attr::kExit));

    Outcome outcome{.last = like.last, .memory = inputs_.memory};
    for (auto [slot, lane] : llvm::zip(live_outs, like.live_outs)) {
      outcome.live_outs.push_back({llvm::APInt(lane.bits.getBitWidth(), slot)});
    }
    like.memory.ForEach(Memory::kWritten, [&](uint64_t at, Memory::Byte byte) {
      const uint8_t marks = byte.marks & ~Memory::kPoison;
      const uint8_t value = std::exchange(block_[at - begin()], before[at - begin()]);
      outcome.memory.Set(at, {value, marks});
    });
    EXPECT_EQ(std::memcmp(block_.get(), before.data(), kBytes), 0)
        << "it changed a byte that the interpreter did not store to";
    return outcome;
  }

 private:
  static constexpr uint64_t kBytes = 1 << 20;

  uint64_t begin() const { return reinterpret_cast<uint64_t>(block_.get()); }

  const VPlan& plan_;
  Inputs inputs_;
  std::unique_ptr<uint8_t[]> block_{new uint8_t[kBytes]};
};

class NativeTest : public testing::Test {
 protected:
  NativeTest() {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
  }

  void CheckFile(const std::string& path) {
    const std::string bitcode = testing::TempDir() + "/kernel.bc";
    const std::string clang = FindClang().value();
    ASSERT_EQ(llvm::sys::ExecuteAndWait(
                  clang, {clang, "-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops",
                          "-ffp-contract=off", "-fno-math-errno", "-emit-llvm", "-c", path, "-o",
                          bitcode}),
              0);
    llvm::SMDiagnostic error;
    const auto module = llvm::parseIRFile(bitcode, error, *context_);
    ASSERT_TRUE(module);

    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager call_graph;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder;
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, "function(loop-simplify,lcssa)"));
    passes.run(*module, modules);

    for (llvm::Function& function : *module) {
      if (function.isDeclaration()) continue;
      // The live-ins of an inner loop may be tied in ways that no plan shows.
      for (llvm::Loop* loop : functions.getResult<llvm::LoopAnalysis>(function)) {
        auto imported = ImportLoop(*loop, functions);
        const auto* found = std::get_if<ImportedLoop>(&imported);
        if (found && CanRunNatively(*found->plan)) CheckLoop(*found, *module);
      }
    }
  }

  void CheckLoop(const ImportedLoop& loop, const llvm::Module& source) {
    const VPlan& plan = *loop.plan;
    SCOPED_TRACE(PrintPlan(plan));
    constexpr Tail kTails[] = {Tail::kScalar, Tail::kFold, Tail::kEpilogue};
    const Decision decision = PlanLoop(
        plan, FakeTarget(), DefaultPipeline(),
        {.force_vf = 4, .force_uf = 1 + loops_ % 2, .tail = kTails[loops_ % 3], .force = true},
        nullptr);

    auto module = std::make_unique<llvm::Module>("loop", *context_);
    module->setTargetTriple(source.getTargetTriple());
    module->setDataLayout(source.getDataLayout());
    const EmitOptions portable{.portable = true};
    std::vector<llvm::Function*> builds = {EmitFunction(plan, *module, "imported", portable)};
    builds.push_back(CopySource(loop, builds[0]->getFunctionType(), *module));
    if (decision.plan) {
      builds.push_back(EmitFunction(*decision.plan, *module, "vectorized", portable));
    }
    std::vector<std::string> names;
    for (llvm::Function* build : builds) {
      AddCaller(*build);
      names.push_back("call." + build->getName().str());
    }
    ASSERT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
    const auto jit = llvm::cantFail(llvm::orc::LLJITBuilder().create());
    llvm::cantFail(jit->addIRModule({std::move(module), owner_}));

    bool compared = false;
    for (const Sample& sample : GenerateSamples(plan, 8).samples) {
      if (!sample.exact || !HostSample::Fits(sample)) continue;
      HostSample host(plan, sample);
      const Outcome expected = Interpreter(plan).Run(host.inputs());
      ASSERT_EQ(expected.end, Outcome::End::kLeft) << expected.problem;
      for (const std::string& name : names) {
        auto* caller = llvm::cantFail(jit->lookup(name)).toPtr<Caller>();
        const std::optional<std::string> difference =
            FindDifference(expected, host.Run(caller, expected), HasOpenZeros(plan));
        ASSERT_FALSE(difference) << name << ": " << *difference << "\n"
                                 << DescribeInputs(plan, sample.inputs);
      }
      compared = true;
    }
    loops_ += compared;
    vectorized_ += compared && decision.plan;
  }

  llvm::LLVMContext* context_ = new llvm::LLVMContext;
  llvm::orc::ThreadSafeContext owner_{std::unique_ptr<llvm::LLVMContext>(context_)};
  unsigned loops_ = 0;
  unsigned vectorized_ = 0;
};

// Takes one kernel in $KERNEL_STRIDE.
TEST_F(NativeTest, AgreesWithTheInterpreter) {
  std::set<std::string> paths;
  for (const auto& file : std::filesystem::directory_iterator("testdata/kernels")) {
    if (file.path().extension() == ".c") paths.insert(file.path());
  }
  const char* given = std::getenv("KERNEL_STRIDE");
  const unsigned stride = given ? std::atoi(given) : 1;
  for (auto [index, path] : llvm::enumerate(paths)) {
    SCOPED_TRACE(path);
    if (index % stride == 0) CheckFile(path);
  }
  std::cout << loops_ << " loops compared, " << vectorized_ << " vectorized\n";
  EXPECT_GE(loops_, paths.size() / stride * 3 / 4);
  EXPECT_GE(vectorized_, loops_ / 3);
}

}  // namespace
}  // namespace vplan
