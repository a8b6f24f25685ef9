// Memory for the arguments of one call. Afterwards its pages move to other addresses, so that a pointer which
// the function has kept faults, and the next call need not wait for new pages. Any thread may use this.
#pragma once

#include <cstddef>

namespace hpdl::memory {

class PassingPages {
public:
  /// It starts a page, and holds no particular values.
  explicit PassingPages(std::size_t size);
  ~PassingPages();
  PassingPages(const PassingPages &) = delete;
  PassingPages &operator=(const PassingPages &) = delete;

  char *start() const { return start_; }

  static bool mayHaveHeld(const void *address);
  /// For a fault at such an address. It ends the job.
  static inline void (*reportUse)() = nullptr;

private:
  char *start_ = nullptr;
  /// 0 if it is a block of the heap's.
  std::size_t length_ = 0;
};

} // namespace hpdl::memory
