#include "plan/Rows.h"

#include "evaluate/Scalar.h"
#include "geometry/Pattern.h"
#include "plan/Plan.h"

#include <numeric>

namespace hpdl {
namespace {

constexpr Int far = Int{1} << 56;

/// The entries that are read in each table of one level, as offsets.
struct Entries {
  Int first = 0, stride = pointerSize, count = 1;
  /// The expression may also give offsets outside the table.
  bool clipped = false;

  Int last() const { return first + stride * (count - 1); }
  auto operator<=>(const Entries &) const = default;
};

/// Where the rows behind some levels of tables lie.
struct Spacing {
  Address first = 0;
  /// For each level, the distance between the rows of neighbouring entries.
  std::vector<Int> steps;
};

/// An access that is being rewritten.
struct Flattened {
  std::size_t access;
  /// From the first of its rows.
  Expr offset;
  Block block;
  /// That row, and where the one with subscripts of 0 would lie.
  Address first, zero;
  /// The distance between neighbouring entries of the outermost table.
  Int pitch;
};

/// The values of `offsets` that lie in a window, or nothing if there is none.
std::optional<Entries> within(const Values &offsets, Run window, Int width) {
  const Int stride = offsets.lattice() == 0 ? width : offsets.lattice();
  const Int low = std::max(offsets.low(), window.begin), high = std::min(offsets.high(), window.end - width);
  if (stride > far || low > high) return std::nullopt;
  const Int first = low + floorMod(floorMod(offsets.boxes[0].base, stride) - low, stride);
  if (first > high) return std::nullopt;
  return Entries{first, stride, (high - first) / stride + 1, low != offsets.low() || high != offsets.high()};
}

class Flattener {
public:
  Flattener(const Footprint &footprint, std::span<const Int> arguments, const Counts &counts, Store &store)
      : original_(footprint), arguments_(arguments), store_(store), evaluator_(footprint, arguments, store),
        all_(allIterations(counts)) {}

  std::vector<RowTable> findTables() {
    std::vector<RowTable> tables;
    for (const Access &access : original_.accesses)
      if (const std::vector<Expr> loads = loadsOf(access); !loads.empty())
        tables.push_back({rootOf(loads), static_cast<int>(loads.size())});
    std::ranges::stable_sort(tables, std::greater(), &RowTable::depth);
    return tables;
  }

  std::shared_ptr<const FlatFootprint> flattenAll() {
    for (std::size_t k = 0; k < original_.accesses.size(); ++k)
      if (const std::vector<Expr> loads = loadsOf(original_.accesses[k]); !loads.empty()) flatten(k, loads);
    if (!flat_) return nullptr;
    for (const Flattened &one : flattened_) finish(one);
    const Region entries(std::move(tables_));
    flat_->loaded = evaluator_.loaded() | entries;
    flat_->loadedIndirectly = evaluator_.loadedIndirectly() | entries;
    return flat_;
  }

private:
  const Node &nodeOf(Expr expr) const { return original_.nodes[expr]; }

  /// The loads that lead to its rows, from the first that takes several entries on. None unless there are
  /// many rows.
  std::vector<Expr> loadsOf(const Access &access) {
    std::vector<Expr> loads;
    for (Expr at = access.pointer; nodeOf(at).op == Op::LoadPointer && nodeOf(at).sources != 0;
         at = nodeOf(at).a)
      loads.insert(loads.begin(), at);
    if (!mayBeBlurred(access) || loads.empty() || nodeOf(nodeOf(loads[0]).a).sources != 0 ||
        countRows(loads) < manyRows || !store_.find(rootOf(loads)))
      return {};
    return loads;
  }

  Address rootOf(const std::vector<Expr> &loads) {
    const Pointers roots = evaluator_.pointers(nodeOf(loads[0]).a, all_);
    return !roots.unknown && roots.addresses.size() == 1 ? roots.addresses[0] : 0;
  }

  /// As far as the subscripts show, and no more than manyRows.
  Int countRows(const std::vector<Expr> &loads) {
    Int count = 1;
    for (const Expr load : loads) {
      const Values offsets = evaluator_.integers(nodeOf(load).b, all_);
      const auto entries = offsets.empty() ? std::nullopt : within(offsets, {-far, far}, pointerSize);
      count = std::min(count * std::min(entries ? entries->count : 0, manyRows), manyRows);
    }
    return count;
  }

