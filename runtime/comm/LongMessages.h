// Messages that are long enough to be worth a header, in which the sender says how the bytes will come:
// plainly, with their zeros left out, or by the receiver's reading them in the sender's memory.
#pragma once

#include "base/Buffer.h"
#include "comm/Communicator.h"
#include "comm/Direct.h"

namespace hpdl {

/// Those of one exchange. They may run any number of times.
class LongMessages {
public:
  static constexpr Int shortest = Int{256} << 10;

  explicit LongMessages(Communicator &comm) : comm_(comm) {}

  void add(const Message &message, std::vector<Strip> strips) {
    all_.push_back({message, std::move(strips)});
  }
  /// Both ends call this after starting their other messages.
  void post();
  void wait();

private:
  struct Header {
    Offer offer = {};
    /// 0 if the bytes are not encoded.
    Int codeSize = 0;
  };
  struct Long {
    Message message;
    std::vector<Strip> strips;
    Header header = {};
    /// Peers that get the same bytes share one.
    std::shared_ptr<Buffer> code = {};
    /// The answer to an offer.
    bool taken = false;
  };

  void prepare(Long &one, const Long *previous);
  void startBytes(const Long &one);
  void complete(std::vector<Request> &requests);

  Communicator &comm_;
  std::vector<Long> all_;
  std::vector<Request> headers_, others_;
};

} // namespace hpdl
