#include "vplan/interp/memory.h"

#include <algorithm>
#include <cstring>

namespace vplan {
namespace {

// Often zero, so that a search that strays into junk finds something.
Memory::Byte JunkAt(uint64_t address) {
  const uint64_t noise = Mix(address, 0);
  return {static_cast<uint8_t>(noise % 4 == 0 ? 0 : noise >> 8), 0};
}

}  // namespace

const Memory::Object* Memory::ObjectNear(uint64_t address) const {
  auto found = objects_.find(ArenaOf(address));
  return found == objects_.end() ? nullptr : &found->second;
}

const Memory::Chunk* Memory::Find(uint64_t address) const {
  auto found = chunk_at_.find(address / kChunkBytes);
  return found == chunk_at_.end() ? nullptr : &chunks_[found->second];
}

Memory::Chunk& Memory::FindOrAdd(uint64_t address) {
  auto [found, added] = chunk_at_.try_emplace(address / kChunkBytes, chunks_.size());
  if (added) chunks_.push_back({.address = address - address % kChunkBytes});
  return chunks_[found->second];
}

Memory::Byte Memory::Get(uint64_t address) const {
  const Chunk* chunk = Find(address);
  const Byte byte = chunk ? chunk->bytes[address % kChunkBytes] : Byte{};
  return byte.marks & kSet ? byte : JunkAt(address);
}

void Memory::Set(uint64_t address, Byte byte) {
  FindOrAdd(address).bytes[address % kChunkBytes] = byte;
}

Lane Memory::Load(uint64_t address, unsigned width) const {
  Lane value{llvm::APInt(width, 0)};
  const Chunk* chunk = nullptr;
  for (unsigned bit = 0; bit < width; bit += 8, ++address) {
    if (bit == 0 || address % kChunkBytes == 0) chunk = Find(address);
    Byte byte = chunk ? chunk->bytes[address % kChunkBytes] : Byte{};
    if (!(byte.marks & kSet)) byte = JunkAt(address);
    value.bits.insertBits(byte.value, bit, width - bit < 8 ? width - bit : 8);
    if (byte.marks & kPoison) value.poison = true;
  }
  return value;
}

void Memory::Store(uint64_t address, const Lane& value, uint8_t marks) {
  marks |= kSet | (value.poison ? kPoison : 0);
  const unsigned width = value.bits.getBitWidth();
  Chunk* chunk = nullptr;
  for (unsigned bit = 0; bit < width; bit += 8, ++address) {
    if (bit == 0 || address % kChunkBytes == 0) chunk = &FindOrAdd(address);
    const uint64_t byte = value.bits.extractBitsAsZExtValue(width - bit < 8 ? width - bit : 8, bit);
    chunk->bytes[address % kChunkBytes] = {static_cast<uint8_t>(byte), marks};
  }
}

bool Memory::HasSameBytes(const Memory& other) const {
  auto holds_all_of = [](const Memory& a, const Memory& b) {
    return std::ranges::all_of(b.chunks_, [&](const Chunk& chunk) {
      const Chunk blank{};
      const Chunk* twin = a.Find(chunk.address);
      return std::memcmp(chunk.bytes, (twin ? twin : &blank)->bytes, sizeof(chunk.bytes)) == 0;
    });
  };
  return holds_all_of(*this, other) && holds_all_of(other, *this);
}

void Memory::ForEach(Mark mark, llvm::function_ref<void(uint64_t, Byte)> visit) const {
  std::vector<const Chunk*> sorted;
  for (const Chunk& chunk : chunks_) sorted.push_back(&chunk);
  std::ranges::sort(sorted, {}, &Chunk::address);
  for (const Chunk* chunk : sorted) {
    for (uint64_t i = 0; i < kChunkBytes; ++i) {
      if (chunk->bytes[i].marks & mark) visit(chunk->address + i, chunk->bytes[i]);
    }
  }
}

}  // namespace vplan
