#include "tiles/Passes.h"

#include "memory/Scratch.h"

namespace hpdl::tiles {

Passes::Passes(Batch &batch, Shape shape)
    : batch_(batch), height_(shape.height), windowSize_(shape.window), usesDisk_(shape.window > 0),
      group_(usesDisk_ ? shape.group : batch.parts().size()) {
  Run positions;
  for (const Batch::Part &part : batch.parts()) {
    if (part.tiled.empty()) continue;
    positions = positions.joined({part.tiled.begin + part.lag, part.tiled.end + part.lag});
    columns_ = std::max(columns_, part.sweep->counts[1] + part.columnLag);
  }
  strip_ = {0, shape.strip > 0 ? shape.strip : columns_};
  // A rank with no tiles still has one pass before the edges.
  end_ = std::max(positions.end, positions.begin + 1);
  if (usesDisk_) {
    memory::scratch::beginPass();
    coming_ = batch.addressesAt(windowFrom(positions.begin));
  } else {
    windowSize_ = end_ - positions.begin;
  }
  enterWindow(positions.begin);
}

void Passes::enterWindow(Int begin) {
  window_ = windowFrom(begin);
  slice_ = window_ & Run{begin, begin + height_};
  firstSweep_ = 0;
  if (!usesDisk_) return;
  memory::scratch::writeBehind(present_ - coming_);
  present_ = std::move(coming_);
  coming_ = batch_.addressesAt(windowFrom(window_.end));
  memory::scratch::readAhead(coming_ - present_);
}

void Passes::next() {
  if (slice_.end < window_.end) {
    slice_ = window_ & Run{slice_.end, slice_.end + height_};
    return;
  }
  const bool isLastStrip = strip_.end >= columns_;
  strip_ = isLastStrip ? Run{0, strip_.size()} : Run{strip_.end, strip_.end + strip_.size()};
  if (isLastStrip) firstSweep_ += group_;
  if (firstSweep_ < batch_.parts().size())
    slice_ = window_ & Run{window_.begin, window_.begin + height_};
  else
    enterWindow(window_.end);
}

} // namespace hpdl::tiles
