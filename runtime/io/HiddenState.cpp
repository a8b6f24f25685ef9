#include "io/HiddenState.h"

#include "io/CoveredCall.h"
#include "platform/Generators.h"

#include <filesystem>
#include <iostream>
#include <unistd.h>
#include <utility>

namespace hpdl::io {
namespace {

bool newFolder = false;

struct HiddenState {
  platform::RandomState random{};
  std::ios::iostate cinState{};
  int folderLength = 0;
};

} // namespace

void noteNewFolder() { newFolder = true; }

void shareHiddenState() {
  HiddenState state;
  std::string folder;
  if (isRoot()) {
    state.random = platform::randomState();
    state.cinState = std::cin.rdstate();
    std::error_code ignored;
    if (std::exchange(newFolder, false)) folder = std::filesystem::current_path(ignored);
    state.folderLength = static_cast<int>(folder.size());
  }
  share(bytesOf(&state));
  folder.resize(state.folderLength);
  share(bytesAt(folder.data(), folder.size()));
  if (isRoot()) return;

  platform::setRandomState(state.random);
  if (!(state.cinState & std::cin.exceptions())) std::cin.clear(state.cinState);
  if (!folder.empty() && chdir(folder.c_str()) != 0)
    fail({}, "rank " + std::to_string(communicator().rank()) + " cannot follow rank 0 into " + folder);
}

} // namespace hpdl::io
