#include "driver/Link.h"

#include "driver/Check.h"
#include "driver/Failure.h"
#include "driver/FftwLink.h"
#include "driver/Installation.h"

#include <algorithm>

namespace hpdlc {
namespace {

/// Unlike -Wl, this leaves commas in paths alone; unlike a plain input, it is not subject to -x.
Words forLinker(const Words &words) {
  Words flags;
  for (const std::string &word : words) append(flags, {"-Xlinker", word});
  return flags;
}

} // namespace

bool linksProgram(const CommandLine &command) {
  if (command.has(Role::Stage) || command.has(Role::Preprocess) || command.has("-r")) return false;
  // A freestanding program cannot hold the runtime. libtool, though, links C++ libraries with -nostdlib.
  if (command.has("-nostdlib") && !command.has("-shared")) return false;
  return std::ranges::any_of(command.arguments, [](const Argument &argument) {
    return argument.role == Role::Library || (argument.role == Role::Input && !argument.isHeader());
  });
}

LinkFlags linkFlags(const CommandLine &command) {
  if (!linksProgram(command)) return {};
  if (const Argument *flag = command.last({"-static", "--static", "-static-pie"}))
    throw Failure("'" + flag->name + "' is not supported, because the hpdl runtime is a shared library; " +
                  "to link some libraries statically, put them between -Wl,-Bstatic and -Wl,-Bdynamic");

  // The runtime stands in for functions of libc and of other libraries, so it comes first, called or not.
  Words before = {"--push-state", "--no-as-needed", installed("lib/libhpdl.so"), "--pop-state"};
  append(before, wrapFftw(command));
  append(before, checkerLibrary(command));
  append(before, {"--wrap=mmap", "--wrap=mmap64"});

  // MPI is for programs that call it themselves.
  Words after = {"--push-state", "--as-needed", "-Bdynamic"};
  append(after, mpiLibraries());
  // See runtime/first.
  if (!command.has("-shared")) append(after, {"--no-as-needed", installed("lib/libhpdl_first1.so")});
  append(after, {"--pop-state", "-rpath", installed("lib")});
  LinkFlags flags{forLinker(before), forLinker(after)};
  // Static variables then have the same addresses on every rank.
  if (!command.has("-shared") && !command.has("-pie")) flags.after.emplace_back("-no-pie");
  return flags;
}

} // namespace hpdlc
