#include "vplan/codegen/riscv/riscv.h"

#include "llvm/Support/FormatVariadic.h"
#include "vplan/codegen/vectors.h"

namespace vplan::riscv {

using llvm::Value;

Value* LoadAhead(llvm::IRBuilderBase& builder, Value* address, llvm::ElementCount bytes) {
  // A register holds 8 x vscale bytes, and vscale is at least 2.
  const unsigned registers = std::max(1U, bytes.getKnownMinValue() / (bytes.isFixed() ? 16 : 8));
  Value* group = AssembleLoad(
      builder, BytesType(builder, llvm::ElementCount::getScalable(8 * registers)),
      llvm::formatv("vsetvli zero, $2, e8, m{0}, ta, ma\n\tvle8.v $0, $1", registers).str(),
      "=^vr,*A,r,~{vl},~{vtype}",
      {address, builder.CreateElementCount(builder.getInt64Ty(), bytes)});
  return builder.CreateExtractVector(BytesType(builder, bytes), group, uint64_t{0});
}

}  // namespace vplan::riscv
