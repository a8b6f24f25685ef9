#include "serial/HiddenState.h"

#include "serial/Calls.h"
#include "transport/World.h"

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

bool newFolder = false;

struct HiddenState {
  /// The table behind rand and random.
  char random[256] = {};
  unsigned short rand48[4] = {};
  std::ios::iostate cinState{};
  int folderLength = 0;
};

} // namespace

void noteNewFolder() { newFolder = true; }

void shareHiddenState() {
  HiddenState state;
  std::string folder;
  if (isRoot()) {
    withRandomTable([&](char *table, std::size_t size) { std::memcpy(state.random, table, size); });
    std::copy_n(seed48(state.rand48), 3, state.rand48);
    state.cinState = std::cin.rdstate();
    std::error_code ignored;
    if (std::exchange(newFolder, false)) folder = std::filesystem::current_path(ignored);
    state.folderLength = static_cast<int>(folder.size());
  }
  share(bytesOf(&state));
  folder.resize(state.folderLength);
  share(bytesAt(folder.data(), folder.size()));
  seed48(state.rand48);
  if (isRoot()) return;

  withRandomTable([&](char *table, std::size_t size) { std::memcpy(table, state.random, size); });
  if (!(state.cinState & std::cin.exceptions())) std::cin.clear(state.cinState);
  if (!folder.empty() && chdir(folder.c_str()) != 0)
    world::fail({}, "rank " + std::to_string(world::rank()) + " cannot follow rank 0 into " + folder);
}

} // namespace hpdl::serial
