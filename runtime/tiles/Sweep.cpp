#include "tiles/Sweep.h"

#include "evaluate/Scalar.h"
#include "geometry/Pattern.h"
#include "plan/Uses.h"
#include "platform/Process.h"
#include "tiles/Line.h"

namespace hpdl::tiles {
namespace {

/// Iterations at each end that are looked at singly, since boundary conditions bend their subscripts.
constexpr Int edgeLength = 4;

/// Where the offsets of an access count from.
struct Origin {
  int grid;
  Int offset, size;
};

void add(std::vector<Band> &bands, const Band &band) {
  if (band.hull.empty()) return;
  for (Band &known : bands)
    if (known.meets(band) && std::tuple(known.iterations, known.stride, known.reads, known.writes) ==
                                 std::tuple(band.iterations, band.stride, band.reads, band.writes)) {
      known.hull = known.hull.joined(band.hull);
      known.row = known.row.joined(band.row);
      if (known.columnStride != band.columnStride) known.columnStride = 0;
      if (known.columnStride == 0) return;
      const Int shift =
          floorDiv(known.column.begin - band.column.begin + band.stride / 2, band.stride) * band.stride;
      known.column = known.column.joined({band.column.begin + shift, band.column.end + shift});
      return;
    }
  bands.push_back(band);
}

class Describer {
public:
  Describer(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts, Grids &grids)
      : original_(footprint), footprint_(footprint), arguments_(arguments), counts_(counts), grids_(grids) {}

  Sweep describe() {
    sweep_.isLoop = !original_.indices.empty();
    if (std::ranges::min(counts_) <= 0) return std::move(sweep_);
    sweep_.counts = counts_;
    sweep_.unasserted = original_.kind == Footprint::Kind::Plain || original_.unasserted ||
                        std::ranges::any_of(original_.accesses, &Access::unvouched) ||
                        (original_.team != noExpr && arguments_[original_.nodes[original_.team].value] <= 1);
    if (original_.anything || original_.effects) sweep_.obstacle = {Reason::UnboundedSweep};
    for (std::size_t k = 0; k < original_.accesses.size() && !sweep_.obstacle; ++k) {
      const Access &access = original_.accesses[k];
      if (access.verb == Verb::Reduce)
        sweep_.reduces = true;
      else if (!addAccess(access))
        sweep_.obstacle = {Reason::NotPlainData, quote(access.text)};
    }
    sweep_.loads = grids_.takeLoads();
    for (const Grids::Load &load : sweep_.loads)
      if (const auto block = grids_.find(load.address)) {
        const Int offset = load.address - block->start;
        add(sweep_.looks, {grids_.gridOf(*block), sweep_.all(), {offset, offset + std::ssize(load.bytes)}});
      }
    return std::move(sweep_);
  }

private:
  Iterations over(Run run) const { return iterationsIn(run, counts_); }

  Values offsetsOf(const Access &access, Run run) {
    Values offsets;
    for (const Reach &reach : evaluator_->reach(access, over(run))) offsets.unite(reach.offsets);
    return offsets;
  }

  /// Adds nodes that give `offset` plus `factor` times the number of an entry in a table.
  Expr throughTable(Expr entry, Int factor, Expr offset) {
    const auto node = [&](Op op, Expr a, Expr b) { return footprint_.add({.op = op, .a = a, .b = b}); };
    const Expr number = node(Op::Div, entry, footprint_.number(pointerSize));
    const Expr sum = node(Op::Add, node(Op::Multiply, number, footprint_.number(factor)), offset);
    evaluator_.emplace(footprint_, arguments_, grids_);
    return sum;
  }

  std::optional<Origin> originIn(Address pointer, Expr expr, const Values &offsets, Int width) {
    const auto block = evaluator_->targetOf(expr, pointer, offsets, width).only();
    if (!block) return std::nullopt;
    return Origin{maySpread(*block) ? grids_.gridOf(*block) : -1, pointer - block->start, block->size};
  }

