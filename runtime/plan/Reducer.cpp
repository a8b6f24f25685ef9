#include "plan/Reducer.h"

#include "evaluate/Scalar.h"
#include "plan/Combine.h"

#include <cmath>

namespace hpdl {
namespace {

constexpr Int neverSet = -1;

/// A contribution ends with a byte of these, and a byte for a failure.
constexpr std::byte hasIterations{1}, hasLastIteration{2};
auto &flagsOf(auto contribution) { return contribution[contribution.size() - 2]; }

Int bytesIn(const std::vector<Run> &places) {
  Int size = 0;
  for (Run place : places) size += place.size();
  return size;
}

void save(const std::vector<Run> &places, std::byte *to) {
  for (Run place : places) to = std::copy_n(bytesAt(place.begin), place.size(), to);
}

void restore(const std::vector<Run> &places, const std::byte *from) {
  for (Run place : places) {
    std::copy_n(from, place.size(), bytesAt(place.begin));
    from += place.size();
  }
}

bool differs(const std::vector<Run> &places, const std::byte *saved) {
  return std::ranges::any_of(places, [&](Run place) {
    saved += place.size();
    return std::memcmp(bytesAt(place.begin), saved - place.size(), place.size()) != 0;
  });
}

/// The compiler may drop a comparison with a NaN that it can see. Then only the next one raises FE_INVALID,
/// and after a rank's last iteration there is none.
bool isExtremeWithNan(const Reduction &item, const std::byte *values) {
  if (!isComparison(item.rule)) return false;
  return withType(item.type, [&]<class T>(T) {
    bool found = false;
    if constexpr (isReal<T> && !std::is_integral_v<T>)
      for (Int at = 0; at < item.elements.bytes(); at += sizeof(T))
        found |= std::isnan(loadAs<T>(values + at));
    return found;
  });
}

} // namespace

Reducer::Reducer(const Reductions &reductions, int rank) : reductions_(reductions), rank_(rank) {
  Int offset = 0;
  for (const Reduction &item : reductions.items) {
    std::vector<Run> places;
    for (Run run : item.elements.runs()) places.push_back({item.start + run.begin, item.start + run.end});
    places.insert(places.end(), item.companions.begin(), item.companions.end());
    const Int size = bytesIn(places);
    if (item.rule == Rule::Running) {
      for (Run place : places) running_.push_back({&item, place.begin});
    } else if (isOrdered(item.rule) && item.elements.bytes() == sizeOf(item.type)) {
      extrema_.push_back({&item, std::move(places), offset, size, {}, false});
      offset += size + 2 * Int{sizeof(Int)};
    } else {
      folds_.push_back({&item, std::move(places), offset, size});
      offset += size;
    }
  }
  lastValuesOffset_ = offset;
  record_.resize(offset + bytesIn(reductions.lastValues) + 2);
  initial_.resize(offset);
}

void Reducer::runTo(Int iteration) {
  const auto rounds = static_cast<__uint128_t>(iteration), pairs = rounds * (rounds - 1) / 2;
  for (const RunningIndex &index : running_)
    withType(index.item->type, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>)
        storeAs(bytesAt(index.place),
                static_cast<T>(index.start + rounds * index.item->step + pairs * index.item->growth));
    });
}

void Reducer::start() {
  for (RunningIndex &index : running_)
    withType(index.item->type, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>)
        index.start = static_cast<std::uint64_t>(+loadAs<T>(bytesAt(index.place)));
    });
  for (const Extremum &extremum : extrema_) {
    save(extremum.places, &record_[extremum.offset]);
    storeAs(&record_[extremum.offset + extremum.size], std::array{neverSet, neverSet});
  }
  for (const Fold &fold : folds_) {
    const Reduction &item = *fold.item;
    if (!needsIdentity(item.rule)) {
      save(fold.places, initial_.data() + fold.offset);
    } else if (rank_ != reductions_.firstRank) {
      for (Run place : fold.places)
        for (Address at = place.begin; at < place.end; at += sizeOf(item.type))
          storeIdentity(item.rule, item.type, bytesAt(at));
    }
  }
}

void Reducer::beforeChunk(Int first) {
  runTo(first);
  for (Extremum &extremum : extrema_) {
    const Reduction &item = *extremum.item;
    std::byte *value = bytesAt(extremum.places[0].begin);
    // Start from a value that any write will change. In a pipeline, this chunk may come before the one that
    // has set the extreme, and ties then go the other way.
    const bool comesLater = first > loadAs<Int>(&record_[extremum.offset + extremum.size]);
    if (item.rule == Rule::LastIndex)
      storeNonIndex(item.type, value, reductions_.firstIndex + (first - 1) * reductions_.indexStep);
    else
      extremum.blind = comesLater == lastOfEqualsWins(item.rule) && !worsen(item.rule, item.type, value);
    std::copy_n(value, sizeOf(item.type), extremum.startValue.begin());
  }
}

