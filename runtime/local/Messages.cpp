#include "local/Messages.h"

#include "comm/Packing.h"
#include "io/Ordering.h"

#include <algorithm>
#include <utility>

namespace hpdl::local {
namespace {

constexpr std::size_t largestLetter = std::size_t{1} << 26;

/// The type's name and the bytes follow it.
struct Header {
  enum Kind { Part, LastPart, Left, Abandoned } kind;
  int tag = 0;
};

void post(Communicator &comm, int to, Header header, std::string_view type = {},
          std::string_view bytes = {}) {
  Writer out;
  out.put(header);
  out.putBytes(type);
  out.putBytes(bytes);
  comm.post(to, std::move(out.bytes), Channel::Local);
}

void tellAll(Communicator &comm, Header::Kind kind) {
  for (int to = 0; to < comm.size(); to++) post(comm, to, {kind});
}

std::string rankName(int rank) { return "rank " + std::to_string(rank); }

} // namespace

Messages::Messages(Communicator &comm, Place place)
    : comm_(comm), place_(place), partial_(comm_.size()), left_(comm_.size()) {}

void Messages::send(const messages::Envelope &envelope) {
  std::string_view rest(static_cast<const char *>(envelope.bytes), envelope.size);
  if (envelope.rank == comm_.rank()) {
    unread_.push_back({envelope.rank, envelope.tag, envelope.type, std::string(rest)});
    return;
  }
  for (; rest.size() > largestLetter; rest.remove_prefix(largestLetter))
    post(comm_, envelope.rank, {Header::Part}, {}, rest.substr(0, largestLetter));
  post(comm_, envelope.rank, {Header::LastPart, envelope.tag}, envelope.type, rest);
  // Lets go of the letters that have arrived.
  comm_.inTransit(Channel::Local);
}

void Messages::collect() {
  while (const std::optional<Letter> letter = comm_.collect(Channel::Local)) {
    Reader in(letter->bytes);
    const auto header = in.get<Header>();
    abandoned_ |= header.kind == Header::Abandoned;
    if (header.kind == Header::Left || header.kind == Header::Abandoned) {
      left_[letter->from] = true;
      continue;
    }
    Message &message = partial_[letter->from];
    message.from = letter->from;
    message.tag = header.tag;
    message.type = in.getBytes();
    message.bytes += in.getBytes();
    if (header.kind == Header::LastPart) unread_.push_back(std::exchange(message, {}));
  }
}

messages::Envelope Messages::receive(int from, int tag) {
  const int me = comm_.rank();
  auto found = unread_.end();
  comm_.waitUntil([&] {
    collect();
    found = std::ranges::find_if(unread_, [&](const Message &one) {
      return (from == anyRank || one.from == from) && messages::tagMatches(tag, one.tag);
    });
    const bool hopeless =
        from == anyRank ? std::ranges::count(left_, true) == comm_.size() - 1 : from == me || left_[from];
    return found != unread_.end() || abandoned_ || hopeless;
  });
  if (found == unread_.end() && abandoned_) io::abandonConstruct();
  if (found == unread_.end())
    fail(place_, rankName(me) + " waits for a message that " +
                     (from == anyRank || from == me ? "no rank can send"
                                                    : rankName(from) + " did not send in this block"));
  last_ = std::move(*found);
  unread_.erase(found);
  return {last_.from, last_.tag, last_.type.c_str(), last_.bytes.data(), last_.bytes.size()};
}

void Messages::abandon() { tellAll(comm_, Header::Abandoned); }

void Messages::finish() {
  tellAll(comm_, Header::Left);
  comm_.waitUntil([this] {
    collect();
    return abandoned_ || (std::ranges::count(left_, false) == 0 && !comm_.inTransit(Channel::Local));
  });
  if (!abandoned_ && !unread_.empty())
    fail(place_, rankName(comm_.rank()) + " never received the '" + unread_.front().type + "' that " +
                     rankName(unread_.front().from) + " sent");
}

} // namespace hpdl::local
