#include "plan/Affine.h"

#include "plan/Schedule.h"

#include <set>

namespace hpdl {
namespace {

/// Offsets that are further from 0 are in no allocation.
constexpr Int far = Int{1} << 48;
/// Clamps and wrap-arounds are followed if they end within so many iterations of the edge.
constexpr Int widestMargin = 4;

Values valuesOf(Run run) { return Values::between(run.begin, run.end - 1); }

bool liesIn(const Values &values, Run run) { return values.low() >= run.begin && values.high() < run.end; }

/// Finds the forms of expressions within one tile.
class Linearisation {
public:
  Linearisation(Evaluator &evaluator, const Tile &tile) : evaluator_(evaluator), tile_(tile) {}

  Affine of(Expr expr) {
    const Node &node = evaluator_.footprint().nodes[expr];
    if (node.loops == 0) return opaque(expr);
    switch (node.op) {
    case Op::Iteration: return {{node.value == 0, node.value == 1}, Values::of(0)};
    case Op::Add: return sum(of(node.a), of(node.b), 1);
    case Op::Subtract: return sum(of(node.a), of(node.b), -1);
    case Op::Multiply: return product(expr, of(node.a), of(node.b));
    case Op::Min:
    case Op::Max: return extreme(node);
    case Op::Select: return choice(node);
    case Op::Mod:
    case Op::Umod:
      if (const auto modulus = of(node.b).over(tile_).single(); modulus > 0)
        return reduced(expr, {0, *modulus}, true);
      break;
    case Op::Wrap:
      if (sizeOf(node.type) == sizeof(Int)) return of(node.a);
      if (const Int count = Int{1} << 8 * sizeOf(node.type); node.type < Type::Bool)
        return reduced(expr, node.type <= Type::I64 ? Run{-count / 2, count / 2} : Run{0, count}, false);
      break;
    default: break;
    }
    return opaque(expr);
  }

  /// A bit for each loop along which some expression changes its form within the tile.
  unsigned bends = 0;

private:
  Affine opaque(Expr expr) { return {{}, evaluator_.integers(expr, iterationsIn(tile_))}; }

  static Affine sum(const Affine &a, const Affine &b, Int sign) {
    return {{a.slopes[0] + sign * b.slopes[0], a.slopes[1] + sign * b.slopes[1]},
            sign > 0 ? values::add(a.rest, b.rest) : values::subtract(a.rest, b.rest)};
  }

  Affine product(Expr expr, Affine a, Affine b) {
    if (b.slopes != Slopes{} || !b.rest.single()) std::swap(a, b);
    const auto factor = b.slopes == Slopes{} ? b.rest.single() : std::nullopt;
    if (!factor) return opaque(expr);
    for (int loop = 0; loop < 2; ++loop)
      if (__builtin_mul_overflow(a.slopes[loop], *factor, &a.slopes[loop]) ||
          !Run{-far / tile_[loop].end, far / tile_[loop].end}.holds(a.slopes[loop]))
        return opaque(expr);
    return {a.slopes, values::multiply(a.rest, b.rest)};
  }

  /// The forms of two alternatives, with the same slopes.
  std::pair<Affine, Affine> aligned(const Affine &a, const Affine &b) const {
    const Slopes slopes = a.slopes == Slopes{} ? b.slopes : a.slopes;
    return {a.withSlopes(slopes, tile_), b.withSlopes(slopes, tile_)};
  }

  Affine extreme(const Node &node) {
    const Affine first = of(node.a), second = of(node.b);
    const Values lead = sum(first, second, -1).over(tile_);
    if (lead.high() <= 0) return node.op == Op::Min ? first : second;
    if (lead.low() >= 0) return node.op == Op::Min ? second : first;
    if (first.slopes != second.slopes) bends |= node.loops;
    const auto [a, b] = aligned(first, second);
    return {a.slopes, node.op == Op::Min ? values::minimum(a.rest, b.rest) : values::maximum(a.rest, b.rest)};
  }

  Affine choice(const Node &node) {
    if (const auto fails = values::logicalNot(opaque(node.a).rest).single())
      return of(*fails != 0 ? node.c : node.b);
    bends |= evaluator_.footprint().nodes[node.a].loops;
    auto [a, b] = aligned(of(node.b), of(node.c));
    a.rest.unite(b.rest);
    return a;
  }

  /// For an operation that leaves the values in `range` as they are. With `repeats`, it takes whole laps off
  /// greater ones.
  Affine reduced(Expr expr, Run range, bool repeats) {
    const Node &node = evaluator_.footprint().nodes[expr];
    Affine form = of(node.a);
    const Values values = form.over(tile_);
    if (values.empty()) return form;
    const Int laps = repeats && liesIn(values, {0, far}) ? values.low() / range.end * range.end : 0;
    form.rest = values::subtract(form.rest, Values::of(laps));
    if (liesIn(form.over(tile_), range)) return form;
    if (form.slopes != Slopes{}) bends |= node.loops;
    return opaque(expr);
  }