void Reducer::afterChunk(Int first) {
  for (const Extremum &extremum : extrema_) {
    std::byte *best = &record_[extremum.offset];
    if (!sameValue(extremum.item->type, bytesAt(extremum.places[0].begin), extremum.startValue.data()) ||
        (extremum.blind && differs(extremum.places, best))) {
      save(extremum.places, best);
      storeAs(best + extremum.size, first);
    } else {
      restore(extremum.places, best);
      if (extremum.blind) storeAs(best + extremum.size + sizeof(Int), first);
    }
  }
}

std::span<std::byte> Reducer::contribution(Reason failure) {
  for (const Fold &fold : folds_) save(fold.places, record_.data() + fold.offset);
  save(reductions_.lastValues, record_.data() + lastValuesOffset_);
  flagsOf(std::span(record_)) = (reductions_.hasIterations ? hasIterations : std::byte{}) |
                                (rank_ == reductions_.lastRank ? hasLastIteration : std::byte{});
  record_.back() = {};
  if (!reductions_.inDoubt) return record_;
  const auto hasNan = [&](const auto &part) {
    return isExtremeWithNan(*part.item, record_.data() + part.offset);
  };
  if (failure == Reason::None &&
      (std::ranges::any_of(extrema_, hasNan) || std::ranges::any_of(folds_, hasNan)))
    failure = Reason::OrderMatters;
  record_.back() = static_cast<std::byte>(failure);
  return record_;
}

void Reducer::addFailure(std::span<std::byte> contribution, Reason failure) {
  contribution.back() = std::max(contribution.back(), static_cast<std::byte>(failure));
}

void Reducer::mergeExtremum(const Extremum &extremum, std::byte *winner, const std::byte *other) {
  const Reduction &item = *extremum.item;
  const auto [when, unseen] = loadAs<std::array<Int, 2>>(winner + extremum.size);
  const auto [otherWhen, otherUnseen] = loadAs<std::array<Int, 2>>(other + extremum.size);
  const auto isBetter = [&](const std::byte *a, const std::byte *b) {
    return item.rule != Rule::LastIndex && beats(item.rule, item.type, a, b);
  };
  const bool inTurn = (otherWhen > when) == lastOfEqualsWins(item.rule);
  if (otherWhen != neverSet &&
      (when == neverSet || isBetter(other, winner) || (inTurn && !isBetter(winner, other))))
    std::copy_n(other, extremum.size + sizeof(Int), winner);
  storeAs(winner + extremum.size + sizeof(Int), std::max(unseen, otherUnseen));
}

void Reducer::mergeFold(const Fold &fold, std::byte *lower, const std::byte *higher) const {
  const Reduction &item = *fold.item;
  const Int unit = sizeOf(item.type);
  const bool skipsUnchanged = !needsIdentity(item.rule),
             descends = reductions_.firstRank > reductions_.lastRank;
  std::array<std::byte, 2 * sizeof(long double)> spare{};
  for (Int at = fold.offset; at < fold.offset + fold.size; at += unit) {
    const std::byte *later = higher + at;
    if (descends) {
      std::copy_n(lower + at, unit, spare.begin());
      std::copy_n(later, unit, lower + at);
      later = spare.data();
    }
    if (!skipsUnchanged || !sameValue(item.type, later, &initial_[at]))
      combine(item.rule, item.type, lower + at, later);
  }
}

void Reducer::merge(std::span<std::byte> lower, std::span<const std::byte> higher) const {
  if ((flagsOf(lower) & hasIterations) == std::byte{}) {
    std::copy_n(higher.begin(), lastValuesOffset_, lower.begin());
  } else if ((flagsOf(higher) & hasIterations) != std::byte{}) {
    for (const Extremum &extremum : extrema_)
      mergeExtremum(extremum, &lower[extremum.offset], &higher[extremum.offset]);
    for (const Fold &fold : folds_) mergeFold(fold, lower.data(), higher.data());
  }
  if ((flagsOf(higher) & hasLastIteration) != std::byte{})
    std::copy(&higher[lastValuesOffset_], &flagsOf(higher), &lower[lastValuesOffset_]);
  flagsOf(lower) |= flagsOf(higher);
  addFailure(lower, static_cast<Reason>(higher.back()));
}

bool Reducer::finishExtremum(const Extremum &extremum, const std::byte *entry) {
  const Reduction &item = *extremum.item;
  const auto [when, unseen] = loadAs<std::array<Int, 2>>(entry + extremum.size);
  if (when == neverSet) return true;
  restore(extremum.places, entry);
  // What went unseen had the worst value, so it loses to any other.
  return item.companions.empty() || unseen <= when || !isWorst(item.rule, item.type, entry);
}

Reason Reducer::finish(std::span<const std::byte> all) {
  bool certain = true;
  for (const Extremum &extremum : extrema_) certain &= finishExtremum(extremum, &all[extremum.offset]);
  for (const Fold &fold : folds_) restore(fold.places, all.data() + fold.offset);
  runTo(reductions_.iterations);
  restore(reductions_.lastValues, &all[lastValuesOffset_]);
  const auto failure = static_cast<Reason>(all.back());
  return failure == Reason::None && !certain ? Reason::HiddenTie : failure;
}

} // namespace hpdl
