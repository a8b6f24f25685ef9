// A batch is one step. Rank 0 takes it after the batch's last reading and the others before its first, and no
// other step lies between those.
#include "io/Readings.h"

#include "base/Hash.h"
#include "io/Signals.h"
#include "io/Ticks.h"
#include "platform/Machine.h"

#include <cstring>

namespace hpdl::io {
namespace {

/// The last batch of a streak may wait for a tick, so the streak must first have cost about as much.
constexpr std::int64_t longStreak = 1 << 16;
constexpr std::size_t batchSize = 32 << 10;
/// How far the other ranks may fall behind, in cycles or nanoseconds.
constexpr std::int64_t longestWait = 1 << 20;

/// The readings since the ranks last did anything else together, and their count of steps after the latest.
std::int64_t streak = 0, stepsThen = -1;

/// What rank 0 has yet to send. The others have used it up to `taken`.
[[gnu::init_priority(101)]] std::string batch;
std::size_t taken = 0;
std::int64_t batchStart = 0;

std::int64_t now() {
  const std::int64_t cycles = platform::cycles();
  return cycles != 0 ? cycles : platform::monotonicTime();
}

[[noreturn]] void disagree() {
  fail({}, "the ranks took different paths: they did not read the clock equally often, or in the same way");
}

void exchangeBatch() {
  const ContextScope scope(Context::Runtime);
  communicator().setPendingStep(nullptr);
  announce("a reading of the clock");
  batch = communicator().fromRoot(batch);
  taken = 0;
  if (isRoot()) batch.clear();
  stepsThen = communicator().stepCount();
}

void take(Bytes bytes) {
  if (taken + bytes.size() > batch.size()) disagree();
  taken += batch.copy(reinterpret_cast<char *>(bytes.data()), bytes.size(), taken);
}

/// On rank 0, adds the parts to the batch. On the others, fills them in from it.
void carry(Bytes result, std::initializer_list<Bytes> outputs) {
  const auto one =
      isRoot() ? [](Bytes bytes) { batch.append(reinterpret_cast<char *>(bytes.data()), bytes.size()); }
               : take;
  one(result);
  for (const Bytes output : outputs) one(output);
}

void shareAtOnce(const char *call, Bytes result, std::initializer_list<Bytes> outputs) {
  std::size_t size = result.size();
  for (const Bytes output : outputs) size += output.size();
  announce(call, size);
  batch.clear();
  taken = 0;
  if (isRoot()) carry(result, outputs);
  batch.resize(size);
  share(bytesAt(batch.data(), size));
  if (isRoot())
    batch.clear();
  else
    carry(result, outputs);
  stepsThen = communicator().stepCount();
}

} // namespace

void beginReading() {
  const bool wereApart = communicator().stepCount() != stepsThen;
  // A meeting for signals is a step, so such a program has no batches.
  streak = wereApart || handledSignals != 0 ? 0 : streak + 1;
  deliverSignals();
  if (!wereApart) return;
  announce("a reading of the clock");
  meet();
}

void shareReading(const char *call, Bytes result, std::initializer_list<Bytes> outputs) {
  if (communicator().size() == 1) return;
  const ContextScope scope(Context::Runtime);
  if (streak < longStreak) return shareAtOnce(call, result, outputs);

  const auto expected = static_cast<std::uint16_t>(hashOf(call));
  std::uint16_t found = expected;
  if (isRoot() && batch.empty()) {
    startTicks();
    batchStart = now();
    communicator().setPendingStep(exchangeBatch);
  }
  if (!isRoot() && taken == batch.size()) exchangeBatch();
  carry(bytesOf(&found), {});
  if (found != expected) disagree();
  carry(result, outputs);
  if (!isRoot())
    communicator().setPendingStep(taken < batch.size() ? disagree : nullptr);
  else if (batch.size() >= batchSize || now() - batchStart > longestWait)
    exchangeBatch();
}

void sendReadings() {
  if (!isRoot() || batch.empty()) return;
  const KeepErrno error;
  exchangeBatch();
}

} // namespace hpdl::io
