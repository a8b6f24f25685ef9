#include "platform/Generators.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace hpdl::platform {
namespace {

constexpr std::size_t tableWords = 64;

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

RandomState randomState() {
  RandomState state{};
  withRandomTable([&](char *table, std::size_t size) { std::memcpy(state.data(), table, size); });
  unsigned short seed[3] = {};
  std::copy_n(seed48(seed), 3, seed);
  seed48(seed);
  std::memcpy(&state[tableWords], seed, sizeof seed);
  return state;
}

void setRandomState(RandomState state) {
  withRandomTable([&](char *table, std::size_t size) { std::memcpy(table, state.data(), size); });
  unsigned short seed[3] = {};
  std::memcpy(seed, &state[tableWords], sizeof seed);
  seed48(seed);
}

} // namespace hpdl::platform