  Evaluator &evaluator_;
  Tile tile_;
};

/// Without the rows and columns at its edges in which the access does not happen.
Tile whereItHappens(Evaluator &evaluator, const Access &access, Tile tile) {
  if (access.when == noExpr) return tile;
  for (const int loop : {1, 0, 1})
    for (const bool atStart : {true, false}) {
      Int skipped = 0;
      for (Int tooMany = tile[loop].size() + 1; skipped + 1 < tooMany;) {
        const Int count = (skipped + tooMany) / 2;
        Tile edge = tile;
        (atStart ? edge[loop].end : edge[loop].begin) =
            atStart ? tile[loop].begin + count : tile[loop].end - count;
        const Values fails = values::logicalNot(evaluator.integers(access.when, iterationsIn(edge)));
        (fails.empty() || fails.single() == 1 ? skipped : tooMany) = count;
      }
      (atStart ? tile[loop].begin : tile[loop].end) += atStart ? skipped : -skipped;
      if (tile[loop].empty()) return tile;
    }
  return tile;
}

/// The interior first, and then each iteration of the margins by itself.
std::vector<Run> zonesOf(Run run, Int margin) {
  const Run interior{run.begin + margin, run.end - margin};
  std::vector<Run> zones;
  if (!interior.empty()) zones.push_back(interior);
  for (Int at = run.begin; at < run.end; ++at)
    if (interior.holds(at))
      at = interior.end - 1;
    else
      zones.push_back({at, at + 1});
  return zones;
}

/// Parts of the tile in which the expressions are straight, if it has such parts.
std::vector<Tile> straightParts(Evaluator &evaluator, const Tile &tile, const std::vector<Expr> &levels) {
  unsigned cut = 0;
  for (Int margin = 0; margin <= widestMargin; ++margin) {
    std::vector<Tile> parts;
    for (const Run rows : zonesOf(tile[0], (cut & 1U) != 0 ? margin : 0))
      for (const Run columns : zonesOf(tile[1], (cut & 2U) != 0 ? margin : 0))
        parts.push_back({rows, columns});
    Linearisation interior(evaluator, parts[0]);
    for (const Expr level : levels) interior.of(level);
    if (interior.bends == 0) return parts;
    cut |= interior.bends;
  }
  return {tile};
}

Run hullOf(const Values &values, Int width) {
  return values.empty() ? Run{} : Run{std::max(values.low(), -far), std::min(values.high(), far) + width};
}

} // namespace

Iterations iterationsIn(const Tile &tile) {
  return {iterationsIn(tile[0], {1, 1, 1})[0], iterationsIn(tile[1], {1, 1, 1})[0], Box{}};
}

Region regionWithin(const Values &values, Int width, Run window) {
  return window.empty() ? Region() : Pattern(values, -window.begin, width, window.size(), false).region();
}

Affine Affine::withSlopes(Slopes others, const Tile &tile) const {
  Affine result{others, rest};
  for (int loop = 0; loop < 2; ++loop)
    if (const Int left = slopes[loop] - others[loop]; left != 0)
      result.rest = values::add(result.rest, values::multiply(valuesOf(tile[loop]), Values::of(left)));
  return result;
}

AffineAccesses::AffineAccesses(Evaluator &evaluator, const Uses &uses, const Counts &counts)
    : evaluator_(evaluator), uses_(uses), whole_{Run{0, counts[0]}, Run{0, counts[1]}} {
  for (const Use &use : uses.all())
    if (use.access->verb == Verb::Write || use.access->verb == Verb::Place)
      written_.emplace(uses.blocks()[use.block].start, use.block);
  const std::vector<Node> &nodes = evaluator.footprint().nodes;
  std::set<std::tuple<const Access *, int, Int>> done;
  for (const Use &use : uses.all()) {
    const Access &access = *use.access;
    const Address start = uses.blocks()[use.block].start;
    const bool isFlat = nodes[access.pointer].loops == 0;
    if ((access.verb != Verb::Read && access.verb != Verb::Write) || access.total ||
        !written_.contains(start) ||
        !done.emplace(&access, isFlat ? use.block : 0, isFlat ? use.origin : 0).second)
      continue;
    std::vector<Expr> levels{access.offset};
    if (isFlat) {
      add(access, start, use.origin, levels);
      continue;
    }
    Expr table = access.pointer;
    for (; nodes[table].op == Op::LoadPointer && nodes[table].loops != 0; table = nodes[table].a)
      levels.insert(levels.begin(), nodes[table].b);
    const Pointers roots = nodes[table].loops == 0 ? evaluator.pointers(table) : Pointers{{}, true};
    if (roots.unknown) unfollowed_ = &access;
    for (const Address root : roots.addresses)
      if (root != 0) add(access, root, 0, levels);
  }
}

void AffineAccesses::add(const Access &access, Address root, Int origin, const std::vector<Expr> &levels) {
  const Tile tile = whereItHappens(evaluator_, access, whole_);
  if (tile[0].empty() || tile[1].empty()) return;
  for (const Tile &part : straightParts(evaluator_, tile, levels)) {
    AffineAccess form{&access, part, root, {}};
    for (const Expr level : levels) form.levels.push_back(Linearisation(evaluator_, part).of(level));
    form.levels.back().rest = values::add(form.levels.back().rest, Values::of(origin));
    if (std::ranges::any_of(form.levels, &Values::empty, &Affine::rest)) continue;
    // No table is this long, so the offset is not known.
    for (std::size_t level = 0; level + 1 < levels.size(); ++level)
      if (hullOf(form.levels[level].over(part), 1).size() > Int{1} << 32) unfollowed_ = &access;
    all_.push_back(std::move(form));
  }
}

std::vector<Address> AffineAccesses::follow(std::span<const Address> tables, const Region &entries) {
  std::vector<Address> rows;
  for (const Address table : tables)
    entries.forEachRun([&](Run run) {
      for (Address at = table + run.begin - far; at < table + run.end - far; at += sizeof(Address)) {
        const auto [entry, isNew] = entries_.try_emplace(at);
        if (isNew && !evaluator_.memory().load(at, &entry->second, sizeof(Address))) entry->second = 0;
        if (entry->second != 0) rows.push_back(entry->second);
      }
    });
  return rows;
}

const Access *AffineAccesses::findOverlappingRows() {
  std::vector<std::pair<Run, const Access *>> rows;
  std::set<std::pair<Address, std::size_t>> done;
  for (const AffineAccess &first : all_) {
    const std::size_t last = first.levels.size() - 1;
    if (last == 0 || !done.emplace(first.root, last).second) continue;
    std::vector<Region> entries(last);
    Run within;
    for (const AffineAccess &one : all_) {
      if (!one.sharesSpaceWith(first)) continue;
      for (std::size_t level = 0; level < last; ++level)
        entries[level] |= regionWithin(one.levels[level].over(one.tile), sizeof(Address), {-far, far});
      within = within.joined(hullOf(one.levels[last].over(one.tile), one.access->width));
    }
    std::vector<Address> starts{first.root};
    for (const Region &level : entries) starts = follow(starts, level);
    for (const Address start : starts)
      rows.emplace_back(Run{start + within.begin, start + within.end}, first.access);
  }
  std::ranges::sort(rows);
  const auto overlap = [](const auto &a, const auto &b) { return a.first.end > b.first.begin; };
  // The culprit must not depend on the order of addresses.
  return std::ranges::adjacent_find(rows, overlap) == rows.end()
             ? nullptr
             : std::ranges::min(rows, {}, &std::pair<Run, const Access *>::second).second;
}

const Access *AffineAccesses::findAlias() {
  if (unfollowed_ != nullptr) return unfollowed_;
  // By block: those with a pointer of their own, and those through a table.
  std::map<int, std::array<std::vector<const Use *>, 2>> groups;
  for (const Use &use : uses_.all())
    if ((use.access->verb == Verb::Read || use.access->verb == Verb::Write) && !use.access->total)
      groups[use.block][evaluator_.footprint().nodes[use.access->pointer].loops != 0].push_back(&use);
  for (const auto &[block, group] : groups)
    for (const Use *flat : group[0])
      for (const Use *row : group[1])
        if ((flat->access->verb == Verb::Write || row->access->verb == Verb::Write) &&
            flat->pattern.region(row->pattern.hull()).overlaps(row->pattern.region(flat->pattern.hull())))
          return flat->access;
  return findOverlappingRows();
}

AffineAccesses::Bytes AffineAccesses::bytesIn(const Tile &tile, bool writesOnly) {
  Bytes bytes;
  for (const AffineAccess &one : all_) {
    const Tile part{tile[0] & one.tile[0], tile[1] & one.tile[1]};
    if (part[0].empty() || part[1].empty() || (writesOnly && one.access->verb != Verb::Write)) continue;
    std::vector<Address> starts{one.root};
    for (const Affine &level : std::span(one.levels).first(one.levels.size() - 1))
      starts = follow(starts, regionWithin(level.over(part), sizeof(Address), {-far, far}));
    const Values offsets = one.levels.back().over(part);
    const Run hull = hullOf(offsets, one.access->width);
    for (const Address start : starts) {
      auto at = written_.upper_bound(start + hull.begin);
      if (at != written_.begin()) --at;
      if (one.levels.size() == 1) at = written_.find(start);
      for (; at != written_.end() && at->first < start + hull.end; ++at) {
        const Run window{at->first - start, uses_.blocks()[at->second].addresses().end - start};
        if (Region region = regionWithin(offsets, one.access->width, window); !region.empty())
          bytes[at->second] |= region;
        if (one.levels.size() == 1) break;
      }
    }
  }
  return bytes;
}

} // namespace hpdl
