#include "llvm/Support/FormatVariadic.h"
#include "vplan/interp/step.h"

namespace vplan::interp {
namespace {

uint8_t MarksOf(const Lane& value, const llvm::Type* type) {
  if (!type->isFloatingPointTy()) return Memory::kWritten;
  const llvm::APFloat number = value.AsFloat(type);
  return Memory::kWritten | (number.isNaN() ? Memory::kOfNaN : 0) |
         (number.isZero() ? Memory::kOfZero : 0);
}

// The whole pages that hold a byte of `object`.
Memory::Object PagesOf(const Memory::Object& object) {
  if (object.begin == object.end) return object;
  return {llvm::alignDown(object.begin, kPageBytes), llvm::alignTo(object.end, kPageBytes)};
}

// Every access is a loop over lanes and fields, which differ in where an element lies.
class Transfer {
 public:
  Transfer(const Step& step, const MemoryPort& port)
      : step_(step),
        recipe_(*step.recipe),
        port_(port),
        stores_(step.traits & kWrites),
        addresses_(*step.operands[step.num_inputs() - 1]),
        bytes_(cast<VPMemoryRecipe>(recipe_).element_bytes()),
        align_(std::max<int64_t>(recipe_.Get(Attr::kAlign), 1)) {}

  Trap Run(LaneRange lanes) {
    const size_t fields =
        stores_ ? cast<VPMemoryRecipe>(recipe_).stored_values().size() : step_.results.size();
    if (Trap trap = CheckHistory(lanes.end)) return trap;
    size_t active = 0;
    for (size_t lane = lanes.begin; lane < lanes.end; ++lane) {
      if (step_.mask && LaneOf(*step_.mask, lane).poison) return "poison in a mask";
      if (step_.mask && !LaneOf(*step_.mask, lane).IsTrue()) {
        for (Lanes* result : step_.results) (*result)[lane].poison = true;
        continue;
      }
      const Lane& base = LaneOf(addresses_, lane);
      if (base.poison) return "poison in an address";
      for (size_t field = 0; field < fields; ++field) {
        const uint64_t offset = ElementOf(lane, active, field) * bytes_;
        if (Trap trap = Move(base.AsUnsigned(), offset, lane, field)) return trap;
      }
      ++active;
    }
    return std::nullopt;
  }

 private:
  // The backend goes back no more than a vector.
  Trap CheckHistory(uint64_t lanes) const {
    if (!cast<VPMemoryRecipe>(recipe_).history()) return std::nullopt;
    const Lane& history = step_.operands[step_.num_inputs() - 2]->front();
    if (history.poison) return "poison in a history";
    const uint64_t bytes = std::min(history.AsUnsigned(), lanes) * bytes_;
    const uint64_t end = addresses_.front().AsUnsigned();
    for (uint64_t address = end - bytes; address != end; ++address) {
      const Memory::Object* object = port_.memory.ObjectNear(address);
      if (!object || !object->Holds(address, 1) ||
          (stores_ && !(port_.memory.Get(address).marks & Memory::kWritten))) {
        return Describe(end, "with less history than it claims");
      }
    }
    return std::nullopt;
  }

  // How many elements lie between the lane's address and its field.
  uint64_t ElementOf(size_t lane, size_t active_before, size_t field) const {
    switch (step_.operation.opcode) {
      case Opcode::kGather:
      case Opcode::kScatter:
        return 0;
      case Opcode::kLoadGroup:
      case Opcode::kStoreGroup:
        return lane * recipe_.Get(Attr::kFields) + recipe_.list()[field];
      case Opcode::kLoadAhead:
        return lane * cast<VPMemoryRecipe>(recipe_).fields();
      case Opcode::kCompressStore:
      case Opcode::kExpandLoad:
        return active_before;
      default:
        return step_.form == Form::kVector ? lane : 0;
    }
  }

  Trap Move(uint64_t base, uint64_t offset, size_t lane, size_t field) {
    const uint64_t address = base + offset;
    Memory& memory = port_.memory;
    const Memory::Object* object = memory.ObjectNear(address);
    const bool ahead = step_.operation.opcode == Opcode::kLoadAhead;
    if (!object || !(ahead ? PagesOf(*object) : *object).Holds(address, bytes_)) {
      return Describe(address, ahead ? "outside the pages of any object" : "outside any object");
    }
    // A wide access promises the alignment of its first element; the others may have less.
    if (base % align_ != 0) return Describe(base, "with less alignment than it claims");
    if (port_.observer) port_.observer->BeforeAccess(recipe_, address, memory);
    if (!stores_) {
      Lane& result = (*step_.results[field])[lane];
      result = memory.Load(address, result.bits.getBitWidth());
      return std::nullopt;
    }
    for (uint64_t i = 0; port_.journal && i < bytes_; ++i) {
      port_.journal->emplace_back(address + i, memory.Get(address + i));
    }
    const Lane& value = LaneOf(*step_.operands[field], lane);
    memory.Store(address, value, MarksOf(value, recipe_.operand(field)->scalar_type()));
    return std::nullopt;
  }

  std::string Describe(uint64_t address, const char* how) const {
    return llvm::formatv("a {0}-byte {1} at {2:x} {3}", bytes_, stores_ ? "store" : "load", address,
                         how);
  }

  const Step& step_;
  const VPRecipe& recipe_;
  const MemoryPort& port_;
  const bool stores_;
  const Lanes& addresses_;
  const uint64_t bytes_;
  const uint64_t align_;
};

}  // namespace

Trap RunAccess(const Step& step, LaneRange lanes, const MemoryPort& port) {
  return Transfer(step, port).Run(lanes);
}

}  // namespace vplan::interp
