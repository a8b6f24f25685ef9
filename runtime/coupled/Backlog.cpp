#include "coupled/Backlog.h"

#include "coupled/Handover.h"
#include "execute/Program.h"
#include "memory/Abilities.h"
#include "memory/Scratch.h"

#include <thread>
#include <unistd.h>

namespace hpdl::coupled {
namespace {

using namespace std::chrono_literals;

/// The most that one rank keeps. One entry may be larger, if no other holds a copy.
constexpr std::size_t mostEntries = 64;
constexpr Int mostWeight = Int{32} << 20, mostOutput = Int{16} << 20;

void print(std::vector<Output> &all) {
  for (const auto &[fd, text] : std::exchange(all, {}))
    for (std::string_view rest = text; !rest.empty();) {
      const ssize_t count = write(fd, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) break;
      rest.remove_prefix(std::max<ssize_t>(count, 0));
    }
}

} // namespace

template <class Test> void Backlog::awaitThat(Test holds) {
  await([&] {
    advance();
    const std::scoped_lock lock(entriesMutex_);
    return holds();
  });
}

void Backlog::add(Item item) {
  if (!isEmpty_) awaitThat([&] { return entries_.size() < mostEntries && weight_ <= mostWeight; });
  const bool isAwaited = item.isAwaited, hasBulk = !item.bulk.empty();
  Entry *entry = nullptr;
  {
    const std::scoped_lock lock(workMutex_, entriesMutex_);
    entry = &entries_.emplace_back(std::move(item));
    weight_ += entry->weight = std::ssize(entry->request);
    isEmpty_ = false;
  }
  advance();
  if (hasBulk) sendOrCopy(*entry);
  if (isAwaited) return;
  if (!std::exchange(hasCourier_, true)) memory::startOwnThread([this] { runCourier(); });
  hasEntries_.notify_one();
}

/// An idle server soon asks for the data, and then nothing is copied twice.
void Backlog::sendOrCopy(Entry &entry) {
  std::vector<Region> shares;
  Int bytes = 0;
  const auto start = std::chrono::steady_clock::now();
  const auto shouldCopy = [&] {
    if (entry.isAwaited || &entry == &entries_.front() || memory::scratch::isWanted()) return false;
    if (shares.empty())
      for (std::size_t k = 0; const Homes &homes : decodeHomes(entry.homes))
        bytes += shares.emplace_back(homes.ownedBy(program().comm.rank(), entry.bulk[k++].size)).bytes();
    // The wait is worth about as long as the copy would take.
    const bool anyCopy = std::ranges::any_of(entries_, &Entry::hasCopy);
    return (!anyCopy || weight_ + bytes <= mostWeight) &&
           std::chrono::steady_clock::now() - start >= std::chrono::nanoseconds(bytes / 8);
  };
  const auto isNext = [&] {
    return &*std::ranges::find(entries_, false, [](const Entry &one) { return one.bulk.empty(); }) ==
               &entry &&
           orders_.contains(entry.number);
  };
  await([&] {
    advance();
    const std::scoped_lock lock(workMutex_);
    return isNext() || shouldCopy();
  });
  const observe::Span span(observe::Activity::Transfer);
  const std::scoped_lock lock(workMutex_);
  if (isNext()) {
    send(entry.bulk, entry.homes, servedSides()[entry.server], orders_.extract(entry.number).mapped());
    entry.bulk.clear();
    return;
  }
  entry.snapshot.emplace(entry.bulk, shares);
  const std::scoped_lock entries(entriesMutex_);
  entry.hasCopy = true;
  entry.weight += bytes;
  weight_ += bytes;
}

std::string Backlog::finish() {
  if (!isEmpty_) awaitThat([&] { return entries_.empty(); });
  const std::scoped_lock lock(workMutex_);
  return std::exchange(reply_, {});
}

void Backlog::advance() {
  const std::unique_lock lock(workMutex_, std::try_to_lock);
  if (!lock) return;
  collectLetters();
  retire();
  sendAhead();
}

void Backlog::collectLetters() {
  bridge->inTransit(requests);
  while (const std::optional<Letter> letter = bridge->collect(orders)) {
    auto order = decode<Order>(letter->bytes);
    orders_[order.number] = std::move(order);
  }
  while (const std::optional<Letter> letter = bridge->collect(reports)) {
    auto report = decode<Report>(letter->bytes);
    Report &known = reports_[report.number];
    for (const auto &[fd, text] : report.output) append(known.output, fd, text);
    report.output = std::move(known.output);
    if (known.isLast)
      known.output = std::move(report.output);
    else
      known = std::move(report);
  }
}

/// Data leaves in the order of the calls, or ranks could wait for each other in a circle.
void Backlog::sendAhead() {
  bool isOneServer = true, isInTurn = true, isNext = true;
  for (Entry &entry : entries_) {
    isOneServer &= entry.server == entries_.front().server;
    isInTurn &= entry.request.empty() || isOneServer || !entry.acts;
    if (isInTurn && !entry.request.empty())
      bridge->post(servedSides()[entry.server][0], std::exchange(entry.request, {}), requests);
    if (entry.bulk.empty()) continue;
    isNext &= entry.hasCopy && orders_.contains(entry.number);
    if (!isNext) continue;
    send(entry.bulk, entry.homes, servedSides()[entry.server], orders_.extract(entry.number).mapped());
    entry.bulk.clear();
    entry.snapshot.reset();
    const std::scoped_lock lock(entriesMutex_);
    entry.hasCopy = false;
    weight_ -= std::exchange(entry.weight, 0);
  }
}

void Backlog::retire() {
  while (!entries_.empty()) {
    Entry &entry = entries_.front();
    const auto found = reports_.find(entry.number);
    if (found == reports_.end()) return;
    Report &report = found->second;
    print(report.output);
    if (report.ending == io::Ending::Signal || (report.ending != io::Ending::None && !entry.isAwaited)) {
      if (program().comm.isRoot()) endAsServerHas(entry, report);
      return;
    }
    if (!report.isLast || !entry.bulk.empty()) return;
    reply_ = std::move(report.reply);
    reports_.erase(found);
    const std::scoped_lock lock(entriesMutex_);
    for (const Output &output : entry.later) laterBytes_ -= std::ssize(output.text);
    print(entry.later);
    weight_ -= entry.weight;
    entries_.pop_front();
    isEmpty_ = entries_.empty();
  }
}

/// Nothing that the program has done since the call has been seen outside it.
void Backlog::endAsServerHas(const Entry &entry, const Report &report) {
  if (report.ending == io::Ending::Exit) {
    std::vector<Output> unflushed = entry.unflushed;
    print(unflushed);
  }
  if (report.ending != io::Ending::Signal) bridge->abort(report.status);
  // The rank that has crashed dies first, so that the core file and the launcher's message are about it.
  for (const int rank : servedSides()[entry.server]) bridge->post(rank, "", receipts);
  for (int waited = 0; waited < 5000; waited++) {
    bridge->inTransit(receipts);
    std::this_thread::sleep_for(1ms);
  }
  _exit(128 + report.status);
}

void Backlog::runCourier() {
  for (;;) {
    std::unique_lock lock(entriesMutex_);
    hasEntries_.wait(lock, [&] { return !entries_.empty(); });
    // A served program may soon be idle for want of what an entry holds. Otherwise only output is delayed.
    hasEntries_.wait_for(lock, entries_.size() > 1 || entries_.front().hasCopy ? 250us : 5000us);
    lock.unlock();
    if (!isEmpty_) advance();
  }
}

void Backlog::awaitTurn(Act act) {
  if (isEmpty_) return;
  if (act == Act::Print) {
    if (const std::scoped_lock lock(entriesMutex_); laterBytes_ <= mostOutput) return;
  }
  awaitThat(
      [&] { return act == Act::Look ? std::ranges::none_of(entries_, &Entry::acts) : entries_.empty(); });
}

bool Backlog::takeOutput(int fd, std::string_view text) {
  const std::scoped_lock lock(entriesMutex_);
  if (entries_.empty()) return false;
  append(entries_.back().later, fd, text);
  laterBytes_ += std::ssize(text);
  return true;
}

void Backlog::leaving(io::Ending /*ending*/) {
  if (io::role() != io::Role::Private) io::awaitTurn(Act::Change);
}

void Backlog::route(io::Call call, const io::PathUse &use) {
  using enum io::PathUse::Kind;
  if (isEmpty_ || call.role == io::Role::Private) return;
  const auto isAnyOf = [&](auto... kinds) { return ((use.kind == kinds) || ...); };
  const bool onlyReads = use.kind == Open && (use.flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY;
  if (onlyReads || isAnyOf(List, Test, Status, Resolve, Measure))
    io::awaitTurn(Act::Look);
  else if (isAnyOf(Open, MakeFolder, Remove, Rename, Other, StartProgram, Communicate))
    io::awaitTurn(Act::Change);
}

} // namespace hpdl::coupled
