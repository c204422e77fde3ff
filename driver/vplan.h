// VPlan's C++ API. This header and vplan_c.h are the only public ones, and docs/embedding.md lists
// the names that they promise. Every other header is internal: it may move or change.

#ifndef DRIVER_VPLAN_H_
#define DRIVER_VPLAN_H_

// IWYU pragma: begin_exports
#include "driver/common/version.h"
#include "driver/llvm/vectorizer.h"
#include "vplan/interp/interpreter.h"
#include "vplan/ir/builder.h"
#include "vplan/target/fake_target.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"
#include "vplan/verifier/verifier.h"
// IWYU pragma: end_exports

#endif  // DRIVER_VPLAN_H_
