// Runs the iterations that need nothing from other ranks while the halo travels, and then the edges.
#include "execute/SharedLoop.h"

namespace hpdl {
namespace {

class Overlapped final : public SharedLoop {
public:
  static bool applies(Launch &launch) { return !launch.plan().plan.interior.empty(); }
  explicit Overlapped(Launch &launch) : SharedLoop(launch) {}

  std::string describe() const override {
    const Run interior = cached_.plan.interior;
    return "overlapped, " + describeIterations() + ", of which " + std::to_string(interior.begin) + " to " +
           std::to_string(interior.end) + " run first";
  }

private:
  bool advance(Chunk &chunk) override {
    const Run interior = cached_.plan.interior;
    if (chunk[0].empty()) {
      cached_.plan.schedule->advance(comm_.rank(), chunk);
      edges_ = {Run{chunk[0].begin, interior.begin}, Run{interior.end, chunk[0].end}};
      chunk[0] = interior;
      return true;
    }
    if (chunk[0] == interior)
      observe::tell(&observe::Observer::received, statement_.site(), cached_.before.wait());
    auto *const edge = std::ranges::find(edges_, false, &Run::empty);
    if (edge == edges_.end()) return false;
    chunk[0] = std::exchange(*edge, {});
    return true;
  }

  /// What is left to run on each side of the interior.
  std::array<Run, 2> edges_{};
};

} // namespace

constinit const Strategy overlappedStrategy = strategyOf<Overlapped>();

} // namespace hpdl
