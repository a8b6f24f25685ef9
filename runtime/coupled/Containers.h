// The vectors and strings of a call. In libstdc++ a vector is three pointers, whatever its elements are.
#pragma once

#include "coupled/Records.h"

#include <string_view>

namespace hpdl::coupled {

/// One item of a shape: see <hpdl/coupled.h>.
struct Member {
  enum Kind : char { Vector = 'v', String = 's', Text = 'z' } kind = Vector;
  Int offset = 0, elementSize = 1;
  std::vector<Member> inner = {};
  /// The shape of this one alone, as if its offset were 0.
  std::string shape = {};

  /// The bytes that it takes in the object.
  Int size() const { return kind == Vector ? 24 : kind == String ? 32 : 8; }
};

/// It lives as long as the process.
const std::vector<Member> &membersOf(std::string_view shape);

// These take the address of the container itself. One whose bytes are all zero is empty.

Address elementsOf(Address container);
Int lengthOf(Address container, const Member &member);
Int capacityOf(Address container, const Member &member);

// These give it the buffer's length and capacity. The elements that it gains hold no particular values.

/// Collective. The containers in those elements are empty.
void resize(Address container, const Member &member, const Buffer &buffer);
/// Ignores what it had before. `block` has that capacity.
void setBuffer(Address container, const Member &member, const Buffer &buffer, Address block);

} // namespace hpdl::coupled
