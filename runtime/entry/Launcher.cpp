#include "entry/Launcher.h"

#include "platform/Objects.h"

#include <algorithm>
#include <cstdlib>

namespace hpdl::job {
namespace {

// mpirun comes first, since under Slurm its daemons are a step of their own. SLURM_NTASKS is no sign of a
// launcher: a batch script has it too.
constexpr const char *sizeVariables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
constexpr const char *childVariable = "HPDL_STARTED_BY_RANK";

} // namespace

int launchedRanks() {
  if (std::getenv(childVariable)) return 1;
  for (const char *name : sizeVariables)
    if (const char *value = std::getenv(name)) return std::atoi(value);
  return std::getenv("PMIX_RANK") ? 0 : 1;
}

bool hasLauncher() { return !std::getenv(childVariable) && std::ranges::any_of(sizeVariables, std::getenv); }

void hideLauncher() { setenv(childVariable, "1", 1); }

bool runsMpiItself() {
  const auto namesAny = [](std::initializer_list<const char *> symbols) {
    return std::ranges::any_of(symbols, platform::programNames);
  };
  return namesAny({"MPI_Init", "MPI_Init_thread"}) &&
         !namesAny({"hpdl_enter", "hpdl_touch", "hpdl_loop_begin", "hpdl_proxy_add", "hpdl_remote_add"});
}

bool programUsesMpi() { return platform::programNamesAnyWithPrefix("MPI_"); }

} // namespace hpdl::job
