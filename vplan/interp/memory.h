#ifndef VPLAN_INTERP_MEMORY_H_
#define VPLAN_INTERP_MEMORY_H_

#include <cstdint>
#include <map>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "vplan/interp/lane.h"

namespace vplan {

// A sparse little-endian address space that holds bounded objects. A byte that nothing has set
// holds junk, which depends on its address alone.
class Memory {
 public:
  struct Object {
    uint64_t begin = 0;
    uint64_t end = 0;

    bool Holds(uint64_t address, uint64_t bytes) const {
      return address >= begin && address <= end && bytes <= end - address;
    }
  };

  enum Mark : uint8_t {
    kSet = 1 << 0,      // It is not junk.
    kWritten = 1 << 1,  // The plan stored to it.
    kPoison = 1 << 2,
    kOfNaN = 1 << 3,   // It was stored as part of a NaN.
    kOfZero = 1 << 4,  // It was stored as part of a floating-point zero.
  };

  struct Byte {
    uint8_t value;
    uint8_t marks;
  };

  // Each object has an aligned arena of this size to itself, so an address names its object.
  static constexpr uint64_t kArenaBytes = uint64_t{1} << 44;
  static uint64_t ArenaOf(uint64_t address) { return address / kArenaBytes; }

  // Replaces the object in its arena.
  void SetObject(const Object& object) { objects_[ArenaOf(object.begin)] = object; }
  // The object in the arena of `address`, which may lie outside it, or null.
  const Object* ObjectNear(uint64_t address) const;
  const std::map<uint64_t, Object>& objects() const { return objects_; }

  // None of these checks bounds.
  Byte Get(uint64_t address) const;
  void Set(uint64_t address, Byte byte);
  Lane Load(uint64_t address, unsigned width) const;
  void Store(uint64_t address, const Lane& value, uint8_t marks = 0);

  // Whether both have the same values and marks at all addresses.
  bool HasSameBytes(const Memory& other) const;
  // Visits the bytes that have `mark`, by ascending address.
  void ForEach(Mark mark, llvm::function_ref<void(uint64_t, Byte)> visit) const;

 private:
  static constexpr uint64_t kChunkBytes = 64;
  struct Chunk {
    uint64_t address;
    Byte bytes[kChunkBytes];
  };

  const Chunk* Find(uint64_t address) const;
  Chunk& FindOrAdd(uint64_t address);

  std::map<uint64_t, Object> objects_;  // By arena.
  std::vector<Chunk> chunks_;
  llvm::DenseMap<uint64_t, size_t> chunk_at_;
};

}  // namespace vplan

#endif  // VPLAN_INTERP_MEMORY_H_
