// What replicated code allocates has the same address on every rank. It comes from heaps at fixed addresses,
// which change only when all ranks allocate or free in step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hpdl::memory {

/// Libraries and local statics allocate on first use. If that is in an iteration, the other ranks do it later
/// or never, and the heap is out of step from then on. Separate heaps keep the program's own blocks out of
/// that.
enum class Heap : std::uint8_t { Program, LocalStatics, Libraries, CLibrary, Runtime };
constexpr std::size_t heapCount = 5;

/// Blocks of this size and more have pages of their own.
constexpr std::size_t largeSize = std::size_t{16} << 10;

/// A block that replicated code allocated.
struct Block {
  enum Source : std::uint8_t { Slab, Pages, OtherAllocator };
  std::byte *start = nullptr;
  std::size_t size = 0;
  Source source = Slab;
  bool watched = false;
};

/// What becomes of a freed block's addresses.
enum class Disposal {
  /// Every rank frees it now, so they can be used again.
  Reuse,
  /// The block lives on in other ranks, so no later block may lie there.
  Retire,
};

/// Before the first block, if there are several ranks. Without `fixedAddresses` there are no slabs, and pages
/// lie anywhere.
void startHeaps(bool fixedAddresses);
bool hasFixedAddresses();
/// The heap for a call of malloc with this return address.
Heap heapOf(const void *caller);

/// For when ranks bring containers back into step, whose old buffers some of them have freed already. While
/// this lives, frees only retire blocks. At its end, every rank reuses the same ones, in the same order.
class Resynchronisation {
public:
  Resynchronisation();
  ~Resynchronisation();
  Resynchronisation(const Resynchronisation &) = delete;
  Resynchronisation &operator=(const Resynchronisation &) = delete;

  /// Every rank names the same blocks. One that is not retired by the end is left alone.
  void reuse(const void *start) { starts_.push_back(start); }

  static bool isActive() { return active_; }

private:
  static inline bool active_ = false;
  std::vector<const void *> starts_;
};

constexpr std::size_t roundUp(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

} // namespace hpdl::memory
