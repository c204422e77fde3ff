#include "vplan/codegen/aarch64/aarch64.h"

#include "llvm/IR/IntrinsicsAArch64.h"
#include "vplan/codegen/vectors.h"

namespace vplan::aarch64 {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

Value* LoadAhead(llvm::IRBuilderBase& builder, Value* address, llvm::ElementCount bytes) {
  const auto whole = llvm::ElementCount::get(16, bytes.isScalable());
  llvm::Type* type = BytesType(builder, whole);
  if (bytes.isFixed()) {
    const std::string view(1, "bhsdq"[llvm::Log2_32(bytes.getFixedValue())]);
    return AssembleLoad(builder, type, "ldr ${0:" + view + "}, $1", "=w,*Q", address);
  }
  if (bytes == whole) return AssembleLoad(builder, type, "ldr $0, $1", "=w,*Q", address);
  Value* mask = builder.CreateIntrinsic(
      llvm::VectorType::get(builder.getInt1Ty(), whole), llvm::Intrinsic::get_active_lane_mask,
      {builder.getInt64(0), builder.CreateElementCount(builder.getInt64Ty(), bytes)});
  return AssembleLoad(builder, type, "ld1b { $0.b }, $2/z, $1", "=w,*Q,@3Upl", {address, mask});
}

Value* LoadStructures(llvm::IRBuilderBase& builder, llvm::Type* field, unsigned fields,
                      Value* address, Value* mask) {
  constexpr Intrinsic::ID kLoads[] = {Intrinsic::aarch64_sve_ld2_sret,
                                      Intrinsic::aarch64_sve_ld3_sret,
                                      Intrinsic::aarch64_sve_ld4_sret};
  const llvm::SmallVector<llvm::Type*, 4> types(fields, field);
  return builder.CreateIntrinsic(llvm::StructType::get(builder.getContext(), types),
                                 kLoads[fields - 2], {mask, address});
}

Value* StoreStructures(llvm::IRBuilderBase& builder, Values fields, Value* address, Value* mask) {
  constexpr Intrinsic::ID kStores[] = {Intrinsic::aarch64_sve_st2, Intrinsic::aarch64_sve_st3,
                                       Intrinsic::aarch64_sve_st4};
  const Intrinsic::ID store = kStores[fields.size() - 2];
  fields.append({mask, address});
  return builder.CreateIntrinsic(builder.getVoidTy(), store, fields);
}

}  // namespace vplan::aarch64
