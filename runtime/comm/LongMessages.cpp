// Messages between two ranks are matched in order, so both ends start them in the same one: headers, bytes
// that have no offer, answers to offers, and bytes whose offers were refused.
#include "comm/LongMessages.h"

#include "comm/RunLengths.h"

#include <utility>

namespace hpdl {

void LongMessages::prepare(Long &one, const Long *previous) {
  // From this size on, the round trip of an offer costs nothing that shows.
  constexpr Int shortestOffered = Int{4} << 20;
  one.code = previous != nullptr && previous->strips == one.strips
                 ? previous->code
                 : std::make_shared<Buffer>(encodeRunLengths(one.strips, one.message.size));
  one.header = {.codeSize = std::ssize(*one.code)};
  if (one.code->empty() && one.message.size >= shortestOffered) one.header.offer.make(one.strips);
}

void LongMessages::startBytes(const Long &one) {
  Message message = one.message;
  if (one.header.codeSize > 0)
    message = {message.peer, message.incoming, one.code->data(), one.header.codeSize};
  others_.push_back(comm_.start(Lane::Plans, message));
}

void LongMessages::complete(std::vector<Request> &requests) {
  comm_.waitAll(requests);
  requests.clear();
}

void LongMessages::post() {
  const Long *previous = nullptr;
  for (Long &one : all_) {
    const Message &message = one.message;
    if (!message.incoming) prepare(one, std::exchange(previous, &one));
    headers_.push_back(
        comm_.start(Lane::Plans, {message.peer, message.incoming, &one.header, sizeof(Header)}));
  }
  for (const Long &one : all_)
    if (!one.message.incoming && !one.header.offer) startBytes(one);
}

void LongMessages::wait() {
  if (all_.empty()) return;
  complete(headers_);
  for (Long &one : all_) {
    if (!one.message.incoming || one.header.offer) continue;
    if (one.header.codeSize > 0) one.code = std::make_shared<Buffer>(one.header.codeSize);
    startBytes(one);
  }
  for (Long &one : all_) {
    const Message &message = one.message;
    if (!one.header.offer) continue;
    if (message.incoming) one.taken = one.header.offer.accept(one.strips);
    others_.push_back(
        comm_.start(Lane::Plans, {message.peer, !message.incoming, &one.taken, sizeof one.taken}));
  }
  complete(others_);
  for (const Long &one : all_)
    if (one.header.offer && !one.taken) startBytes(one);
  complete(others_);

  for (Long &one : all_)
    if (const std::shared_ptr<Buffer> code = std::move(one.code); code && one.message.incoming)
      decodeRunLengths(*code, one.strips);
}

} // namespace hpdl
