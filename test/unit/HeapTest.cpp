#include "memory/BlockTable.h"
#include "memory/PageSupply.h"
#include "memory/Slabs.h"

#include <algorithm>
#include <cstring>
#include <gtest/gtest.h>
#include <map>
#include <random>

namespace hpdl::memory {
namespace {

constexpr Heap heap = Heap::Libraries;

std::byte *allocate(std::size_t size, std::size_t alignment = 16) {
  return static_cast<std::byte *>(size < largeSize ? slabs::allocate(heap, size, alignment)
                                                   : table::allocate(heap, size, size, alignment));
}

void release(const void *start, Disposal disposal) {
  slabs::contain(start) ? slabs::release(start, disposal) : table::remove(start, disposal);
}

std::optional<Block> holding(const void *address) {
  return slabs::contain(address) ? slabs::inSlot(address) : table::holding(address);
}

TEST(Heap, BlocksAreZeroedAlignedApartAndFoundFromAnyByte) {
  std::mt19937 random(1);
  std::map<std::byte *, std::size_t> live;
  for (int round = 0; round < 30000; round++) {
    const std::size_t size = 1 + random() % (std::size_t{2} << random() % (round % 500 ? 15 : 22));
    const std::size_t alignment = std::size_t{16} << (random() % 4 ? 0 : random() % 9);
    std::byte *start = allocate(size, alignment);
    ASSERT_EQ(
        reinterpret_cast<std::uintptr_t>(start) % std::max<std::size_t>(alignment, size < 256 ? 16 : 64), 0U);
    ASSERT_TRUE(*start == std::byte{0} && std::memcmp(start, start + 1, size - 1) == 0) << size;
    std::memset(start, 0xff, size);
    const auto [entry, isNew] = live.emplace(start, size);
    ASSERT_TRUE(isNew);
    ASSERT_TRUE(std::next(entry) == live.end() || start + size < std::next(entry)->first);
    ASSERT_TRUE(entry == live.begin() || std::prev(entry)->first + std::prev(entry)->second < start);
    const std::optional<Block> found = holding(start + random() % size);
    ASSERT_TRUE(found && found->start == start && found->size == size);

    // Now and then all go, so that slabs change their size of slot.
    while (live.size() > (round % 5000 == 4999 ? 0 : 500)) {
      const auto victim = std::next(live.begin(), random() % live.size());
      release(victim->first, Disposal::Reuse);
      ASSERT_FALSE(holding(victim->first));
      live.erase(victim);
    }
  }
}

TEST(Heap, ARetiredBlockIsReusedOnlyWhenAllRanksAgree) {
  for (const std::size_t size : {100, 100000, 5000000}) {
    std::byte *first = allocate(size);
    release(first, Disposal::Retire);
    EXPECT_FALSE(holding(first));
    std::byte *second = allocate(size);
    EXPECT_GE(std::abs(second - first), static_cast<std::ptrdiff_t>(size));
    {
      Resynchronisation heaps;
      heaps.reuse(first);
      heaps.reuse(second);
    }
    EXPECT_TRUE(holding(second));
    std::byte *third = allocate(size);
    // Successive large blocks start at different pages of their mappings.
    EXPECT_LT(std::abs(third - first), static_cast<std::ptrdiff_t>(size));
    release(second, Disposal::Reuse);
    release(third, Disposal::Reuse);
  }
}

TEST(Heap, AnAddressNearAnIsolatedBlockFindsThatOne) {
  std::vector<std::byte *> blocks;
  for (const std::size_t size : {77777, 77777, 5 << 20, 77777, 5 << 20}) blocks.push_back(allocate(size));
  for (std::byte *block : blocks) {
    EXPECT_TRUE(isAmongIsolated(block));
    for (const std::ptrdiff_t shift : {0, -8, -15200, 77777, -200'000'000, 200'000'000})
      EXPECT_EQ(table::near(block + shift, isolationRadius).value().start, block);
    EXPECT_FALSE(table::near(block - 500'000'000, isolationRadius));
  }
  for (std::byte *block : blocks) release(block, Disposal::Reuse);
}

} // namespace
} // namespace hpdl::memory
