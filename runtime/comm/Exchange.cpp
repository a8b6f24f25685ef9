#include "comm/Exchange.h"

#include "comm/Direct.h"
#include "comm/Mpi.h"
#include "comm/Watch.h"
#include "comm/World.h"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <set>

namespace hpdl {
namespace {

constexpr Int largestMessage = Int{1} << 30;
/// From this size on, the round trip of an offer costs nothing that shows.
constexpr Int smallestOffered = Int{4} << 20;

/// Both ends cut a stream at the same bytes, so all ranks must have the same setting.
Int messageLimit() {
  static const Int limit = [] {
    const char *text = std::getenv("HPDL_MESSAGE_LIMIT");
    if (text == nullptr || *text == '\0') return largestMessage;
    Int value = 0;
    const auto [end, error] = std::from_chars(text, text + std::strlen(text), value);
    if (error != std::errc() || *end != '\0' || value <= 0)
      world::fail({}, "HPDL_MESSAGE_LIMIT must be a positive number of bytes");
    return std::min(value, largestMessage);
  }();
  return limit;
}

/// The one place where a size becomes MPI's int. Nothing in a message outnumbers its bytes.
int narrow(Int count) {
  if (count > largestMessage) world::fail({}, "a message is too long for MPI");
  return static_cast<int>(count);
}

struct Message {
  int peer;
  void *buffer;
  int count;
  MPI_Datatype type;
  /// Only for one that is long enough to be offered first.
  std::vector<Strip> strips = {};
};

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

/// The datatypes of cached exchanges. MPICH complains on standard error of any that MPI_Finalize finds, so
/// they are freed by the first thing that it does, which is to delete the attributes of MPI_COMM_SELF.
std::set<MPI_Datatype> &liveTypes() {
  static auto *const types = [] {
    const auto freeAll = [](MPI_Comm, int, void *, void *) {
      for (MPI_Datatype type : liveTypes()) MPI_Type_free(&type);
      liveTypes().clear();
      return int{MPI_SUCCESS};
    };
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, freeAll, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    MPI_Comm_free_keyval(&key);
    return new std::set<MPI_Datatype>;
  }();
  return *types;
}

Message describe(int peer, const std::vector<Strip> &strips) {
  const Address base = strips[0].start;
  if (strips.size() == 1 && strips[0].count == 1)
    return {peer, bytesAt(base), narrow(strips[0].length), MPI_BYTE};
  std::vector<int> lengths;
  std::vector<MPI_Aint> offsets;
  std::vector<MPI_Datatype> types;
  const auto add = [&](Address start, Int length, MPI_Datatype type) {
    lengths.push_back(narrow(length));
    offsets.push_back(start - base);
    types.push_back(type);
  };
  // Making a datatype costs more than listing a few runs.
  constexpr Int worthAType = 8;
  for (const Strip &strip : strips) {
    if (strip.count < worthAType) {
      for (Int k = 0; k < strip.count; ++k) add(strip.start + k * strip.stride, strip.length, MPI_BYTE);
    } else {
      add(strip.start, 1, MPI_DATATYPE_NULL);
      MPI_Type_create_hvector(narrow(strip.count), narrow(strip.length), strip.stride, MPI_BYTE,
                              &types.back());
    }
  }
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(narrow(std::ssize(types)), lengths.data(), offsets.data(), types.data(), &whole);
  MPI_Type_commit(&whole);
  liveTypes().insert(whole);
  for (MPI_Datatype &type : types)
    if (type != MPI_BYTE) MPI_Type_free(&type);
  return {peer, bytesAt(base), 1, whole};
}

/// Returns the number of bytes.
Int describeAll(const std::map<int, std::vector<Part>> &byPeer, std::vector<Message> &messages) {
  const Int limit = messageLimit();
  Int total = 0;
  for (const auto &[peer, parts] : byPeer) {
    std::vector<Strip> strips;
    Int room = limit;
    const auto finish = [&] {
      messages.push_back(describe(peer, strips));
      if (limit - room >= smallestOffered) messages.back().strips = strips;
      strips.clear();
      room = limit;
    };
    for (const Part &part : parts)
      for (Run run : part.region.runs())
        while (!run.empty()) {
          const Int length = std::min(run.size(), room);
          append(strips, part.start + run.begin, length);
          run.begin += length;
          total += length;
          room -= length;
          if (room == 0) finish();
        }
    if (!strips.empty()) finish();
  }
  return total;
}

void postAll(std::span<const Message> receives, std::span<const Message> sends,
             std::vector<MPI_Request> &requests) {
  MPI_Comm communicator = world::communicator();
  const int tag = world::tag();
  requests.resize(receives.size() + sends.size());
  MPI_Request *request = requests.data();
  const auto lock = world::lockMpi();
  for (const Message &m : receives)
    MPI_Irecv(m.buffer, m.count, m.type, m.peer, tag, communicator, request++);
  for (const Message &m : sends) MPI_Isend(m.buffer, m.count, m.type, m.peer, tag, communicator, request++);
}

/// Each sender says where its bytes lie, each receiver whether it could read them there, and MPI carries the
/// rest.
void runOffered(std::span<const Message> receives, std::span<const Message> sends) {
  std::vector<MPI_Request> requests;
  const auto run = [&](const std::vector<Message> &incoming, const std::vector<Message> &outgoing) {
    postAll(incoming, outgoing, requests);
    world::waitAll(requests);
  };
  const auto notes = [](std::span<const Message> about, auto &values) {
    std::vector<Message> messages;
    messages.reserve(about.size());
    for (std::size_t k = 0; k < about.size(); ++k)
      messages.push_back({about[k].peer, &values[k], sizeof values[k], MPI_BYTE});
    return messages;
  };
  const auto untaken = [](std::span<const Message> all, const std::vector<char> &taken) {
    std::vector<Message> messages;
    for (std::size_t k = 0; k < all.size(); ++k)
      if (!taken[k]) messages.push_back({all[k].peer, all[k].buffer, all[k].count, all[k].type});
    return messages;
  };
  std::vector<Offer> theirs(receives.size()), mine(sends.size());
  std::vector<char> accepted(receives.size()), taken(sends.size());
  for (std::size_t k = 0; k < sends.size(); ++k) mine[k].make(sends[k].strips);
  run(notes(receives, theirs), notes(sends, mine));
  for (std::size_t k = 0; k < receives.size(); ++k)
    accepted[k] = theirs[k].accept(receives[k].strips) ? 1 : 0;
  run(notes(sends, taken), notes(receives, accepted));
  run(untaken(receives, accepted), untaken(sends, taken));
}

} // namespace

struct Exchange::Messages {
  /// Those that are posted at once, and then those that are offered.
  std::vector<Message> receives, sends;
  std::size_t postedReceives = 0, postedSends = 0;
  std::vector<MPI_Request> requests;
  Int received = 0;
  std::vector<observe::Flow> flows;
  std::optional<world::Watch> watch;

