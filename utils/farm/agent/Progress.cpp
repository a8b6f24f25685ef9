#include "agent/Progress.h"

#include <unistd.h>

namespace hpdl::farm {
namespace {

constexpr Milliseconds period = 500ms;

bool isOnTerminal() {
  const char *kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

} // namespace

Progress::Progress() : isWanted_(isOnTerminal()) {}

void Progress::add(Int tickets, const std::string &function) {
  if (total_ == 0) counted_ = Clock::now();
  total_ += tickets;
  if (!function.empty()) function_ = function;
}

void Progress::endLoop() {
  total_ = 0;
  firstOver_ = -1;
  text_.clear();
}

void Progress::show(const std::function<std::pair<Int, Int>()> &count) {
  if (!isWanted_ || total_ < 2) return;
  if (since(counted_) >= period) {
    counted_ = Clock::now();
    const auto [outstanding, workers] = count();
    const Int over = std::max<Int>(total_ - outstanding, 0);
    if (firstOver_ < 0) std::tie(firstOver_, firstCounted_) = std::pair(over, counted_);
    text_ = function_ + ": " + std::to_string(over) + " of " + std::to_string(total_) + " done, " +
            std::to_string(workers) + " at work";
    if (over > firstOver_)
      text_ += ", " + textOf(since(firstCounted_) * outstanding / (over - firstOver_)) + " left";
  }
  if (text_.empty()) return;
  // It stands after the cursor, which is put back, and does not wrap. So a line that the program has begun
  // stays.
  std::fprintf(stderr, "\0337\033[?7l[%s]\033[K\033[?7h\0338", text_.c_str());
  isShown_ = true;
}

void Progress::hide() {
  if (std::exchange(isShown_, false)) std::fputs("\033[K", stderr);
}

} // namespace hpdl::farm
