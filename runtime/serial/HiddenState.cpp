#include "serial/HiddenState.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iostream>

namespace hpdl::serial {
namespace {

/// Switching to another table makes glibc put the generator's position and kind into the first word of the
/// old.
template <class Use> void withRandomTable(Use use) {
  alignas(std::int32_t) char spare[8];
  char *table = initstate(1, spare, sizeof spare);
  constexpr std::size_t sizeOfKind[] = {8, 32, 64, 128, 256};
  std::int32_t first = 0;
  std::memcpy(&first, table, sizeof first);
  use(table, sizeOfKind[first % std::size(sizeOfKind)]);
  setstate(table);
}

} // namespace

HiddenState HiddenState::capture() {
  HiddenState state;
  withRandomTable([&](char *table, std::size_t size) { std::memcpy(state.random, table, size); });
  std::copy_n(seed48(state.rand48), 3, state.rand48);
  seed48(state.rand48);
  state.cinState = std::cin.rdstate();
  return state;
}

void HiddenState::restore() const {
  withRandomTable([&](char *table, std::size_t size) { std::memcpy(table, random, size); });
  unsigned short value[3];
  std::copy_n(rand48, 3, value);
  seed48(value);
  if (!(cinState & std::cin.exceptions())) std::cin.clear(static_cast<std::ios::iostate>(cinState));
}

} // namespace hpdl::serial
