#ifndef PASSES_LOWER_PACK_FIELDS_H_
#define PASSES_LOWER_PACK_FIELDS_H_

#include "passes/pass.h"

namespace vplan {

// Puts together the fields of a record in the wide lanes that computed them. That takes no shuffle,
// while to narrow each field and then interleave them takes several.
//
//   store-group (trunc %a), (trunc %b) : i8    =>    store (%a & 255) | (%b << 8) : i16
PassResult PackFields(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_PACK_FIELDS_H_