  /// Those that the load may take from this table, which are then current.
  std::optional<Entries> entriesOf(const Node &load, Address table, const Values &offsets) {
    const auto block =
        table == 0 ? std::nullopt : evaluator_.targetOf(load.a, table, offsets, pointerSize).only();
    if (!block || block->storage == Storage::Object) return std::nullopt;
    const Run hull = hullOf(table, offsets, pointerSize);
    const Run extent = store_.allocationIn(*block, block->windowOf(table, hull));
    const auto entries = within(offsets, {extent.begin - table, extent.end - table}, pointerSize);
    if (!entries || entries->stride % pointerSize != 0) return std::nullopt;
    // Otherwise a later plan, for which they have been fetched, would differ from this one.
    if (Box starts{.base = table + entries->first - block->start};
        !store_.state(*block).stale.empty() && starts.extend(entries->stride, entries->count))
      store_.fetch(*block, regionOf(starts, pointerSize));
    return entries;
  }

  /// Replaces tables by the pointers in them.
  bool follow(std::vector<Address> &tables, const Entries &entries) {
    std::vector<Address> pointers, words((entries.last() - entries.first) / pointerSize + 1);
    pointers.reserve(tables.size() * entries.count);
    // A table of wide records is not worth reading whole, and the rest of them may be spread.
    const bool isDense = entries.stride <= 4 * pointerSize;
    for (const Address table : tables) {
      const Address first = table + entries.first;
      if (isDense && !store_.load(first, words.data(), pointerSize * std::ssize(words))) return false;
      for (Int k = 0; k < entries.count; ++k) {
        Address &word = words[isDense ? k * entries.stride / pointerSize : 0];
        if (!isDense && !store_.load(first + k * entries.stride, &word, pointerSize)) return false;
        pointers.push_back(word);
      }
      tables_.push_back({first, table + entries.last() + pointerSize});
    }
    tables = std::move(pointers);
    return true;
  }

  static std::optional<Spacing> spacingOf(const std::vector<Address> &rows,
                                          const std::vector<Entries> &levels) {
    if (std::ranges::any_of(rows, [](Address row) { return row <= 0 || row >= far; })) return std::nullopt;
    Spacing spacing{rows[0], std::vector<Int>(levels.size())};
    std::size_t apart = 1;
    for (std::size_t level = levels.size(); level-- > 0;) {
      // The first row of each entry stands for the others, which the inner levels have compared with it.
      const std::size_t period = apart * levels[level].count;
      const Int step = spacing.steps[level] = levels[level].count > 1 ? rows[apart] - rows[0] : 0;
      for (std::size_t start = 0; start < rows.size(); start += period)
        for (std::size_t k = start + apart; k < start + period; k += apart)
          if (rows[k] - rows[k - apart] != step) return std::nullopt;
      apart = period;
    }
    return spacing;
  }

  /// Fills in `levels`.
  std::optional<Spacing> survey(const std::vector<Expr> &loads, std::vector<Entries> &levels) {
    std::vector<Address> pointers{rootOf(loads)};
    for (const Expr load : loads) {
      const Values offsets = evaluator_.integers(nodeOf(load).b, all_);
      const auto entries = offsets.empty() ? std::nullopt : entriesOf(nodeOf(load), pointers[0], offsets);
      const auto isAlike = [&](Address table) { return entriesOf(nodeOf(load), table, offsets) == entries; };
      if (!entries || !std::ranges::all_of(pointers, isAlike)) return std::nullopt;
      levels.push_back(*entries);
      if (levels.size() == loads.size()) break;
      if (!follow(pointers, *entries)) return std::nullopt;
    }
    const auto [known, isNew] = spacings_.try_emplace({rootOf(loads), levels});
    if (isNew && startsEvenly(pointers[0], levels.back()) && follow(pointers, levels.back()) &&
        std::ssize(pointers) >= manyRows)
      known->second = spacingOf(pointers, levels);
    return known->second;
  }

