// What the runtime tells those who watch it. An unobserved run pays one test of a flag for each event.
#pragma once

#include "base/Place.h"

#include <atomic>
#include <cstdint>
#include <memory>
#include <sched.h>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hpdl::observe {

/// Nanoseconds on this rank's monotonic clock.
using Time = std::int64_t;

/// A clock that is quicker to read, in a unit of its own. Set when the first observer starts.
using Ticks = std::int64_t;
inline Ticks (*ticks)() = nullptr;

enum class SiteKind {
  Independent,
  Single,
  Decompose,
  Plain,
  Local,
  Tiles,
  Checkpoint,
  Close,
  Call,
  Fault,
  Realloc,
  Replicated,
  Remote
};

/// Profiles and traces store these names.
constexpr std::string_view nameOf(SiteKind kind) {
  constexpr std::string_view names[] = {"independent", "single",     "decompose", "plain", "local",
                                        "tiles",       "checkpoint", "close",     "call",  "fault",
                                        "realloc",     "replicated", "remote"};
  return names[static_cast<int>(kind)];
}

/// A place that runs iterations or moves data. It lives as long as the process.
struct Site {
  Place place;
  SiteKind kind;
  /// Counts up from 0, in the order in which this rank met them.
  std::size_t number = 0;
};

/// The one site for this place and kind.
const Site &siteAt(Place place, SiteKind kind);

/// What the program calls an array.
struct Name {
  /// From `intern`; null for none.
  const std::string *text = nullptr;
  /// The bytes of all allocations that had the name, such as the rows of a table.
  std::int64_t size = 0;
  /// What travels is the changes to it, and not its values.
  bool merged = false;
};

const std::string *intern(std::string_view text);

/// All that goes to one peer, or comes from it, in one operation.
struct Flow {
  struct Cargo {
    Name array;
    std::int64_t bytes;
  };
  int peer = 0;
  bool incoming = false;
  std::int64_t bytes = 0;
  /// It is cut into messages of this many bytes.
  std::int64_t limit = std::int64_t{1} << 30;
  std::vector<Cargo> cargo = {};

  std::int64_t messages() const { return bytes <= limit ? 1 : (bytes + limit - 1) / limit; }
};

struct Traffic {
  std::span<const Flow> flows;
  int tag = 0;
  /// The number of its first message, among all that this rank sends and receives.
  std::uint64_t serial = 0;
};

enum class Activity { Site, Planning, Transfer, Broadcast, Allgather, Gather, Barrier, Allreduce };

/// Something that takes time. Frames nest.
struct Frame {
  Activity activity = Activity::Site;
  const Site *site = nullptr;
  /// Of a broadcast or a gather.
  int root = 0;
};

/// Events come one at a time, but from any thread and in any context. They must leave errno as it was.
class Observer {
public:
  virtual ~Observer() = default;

  virtual void entered(const Site & /*site*/) {}
  virtual void ran(const Site & /*site*/, std::int64_t /*iterations*/) {}
  /// Array and reduction data from other ranks.
  virtual void received(const Site & /*site*/, std::int64_t /*bytes*/) {}

  virtual void began(const Frame & /*frame*/) {}
  /// The innermost frame.
  virtual void ended() {}
  /// This much of the innermost frame went on polls that found the awaited thing missing.
  virtual void waited(Ticks /*duration*/) {}
  /// The peers have all arrived, so waits until the traffic has completed are for data that is under way.
  virtual void met() {}

  virtual void posted(const Traffic & /*traffic*/) {}
  virtual void completed(const Traffic & /*traffic*/) {}
  /// These bytes have come from a rank of another program. No other event tells of them.
  virtual void arrived(const Flow & /*flow*/) {}
  /// A letter has been posted or collected. The tag is its channel.
  virtual void mailed(const Traffic & /*letter*/) {}

  /// Collective, at the end of the program. No event follows. Frames are open if an iteration has called
  /// exit.
  virtual void finish() = 0;
};

inline std::atomic<bool> observing = false;
inline bool active() { return observing.load(std::memory_order_relaxed); }

/// Lends out the observers to one thread at a time.
class ObserverLock {
public:
  // A mutex cost 2% of a step of 11 microseconds, and other threads hardly ever come here.
  ObserverLock() {
    while (taken_.exchange(true, std::memory_order_acquire)) sched_yield();
  }
  ~ObserverLock() { taken_.store(false, std::memory_order_release); }
  ObserverLock(const ObserverLock &) = delete;
  ObserverLock &operator=(const ObserverLock &) = delete;

  /// They are never destroyed, because directives may run in the program's last destructor.
  static inline std::span<Observer *const> observers;

private:
  static inline std::atomic<bool> taken_ = false;
};

template <class... Parameters, class... Arguments>
void tell(void (Observer::*event)(Parameters...), const Arguments &...arguments) {
  if (!active()) return;
  const ObserverLock lock;
  for (Observer *observer : ObserverLock::observers) (observer->*event)(arguments...);
}

/// A frame that lasts as long as this object. Messages and waits count for the innermost site.
class Span {
public:
  explicit Span(const Site &site) { tell(&Observer::began, Frame{Activity::Site, &site}); }
  explicit Span(Activity activity, int root = 0) { tell(&Observer::began, Frame{activity, nullptr, root}); }
  ~Span() { tell(&Observer::ended); }
  Span(const Span &) = delete;
  Span &operator=(const Span &) = delete;
};

} // namespace hpdl::observe