  /// Rewrites an access to the rows of a table as one to offsets in a grid.
  std::optional<Origin> flatten(Access &access) {
    const Node load = footprint_.nodes[access.pointer];
    const Pointers tables = evaluator_->pointers(load.a, over(sweep_.all()));
    if (load.op != Op::LoadPointer || tables.unknown || tables.addresses.size() != 1) return std::nullopt;
    const Expr offset = access.offset;
    access.pointer = load.a;
    const auto extent = extentOf(offsetsOf(access, sweep_.all()));
    access.offset = load.b;
    const Values places = offsetsOf(access, sweep_.all());
    if (places.empty()) return Origin{-1, 0, 0};
    const auto span = extentOf(places);
    if (!extent || !span || places.lattice() % pointerSize != 0 || span->begin % pointerSize != 0)
      return std::nullopt;
    const Run entries{span->begin / pointerSize, (span->end - 1) / pointerSize + 1};
    if (Grids::firstRow + entries.begin * Grids::pitch < 0 ||
        entries.end > Grids::tableSize / Grids::pitch / 2)
      return std::nullopt;
    const auto rows = grids_.rowsOf(tables.addresses[0], entries);
    if (!rows) return std::nullopt;

    const Int spacing = rows->size() > 1 ? (*rows)[1] - (*rows)[0] : 0;
    const auto isUneven = [&](Address a, Address b) { return b - a != spacing; };
    if (spacing >= 0 && std::ranges::adjacent_find(*rows, isUneven) == rows->end())
      if (const auto block = grids_.find(rows->front()); block && block->addresses().holds(rows->back())) {
        access.offset = throughTable(load.b, spacing, offset);
        return Origin{maySpread(*block) ? grids_.gridOf(*block) : -1,
                      rows->front() - entries.begin * spacing - block->start, block->size};
      }
    if (extent->begin <= -Grids::pitch / 2 || extent->end + access.width >= Grids::pitch / 2)
      return std::nullopt;
    access.offset = throughTable(load.b, Grids::pitch, offset);
    return Origin{grids_.gridOf(tables.addresses[0], {extent->begin, extent->end - 1 + access.width}),
                  Grids::firstRow, Grids::tableSize};
  }

  /// The grid is -1 for memory that is never spread.
  std::optional<Origin> locate(Access &access) {
    const Node &node = footprint_.nodes[access.pointer];
    if (node.op == Op::LoadPointer && footprint_.nodes[node.b].sources != 0) return flatten(access);
    const Values offsets = offsetsOf(access, sweep_.all());
    const Pointers pointers = evaluator_->pointers(access.pointer, over(sweep_.all()));
    if (pointers.unknown || pointers.addresses.size() > 1) return std::nullopt;
    if (offsets.empty() || pointers.addresses.empty() || pointers.addresses[0] == 0) return Origin{-1, 0, 0};
    const Address pointer = pointers.addresses[0];
    if (const auto origin = originIn(pointer, access.pointer, offsets, access.width)) return origin;
    const Run hull = hullOf(pointer, offsets, access.width);
    const bool isKnown = grids_.find(pointer) || grids_.find(hull.begin) || grids_.find(hull.end - 1);
    if (isKnown || (hull.size() > smallestSpread && !(access.must && offsets.exact))) return std::nullopt;
    return Origin{-1, 0, 0};
  }

  /// A rank that is alone cannot tell an array from a variable, whose reads a footprint leaves out.
  bool mayBeVariable(Run addresses) const {
    constexpr Int largestScalar = 32;
    return addresses.size() <= largestScalar || platform::isInACallersFrame(bytesAt(addresses.begin)) ||
           std::ranges::any_of(original_.variables, [&](const Variable &variable) {
             const Address start = arguments_[variable.argument];
             return variable.storage == Storage::Object &&
                    !(addresses & Run{start, start + arguments_[variable.argument + 1]}).empty();
           });
  }

