// One save: an HDF5 file that all ranks write together, followed by a line with its version and checksum.
// Every function is collective.
#pragma once

#include "base/Observer.h"
#include "checkpoint/Contents.h"

namespace hpdl::checkpoint {

/// Refuses if the library for HDF5 cannot be loaded. Only rank 0 needs it.
void loadHdf5();

/// Returns 0 once the file is on disk, or else an errno. Only rank 0's manifest counts.
int writeSave(Arrays &arrays, const std::string &path, const std::string &manifest,
              const std::vector<Item> &items, const observe::Site &site);

/// The manifest, or nothing if any byte of the file is missing or wrong.
std::optional<std::string> checkSave(Communicator &comm, const std::string &path);

/// Each rank reads the bytes that it is home to, and those with no home.
void readSave(Arrays &arrays, const std::string &path, const std::vector<Item> &items);

} // namespace hpdl::checkpoint
