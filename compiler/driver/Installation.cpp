#include "driver/Installation.h"

#include "Config.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace hpdlc {
namespace {

/// conda shortens the paths inside a binary when it installs it, so their lengths must not be compiled in.
Words configured(std::initializer_list<const char *> paths) {
  Words words;
  for (const char *volatile path : paths) words.emplace_back(path);
  return words;
}

} // namespace

std::string clangResourceFolder() { return configured({HPDL_CLANG_RESOURCE_FOLDER})[0]; }

Words mpiLibraries() { return configured({HPDL_MPI_LIBRARIES}); }

std::string installed(const std::string &path) {
  static const std::string driver = llvm::sys::fs::getMainExecutable("", nullptr);
  return llvm::sys::path::parent_path(llvm::sys::path::parent_path(driver)).str() + "/" + path;
}

Words includeFlags() {
  Words folders = {installed("include")};
  append(folders, configured({HPDL_MPI_INCLUDE_FOLDERS}));
  Words flags;
  // Naming /usr/include would move it ahead of the C++ library, whose #include_next then fails.
  for (const std::string &folder : folders)
    if (folder != "/usr/include") append(flags, {"-isystem", folder});
  return flags;
}

} // namespace hpdlc
