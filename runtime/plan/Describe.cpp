// Plans as text. No address appears, so that the text is the same in every run.
#include "plan/Plan.h"

#include <sstream>

namespace hpdl {
namespace {

std::ostream &operator<<(std::ostream &out, const Region &region) {
  if (region.bytes() == region.hull().size())
    return out << "bytes " << region.hull().begin << " to " << region.hull().end;
  return out << region.bytes() << " bytes in " << region.runs().size() << " runs";
}

void describe(std::ostream &out, const char *when, const Transfers &transfers) {
  for (const auto &[peer, parts] : transfers.receives)
    for (const Part &part : parts) out << when << "receives " << part.region << " from rank " << peer << '\n';
  for (const auto &[peer, parts] : transfers.sends)
    for (const Part &part : parts) out << when << "sends " << part.region << " to rank " << peer << '\n';
}

} // namespace

std::string describe(const Plan &plan) {
  std::ostringstream out;
  describe(out, "  before: ", plan.before);
  if (plan.pipeline)
    for (const auto &[stage, transfers] : plan.pipeline->handovers)
      describe(out, stage == noHigh ? "  after: " : ("  stage " + std::to_string(stage) + ": ").c_str(),
               transfers);
  if (plan.relay) {
    describe(out, "  in turn: ", plan.relay->in);
    describe(out, "  in turn: ", plan.relay->out);
  }
  for (const Merge &merge : plan.merges)
    out << "  after: " << (merge.accumulation ? "accumulates" : "merges") << " the changes to "
        << merge.twinned() << '\n';
  describe(out, "  after: ", plan.after);
  for (const Reduction &item : plan.reductions.items) out << "  after: reduces " << item.elements << '\n';
  if (!plan.containers.empty()) out << "  after: compares " << plan.containers.size() << " containers\n";
  if (plan.leavesLast) out << "  after: every rank runs the last iteration\n";
  if (plan.doubt) out << "  in doubt: keeps " << plan.undo->inputs.addresses.bytes() << " bytes\n";
  return out.str();
}

} // namespace hpdl
