#include "farm/Functions.h"

#include "base/Context.h"
#include "base/Failure.h"
#include "hpdl/remote.h"
#include "platform/Objects.h"
#include "ticket/Files.h"

#include <algorithm>
#include <sstream>

namespace hpdl::farm {
namespace {

/// What a system installs may differ a little between hosts, and is no part of a build.
bool isInstalled(std::string_view path) {
  constexpr std::string_view folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
  return std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); });
}

std::string hashOfBuild() {
  std::string hashes = ticket::hashOfFile("/proc/self/exe");
  if (hashes.empty()) fail({}, "a program that uses a farm must be able to read its own executable");
  for (const platform::LoadedObject &object : platform::loadedObjects())
    if (!object.path.empty() && !object.isSystemLibrary() && !isInstalled(object.path))
      hashes += ticket::hashOfFile(std::string(object.path));
  return ticket::hashOfBytes(hashes);
}

} // namespace

std::deque<Function> &functions() {
  static auto *const all = new std::deque<Function>;
  return *all;
}

const std::string &build() {
  static const auto *const hash = new std::string(hashOfBuild());
  return *hash;
}

} // namespace hpdl::farm

using namespace hpdl;

int hpdl_remote_add(void (*serve)(void **), const char *name, const char *file, int line, int result_kind,
                    long result_size) {
  const ContextScope scope(Context::Runtime);
  farm::functions().push_back(
      {{serve, name, {file, line}, result_kind, static_cast<std::size_t>(result_size)}});
  return static_cast<int>(farm::functions().size()) - 1;
}

void hpdl_remote_describe(int number, const char *symbol, const char *types, const char *set_by_program,
                          int uses_streams) {
  const ContextScope scope(Context::Runtime);
  farm::Function &function = farm::functions()[number];
  function.symbol = symbol;
  function.setByProgram = set_by_program;
  function.usesStreams = uses_streams != 0;
  std::istringstream words(types);
  for (std::string word; words >> word;) function.types.push_back(word);
}

void hpdl_remote_global(int number, const volatile void *address, long size) {
  const ContextScope scope(Context::Runtime);
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  farm::functions()[number].globals.push_back({start, start + size});
}

void hpdl_remote_environment(int number, const char *name) {
  const ContextScope scope(Context::Runtime);
  farm::functions()[number].environment.push_back(name);
}

void hpdl_remote_libraries(int number, const char *stays_for, int sets_up) {
  farm::functions()[number].staysFor = stays_for;
  farm::functions()[number].setsUp = sets_up != 0;
}

void hpdl_remote_unfit(int number, const char *reason) { farm::functions()[number].unfit = reason; }
