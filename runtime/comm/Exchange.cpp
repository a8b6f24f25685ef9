#include "comm/Exchange.h"

#include "comm/Bridge.h"
#include "comm/LongMessages.h"
#include "comm/ObservedTraffic.h"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace hpdl {
namespace {

/// Both ends cut a stream at the same bytes, so all ranks must have the same setting.
Int messageLimit() {
  static const Int limit = [] {
    const char *text = std::getenv("HPDL_MESSAGE_LIMIT");
    if (text == nullptr || *text == '\0') return largestMessage;
    Int value = 0;
    const auto [end, error] = std::from_chars(text, text + std::strlen(text), value);
    if (error != std::errc() || *end != '\0' || value <= 0)
      fail({}, "HPDL_MESSAGE_LIMIT must be a positive number of bytes");
    return std::min(value, largestMessage);
  }();
  return limit;
}

void append(std::vector<Strip> &strips, Address start, Int length) {
  if (!strips.empty() && strips.back().length == length) {
    Strip &last = strips.back();
    if (last.count == 1) last.stride = start - last.start;
    if (last.stride > 0 && start == last.start + last.count * last.stride) {
      ++last.count;
      return;
    }
  }
  strips.push_back({start, length, 0, 1});
}

observe::Flow flowOf(int peer, bool incoming, const std::vector<Part> &parts, const Exchange::Namer &nameOf) {
  observe::Flow flow{peer, incoming, 0, messageLimit()};
  for (const Part &part : parts) {
    const Int bytes = part.region.bytes();
    flow.bytes += bytes;
    const observe::Name name = incoming && nameOf ? nameOf(part.start) : observe::Name();
    if (name.text == nullptr) continue;
    const auto known = std::ranges::find(flow.cargo, name.text, [](auto &cargo) { return cargo.array.text; });
    if (known == flow.cargo.end())
      flow.cargo.push_back({name, bytes});
    else
      known->bytes += bytes;
  }
  return flow;
}

} // namespace

class Exchange::Messages {
public:
  explicit Messages(Communicator &comm) : comm_(comm), long_(comm) {}

  bool isObserved() const { return &comm_ != bridge; }

  /// Cuts all that goes to a peer, or comes from it, into messages.
  void add(int peer, bool incoming, const std::vector<Part> &parts, const Namer &nameOf) {
    HPDL_ASSERT(peer != comm_.rank());
    if (observe::active() && isObserved()) flows_.push_back(flowOf(peer, incoming, parts, nameOf));
    const Int limit = messageLimit();
    std::vector<Strip> strips;
    Int size = 0;
    for (const Part &part : parts)
      part.region.forEachRun([&](Run run) {
        while (!run.empty()) {
          const Int length = std::min(run.size(), limit - size);
          append(strips, part.start + run.begin, length);
          run.begin += length;
          size += length;
          if (size == limit) addOne(peer, incoming, std::exchange(strips, {}), std::exchange(size, 0));
        }
      });
    if (size > 0) addOne(peer, incoming, std::move(strips), size);
  }

  void post() {
    observed_.emplace(comm_, flows_);
    for (const Message &message : short_) requests_.push_back(comm_.start(Lane::Plans, message));
    long_.post();
  }

  Int wait() {
    observed_->awaitPeers();
    long_.wait();
    comm_.waitAll(requests_);
    requests_.clear();
    observed_.reset();
    return received_;
  }

private:
  void addOne(int peer, bool incoming, std::vector<Strip> strips, Int size) {
    Message message{peer, incoming, bytesAt(strips[0].start), size};
    if (size != strips[0].length) message.datatype = datatypes_.emplace_back(comm_.describe(strips)).get();
    if (incoming) received_ += size;
    if (size >= LongMessages::shortest)
      long_.add(message, std::move(strips));
    else
      short_.push_back(message);
  }