  /// Spares a long table from being read, and compared before each run, if its rows are ragged or are
  /// allocations of their own.
  bool startsEvenly(Address table, const Entries &entries) {
    Address first = 0, second = 0, last = 0;
    if (!store_.load(table + entries.first, &first, pointerSize) ||
        !store_.load(table + std::min(entries.first + entries.stride, entries.last()), &second,
                     pointerSize) ||
        !store_.load(table + entries.last(), &last, pointerSize))
      return false;
    const auto block = store_.find(last);
    // The first may count from 1.
    return block && maySpread(*block) && std::abs(last - first) <= block->size &&
           (last - first) / std::max<Int>(entries.count - 1, 1) == second - first;
  }

  Expr add(Op op, Expr a, Expr b) { return flat_->footprint.add({.op = op, .a = a, .b = b}); }
  Expr plus(Expr a, Int number) { return number == 0 ? a : add(Op::Add, a, flat_->footprint.number(number)); }
  Expr times(Expr a, Int number) {
    return number == 1 ? a : add(Op::Multiply, a, flat_->footprint.number(number));
  }

  /// The terms of a sum that are no numbers, each divided. The numbers are added to `constant`, with this
  /// sign.
  std::optional<Expr> divideTerms(Expr expr, Int divisor, Int sign, Int &constant) {
    const Node &node = nodeOf(expr);
    if (node.op == Op::Number) return constant += sign * node.value, flat_->footprint.number(0);
    if (node.op == Op::Add || node.op == Op::Subtract) {
      const auto a = divideTerms(node.a, divisor, sign, constant),
                 b = divideTerms(node.b, divisor, node.op == Op::Add ? sign : -sign, constant);
      return a && b ? std::optional(add(node.op, *a, *b)) : std::nullopt;
    }
    for (const auto &[factor, other] : {std::pair{node.a, node.b}, {node.b, node.a}})
      if (node.op == Op::Multiply && nodeOf(factor).op == Op::Number && nodeOf(factor).value % divisor == 0)
        return times(other, nodeOf(factor).value / divisor);
    return std::nullopt;
  }

  /// `step` times the number of the entry. It has no division if that can be helped, since a proof of
  /// independence does not see through one.
  Expr scaled(Expr offset, const Entries &entries, Int step) {
    const auto entry = [&](Int divisor) {
      if (divisor == 1) return plus(offset, -entries.first);
      Int constant = -entries.first;
      if (const auto terms = divideTerms(offset, divisor, 1, constant); terms && constant % divisor == 0)
        return plus(*terms, constant / divisor);
      return add(Op::Div, plus(offset, -entries.first), flat_->footprint.number(divisor));
    };
    if (!entries.clipped) {
      const Int common = std::gcd(step, entries.stride);
      return times(entry(entries.stride / common), step / common);
    }
    const Expr raised = add(Op::Max, entry(entries.stride), flat_->footprint.number(0));
    return times(add(Op::Min, raised, flat_->footprint.number(entries.count - 1)), step);
  }

  /// The offsets from each row's pointer that the access may have, if they show it to be in the block.
  std::optional<Entries> placeInRows(const Access &access, const Block &block, const Spacing &spacing,
                                     Run rows) {
    const Values offsets = evaluator_.integers(access.offset, all_);
    if (offsets.empty()) return std::nullopt;
    const Run hull = hullOf(spacing.first, offsets, access.width);
    Run window = hull;
    if (block.slot != 0) {
      const auto isWhole = [&](Int step) { return step % block.slot == 0; };
      window = block.windowOf(spacing.first, hull);
      // A write that nothing bounds may cover pointers, and must be seen to have no bounds.
      if (!std::ranges::all_of(spacing.steps, isWhole) ||
          evaluator_.targetOf(access.pointer, spacing.first, offsets, access.width).only() != block ||
          (access.verb != Verb::Read && original_.kind != Footprint::Kind::Plain &&
           hull.size() > 2 * block.slot))
        return std::nullopt;
    }
    const Run reached{rows.begin + window.begin - spacing.first, rows.end - 1 + window.end - spacing.first};
    if ((reached & block.addresses()) != reached) return std::nullopt;
    return within(offsets, {window.begin - spacing.first, window.end - spacing.first}, access.width);
  }

