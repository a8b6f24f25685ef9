// The executable and the shared libraries that are loaded, and their symbols.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hpdl::platform {

struct AddressRange {
  std::uintptr_t start = UINTPTR_MAX, end = 0;

  bool holds(const void *address) const {
    const auto at = reinterpret_cast<std::uintptr_t>(address);
    return start <= at && at < end;
  }
};

/// Its range spans all its segments. Its texts last as long as it stays loaded.
struct LoadedObject : AddressRange {
  /// Both are empty for the executable. `name` is the path without its folder.
  std::string_view path, name;
  /// What the loader added to the addresses in the file.
  std::uintptr_t base = 0;
  /// The names of its dynamic symbols, each between zero bytes.
  std::string_view symbolNames;
  /// The part that the loader made read-only after relocating it.
  AddressRange sealed;
  /// Its static variables.
  AddressRange writable;
  /// As for GCC's nested functions.
  bool needsExecutableStack = false;

  /// Part of the C or C++ library, of MPI, or the runtime itself. Its variables are not the program's data.
  bool isSystemLibrary() const;
  bool isCLibrary() const { return name.starts_with("libc.") || name.starts_with("libc-"); }
};

std::vector<LoadedObject> loadedObjects();
std::optional<LoadedObject> objectHolding(const void *address);
/// How often an object has been loaded or unloaded.
std::uint64_t loaderChanges();

/// Whether the program, or a library of its own, imports or exports this symbol.
bool programNames(std::string_view symbol);
bool programNamesAnyWithPrefix(std::string_view prefix);

/// Start and size, from the highest address down.
using Variables = std::map<std::uintptr_t, std::size_t, std::greater<>>;
/// Reads the symbol tables of the object's file. A stripped one lists only what it exports.
Variables variablesOf(const LoadedObject &object);

/// The symbols that it needs other objects to define, from its file. Those include the variables of which
/// the executable has copies.
std::vector<std::string> importsOf(const LoadedObject &object);
bool definesAny(const LoadedObject &library, const std::vector<std::string> &symbols);

/// The name of the exported symbol that starts here, or null.
const char *symbolAt(const void *address);
/// The definition that the program's calls reach, or null.
void *definitionOf(const char *name);

/// Loads a library, and finds a symbol in it. If that fails, the result is null, and `loaderError` says why.
void *loadFrom(const char *library, const char *symbol);
/// The same for a library in the runtime's own folder. One that is loaded `apart` uses the libraries that it
/// was linked with, whatever the program has loaded. Sanitizers forbid that.
void *loadModule(const char *file, const char *symbol, bool apart = false);
/// Whether the program has another definition of this symbol than the module's libraries have.
bool moduleHasRival(const char *file, const char *symbol);
const char *loaderError();

/// Changes a pointer in an object's data, also in its sealed part. Returns false if the system refuses.
bool overwritePointer(void **slot, void *value);

} // namespace hpdl::platform
