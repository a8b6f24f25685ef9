#include "execute/ErrorState.h"

#include "platform/FloatingPoint.h"
#include "platform/Objects.h"

#include <utility>

namespace hpdl {
namespace {

constexpr int unchanged = 0x4850444c;

bool programNamesAny(std::initializer_list<const char *> symbols) {
  return std::ranges::any_of(symbols, platform::programNames);
}

bool readsErrno() {
  static const bool reads = programNamesAny({"__errno_location", "perror", "err", "verr", "warn", "vwarn"});
  return reads;
}

bool readsFlags() {
  static const bool reads = programNamesAny({"fetestexcept", "fegetexceptflag", "fegetenv", "feholdexcept"});
  return reads;
}

} // namespace

void ErrorState::beginConstruct(int &error, const Footprint &footprint) {
  const bool single = footprint.kind == Footprint::Kind::Single,
             looks = single || (footprint.usesErrno && !footprint.ordered);
  if (single && readsFlags()) agreeOnFlags();
  if (looks) agreeOnErrno(error);
  if (!readsErrno()) return;
  ++constructs_;
  if (!std::exchange(deferred_, true) || error != unchanged) latest_ = {constructs_, -1, error};
  initial_ = looks ? error : unchanged;
  beforeConstruct_ = latest_;
}

void ErrorState::endChunk(int error) {
  if (chunk_ && error != initial_) latest_ = std::max(latest_, {constructs_, *chunk_, error});
  chunk_.reset();
}

void ErrorState::beginChunk(int &error, Int first) {
  if (!deferred_) return;
  endChunk(error);
  chunk_ = first;
  error = initial_;
}

void ErrorState::endConstruct(int &error, bool undone) {
  flagsMayDiffer_ = true;
  if (!deferred_) return;
  endChunk(error);
  if (undone) latest_ = beforeConstruct_;
  error = unchanged;
}

void ErrorState::agree(int &error) {
  deferred_ = false;
  chunk_.reset();
  if (error != unchanged) latest_ = {constructs_ + 1, 0, error};
  comm_.step({"the end of a shared loop"});
  error = static_cast<int>(comm_.largest(latest_).value);
}

void ErrorState::agreeOnFlags() {
  if (!std::exchange(flagsMayDiffer_, false)) return;
  const int mine = std::fetestexcept(FE_ALL_EXCEPT);
  comm_.step({"a look at the floating-point flags"});
  platform::setExceptionFlags(static_cast<int>(comm_.unite(mine)));
}

void shareFloatingPointEnvironment(Communicator &comm) {
  std::fenv_t environment;
  std::fegetenv(&environment);
  comm.broadcast(std::as_writable_bytes(std::span(&environment, 1)), 0);
  if (!comm.isRoot()) std::fesetenv(&environment);
}

} // namespace hpdl