  void flatten(std::size_t index, const std::vector<Expr> &loads) {
    const Access &access = original_.accesses[index];
    std::vector<Entries> levels;
    const auto spacing = survey(loads, levels);
    if (!spacing) return;
    Run rows{spacing->first, spacing->first + 1};
    for (std::size_t k = 0; k < levels.size(); ++k)
      (spacing->steps[k] < 0 ? rows.begin : rows.end) += spacing->steps[k] * (levels[k].count - 1);
    const auto block = store_.find(rows.end - 1);
    const auto inRow =
        block && rows.size() <= block->size ? placeInRows(access, *block, *spacing, rows) : std::nullopt;
    if (!inRow || (access.must && (inRow->clipped || std::ranges::any_of(levels, &Entries::clipped)))) return;

    if (!flat_)
      flat_ = std::make_shared<FlatFootprint>(original_, std::vector(arguments_.begin(), arguments_.end()));
    Expr offset =
        inRow->clipped ? plus(scaled(access.offset, *inRow, inRow->stride), inRow->first) : access.offset;
    for (std::size_t k = 0; k < levels.size(); ++k)
      offset = add(Op::Add, scaled(nodeOf(loads[k]).b, levels[k], spacing->steps[k]), offset);
    Address zero = spacing->first;
    for (std::size_t k = 0; k < levels.size(); ++k)
      zero -= levels[k].first / levels[k].stride * spacing->steps[k];
    flattened_.push_back({index, offset, *block, spacing->first, zero, std::abs(spacing->steps[0])});
    store_.reached(*block, access.pointer);
  }

  /// Layouts take the pointer for the start of a row. Rows that were allocated in turn should have one home,
  /// so their accesses start from the earliest.
  void finish(const Flattened &one) {
    Address zero = one.zero;
    for (const Flattened &other : flattened_)
      if (other.block == one.block && one.zero - other.zero < one.pitch) zero = std::min(zero, other.zero);
    const Address start =
        one.block.start + (one.pitch == 0 ? 0 : floorMod(zero - one.block.start, one.pitch));
    Access &flat = flat_->footprint.accesses[one.access];
    flat.pointer = pointerFor(original_.accesses[one.access].pointer, start);
    flat.offset = plus(one.offset, one.first - start);
  }

  /// It names the block as a variable would. Pointers that differed still do, since what the compiler has
  /// proved of an access holds only among those through the same pointer.
  Expr pointerFor(Expr pointer, Address start) {
    for (const auto &[old, made] : pointers_)
      if (isSame(original_, old, original_, pointer)) return made;
    flat_->arguments.push_back(start);
    const Expr made = flat_->footprint.add({.op = Op::Variable, .value = std::ssize(flat_->arguments) - 1});
    return pointers_.emplace_back(pointer, made).second;
  }

  const Footprint &original_;
  std::span<const Int> arguments_;
  Store &store_;
  Evaluator evaluator_;
  Iterations all_;
  std::shared_ptr<FlatFootprint> flat_;
  std::vector<Flattened> flattened_;
  std::vector<Run> tables_;
  std::map<std::pair<Address, std::vector<Entries>>, std::optional<Spacing>> spacings_;
  std::vector<std::pair<Expr, Expr>> pointers_;
};

} // namespace

Evaluator FlatFootprint::evaluator(Memory &memory) const {
  Evaluator made(footprint, arguments, memory);
  made.assumeLoaded(loaded, loadedIndirectly);
  return made;
}

/// The dependences of an `ordered` loop are found level by level.
static bool mayHaveRows(const Footprint &footprint) {
  const auto takesSeveral = [](const Node &node) { return node.op == Op::LoadPointer && node.sources != 0; };
  return (!footprint.ordered || footprint.kind == Footprint::Kind::Plain) &&
         std::ranges::any_of(footprint.nodes, takesSeveral);
}

std::vector<RowTable> findRowTables(const Footprint &footprint, std::span<const Int> arguments,
                                    const Counts &counts, Store &store) {
  if (!mayHaveRows(footprint)) return {};
  return Flattener(footprint, arguments, counts, store).findTables();
}

std::shared_ptr<const FlatFootprint> flattenRows(const Footprint &footprint, std::span<const Int> arguments,
                                                 const Counts &counts, Store &store) {
  if (!mayHaveRows(footprint)) return nullptr;
  return Flattener(footprint, arguments, counts, store).flattenAll();
}

} // namespace hpdl
