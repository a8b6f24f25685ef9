#include "check/Replicas.h"

#include "evaluate/Scalar.h"

namespace hpdl::check {
namespace {

/// Padding and unset local arrays hold leftovers, so only what is known to be numbers is compared.
bool isCompared(const Use &use, const Block &block, Moment moment) {
  const Access &access = *use.access;
  if ((access.width != 4 && access.width != 8) || access.amidPointers) return false;
  const bool certain = access.must && use.pattern.exact();
  if (moment == Moment::After) return certain && (access.verb == Verb::Write || access.verb == Verb::Reduce);
  const bool startsZeroed = block.storage == Storage::Heap || block.storage == Storage::Static;
  return access.verb == Verb::Read &&
         (certain || (startsZeroed && (use.pattern.exact() || use.pattern.lattice() == access.width)));
}

/// Calls `visit` with the address and value of each four bytes. Halves of pointers count as 0.
void forEachWord(const Region &region, const auto &visit) {
  for (const Run run : region.runs())
    for (Address at = (run.begin + 3) & -4; at + 4 <= run.end; at += 4) {
      const Address pair = at & -8;
      const bool inside = pair >= run.begin && pair + 8 <= run.end;
      const Int whole = inside ? loadAs<Int>(bytesAt(pair)) : 0;
      visit(at, whole >> 40 != 0 && CheckedMemory::looksLikePointer(whole)
                    ? 0
                    : loadAs<std::uint32_t>(bytesAt(at)));
    }
}

/// The lowest rank whose value is not rank 0's, or 0.
int firstToDiffer(Communicator &comm, std::uint64_t mine) {
  const std::vector<std::uint64_t> all = comm.fromAll(mine);
  const auto other = std::ranges::find_if(all, [&](std::uint64_t value) { return value != all[0]; });
  return other == all.end() ? 0 : static_cast<int>(other - all.begin());
}

[[noreturn]] void report(Communicator &comm, const Subject &subject, int rank, const std::string &what,
                         const std::string &when) {
  if (comm.rank() == rank) subject.fail(what + " differs between ranks 0 and " + std::to_string(rank) + when);
  for (;;) comm.barrier(); // That rank ends the job.
}

} // namespace

void compareReplicas(Communicator &comm, const Subject &subject, Moment moment) {
  comm.step({subject.footprint.file.c_str(), subject.footprint.line});
  const std::vector<Use> &uses = subject.uses.all();
  const Region set =
      moment == Moment::Before
          ? subject.addresses(
                uses,
                [&](const Use &use) { return writes(use) && subject.blockOf(use).storage != Storage::Heap; })
          : Region();

  // In the order of the footprint, since that of addresses differs between ranks.
  std::vector<Region> regions;
  std::uint64_t shape = mixHash(subject.counts[0], subject.counts[1], subject.counts[2]), hash = 0;
  for (const Use &use : uses)
    if (isCompared(use, subject.blockOf(use), moment)) {
      regions.push_back(subject.addresses({use}, [](const Use &) { return true; }) - set);
      shape = mixHash(shape, regions.back().bytes());
      forEachWord(regions.back(), [&](Address, std::uint32_t word) { hash = mixHash(hash, word); });
    }
  const int rank = firstToDiffer(comm, mixHash(shape, hash));
  if (rank == 0) return;
  if (const int other = firstToDiffer(comm, shape); other != 0)
    report(comm, subject, other, "a bound or an index of this loop", "");

  std::vector<std::uint32_t> words;
  for (const Region &region : regions)
    forEachWord(region, [&](Address, std::uint32_t word) { words.push_back(word); });
  comm.broadcast(std::as_writable_bytes(std::span(words)), 0);
  std::string where;
  auto theirs = words.begin();
  for (const Region &region : regions)
    forEachWord(region, [&](Address at, std::uint32_t word) {
      if (*theirs++ != word && where.empty()) where = subject.place(at);
    });
  report(comm, subject, rank, where,
         moment == Moment::Before ? " before the loop"
                                  : " after the loop, so something that it reads does too");
}

} // namespace hpdl::check
