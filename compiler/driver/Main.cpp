// hpdlc and hpdlc++. Clang is not in this program, which has to be quick to start: it runs hpdl-translate
// only for sources that have pragmas.
#include "Config.h"
#include "driver/Compile.h"
#include "driver/Failure.h"

#include <cstdio>
#include <cstdlib>

namespace hpdlc {
namespace {

constexpr const char *help = R"(Usage: hpdlc [OPTION]... FILE...      in place of cc
       hpdlc++ [OPTION]... FILE...    in place of c++

Compiles C and C++ with '#pragma hpdl' directives into a program to start with mpirun.

  --hpdl-openmp         Take OpenMP's pragmas for directives. With -fopenmp, ranks also use threads.
  --hpdl-serve          Link a program with no main, which serves its remote functions to another.
  --hpdl-check          Build a program that tests the directives' assertions as it runs.
  --hpdl-emit           Print the generated source and stop.
  --hpdl-explain        Say how each loop is shared. At the link, list those that are not.
  --hpdl-effects        List what the code of each directive reads, writes and does.
  --hpdl-no-embed       Keep the source out of the object. Calls into it are then unseen.
  --hpdl-cc=COMPILER    Compile and link with COMPILER. The default is $HPDL_CC or cc
                        for hpdlc, and $HPDL_CXX or c++ for hpdlc++.
  -Wno-hpdl-serial      Do not warn of loops that have to run serially.
  -Werror=hpdl-serial   Refuse such loops.
  --version             Print the versions of the underlying compiler and of hpdlc.

Every other option goes to the underlying compiler. See also 'man hpdlc'.
)";

/// Set for child processes, so that a compiler which leads back here is an error and not an endless chain.
constexpr const char *activeVariable = "HPDL_INSIDE_DRIVER";

int drive(int argc, char **argv) {
  if (std::getenv(activeVariable))
    throw Failure("the underlying compiler runs hpdlc again; set HPDL_CC and HPDL_CXX to real compilers");
  setenv(activeVariable, "1", 1);

  const CommandLine command = readCommandLine(argc, argv);
  Scratch scratch;
  if (command.has("--help")) {
    std::fputs(help, stdout);
    return 0;
  }
  if (command.has("--hpdl-emit")) {
    emit(command, scratch);
    return 0;
  }
  const int status = compile(command, scratch);
  // Last, because build systems identify a compiler by the first line.
  if (command.has("--version")) std::puts("hpdlc " HPDL_VERSION);
  return status;
}

} // namespace
} // namespace hpdlc

int main(int argc, char **argv) {
  int status = 1;
  try {
    status = hpdlc::drive(argc, argv);
  } catch (const hpdlc::Failure &failure) {
    std::fprintf(stderr, "hpdlc: error: %s\n", failure.what());
  } catch (const hpdlc::Stop &stop) {
    status = stop.status;
  }
  hpdlc::raisePendingSignal();
  return status;
}
