// Loads from small constant tables, which a vector register can hold.

#ifndef PASSES_TABLES_H_
#define PASSES_TABLES_H_

#include <optional>

#include "vplan/ir/builder.h"

namespace vplan {

struct TableLookup {
  llvm::StringRef bytes;  // From entry 0 to the end of the constant.
  VPValue* index;         // Before any extension to 64 bits.
};

std::optional<TableLookup> AsTableLookup(const VPMemoryRecipe& load);

// The first `entries` of the table as a vector, padded with zeros.
VPValue* BuildTable(const TableLookup& lookup, llvm::Type* type, unsigned entries,
                    VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_TABLES_H_
