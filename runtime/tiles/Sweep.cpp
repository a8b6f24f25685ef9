#include "tiles/Sweep.h"

#include "plan/Plan.h"
#include "plan/Uses.h"

namespace hpdl::tiles {
namespace {

/// Iterations at each end that are looked at singly, since boundary conditions bend their subscripts.
constexpr Int edgeLength = 4;
/// Rows that were allocated one by one are not followed.
constexpr std::size_t mostBlocks = 64;

/// In iteration t, the value less t * `slope` lies in `rest`.
struct Line {
  Int slope = 0;
  Run rest;
};

Line operator+(Line a, Line b) {
  return {a.slope + b.slope, {a.rest.begin + b.rest.begin, a.rest.end + b.rest.end - 1}};
}

Line operator*(Line line, Int factor) {
  const Int first = line.rest.begin * factor, last = (line.rest.end - 1) * factor;
  return {line.slope * factor, {std::min(first, last), std::max(first, last) + 1}};
}

/// Nothing if there are no values, or if they are so large that sums of them could overflow.
std::optional<Run> extentOf(const Values &values) {
  constexpr Int far = Int{1} << 48;
  if (values.empty() || values.low() < -far || values.high() > far) return std::nullopt;
  return Run{values.low(), values.high() + 1};
}

class Tracer {
public:
  Tracer(Evaluator &evaluator, const Uses &uses, const Counts &counts)
      : evaluator_(evaluator), uses_(uses), counts_(counts) {
    const Int edge = std::clamp<Int>((counts[0] - 2) / 2, 0, edgeLength);
    interior_ = {edge, counts[0] - edge};
  }

  /// Where the access goes, in bytes of its allocation, away from the ends of the loop.
  std::optional<Line> interiorOf(const Access &access, const Block &block) {
    const auto pointer = pointerLine(access), offset = lineOf(access.offset);
    if (!pointer || !offset || interior_.size() < 2) return std::nullopt;
    return *pointer + *offset + Line{0, {-block.start, access.width - block.start}};
  }

  bool staysAtTheEnds(const Access &access) { return evaluator_.reach(access, over(interior_)).empty(); }

  /// Widens the line to hold what the iterations at the ends do.
  std::optional<Line> withEnds(const Access &access, Line line) {
    for (Run end : {Run{0, interior_.begin}, Run{interior_.end, counts_[0]}})
      for (Int t = end.begin; t < end.end; ++t)
        for (const Reach &reach : evaluator_.reach(access, over({t, t + 1})))
          for (Address pointer : reach.pointers.addresses) {
            const auto target = uses_.target(access, pointer);
            const auto offsets = extentOf(reach.offsets);
            if (!target || !offsets) return std::nullopt;
            const Int shift = target->second - line.slope * t;
            line.rest = line.rest.joined({offsets->begin + shift, offsets->end - 1 + access.width + shift});
          }
    return line;
  }

private:
  Iterations over(Run run) const {
    Iterations iterations = allIterations({run.size(), counts_[1], counts_[2]});
    iterations[0].base = run.begin;
    return iterations;
  }

  std::optional<Run> extent(Expr expr) { return extentOf(evaluator_.integers(expr, over(interior_))); }

  /// One pointer, or a table's pointers to evenly spaced rows.
  std::optional<Line> pointerLine(const Access &access) {
    const Pointers pointers = evaluator_.pointers(access.pointer, over(interior_));
    const std::vector<Address> &rows = pointers.addresses;
    if (pointers.unknown || rows.empty()) return std::nullopt;
    if (rows.size() == 1) return Line{0, {rows[0], rows[0] + 1}};
    const Node &node = evaluator_.footprint().nodes[access.pointer];
    if (node.op != Op::LoadPointer || evaluator_.pointers(node.a, over(interior_)).addresses.size() != 1)
      return std::nullopt;
    const auto entry = lineOf(node.b);
    const Int slope = rows[1] - rows[0];
    if (!entry || entry->slope != sizeof(Address) || entry->rest.size() != 1 ||
        std::ssize(rows) != interior_.size() ||
        std::ranges::adjacent_find(rows, [&](Address a, Address b) { return b - a != slope; }) != rows.end())
      return std::nullopt;
    const Address first = rows[0] - slope * interior_.begin;
    return Line{slope, {first, first + 1}};
  }

  /// The operand whose value a node always has, if there is one.
  Expr passedOn(const Node &node, Run own) {
    const auto a = extent(node.a);
    if (!a) return noExpr;
    if (node.op == Op::Wrap) return *a == own ? node.a : noExpr;
    if (node.op == Op::Select) return !a->holds(0) ? node.b : a->size() == 1 ? node.c : noExpr;
    const auto b = extent(node.b);
    if (!b || (*a & *b).size() > 1 || (a->end - 1 > b->begin && b->end - 1 > a->begin)) return noExpr;
    return (a->end - 1 <= b->begin) == (node.op == Op::Min) ? node.a : node.b;
  }

