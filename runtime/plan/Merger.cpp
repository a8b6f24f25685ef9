#include "plan/Merger.h"

#include "plan/Combine.h"

#include <cstring>
#include <functional>

namespace hpdl {
namespace {

constexpr Int stretch = 512, worthAnnouncing = Int{256} << 10;

/// 0 unless its changes are announced.
std::size_t stretchesIn(const Region &region) {
  const Int count = ceilDiv(region.hull().size(), stretch);
  return region.bytes() >= std::max(worthAnnouncing, 8 * count) ? count : 0;
}

/// The stretches that have changed, and the rest of any element that reaches into one.
Region changedIn(const Region &region, const std::vector<std::byte> &flags, const Merge &merge) {
  Int margin = merge.accumulation ? sizeOf(merge.accumulation->type) : 0;
  for (const Elements &elements : merge.readModifyWrites) margin = std::max(margin, elements.width);
  Region changed;
  for (Int start = region.hull().begin; const std::byte flag : flags) {
    if (flag != std::byte{}) changed.append({start - margin, start + stretch + margin});
    start += stretch;
  }
  return region & changed;
}

void takeChangedBytes(std::byte *memory, const std::byte *twin, const std::byte *change, Int size) {
  // With no branch, so that it is vectorised.
  for (Int k = 0; k < size; ++k) {
    const std::byte taken = change[k] == std::byte{} ? std::byte{} : ~std::byte{};
    memory[k] = (memory[k] & ~taken) | ((twin[k] ^ change[k]) & taken);
  }
}

/// Whether these bytes have both an earlier change and this one.
bool mayMeet(const std::byte *memory, const std::byte *twin, const std::byte *change, Int size) {
  std::byte earlier{}, later{};
  for (Int k = 0; k < size; ++k) {
    earlier |= memory[k] ^ twin[k];
    later |= change[k];
  }
  return earlier != std::byte{} && later != std::byte{};
}

/// Whether an element that an earlier rank has changed is changed again, even to the same value.
bool collides(const Elements &elements, Int offset, const std::byte *memory, const std::byte *twin,
              const std::byte *change, Int size) {
  const auto isChange = [](std::byte one) { return one != std::byte{}; };
  for (Int at = 0; (at = std::find_if(change + at, change + size, isChange) - change) < size;) {
    const Int start = at - floorMod(offset + at - elements.phase, elements.period);
    const Run element = Run{start, start + elements.width} & Run{0, size};
    if (element.holds(at) && !std::equal(memory + element.begin, memory + element.end, twin + element.begin))
      return true;
    at = std::min(element.holds(at) ? element.end : start + elements.period, size);
  }
  return false;
}

/// The first rank to change an element gives its exact bits, so updates that never meet are not rounded.
/// Returns whether an extreme has met two values of which neither wins: zeros of both signs, or a NaN.
bool accumulate(const Accumulation &how, Int offset, std::byte *memory, const std::byte *twin,
                const std::byte *change, Int size) {
  const Int unit = sizeOf(how.type);
  const bool compares = isComparison(how.rule);
  bool tied = false;
  Int at = std::min(floorMod(how.phase - offset, unit), size);
  takeChangedBytes(memory, twin, change, at);
  constexpr std::array<std::byte, 2 * sizeof(long double)> unchanged{};
  for (auto later = unchanged; at + unit <= size; at += unit) {
    if (std::memcmp(change + at, unchanged.data(), unit) == 0) continue;
    for (Int k = 0; k < unit; ++k) later[k] = twin[at + k] ^ change[at + k];
    tied |= compares && !sameValue(how.type, memory + at, later.data()) &&
            !beats(how.rule, how.type, memory + at, later.data()) &&
            !beats(how.rule, how.type, later.data(), memory + at);
    if (sameValue(how.type, memory + at, twin + at))
      std::memcpy(memory + at, later.data(), unit);
    else
      combineChange(how.rule, how.type, memory + at, later.data(), twin + at);
  }
  takeChangedBytes(memory + at, twin + at, change + at, size - at);
  return tied;
}

} // namespace

template <class Visit> void Merger::walk(const Twin &twin, const Region &part, Visit visit) {
  auto holder = twin.runs.begin();
  const std::byte *copy = twin.bytes.data();
  part.forEachRun([&](Run run) {
    for (; holder->end <= run.begin; ++holder) copy += holder->size();
    visit(run, copy + (run.begin - holder->begin));
  });
}

Merger::Merger(const std::vector<Merge> &merges, int rank, const Snapshot *earlier)
    : planned_(merges), rank_(rank) {
  for (const Merge &merge : merges) {
    const Region twinned = merge.twinned();
    Twin &twin = twins_.emplace_back(Twin{twinned.runs(), {}});
    twin.bytes.resize(twinned.bytes());
    std::byte *to = twin.bytes.data();
    for (Run run : twin.runs) {
      const Address start = merge.start + run.begin;
      const std::byte *old = earlier != nullptr ? earlier->at({start, start + run.size()}) : bytesAt(start);
      to = std::copy_n(old, run.size(), to);
    }
  }
}

Transfers Merger::announce() {
  Transfers transfers;
  for (std::size_t k = 0; k < planned_.size(); ++k) {
    const Merge &merge = planned_[k];
    const std::pair<const Region *, const std::vector<std::byte> *> none{};
    auto previous = none;
    for (const auto &[peer, region] : merge.out) {
      const std::size_t count = stretchesIn(region);
      if (count == 0) continue;
      std::vector<std::byte> &flags = told_[{k, peer}];
      flags = previous != none && *previous.first == region ? *previous.second : findChanges(k, region);
      previous = {&region, &flags};
      transfers.send(peer, addressOf(flags.data()), Region(Run{0, std::ssize(flags)}));
    }
    for (const auto &[peer, region] : merge.in) {
      const std::size_t count = peer == rank_ ? 0 : stretchesIn(region);
      if (count == 0) continue;
      std::vector<std::byte> &flags = heard_[{k, peer}];
      flags.resize(count);
      transfers.receive(peer, addressOf(flags.data()), Region(Run{0, std::ssize(flags)}));
    }
  }
  return transfers;
}

std::vector<std::byte> Merger::findChanges(std::size_t merge, const Region &region) const {
  std::vector<std::byte> flags(stretchesIn(region));
  const Int first = region.hull().begin;
  walk(twins_[merge], region, [&](Run run, const std::byte *twin) {
    for (Int at = run.begin, end = 0; at < run.end; at = end) {
      const Int index = (at - first) / stretch;
      end = std::min(run.end, first + (index + 1) * stretch);
      // Not memcmp, whose interceptor under a sanitizer would object to bytes that the program never touches.
      const std::byte *now = bytesAt(planned_[merge].start + at), *before = twin + (at - run.begin);
      std::byte differences{};
      for (Int k = 0; k < end - at; ++k) differences |= now[k] ^ before[k];
      flags[index] |= differences;
    }
  });
  return flags;
}

void Merger::narrow() {
  if (told_.empty() && heard_.empty()) return;
  narrowed_ = planned_;
  for (const auto &[key, flags] : told_) {
    Merge &merge = narrowed_[key.first];
    merge.out[key.second] = changedIn(merge.out[key.second], flags, merge);
  }
  for (std::size_t k = 0; k < narrowed_.size(); ++k) {
    Merge &merge = narrowed_[k];
    Region arriving;
    for (auto &[peer, region] : merge.in) {
      if (const auto flags = heard_.find({k, peer}); flags != heard_.end())
        region = changedIn(region, flags->second, merge);
      if (peer != rank_) arriving |= region;
    }
    // A rank that has no place in the merge takes back all its own changes, as to a temporary.
    for (auto &[peer, region] : merge.in)
      if (peer == rank_) region = merge.undo = arriving;
  }
}

Transfers Merger::pack() {
  narrow();
  for (std::size_t k = 0; k < merges().size(); ++k) {
    const Merge &merge = merges()[k];
    const auto appendChanges = [&](Buffer &buffer, const Region &region) {
      buffer.resize(buffer.size() + region.bytes());
      std::byte *to = buffer.data() + buffer.size() - region.bytes();
      walk(twins_[k], region, [&](Run run, const std::byte *twin) {
        to = std::transform(twin, twin + run.size(), bytesAt(merge.start + run.begin), to, std::bit_xor<>());
      });
    };
    for (const auto &[peer, region] : merge.out) appendChanges(outgoing_[peer], region);
    for (const auto &[peer, region] : merge.in) {
      Buffer &buffer = incoming_[peer];
      if (peer == rank_)
        appendChanges(buffer, region);
      else
        buffer.resize(buffer.size() + region.bytes());
    }
  }
  Transfers transfers;
  for (const auto &[peer, buffer] : outgoing_)
    transfers.send(peer, addressOf(buffer.data()), Region(Run{0, std::ssize(buffer)}));
  for (const auto &[peer, buffer] : incoming_)
    if (peer != rank_) transfers.receive(peer, addressOf(buffer.data()), Region(Run{0, std::ssize(buffer)}));
  return transfers;
}

bool Merger::apply() {
  bool collided = false;
  std::map<int, Int> used;
  for (std::size_t k = 0; k < merges().size(); ++k) {
    const Merge &merge = merges()[k];
    walk(twins_[k], merge.undo, [&](Run run, const std::byte *twin) {
      std::memcpy(bytesAt(merge.start + run.begin), twin, run.size());
    });
    for (const auto &[peer, region] : merge.in) {
      const std::byte *change = incoming_[peer].data() + used[peer];
      used[peer] += region.bytes();
      walk(twins_[k], region, [&](Run run, const std::byte *twin) {
        std::byte *memory = bytesAt(merge.start + run.begin);
        const bool meets = (merge.accumulation || !merge.readModifyWrites.empty()) &&
                           mayMeet(memory, twin, change, run.size());
        for (const Elements &elements : merge.readModifyWrites)
          collided = collided || (meets && collides(elements, run.begin, memory, twin, change, run.size()));
        if (merge.accumulation && (meets || isComparison(merge.accumulation->rule)))
          tied_ |= accumulate(*merge.accumulation, run.begin, memory, twin, change, run.size());
        else
          takeChangedBytes(memory, twin, change, run.size());
        change += run.size();
      });
    }
  }
  return collided;
}

Int Merger::countWrites(const Scatter &scatter) const {
  Int count = 0;
  for (std::size_t k = 0; k < planned_.size(); ++k) {
    const Merge &merge = planned_[k];
    if (!scatter.starts.contains(merge.start)) continue;
    Int explained = 0;
    walk(twins_[k], merge.undo, [&](Run run, const std::byte *twin) {
      const std::byte *now = bytesAt(merge.start + run.begin);
      for (Int at = std::max(run.begin, explained); at < run.end && count <= scatter.writes; at = explained) {
        const Int done = at - run.begin;
        at = run.begin + (std::mismatch(now + done, now + run.size(), twin + done).first - now);
        if (at == run.end) break;
        explained = at + scatter.width;
        ++count;
      }
    });
  }
  return count;
}

} // namespace hpdl
