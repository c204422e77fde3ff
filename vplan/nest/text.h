// Trees for people to read. Nothing parses this.
//
//   for i = 0 to n, 6 rows at once
//     for j = 0 to n, 16 lanes at once
//       for k = 0 to n, with s1 = c[i*n + j]
//         s1 = fmuladd(a[i*n + k], b[k*n + j], s1)
//       c[i*n + j] = s1

#ifndef VPLAN_NEST_TEXT_H_
#define VPLAN_NEST_TEXT_H_

#include <map>
#include <string>
#include <vector>

#include "vplan/nest/history.h"

namespace vplan::nest {

// What the source calls things. The printer makes up the names that are missing.
struct Names {
  std::map<Symbol, std::string> parameters;
  std::map<const llvm::Loop*, std::string> indices;
  // Of an array's base, an invariant, or what an instruction does: "a", "0.5", "+", "sqrt".
  std::map<const llvm::Value*, std::string> values;
};

std::string PrintVersion(const Version& version, const std::vector<Array>& arrays,
                         const Names& names);

// A line for each of its tests.
std::vector<std::string> DescribeGuard(const Guard& guard, const std::vector<Array>& arrays,
                                       const Names& names);

}  // namespace vplan::nest

#endif  // VPLAN_NEST_TEXT_H_
