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

void setSeed(const unsigned short *seed, Congruence parameters) {
  unsigned short all[7];
  std::ranges::copy(parameters, std::copy_n(seed, 3, all));
  lcong48(all);
}

} // namespace

Congruence congruence() {
  // One step takes a seed of 0 to the addend, and one of 1 to the sum of both.
  const auto stepFrom = [](unsigned short first) {
    unsigned short seed[3] = {first};
    nrand48(seed);
    return seed[0] | std::uint64_t{seed[1]} << 16 | std::uint64_t{seed[2]} << 32;
  };
  const std::uint64_t addend = stepFrom(0), multiplier = stepFrom(1) - addend;
  const auto part = [](std::uint64_t bits) { return static_cast<unsigned short>(bits); };
  return {part(multiplier), part(multiplier >> 16), part(multiplier >> 32), part(addend)};
}

RandomState randomState() {
  RandomState state{};
  withRandomTable([&](char *table, std::size_t size) { std::memcpy(state.data(), table, size); });
  unsigned short seed[3] = {};
  // Asking for the seed resets the parameters.
  const Congruence parameters = congruence();
  std::copy_n(seed48(seed), 3, seed);
  setSeed(seed, parameters);
  std::memcpy(&state[tableWords], seed, sizeof seed);
  return state;
}

const void *randomTable() {
  const void *found = nullptr;
  withRandomTable([&](const char *table, std::size_t) { found = table; });
  return found;
}

void setRandomState(RandomState state, Congruence parameters) {
  withRandomTable([&](char *table, std::size_t size) { std::memcpy(table, state.data(), size); });
  unsigned short seed[3] = {};
  std::memcpy(seed, &state[tableWords], sizeof seed);
  setSeed(seed, parameters);
}

} // namespace hpdl::platform
