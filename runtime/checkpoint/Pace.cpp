#include "checkpoint/Pace.h"

#include "hpdl/checkpoint.h"
#include "platform/Machine.h"

#include <charconv>
#include <cstdlib>

namespace hpdl::checkpoint {
namespace {

constexpr Int second = 1'000'000'000;
/// Saves then take 2% of the time.
constexpr Int workPerSave = 50;
constexpr Int workPerExtraSave = 10;

} // namespace

Pace::Pace(bool choosesByDefault) : choosesByDefault_(choosesByDefault) {
  const char *setting = std::getenv("HPDL_CHECKPOINT_INTERVAL");
  const std::string_view text = setting != nullptr ? setting : "";
  isGiven_ = !text.empty();
  if (isGiven_ && text != "auto") {
    double seconds = 0;
    if (std::from_chars(text.begin(), text.end(), seconds).ptr != text.end() ||
        !(seconds >= 0 && seconds < 1e9))
      throw Refusal("HPDL_CHECKPOINT_INTERVAL is '" + std::string(text) +
                    "'; it must be a number of seconds, or 'auto'");
    interval_ = static_cast<Int>(seconds * second);
  }
  next_ = platform::monotonicTime() + interval_.value_or(second);
}

bool Pace::isDue(Int step, long every) const {
  const bool isAny = every == HPDL_ANY_STEP;
  if (!isAny && (every <= 0 || step % every != 0)) return false;
  return !(isGiven_ || (isAny && choosesByDefault_)) || platform::monotonicTime() >= next_;
}

bool Pace::canAffordSave() const { return platform::monotonicTime() >= nextExtra_; }

void Pace::noteSave(Int began, Int ended) {
  // Until saves have taken a second in all, they count as free.
  spare_ -= ended - began;
  nextExtra_ = spare_ > 0 ? 0 : ended + workPerExtraSave * (ended - began);
  next_ = ended + interval_.value_or(std::max(second, workPerSave * (ended - began)));
}

} // namespace hpdl::checkpoint
