// A loop's progress, shown on the terminal while the program waits.
#pragma once

#include "system/System.h"

#include <functional>

namespace hpdl::farm {

class Progress {
public:
  Progress();

  /// The loop has put out this many more tickets, or fewer.
  void add(Int tickets, const std::string &function);
  void endLoop();

  /// `count` gives how many tickets are not over, and how many workers have one.
  void show(const std::function<std::pair<Int, Int>()> &count);
  /// Before the program goes on, and may print.
  void hide();

private:
  const bool isWanted_;
  bool isShown_ = false;
  std::string function_, text_;
  Int total_ = 0;
  Clock::time_point counted_;
  /// The first count. Tickets of an earlier run say nothing about the pace.
  Clock::time_point firstCounted_;
  Int firstOver_ = -1;
};

} // namespace hpdl::farm
