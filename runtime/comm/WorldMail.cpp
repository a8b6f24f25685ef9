#include "comm/Mail.h"
#include "comm/Mpi.h"
#include "comm/WorldSteps.h"
#include "profile/Observer.h"

#include <algorithm>
#include <list>

namespace hpdl::world {
namespace {

struct Transfer {
  Letter letter;
  MPI_Request request = MPI_REQUEST_NULL;
};

struct Mailbox {
  std::list<Transfer> outgoing, incoming;
};

/// It is never destroyed, because a service's thread outlives the destructors.
Mailbox &mailboxOf(Channel channel) {
  static auto *const mailboxes = new Mailbox[static_cast<int>(Channel::Count)];
  return mailboxes[static_cast<int>(channel)];
}

void tellObservers(const observe::Flow &flow, Channel channel) {
  observe::tell(&observe::Observer::mailed, observe::Traffic{{&flow, 1}, static_cast<int>(channel)});
}

bool done(Transfer &transfer) {
  int flag = 0;
  MPI_Test(&transfer.request, &flag, MPI_STATUS_IGNORE);
  return flag;
}

void startReceiving(std::list<Transfer> &incoming, int tag) {
  for (;;) {
    int arrived = 0, length = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, mailCommunicator(), &arrived, &status);
    if (!arrived) return;
    MPI_Get_count(&status, MPI_BYTE, &length);
    Transfer &transfer = incoming.emplace_back(Letter{status.MPI_SOURCE, std::string(length, '\0')});
    MPI_Irecv(transfer.letter.bytes.data(), length, MPI_BYTE, status.MPI_SOURCE, tag, mailCommunicator(),
              &transfer.request);
  }
}

} // namespace

void post(int to, std::string bytes, Channel channel) {
  const auto lock = lockMpi();
  tellObservers({to, false, std::ssize(bytes)}, channel);
  Transfer &transfer = mailboxOf(channel).outgoing.emplace_back(Letter{0, std::move(bytes)});
  MPI_Isend(transfer.letter.bytes.data(), static_cast<int>(transfer.letter.bytes.size()), MPI_BYTE, to,
            static_cast<int>(channel), mailCommunicator(), &transfer.request);
}

bool inTransit(Channel channel) {
  const auto lock = lockMpi();
  auto &[outgoing, incoming] = mailboxOf(channel);
  outgoing.remove_if(done);
  return !outgoing.empty() || !incoming.empty();
}

std::optional<Letter> collect(Channel channel) {
  const auto lock = lockMpi();
  auto &[outgoing, incoming] = mailboxOf(channel);
  outgoing.remove_if(done);
  startReceiving(incoming, static_cast<int>(channel));
  for (auto transfer = incoming.begin(); transfer != incoming.end(); ++transfer) {
    auto sameSender = [&](const Transfer &other) { return other.letter.from == transfer->letter.from; };
    if (!done(*transfer) || std::any_of(incoming.begin(), transfer, sameSender)) continue;
    Letter letter = std::move(transfer->letter);
    incoming.erase(transfer);
    tellObservers({letter.from, true, std::ssize(letter.bytes)}, channel);
    return letter;
  }
  return std::nullopt;
}

} // namespace hpdl::world
