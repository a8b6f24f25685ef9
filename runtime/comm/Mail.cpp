#include "base/Observer.h"
#include "comm/Bridge.h"

#include <algorithm>
#include <climits>

namespace hpdl {
namespace {

void tellObservers(const Communicator &comm, const observe::Flow &flow, Channel channel) {
  // Notes of steps are sent only by ranks that have nothing to do.
  if (channel == Channel::Steps || &comm == bridge) return;
  observe::tell(&observe::Observer::mailed, observe::Traffic{{&flow, 1}, static_cast<int>(channel)});
}

std::span<std::byte> bytesOf(Letter &letter) { return std::as_writable_bytes(std::span(letter.bytes)); }

} // namespace

void Communicator::post(int to, std::string bytes, Channel channel) {
  HPDL_ASSERT(to >= 0 && to < size_ && bytes.size() <= INT_MAX);
  const auto held = lock();
  const int tag = static_cast<int>(channel);
  tellObservers(*this, {to, false, std::ssize(bytes)}, channel);
  Delivery &delivery = mailboxes_[tag].outgoing.emplace_back(Letter{rank_, std::move(bytes)});
  delivery.request = {startMessage(Lane::Mail, tag, Message::to(to, bytesOf(delivery.letter))), true};
}

bool Communicator::inTransit(Channel channel) {
  const auto held = lock();
  auto &[outgoing, incoming] = mailboxes_[static_cast<int>(channel)];
  outgoing.remove_if([this](Delivery &delivery) { return test(delivery.request); });
  return !outgoing.empty() || !incoming.empty();
}

std::optional<Letter> Communicator::collect(Channel channel) {
  const auto held = lock();
  const int tag = static_cast<int>(channel);
  inTransit(channel);
  std::list<Delivery> &incoming = mailboxes_[tag].incoming;
  while (const std::optional<Arrival> next = probe(Lane::Mail, tag)) {
    Delivery &delivery = incoming.emplace_back(Letter{next->from, std::string(next->size, '\0')});
    delivery.request = {startMessage(Lane::Mail, tag, Message::from(next->from, bytesOf(delivery.letter))),
                        true};
  }
  for (auto delivery = incoming.begin(); delivery != incoming.end(); ++delivery) {
    const auto sameSender = [&](const Delivery &other) { return other.letter.from == delivery->letter.from; };
    if (!test(delivery->request) || std::any_of(incoming.begin(), delivery, sameSender)) continue;
    Letter letter = std::move(delivery->letter);
    incoming.erase(delivery);
    tellObservers(*this, {letter.from, true, std::ssize(letter.bytes)}, channel);
    return letter;
  }
  return std::nullopt;
}

} // namespace hpdl
