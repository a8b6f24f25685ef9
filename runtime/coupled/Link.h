// The programs of the job, and letters between their ranks. Call all this in Context::Runtime.
#pragma once

#include "comm/Bridge.h"

namespace hpdl::coupled {

/// A program's ranks, as the bridge numbers them.
using Side = std::vector<int>;

/// Empty if all programs are served.
const Side &callerSide();
/// In the order of the launcher's command line.
const std::vector<Side> &servedSides();

/// The bridge has its own mailboxes, so it can give the channels other jobs.
constexpr Channel requests = Channel::ProxyCalls, reports = Channel::ProxyResults, orders = Channel::Chunks,
                  receipts = Channel::Signals;

/// Every rank of this program calls it, and each of the first `count` ranks of the other gets one letter.
/// Rank 0 writes to rank 0.
void postToEach(const Side &side, int count, Channel channel, const std::string &letter,
                bool skipRoot = false);
/// Moves this rank's letters along, and says whether any has yet to arrive.
bool hasLettersInTransit();

/// Polls until `done` holds. It holds no lock meanwhile, and soon leaves the core to others.
void await(const std::function<bool()> &done);
Letter awaitLetter(Channel channel);

/// Collective. Rank 0 prints the message and ends the job.
[[noreturn]] void failTogether(Place place, const std::string &message);

} // namespace hpdl::coupled