  void post() {
    watch.emplace(flows);
    postAll(std::span(receives).first(postedReceives), std::span(sends).first(postedSends), requests);
  }

  Int wait() {
    watch->awaitPeers();
    world::waitAll(requests);
    if (postedReceives < receives.size() || postedSends < sends.size())
      runOffered(std::span(receives).subspan(postedReceives), std::span(sends).subspan(postedSends));
    watch.reset();
    return received;
  }
};

Exchange::Exchange(const Transfers &transfers, observe::Name about) {
  if (transfers.sends.empty() && transfers.receives.empty()) return;
  messages_ = std::make_unique<Messages>();
  if (observe::active()) messages_->flows = world::flowsOf(transfers, messageLimit(), about);
  const auto lock = world::lockMpi();
  messages_->received = describeAll(transfers.receives, messages_->receives);
  describeAll(transfers.sends, messages_->sends);
  // Each rank starts with its own successor, so that they do not all queue for rank 0.
  auto &sends = messages_->sends;
  std::ranges::rotate(sends, std::ranges::upper_bound(sends, world::rank(), {}, &Message::peer));
  const auto putPostedFirst = [](std::vector<Message> &side) {
    return std::ranges::stable_partition(side, [](const Message &m) { return m.strips.empty(); }).begin() -
           side.begin();
  };
  messages_->postedReceives = putPostedFirst(messages_->receives);
  messages_->postedSends = putPostedFirst(sends);
}

Exchange::~Exchange() {
  if (!messages_) return;
  const auto lock = world::lockMpi();
  for (auto *side : {&messages_->receives, &messages_->sends})
    for (Message &message : *side)
      if (message.type != MPI_BYTE && liveTypes().erase(message.type)) MPI_Type_free(&message.type);
}

void Exchange::post() {
  const observe::Span span(observe::Activity::Transfer);
  messages_->post();
}

Int Exchange::wait() {
  const observe::Span span(observe::Activity::Transfer);
  return messages_->wait();
}

Int Exchange::run() {
  if (!messages_) return 0;
  const observe::Span span(observe::Activity::Transfer);
  messages_->post();
  return messages_->wait();
}

} // namespace hpdl
