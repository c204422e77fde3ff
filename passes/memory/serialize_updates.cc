#include "passes/memory/serialize_updates.h"

#include <map>

#include "llvm/ADT/SmallPtrSet.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/spine.h"

namespace vplan {

PassResult SerializeUpdates(const Skeleton& skeleton, const PassContext& context) {
  if (skeleton.loop->loop().parallel) return PassResult::Unchanged();
  DependenceGraph graph(*skeleton.loop);
  std::map<std::optional<unsigned>, llvm::SmallVector<VPRecipe*>> by_object;
  for (const MemoryAccess& access : graph.accesses()) {
    const Stream& stream = graph.streams()[access.stream];
    if (stream.affine || access.recipe->HasAttr(Attr::kAccess)) continue;
    by_object[graph.affine().PointerAtom(stream.address)].push_back(access.recipe);
  }
  // A store by itself can be a scatter, but it may also need what an update loaded.
  llvm::SmallPtrSet<const VPRecipe*, 8> serial;
  bool has_update = false;
  for (const auto& [object, accesses] : by_object) {
    if (llvm::none_of(accesses, std::mem_fn(&VPRecipe::MayWrite))) continue;
    serial.insert_range(accesses);
    has_update |= accesses.size() > 1;
  }
  auto is_serial = [&](const VPRecipe& recipe) { return serial.contains(&recipe); };
  const auto work = has_update ? SerialWork(*skeleton.loop, is_serial) : std::nullopt;
  auto runs_once = [&](const VPRecipe* recipe) { return OnSpine(*recipe, *skeleton.loop); };
  if (!work || !llvm::all_of(*work, runs_once)) return PassResult::Unchanged();
  for (VPRecipe* recipe : *work) {
    if (!is_serial(*recipe)) continue;
    recipe->Set(Attr::kAccess, Access::kSerial);
  }
  return PassResult::Changed();
}

}  // namespace vplan
