#ifndef DRIVER_DISPATCH_SIMD_VARIANTS_H_
#define DRIVER_DISPATCH_SIMD_VARIANTS_H_

#include <functional>

#include "driver/common/options.h"

namespace llvm {
class Function;
class PassBuilder;
}  // namespace llvm

namespace vplan {

using OptionsOfFunction = std::function<const Options&(const llvm::Function&)>;

// Makes the pipelines define the variants that `#pragma omp declare simd` promises, of which clang
// gives only the names. Each is a loop over its lanes, which the vectorizer later takes like any
// other:
//
//   _ZGVbN4v_f(x):  for (lane = 0; lane < 4; lane++) result[lane] = f(x[lane]);
//
// So a variant is right even if its loop stays scalar.
void AddSimdVariants(llvm::PassBuilder& builder, OptionsOfFunction options_of);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_SIMD_VARIANTS_H_
