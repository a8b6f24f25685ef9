// The part that needs HDF5. It is a library of its own, which the runtime loads when checkpoints are asked
// for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hpdl::checkpoint {

struct Dataset {
  std::string name, type;
  std::int64_t bytes = 0;
  /// Where its bytes lie in the file, in one piece.
  std::int64_t offset = 0;
};

/// Both functions return false if they fail.
struct Hdf5 {
  /// Makes a file that has room for the datasets, and gives each its offset. That is a multiple of
  /// `alignment` if the dataset is at least as large.
  bool (*create)(const std::string &path, const std::string &manifest, std::vector<Dataset> &datasets,
                 std::int64_t alignment);
  /// This library may have another allocator than its caller, which therefore says how to resize a string.
  bool (*read)(const std::string &path, std::string &manifest, std::vector<Dataset> &datasets,
               void (*resize)(std::string &, std::size_t));
};

} // namespace hpdl::checkpoint