  bool addAccess(Access access) {
    if (!evaluator_) evaluator_.emplace(footprint_, arguments_, grids_);
    const bool writes = sweep_.isLoop && access.verb != Verb::Read;
    const Expr originalPointer = access.pointer;
    const auto origin = locate(access);
    if (!origin) return false;
    if (origin->grid < 0) return !writes || offsetsOf(access, sweep_.all()).empty();
    const auto patternOf = [&](Run run) {
      return Pattern(offsetsOf(access, run), origin->offset, access.width, origin->size, !writes);
    };
    const Pattern whole = patternOf(sweep_.all());
    Band band{origin->grid, sweep_.all(), whole.hull()};
    band.reads = !writes || access.verb == Verb::Update;
    band.writes = writes;
    for (const auto &[pointer, other] : reached_)
      sweep_.aliases |= pointer != originalPointer && (writes || other.writes) && band.meets(other);
    reached_.emplace_back(originalPointer, band);
    if (writes && !band.hull.empty()) {
      if (!isWrite(access) || whole.unbounded() || access.amidPointers ||
          (grids_.isAlone() && mayBeVariable(band.hull)))
        return false;
      sweep_.written.push_back(
          {band.grid, whole.region(), access.verb == Verb::Write && access.must && whole.exact()});
      sweep_.accumulates |= access.verb == Verb::Update || access.readModifyWrite || access.inPlace;
    }
    const bool moves = (footprint_.nodes[access.offset].loops & 1U) != 0 ||
                       (access.when != noExpr && (footprint_.nodes[access.when].loops & 1U) != 0);
    if (moves)
      addMoving(band, access, origin->offset, [&](Run run) { return patternOf(run).hull(); });
    else
      add(sweep_.isLoop ? sweep_.bands : sweep_.looks, band);
    return true;
  }

  /// A steady band for the iterations in the middle, and a fixed one for each end that leaves its line.
  void addMoving(const Band &whole, const Access &access, Int origin, const std::function<Run(Run)> &hullOf) {
    const Int edge = std::clamp<Int>((counts_[0] - 2) / 2, 0, edgeLength);
    Band middle = whole;
    middle.iterations = {edge, counts_[0] - edge};
    middle.hull = hullOf(middle.iterations);
    if (const auto line = lineOf(*evaluator_, access.offset, over(middle.iterations), 1);
        line && line->slope > 0) {
      middle.stride = line->slope;
      middle.row = {origin + line->rest.begin, origin + line->rest.end - 1 + access.width};
    } else if (!middle.hull.empty()) {
      return add(sweep_.bands, whole);
    }
    for (const bool before : {true, false})
      for (Int left = edge; left > 0; --left) {
        const Int t = before ? left - 1 : counts_[0] - left;
        Band end = whole;
        end.iterations = {t, t + 1};
        end.hull = hullOf(end.iterations);
        const Run row{middle.row.begin + middle.stride * t, middle.row.end + middle.stride * t};
        if (!middle.isSteady() || row.joined(end.hull) != row) {
          add(sweep_.bands, end);
          continue;
        }
        middle.iterations = middle.iterations.joined(end.iterations);
        middle.hull = middle.hull.joined(end.hull);
      }
    if (middle.isSteady() && counts_[1] > 1)
      if (const auto line = lineOf(*evaluator_, access.offset, over(middle.iterations), 2);
          line && line->slope == middle.stride && line->across > 0) {
        middle.columnStride = line->across;
        middle.column = {origin + line->rest.begin, origin + line->rest.end - 1 + access.width};
      }
    add(sweep_.bands, middle);
  }

  const Footprint &original_;
  /// With the nodes that `flatten` has added.
  Footprint footprint_;
  std::span<const Int> arguments_;
  Counts counts_;
  Grids &grids_;
  std::optional<Evaluator> evaluator_;
  Sweep sweep_;
  /// The pointer and the hull of each access so far.
  std::vector<std::pair<Expr, Band>> reached_;
};

} // namespace

Run Band::iterationsAt(Run bytes) const {
  bytes = bytes & hull;
  if (bytes.empty()) return {};
  if (!isSteady()) return iterations;
  return Run{floorDiv(bytes.begin - row.end, stride) + 1, ceilDiv(bytes.end - row.begin, stride)} &
         iterations;
}

Region Band::iterationsAt(const Region &bytes) const {
  std::vector<Run> runs = (bytes & Region(hull)).runs(isSteady() ? stride : hull.size());
  for (Run &run : runs) run = iterationsAt(run);
  std::erase_if(runs, [](Run run) { return run.empty(); });
  return Region(std::move(runs));
}

Run Band::bytesOf(Run some) const {
  some = some & iterations;
  if (some.empty()) return {};
  return isSteady() ? Run{row.begin + stride * some.begin, row.end + stride * (some.end - 1)} & hull : hull;
}

Sweep describe(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts,
               Grids &grids) {
  return Describer(footprint, arguments, counts, grids).describe();
}

} // namespace hpdl::tiles
