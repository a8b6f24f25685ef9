#include "io/HiddenState.h"

#include "io/Calls.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <unistd.h>
#include <utility>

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

constexpr std::size_t tableWords = 64;

bool newFolder = false;

struct HiddenState {
  RandomState random{};
  std::ios::iostate cinState{};
  int folderLength = 0;
};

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

void noteNewFolder() { newFolder = true; }

void shareHiddenState() {
  HiddenState state;
  std::string folder;
  if (isRoot()) {
    state.random = randomState();
    state.cinState = std::cin.rdstate();
    std::error_code ignored;
    if (std::exchange(newFolder, false)) folder = std::filesystem::current_path(ignored);
    state.folderLength = static_cast<int>(folder.size());
  }
  share(bytesOf(&state));
  folder.resize(state.folderLength);
  share(bytesAt(folder.data(), folder.size()));
  if (isRoot()) return;

  setRandomState(state.random);
  if (!(state.cinState & std::cin.exceptions())) std::cin.clear(state.cinState);
  if (!folder.empty() && chdir(folder.c_str()) != 0)
    fail({}, "rank " + std::to_string(communicator().rank()) + " cannot follow rank 0 into " + folder);
}

} // namespace hpdl::serial
