#include "passes/support/table_guard.h"

#include "vplan/analysis/access_forms.h"

namespace vplan {

void RequireTableInPage(const VPMemoryRecipe& load, int64_t entries, const Section& section) {
  VPBuilder check = section.InCheck();
  VPValue* address =
      check.Cast(Opcode::kPtrToInt, TableLookup::Of(load)->base, check.plan().index_type());
  section.RequireOfSection(
      check.Compare(Predicate::kUle,
                    check.Binary(Opcode::kAnd, address, check.Index(kPageBytes - 1)),
                    check.Index(kPageBytes - entries * load.element_bytes())),
      "the table at " + PositionOf(load) + " lies in one page");
}

}  // namespace vplan
