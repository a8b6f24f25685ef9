// Runs a Unifier on the ranks of the job.
#include "comm/Exchange.h"
#include "profile/Unifier.h"

namespace hpdl::observe {
namespace {

class RankLink final : public Link {
public:
  explicit RankLink(Communicator &comm) : comm_(comm) {}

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
  void carry(decltype(&Transfers::send) add, int peer, void *start, Int length) {
    Transfers transfers;
    (transfers.*add)(peer, addressOf(start), Region(Run{0, length}));
    Exchange(comm_, transfers).run();
  }

  Communicator &comm_;
};

} // namespace

Unified unify(Communicator &comm, std::vector<std::string> keys) {
  RankLink link(comm);
  Unifier unifier(comm.rank(), comm.size(), std::move(keys));
  unifier.goUp(link);
  return unifier.comeDown(link);
}

} // namespace hpdl::observe
