// For programs that include the verifier by this name, through the label //vplan/ir:verifier.

#ifndef VPLAN_IR_VERIFIER_H_
#define VPLAN_IR_VERIFIER_H_

#include "vplan/verifier/verifier.h"  // IWYU pragma: export

#endif  // VPLAN_IR_VERIFIER_H_
