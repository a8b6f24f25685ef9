#include "io/OpenMpSettings.h"

#include "base/Context.h"
#include "platform/Objects.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void omp_get_schedule(int *, int *), omp_set_schedule(int, int);
[[gnu::weak]] int omp_get_dynamic(), omp_get_max_active_levels(), omp_get_default_device();
[[gnu::weak]] void omp_set_dynamic(int), omp_set_max_active_levels(int), omp_set_default_device(int);
[[gnu::weak]] std::uintptr_t omp_get_default_allocator();
[[gnu::weak]] void omp_set_default_allocator(std::uintptr_t);
}
#pragma GCC visibility pop

namespace hpdl::io {
namespace {

struct Settings {
  const Settings *outer;
  int schedule = 0, chunk = 0;
  int dynamic = omp_get_dynamic(), levels = omp_get_max_active_levels(), device = omp_get_default_device();
  std::uintptr_t allocator = omp_get_default_allocator != nullptr ? omp_get_default_allocator() : 0;
};

thread_local const Settings *saved = nullptr;

bool areAskedFor() {
  static const bool asked =
      omp_get_default_device != nullptr &&
      std::ranges::any_of(std::array{"omp_get_schedule", "omp_get_dynamic", "omp_get_nested",
                                     "omp_get_max_active_levels", "omp_get_default_device",
                                     "omp_get_default_allocator"},
                          platform::programNames);
  return asked;
}

} // namespace

void saveOpenMpSettings() {
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  if (!areAskedFor()) return;
  auto *now = new Settings{saved};
  omp_get_schedule(&now->schedule, &now->chunk);
  saved = now;
}

void restoreOpenMpSettings() {
  if (saved == nullptr) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  omp_set_schedule(saved->schedule, saved->chunk);
  omp_set_dynamic(saved->dynamic);
  omp_set_max_active_levels(saved->levels);
  omp_set_default_device(saved->device);
  if (omp_set_default_allocator != nullptr) omp_set_default_allocator(saved->allocator);
  delete std::exchange(saved, saved->outer);
}

} // namespace hpdl::io
