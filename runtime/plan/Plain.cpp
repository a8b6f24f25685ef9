// Replicated code. What it looks at becomes current on every rank. What it only overwrites is not fetched,
// and what it only copies has to be right at the home of the copy alone.
#include "plan/PlanBuilder.h"
#include "plan/Transforms.h"

namespace hpdl {
namespace {

/// By block.
using Regions = std::map<int, Region>;

struct Copy {
  int from, to;
  Region source;
  Int distance;
};

class Fetches {
public:
  Fetches(const Footprint &footprint, const Uses &uses, Ranks ranks, Store &store)
      : uses_(uses), ranks_(ranks), store_(store) {
    const bool runsToEnd = footprint.kind == Footprint::Kind::Plain && !footprint.throws;
    std::map<int, std::vector<const Use *>> looks, writes;
    for (const Use &use : uses.all()) {
      if (!maySpread(uses.blocks()[use.block]) || (use.access->copied && addCopy(use))) continue;
      (runsToEnd && use.surelyWrites() ? writes : looks)[use.block].push_back(&use);
    }
    const auto regionIn = [&](int block, const std::vector<const Use *> &some) {
      return regionOf(some, copies_.empty() ? stateOf(block).stale.hull() : Run{0, noHigh});
    };
    for (const auto &[block, some] : looks) looked_[block] = regionIn(block, some);
    for (const auto &[block, some] : writes) written_[block] = regionIn(block, some);
  }

  void plan(Plan &plan) {
    std::optional<std::vector<Regions>> needs = planCopies(plan);
    if (!needs) {
      plan.before = {};
      changed_.clear();
      tainted_.clear();
      for (const Copy &copy : copies_) looked_[copy.from] |= copy.source;
      gatherAll(looked_, plan);
    }
    for (int rank = 0; needs && rank < std::ssize(*needs); ++rank)
      for (const auto &[block, region] : (*needs)[rank]) {
        if (rank == ranks_.me)
          borrow(uses_.blocks()[block], change(block), region, plan.before);
        else
          lend(uses_.blocks()[block], change(block), rank, region, plan.before);
      }
    for (const auto &[block, region] : written_) {
      if (!region.overlaps(stateOf(block).stale) && tainted_[block].empty()) continue;
      State &state = change(block);
      state.stale = (state.stale - region) | tainted_[block];
      state.dropCopies(region);
      plan.digest = mixHash(plan.digest, state.stale.hash());
    }
    for (auto &[block, state] : changed_) plan.changes.emplace_back(uses_.blocks()[block], std::move(state));
  }

private:
  const State &stateOf(int block) const {
    const auto known = changed_.find(block);
    return known != changed_.end() ? known->second : store_.state(uses_.blocks()[block]);
  }
  /// Every rank calls this for the same blocks, so that all of them have changes or none has.
  State &change(int block) { return changed_.try_emplace(block, stateOf(block)).first->second; }

  bool addCopy(const Use &read) {
    const auto reads = std::ranges::equal_range(uses_.all(), read.access, {}, &Use::access),
               writes = std::ranges::equal_range(uses_.all(), read.access + 1, {}, &Use::access);
    if (reads.size() != 1 || writes.size() != 1 || !read.pattern.exact() || !writes[0].surelyWrites() ||
        !maySpread(uses_.blocks()[writes[0].block]))
      return false;
    Copy copy{read.block, writes[0].block, read.pattern.region(),
              writes[0].pattern.hull().begin - read.pattern.hull().begin};
    if (copy.source.shifted(copy.distance) != writes[0].pattern.region()) return false;
    copies_.push_back(std::move(copy));
    return true;
  }

  /// The order of the copies is not known, so each may pass on what any has written. Nothing if that goes on
  /// and on, as when an array is shifted.
  std::optional<Regions> closure(Regions regions, const auto &step) const {
    for (std::size_t round = 0; round <= copies_.size(); ++round) {
      bool grew = false;
      for (const Copy &copy : copies_) {
        const auto [block, more] = step(copy, regions);
        grew = grew || !regions[block].covers(more);
        regions[block] |= more;
      }
      if (!grew) return regions;
    }
    return std::nullopt;
  }

  /// Adds the bytes whose values may get into these.
  std::optional<Regions> withSources(Regions regions) const {
    return closure(std::move(regions), [](const Copy &copy, Regions &known) {
      return std::pair{copy.from, known[copy.to].shifted(-copy.distance) & copy.source};
    });
  }