  Communicator &comm_;
  std::vector<Message> short_;
  LongMessages long_;
  std::vector<std::unique_ptr<Datatype>> datatypes_;
  std::vector<Request> requests_;
  Int received_ = 0;
  std::vector<observe::Flow> flows_;
  std::optional<ObservedTraffic> observed_;
};

/// Bruck's method, in place: in each round a rank forwards all the shares that it has, which doubles them.
class Exchange::Allgather {
public:
  Allgather(Communicator &comm, const Transfers &transfers, const Namer &nameOf)
      : comm_(comm), fits_(sendsOneShare(transfers, comm.size())) {
    const int size = comm.size();
    const auto ahead = [&](int distance) { return (comm.rank() + size + distance) % size; };
    const auto shares = [&](int first, int count) {
      std::vector<Part> parts;
      for (int distance = first; distance < first + count; ++distance) {
        const auto &side = distance == 0 ? transfers.sends : transfers.receives;
        if (const auto share = side.find(ahead(std::max(distance, 1))); share != side.end())
          parts.insert(parts.end(), share->second.begin(), share->second.end());
      }
      return parts;
    };
    for (int held = 1; fits_ && held < size; held *= 2) {
      const int count = std::min(held, size - held);
      Messages &round = rounds_.emplace_back(comm);
      if (const auto in = shares(held, count); !in.empty()) round.add(ahead(held), true, in, nameOf);
      if (const auto out = shares(0, count); !out.empty()) round.add(ahead(-held), false, out, nameOf);
    }
  }

  /// Collective. Moves nothing if some rank has more to send, such as a halo.
  void run() {
    received.reset();
    if (comm_.unite(fits_ ? 0 : 1) != 0) return;
    received = 0;
    for (Messages &round : rounds_) {
      round.post();
      *received += round.wait();
    }
  }

  /// The bytes, if the last run has done the exchange.
  std::optional<Int> received;

private:
  static bool sendsOneShare(const Transfers &transfers, int ranks) {
    const auto isSame = [](const Part &a, const Part &b) {
      return a.start == b.start && a.region == b.region;
    };
    const auto &sends = transfers.sends;
    return sends.empty() ||
           (std::ssize(sends) == ranks - 1 && std::ranges::all_of(sends, [&](const auto &to) {
              return std::ranges::equal(to.second, sends.begin()->second, isSame);
            }));
  }

  Communicator &comm_;
  bool fits_;
  std::list<Messages> rounds_;
};

Exchange::Exchange(Communicator &comm, const Transfers &transfers, const Namer &nameOf) {
  if (transfers.mayBeAllgather && comm.size() >= fewestForwarding)
    allgather_ = std::make_unique<Allgather>(comm, transfers, nameOf);
  else if (transfers.sends.empty() && transfers.receives.empty())
    return;
  messages_ = std::make_unique<Messages>(comm);
  for (const auto &[peer, parts] : transfers.receives) messages_->add(peer, true, parts, nameOf);
  // Each rank starts with its own successor, so that they do not all queue for rank 0.
  for (const bool later : {true, false})
    for (const auto &[peer, parts] : transfers.sends)
      if ((peer > comm.rank()) == later) messages_->add(peer, false, parts, nameOf);
}

Exchange::Exchange() = default;
Exchange::~Exchange() = default;
Exchange::Exchange(Exchange &&) noexcept = default;
Exchange &Exchange::operator=(Exchange &&) noexcept = default;

void Exchange::post() {
  const observe::Span span(observe::Activity::Transfer);
  start();
}

Int Exchange::wait() {
  const observe::Span span(observe::Activity::Transfer);
  return complete();
}

Int Exchange::run() {
  if (!messages_) return 0;
  std::optional<observe::Span> span;
  if (messages_->isObserved()) span.emplace(observe::Activity::Transfer);
  start();
  return complete();
}

void Exchange::start() {
  if (allgather_) allgather_->run();
  if (!allgather_ || !allgather_->received) messages_->post();
}

Int Exchange::complete() {
  return allgather_ && allgather_->received ? *allgather_->received : messages_->wait();
}

} // namespace hpdl
