// A *window* is a short loop over the taps of a filter. It adds its counter to that of a loop
// around it, which *slides* it, and keeps the sum between two borders:
//
//   for x: for j in -r..r: sum += row[clamp(x + j, 0, width - 1)]
//
// This is a guess at how the loops run, and has no bearing on what is legal.

#ifndef VPLAN_FRONTEND_WINDOWS_H_
#define VPLAN_FRONTEND_WINDOWS_H_

namespace llvm {
class Loop;
class ScalarEvolution;
}  // namespace llvm

namespace vplan {

bool IsWindow(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);
bool SlidesWindow(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

// Lets the windows of a nest, and their copies, remain such when they lose their borders.
void MarkWindows(llvm::Loop& nest, llvm::ScalarEvolution& evolution);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_WINDOWS_H_
