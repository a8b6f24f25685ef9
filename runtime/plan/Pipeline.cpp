// Cuts an `ordered` nest into stages, and finds what each rank hands to the later ones after each.
#include "plan/Dependences.h"
#include "plan/PlanBuilder.h"

#include <charconv>
#include <cmath>
#include <cstdlib>

namespace hpdl {
namespace {

using Bytes = AffineAccesses::Bytes;

Bytes operator&(const Bytes &a, const Bytes &b) {
  Bytes both;
  for (const auto &[block, region] : a)
    if (const auto other = b.find(block); other != b.end())
      if (Region common = region & other->second; !common.empty()) both[block] = std::move(common);
  return both;
}

std::optional<Int> forcedWidth() {
  const char *value = std::getenv("HPDL_PIPELINE_WIDTH");
  const std::string_view text = value == nullptr ? "" : value;
  if (text.empty()) return std::nullopt;
  Int width = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), width);
  if (error != std::errc() || end != text.end() || width <= 0)
    fail({}, "HPDL_PIPELINE_WIDTH must be a positive number of iterations");
  return width;
}

/// With s stages on p ranks, a rank waits for p - 1 of them, and sends s messages. The bytes that the loop
/// touches stand in for its work.
Int chooseWidth(const PlanBuilder &builder, Int ranks) {
  // A message takes about as long as to work on the first number of bytes. A piece of a row that is shorter
  // than the second is slow to fetch from memory.
  constexpr double bytesPerMessage = 16 << 10, shortestPiece = 1 << 10, stagesPerRank = 24;
  if (const auto forced = forcedWidth()) return std::min(*forced, builder.counts[1]);
  double bytes = 1;
  for (const BlockPlan &block : builder.blocks) bytes += static_cast<double>(regionOf(block.uses).bytes());
  const auto waiting = static_cast<double>(ranks - 1);
  const double stages =
      std::min({std::sqrt(waiting * bytes / (waiting + 1) / bytesPerMessage),
                bytes / static_cast<double>(builder.counts[0]) / shortestPiece, stagesPerRank * waiting});
  return ceilDiv(builder.counts[1], std::max<Int>(std::llround(stages), 1));
}

class Handovers {
public:
  Handovers(PlanBuilder &builder, AffineAccesses &accesses, Int reach)
      : builder_(builder), accesses_(accesses), pipeline_(*builder.plan.pipeline), reach_(reach) {}

  struct Share {
    int rank;
    Run rows;
  };

  /// What `from` writes and the later rank `to` touches goes there after the last stage that writes it.
  void passOn(const Share &from, const Share &to) {
    const Run rows = near(from, to);
    if (rows.empty()) return;
    Bytes wanted = whole(rows, true) & whole(near(to, from), false) & currentOn(from);
    std::map<Int, Bytes> byStage;
    collect(rows, wanted, byStage);
    for (const auto &[stage, bytes] : byStage) add(stage, from, to, bytes);
  }

  /// Where `from` overwrites what the earlier rank `to` has written or been sent, that gets the last value.
  /// The results are then delivered as if all the ranks had written that value.
  void passBack(const Share &from, const Share &to) {
    const Run rows = near(to, from);
    if (rows.empty()) return;
    const Bytes changed = whole(rows, false) & whole({from.rows.begin - reach_, to.rows.end}, true);
    add(noHigh, from, to, whole(near(from, to), true) & changed & currentOn(from));
  }

private:
  /// The rows of one share that may meet those of another.
  Run near(const Share &share, const Share &other) const {
    return share.rows & Run{other.rows.begin - reach_, other.rows.end + reach_};
  }

  Bytes whole(Run rows, bool writesOnly) {
    return accesses_.bytesIn({rows, Run{0, pipeline_.columns}}, writesOnly);
  }

  /// What the rank may write as the rest of the plan sees it, and so has fetched or is sure to set.
  const Bytes &currentOn(const Share &share) {
    const auto [known, isNew] = current_.try_emplace(share.rank);
    if (isNew)
      for (const Use &use : builder_.uses.of(builder_.plan.schedule->iterationsOf(share.rank),
                                             [](const Access &one) { return one.verb == Verb::Write; }))
        known->second[use.block] |= use.pattern.region();
    return known->second;
  }

