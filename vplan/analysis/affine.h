#ifndef VPLAN_ANALYSIS_AFFINE_H_
#define VPLAN_ANALYSIS_AFFINE_H_

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "vplan/analysis/polynomial.h"
#include "vplan/analysis/shapes.h"
#include "vplan/ir/block.h"

namespace vplan {

// How a value of fewer than 64 bits is read as one of 64.
enum class Extension : uint8_t {
  kAny,  // The upper bits do not matter.
  kSigned,
  kUnsigned,
};

// A value that the analysis does not look into.
struct Atom {
  VPValue* value;
  Extension extension;
};

// base + stride * the loop's canonical induction variable. The base is uniform, and the stride is
// invariant.
struct AffineForm {
  Polynomial base;
  Polynomial stride;
};

// Describes the integers and pointers of a predicated loop as polynomials. An extension is moved
// inward only past operations whose flags rule out wrapping, so a polynomial equals its value
// wherever that is not poison.
class AffineAnalysis {
 public:
  explicit AffineAnalysis(const VPRegionBlock& loop) : loop_(loop), shapes_(loop) {}

  const VPRegionBlock& loop() const { return loop_; }
  const Shapes& shapes() const { return shapes_; }

  Polynomial Of(VPValue* value, Extension extension = Extension::kAny);
  std::optional<AffineForm> AsAffine(const Polynomial& polynomial);

  const Atom& atom(unsigned id) const { return atoms_[id]; }
  // The atoms of `polynomial` that change in the loop, each once.
  std::vector<unsigned> ChangingAtoms(const Polynomial& polynomial) const;
  Polynomial ChangingTerms(const Polynomial& polynomial) const;
  // The pointer that an address is an offset from.
  std::optional<unsigned> PointerAtom(const Polynomial& polynomial) const;

 private:
  using Key = std::pair<VPValue*, Extension>;

  unsigned AtomFor(VPValue* value, Extension extension);
  std::optional<Polynomial> LookInto(const VPRecipe& recipe, Extension extension);

  const VPRegionBlock& loop_;
  Shapes shapes_;
  std::vector<Atom> atoms_;
  std::map<Key, unsigned> atom_ids_;
  std::map<Key, Polynomial> known_;
  unsigned depth_ = 0;
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_AFFINE_H_
