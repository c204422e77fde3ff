#include "passes/blocks/order_lanes.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/blocks/block_view.h"
#include "passes/blocks/lane_moves.h"

namespace vplan {
namespace {

// Lane l is to hold what lane `order[l]` did.
using Order = llvm::SmallVector<int, 32>;

// Vectors that element-wise recipes connect, and that therefore share the order of their lanes.
struct Web {
  llvm::SetVector<VPValue*> vectors;
  llvm::SmallVector<VPRecipe*> shuffles;  // Those that define some of them.
  llvm::SmallVector<VPUse> constants;
  bool is_free = true;  // Nothing else sees the order.
};

bool IsConstant(const VPValue* vector) {
  const VPRecipe* build = DefinedBy(vector, Opcode::kBuild);
  return build && llvm::all_of(build->operands(), llvm::IsaPred<VPConstant>);
}

void AddOperand(const VPUse& use, Web& web) {
  VPValue* operand = use.recipe()->operand(use.index);
  if (!operand->type().IsVector() || DefinedBy(operand, Opcode::kBroadcast)) return;
  if (IsConstant(operand)) return web.constants.push_back(use);
  web.vectors.insert(operand);
}

void AddUser(const VPUse& use, Web& web) {
  VPRecipe& user = *use.recipe();
  if (user.Has(kElementwise)) {
    web.vectors.insert(user.result());
  } else if ((user.Is(Opcode::kDot) || user.Is(Opcode::kSumAbsDiff)) && use.index > 0) {
    AddOperand({&user, 3 - use.index}, web);
  } else {
    web.is_free &= user.Is(Opcode::kReduce) && user.result()->scalar_type()->isIntegerTy();
  }
}

Web WebOf(VPValue* start) {
  Web web;
  web.vectors.insert(start);
  for (size_t next = 0; next < web.vectors.size(); ++next) {
    VPRecipe* def = web.vectors[next]->def();
    if (def && def->Has(kElementwise)) {
      for (const unsigned index : llvm::seq(def->num_operands())) AddOperand({def, index}, web);
    } else if (def && def->Is(Opcode::kShuffle)) {
      web.shuffles.push_back(def);
    } else {
      web.is_free = false;
    }
    for (const VPUse& use : web.vectors[next]->uses()) AddUser(use, web);
  }
  return web;
}

int BlockOf(int lane, const VPRecipe& shuffle) {
  return lane * static_cast<int>(shuffle.result()->bits()) / kBlockBits;
}

int Crossings(const Web& web, const Order& order) {
  int crossings = 0;
  for (const VPRecipe* shuffle : web.shuffles) {
    const Picks picks = PicksOf(*shuffle);
    for (const int lane : llvm::seq<int>(order.size()))
      crossings += BlockOf(picks[order[lane]].lane, *shuffle) != BlockOf(lane, *shuffle);
  }
  return crossings;
}

template <typename T>
auto InOrder(llvm::ArrayRef<T> lanes, const Order& order) {
  return llvm::map_to_vector<32>(order, [&](int lane) { return lanes[lane]; });
}

bool Reorder(const Web& web) {
  const VPRecipe& model = *web.shuffles.front();
  const Picks picks = PicksOf(model);
  const Order as_is = llvm::to_vector<32>(llvm::seq<int>(picks.size()));
  Order order = as_is;
  std::ranges::sort(order, {},
                    [&](int lane) { return std::pair(BlockOf(picks[lane].lane, model), lane); });
  if (Crossings(web, order) >= Crossings(web, as_is)) return false;
  for (VPRecipe* shuffle : web.shuffles) shuffle->set_list(InOrder(shuffle->list(), order));
  for (const VPUse& use : web.constants) {
    const VPValue* old = use.recipe()->operand(use.index);
    use.user->SetOperand(
        use.index, VPBuilder::Before(use.recipe())
                       .Value(Opcode::kBuild, InOrder(old->def()->operands(), order), old->type()));
  }
  return true;
}

}  // namespace

PassResult OrderLanes(VPlan& plan, const PassContext& context) {
  const std::optional<BlockView> view = BlockView::Of(plan);
  if (!view) return PassResult::Unchanged();
  llvm::DenseSet<const VPValue*> seen;
  bool changed = false;
  for (VPRecipe* recipe : RecipesIn(*view->body)) {
    if (!recipe->Is(Opcode::kShuffle) || seen.contains(recipe->result())) continue;
    const Web web = WebOf(recipe->result());
    seen.insert_range(web.vectors);
    changed |= web.is_free && Reorder(web);
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