  /// Takes the wanted bytes that these rows write, and gives each to the last stage that writes it.
  void collect(Run rows, Bytes &wanted, std::map<Int, Bytes> &byStage) {
    if (wanted.empty() || (whole(rows, true) & wanted).empty()) return;
    if (pipeline_.skew > 0 && rows.size() > 1) {
      const Int middle = rows.begin + rows.size() / 2;
      collect({middle, rows.end}, wanted, byStage);
      return collect({rows.begin, middle}, wanted, byStage);
    }
    const Run stages = pipeline_.stagesOf(rows);
    for (Int stage = stages.end - 1; stage >= stages.begin; --stage)
      for (const auto &[block, region] :
           accesses_.bytesIn({rows, pipeline_.columnsOf(stage, rows.begin)}, true) & wanted) {
        byStage[stage][block] |= region;
        wanted[block] -= region;
        if (wanted[block].empty()) wanted.erase(block);
      }
  }

  void add(Int stage, const Share &from, const Share &to, const Bytes &bytes) {
    if (bytes.empty()) return;
    Transfers &transfers = pipeline_.handovers.emplace_back(stage, Transfers()).transfers;
    for (const auto &[block, region] : bytes)
      if (from.rank == builder_.ranks.me)
        transfers.send(to.rank, builder_.blocks[block].block.start, region);
      else
        transfers.receive(from.rank, builder_.blocks[block].block.start, region);
  }

  PlanBuilder &builder_;
  AffineAccesses &accesses_;
  PipelinePlan &pipeline_;
  Int reach_;
  std::map<int, Bytes> current_;
};

} // namespace

void planPipeline(PlanBuilder &builder, AffineAccesses &accesses, const Dependences &dependences) {
  // With a steeper skew, a row could hardly start before the one above it has ended.
  if (dependences.skew > std::max<Int>(16, builder.counts[1] / 8))
    return builder.refuse(*dependences.steepest, Reason::LongDistance);
  if (dependences.spoiltRead != nullptr) return builder.refuse(*dependences.spoiltRead, Reason::SpoiltRead);

  const Schedule &schedule = *builder.plan.schedule;
  PipelinePlan &pipeline = builder.plan.pipeline.emplace();
  pipeline.columns = builder.counts[1];
  pipeline.skew = dependences.skew;
  pipeline.width =
      std::max(chooseWidth(builder, std::abs(schedule.lastRank() - schedule.firstRank()) + 1), pipeline.skew);
  builder.plan.digest = mixHash(builder.plan.digest, pipeline.width, pipeline.skew);

  Chunk mine{};
  if (!schedule.advance(builder.ranks.me, mine)) return;
  // Only the ranks within reach matter.
  const Distribution &outer = builder.distributions[0];
  const Run near =
      Run{mine[0].begin - dependences.rows, mine[0].end + dependences.rows} & Run{0, builder.counts[0]};
  std::vector<Handovers::Share> shares;
  for (Int row = near.begin; row < near.end; row = shares.back().rows.end) {
    const int rank = outer.owner(row) * outer.rankStride;
    Chunk chunk{};
    HPDL_ASSERT(schedule.advance(rank, chunk) && chunk[0].holds(row));
    shares.push_back({rank, chunk[0]});
  }
  const auto me = std::ranges::find(shares, builder.ranks.me, &Handovers::Share::rank);
  pipeline.rows = me->rows;
  // Within a stage, all ranks take the messages by sender and then by receiver.
  Handovers handovers(builder, accesses, dependences.rows);
  for (auto other = shares.begin(); other != shares.end(); ++other)
    if (other != me) handovers.passOn(*std::min(other, me), *std::max(other, me));
  for (auto other = shares.begin(); other != shares.end() && dependences.rewrites; ++other)
    if (other != me) handovers.passBack(*std::max(other, me), *std::min(other, me));
  std::ranges::stable_sort(pipeline.handovers, {}, &PipelinePlan::Handover::stage);
}

} // namespace hpdl
