// The caller's side of a call that travels: what it reads and writes in the caller's memory.
#pragma once

#include "call/Function.h"
#include "hpdl/proxy.h"

#include <cstdint>
#include <string>
#include <vector>

namespace hpdl::call {

/// Addresses of the caller's.
struct Span {
  std::uintptr_t begin = 0, end = 0;

  std::size_t size() const { return end - begin; }
  char *start() const { return reinterpret_cast<char *>(begin); }
  std::string_view bytes() const { return {start(), size()}; }
};

/// The most alignment that a copy keeps.
constexpr std::size_t mostAlignment = 64;

class Parcel {
public:
  struct Parameter {
    int kind;
    Span value;
    /// For a string or a buffer: where it points, and the hull of its sections.
    std::uintptr_t target = 0;
    Span reached = {};
  };
  struct Written {
    Span section;
    /// Where its parameter points.
    std::uintptr_t target;
  };

  /// In replicated code it is collective, since the data may be spread.
  explicit Parcel(const hpdl_part *part);

  /// For an Arrival. No address is in it but those of handles, and the remainders of pointers by `alignment`.
  /// A pointer with no remainder gets the most alignment.
  std::string pack(std::size_t alignment = mostAlignment) const;
  /// Stores what Arrival::results gave. Returns the address of the result, which lasts until the next call.
  void *unpack(const Function &function, std::string_view results) const;

  const std::vector<Parameter> &parameters() const { return parameters_; }
  const std::vector<Written> &written() const { return written_; }

private:
  void joinSpans();
  int spanAround(Span inner) const;

  std::vector<Parameter> parameters_;
  std::vector<Span> spans_;
  std::vector<Written> written_;
};

} // namespace hpdl::call