  std::optional<Line> lineOf(Expr expr) {
    const Node &node = evaluator_.footprint().nodes[expr];
    const auto own = extent(expr);
    if (!own) return std::nullopt;
    const Line level{0, *own};
    if ((node.loops & 1U) == 0) return level;
    switch (node.op) {
    case Op::Iteration: return Line{1, {0, 1}};
    case Op::Wrap:
    case Op::Select:
    case Op::Min:
    case Op::Max: {
      const Expr operand = passedOn(node, *own);
      return operand == noExpr ? level : lineOf(operand);
    }
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Range: {
      const auto a = lineOf(node.a), b = lineOf(node.b);
      return a && b ? combine(node.op, *a, *b).value_or(level) : level;
    }
    default: return level;
    }
  }

  static std::optional<Line> combine(Op op, Line a, Line b) {
    if (op == Op::Add || op == Op::Subtract) return a + b * (op == Op::Add ? 1 : -1);
    if (op == Op::Range)
      return a.slope == b.slope ? std::optional(Line{a.slope, a.rest.joined(b.rest)}) : std::nullopt;
    if (a.slope == 0) std::swap(a, b);
    return b.slope == 0 && b.rest.size() == 1 ? std::optional(a * b.rest.begin) : std::nullopt;
  }

  Evaluator &evaluator_;
  const Uses &uses_;
  Counts counts_;
  Run interior_;
};

void add(Sweep &sweep, const Band &band) {
  if (!maySpread(band.block)) return;
  for (Band &known : sweep.bands)
    if (known.meets(band) && std::tuple(known.stride, known.reads, known.writes, known.moves) ==
                                 std::tuple(band.stride, band.reads, band.writes, band.moves)) {
      known.hull = known.hull.joined(band.hull);
      known.row = known.row.joined(band.row);
      return;
    }
  sweep.bands.push_back(band);
}

/// By access and block, in the footprint's order.
using Bands = std::map<std::pair<const Access *, int>, Band>;

void findStrides(Bands &bands, Tracer &tracer) {
  std::map<const Access *, int> blocks;
  for (const auto &[key, band] : bands) ++blocks[key.first];
  std::map<int, Int> strides;
  // What happens only at the ends fits any stride, so it comes second and takes that of the other accesses.
  for (const bool atTheEnds : {false, true})
    for (auto &[key, band] : bands) {
      const auto &[access, block] = key;
      if (!band.moves || blocks[access] > 1 || tracer.staysAtTheEnds(*access) != atTheEnds) continue;
      auto line = atTheEnds ? Line{strides[block], {}} : tracer.interiorOf(*access, band.block);
      if (line && line->slope > 0) line = tracer.withEnds(*access, *line);
      if (!line || line->slope <= 0) continue;
      strides[block] = band.stride = line->slope;
      band.row = line->rest;
    }
}

/// Whether the bytes can be left with their homes, with no merging.
bool writesPlainly(const Use &use, const Block &block) {
  return isWrite(*use.access) && maySpread(block) && !use.pattern.unbounded() && !use.access->amidPointers;
}

Sweep refused(Obstacle obstacle) {
  Sweep sweep;
  sweep.obstacle = std::move(obstacle);
  return sweep;
}

} // namespace

Sweep describe(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
               Memory &memory) {
  Sweep sweep;
  if (std::ranges::min(counts) <= 0) return sweep;
  const bool isLoop = footprint.kind == Footprint::Kind::Independent;
  Evaluator evaluator(footprint, arguments, memory);
  const Uses uses(evaluator, allIterations(counts));
  evaluator.stopFetching();
  if (footprint.anything || footprint.effects || !uses.unplaced().empty() || uses.altersOwnLoads() ||
      (isLoop && uses.writesAnywhere()))
    return refused({Reason::UnboundedSweep});
  if (uses.blocks().size() > mostBlocks) return refused({Reason::SeparateRows});

  Bands bands;
  std::map<int, std::vector<const Use *>> writes;
  for (const Use &use : uses.all()) {
    const Access &access = *use.access;
    Band &band = bands[{&access, use.block}];
    band.access = &access;
    band.block = uses.blocks()[use.block];
    band.hull = band.hull.joined(use.pattern.hull());
    band.writes = isLoop && access.verb != Verb::Read;
    band.reads = !band.writes || access.verb == Verb::Update;
    for (Expr part : {access.pointer, access.offset, access.when})
      band.moves = band.moves || (part != noExpr && footprint.nodes[part].loops != 0);
    if (band.writes && !writesPlainly(use, band.block)) return refused({Reason::NotPlainData, band.name()});
    if (band.writes) writes[use.block].push_back(&use);
  }
  if (isLoop) {
    sweep.counts = counts;
    Tracer tracer(evaluator, uses, counts);
    findStrides(bands, tracer);
  }
  for (const auto &[key, band] : bands) {
    if (band.writes && band.stride == 0) return refused({Reason::UnsteadyWrite, band.name()});
    add(sweep, band);
  }
  for (const auto &[block, some] : writes) sweep.written.emplace_back(uses.blocks()[block], regionOf(some));
  const Region loaded = evaluator.loaded();
  for (Run run : loaded.runs())
    if (const auto block = memory.find(run.begin))
      add(sweep, {*block, {run.begin - block->start, run.end - block->start}, 0, {}, true});
  return sweep;
}

} // namespace hpdl::tiles