  void gatherAll(const Regions &regions, Plan &plan) {
    for (const auto &[block, region] : regions)
      if (const Region touched = region & stateOf(block).stale; !touched.empty()) {
        plan.digest = mixHash(plan.digest, touched.hash());
        gather(uses_.blocks()[block], change(block), touched, ranks_, plan.before);
        plan.before.mayBeAllgather = true;
      }
  }

  /// A copy that has no home gets that of its source.
  void inheritHomes(const Copy &copy) {
    const std::shared_ptr<const Layout> layout = stateOf(copy.to).layout;
    const Region wanted = (tainted_[copy.to] & copy.source.shifted(copy.distance)) - layout->covered();
    if (wanted.empty()) return;
    const Region homeless = Region(wanted.hull()) - layout->covered();
    std::vector<Piece> pieces = layout->pieces();
    for (Piece piece : stateOf(copy.from).layout->pieces()) {
      piece.origin += copy.distance;
      piece.inferred = true;
      const Region taken = homeless & Region(piece.bytes).shifted(copy.distance);
      for (const Run run : taken.runs()) pieces.emplace_back(piece).bytes = run;
    }
    change(copy.to).layout = std::make_shared<const Layout>(simplified(std::move(pieces)), ranks_.me);
  }

  /// Returns what each rank needs for the copies whose home it is, or nothing if all need everything.
  std::optional<std::vector<Regions>> planCopies(Plan &plan) {
    const auto looked = withSources(looked_);
    if (!looked) return std::nullopt;
    gatherAll(*looked, plan);
    const auto tainted = closure({}, [&](const Copy &copy, Regions &known) {
      return std::pair{copy.to,
                       ((stateOf(copy.from).stale | known[copy.from]) & copy.source).shifted(copy.distance)};
    });
    if (!tainted) return std::nullopt;
    tainted_ = *tainted;
    std::erase_if(tainted_, [](const auto &entry) { return entry.second.empty(); });
    std::vector<Regions> needs(tainted_.empty() ? 0 : ranks_.size);
    for (std::size_t round = 0; round < copies_.size() && !needs.empty(); ++round)
      for (const Copy &copy : copies_) inheritHomes(copy);
    for (const auto &[block, region] : tainted_)
      if (!stateOf(block).layout->covered().covers(region)) return std::nullopt;

    for (int rank = 0; rank < std::ssize(needs); ++rank) {
      Regions sources;
      for (const Copy &copy : copies_) {
        const Region &region = tainted_[copy.to];
        const Region own = region & stateOf(copy.to).layout->ownedBy(rank, region.hull());
        sources[copy.from] |= own.shifted(-copy.distance) & copy.source;
      }
      const auto all = withSources(std::move(sources));
      if (!all) return std::nullopt;
      needs[rank] = *all;
    }
    return needs;
  }

  const Uses &uses_;
  Ranks ranks_;
  Store &store_;
  std::vector<Copy> copies_;
  Regions looked_, written_;
  /// What may get a value that some ranks lack.
  Regions tainted_;
  std::map<int, State> changed_;
};

} // namespace

void planFetches(const Footprint &footprint, const Uses &uses, Ranks ranks, Store &store, Plan &plan) {
  Fetches(footprint, uses, ranks, store).plan(plan);
}

Plan planReplicated(const Footprint &written, std::span<const Int> arguments, const Counts &counts,
                    Ranks ranks, Store &store) {
  Plan plan;
  const auto flat = flattenRows(written, arguments, counts, store);
  Evaluator evaluator = flat ? flat->evaluator(store) : Evaluator(written, arguments, store);
  const Footprint &footprint = evaluator.footprint();
  // Small allocations are never spread, so to know them all only spares this code the closing of the data.
  evaluator.limitRecords(Evaluator::fewRecords);
  const Uses uses(evaluator, allIterations(counts));
  if ((!uses.unplaced().empty() && store.anySpreadIn(uses.unplaced())) || uses.altersOwnLoads() ||
      (footprint.kind == Footprint::Kind::Plain && sharesTransform(evaluator, uses, store))) {
    plan.obstacle = {Reason::UnboundedAccess};
    return plan;
  }
  plan.streams = streamsOf(evaluator);
  planFetches(footprint, uses, ranks, store, plan);
  return plan;
}

} // namespace hpdl
