// Runs a Unifier on the ranks of the job.
#include "comm/Exchange.h"
#include "comm/World.h"
#include "profile/Unifier.h"

namespace hpdl::observe {
namespace {

class RankLink final : public Link {
public:
  void send(int to, std::string bytes) override {
    Int length = std::ssize(bytes);
    carry(&Transfers::send, to, &length, sizeof length);
    carry(&Transfers::send, to, bytes.data(), length);
  }

  std::string receive(int from) override {
    Int length = 0;
    carry(&Transfers::receive, from, &length, sizeof length);
    std::string bytes(length, '\0');
    carry(&Transfers::receive, from, bytes.data(), length);
    return bytes;
  }

private:
  static void carry(decltype(&Transfers::send) add, int peer, void *start, Int length) {
    Transfers transfers;
    (transfers.*add)(peer, addressOf(start), Region(Run{0, length}));
    Exchange(transfers).run();
  }
};

} // namespace

Unified unify(std::vector<std::string> keys) {
  RankLink link;
  Unifier unifier(world::rank(), world::size(), std::move(keys));
  unifier.goUp(link);
  return unifier.comeDown(link);
}

} // namespace hpdl::observe
