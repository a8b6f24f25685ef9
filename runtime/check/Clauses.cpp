#include "check/Clauses.h"

#include "evaluate/Scalar.h"
#include "plan/Plan.h"

namespace hpdl::check {
namespace {

constexpr Int margin = 64, evaluationsPerDoubling = 1024;

} // namespace

Clauses::Clauses(Subject &subject, Probe &probe, Int &evaluations)
    : subject_(subject), probe_(probe), evaluations_(evaluations) {
  probe.low = 0;
  probe.high = noHigh;
  std::vector<Run> blocks;
  for (const Block &block : subject.uses.blocks())
    if (block.storage != Storage::Unknown) blocks.push_back(block.addresses());
  for (const Variable &variable : subject.footprint.variables) {
    const Address start = subject.arguments[variable.argument];
    blocks.push_back({start, start + subject.arguments[variable.argument + 1]});
  }
  named_ = Region(std::move(blocks));
  untouched_ = Snapshot(named_ - subject.addresses(subject.uses.all(), writes));
}

void Clauses::beginGroup(Int outer) {
  endGroup();
  const Int length = Int{1} << std::min<Int>(evaluations_++ / evaluationsPerDoubling, 30);
  group_ = {outer, std::min(outer + length, subject_.counts[0])};
  const Iterations some = iterationsIn(group_, subject_.counts);
  const std::vector<Use> uses = subject_.uses.of({&some, 1}, [](const Access &) { return true; });
  readable_ = subject_.addresses(uses, [](const Use &) { return true; });
  writable_ = subject_.addresses(uses, writes);
  for (auto &permits : probe_.permits) std::ranges::fill(permits, Probe::Permit{});

  std::vector<Run> around;
  for (const Run run : writable_.runs())
    around.push_back(Run{run.begin - margin, run.end + margin} & named_.runAround(run.begin));
  margins_ = Snapshot(Region(std::move(around)) - writable_);
}

void Clauses::endGroup() {
  const auto changed = margins_.firstChange();
  if (!changed) return;
  const Int inner = subject_.counts[1] * subject_.counts[2];
  subject_.fail(subject_.iteration(group_.begin * inner + 1) + (group_.size() > 1 ? " or a later one" : "") +
                " writes " + subject_.place(*changed) + ", which is outside its 'writes'");
}

void Clauses::finish() {
  endGroup();
  if (const auto changed = untouched_.firstChange())
    subject_.fail("a call writes " + subject_.place(*changed) + ", which is outside the 'writes'");
}

/// All else is the same on every rank, so that no clause needs to name it.
bool Clauses::mayBeStale(const Block &block, Run addresses) const {
  if (block.size < smallestSpread || block.storage == Storage::Object) return false;
  if (!named_.overlaps(block.addresses()) && subject_.known.written(block) == nullptr) return false;
  if (addresses.size() != sizeof(Address)) return true;
  const auto value = loadAs<Int>(bytesAt(addresses.begin));
  // A table of rows may have taken the place of a freed array.
  return !CheckedMemory::looksLikePointer(value) && (value != 0 || named_.overlaps(block.addresses()));
}

Run Clauses::allowedFrom(Address at, Run addresses, bool write) const {
  constexpr Int chunk = Int{1} << chunkShift, step = 8;
  if (!write && subject_.footprint.anything) return {0, noHigh};
  if (const Run run = (write ? writable_ : readable_).runAround(at); !run.empty()) return run;
  if (const auto block = subject_.blockAt(at)) {
    if (write || mayBeStale(*block, addresses)) return {};
    return named_.overlaps(block->addresses()) ? addresses : block->addresses();
  }
  // The iteration's own memory: take as much of this chunk as is like it.
  const auto isOwn = [&](Address from) {
    return !named_.overlaps(Run{from, from + step}) && !subject_.known.find(from);
  };
  Run own{at & -step, (at & -step) + step};
  if (!isOwn(own.begin)) return {at, at + 1};
  while (own.begin % chunk != 0 && isOwn(own.begin - step)) own.begin -= step;
  while (own.end % chunk != 0 && isOwn(own.end)) own.end += step;
  return own;
}

void Clauses::access(Run addresses, bool write) {
  for (Address at = addresses.begin; at < addresses.end;) {
    Probe::Permit &permit = probe_.permitFor(at, write);
    if (at < permit.begin || at >= permit.end) {
      const Run run = allowedFrom(at, addresses, write);
      if (run.empty())
        subject_.fail(subject_.iteration(probe_.now) + (write ? " writes " : " reads ") + subject_.place(at) +
                      ", which is outside its " + (write ? "'writes'" : "'reads'"));
      permit = {run.begin, run.end};
    }
    at = permit.end;
  }
}

} // namespace hpdl::check
