#include "evaluate/Evaluator.h"

#include "evaluate/Scalar.h"
#include "geometry/Pattern.h"

#include <tuple>

namespace hpdl {
namespace {

using Binary = Values (*)(const Values &, const Values &);

constexpr std::pair<Op, Binary> binaries[] = {
    {Op::Add, values::add},
    {Op::Subtract, values::subtract},
    {Op::Multiply, values::multiply},
    {Op::Div, values::divide},
    {Op::Mod, values::remainder},
    {Op::Udiv, values::divideUnsigned},
    {Op::Umod, values::remainderUnsigned},
    {Op::Shr, values::shiftRight},
    {Op::Band, values::bitAnd},
    {Op::Min, values::minimum},
    {Op::Max, values::maximum},
    {Op::Lt, values::less},
    {Op::Ult, values::lessUnsigned},
    {Op::Eq, values::equal},
    {Op::Both, values::both},
};

Values convert(const Values &a, Type type) {
  if (type == Type::Bool) return values::logicalNot(values::logicalNot(a));
  return isInteger(type) ? values::wrap(a, static_cast<int>(8 * sizeOf(type)), type <= Type::I64)
                         : Values::unknown();
}

/// What a comparison may know of pointers. The order of addresses differs between ranks, and must not show.
Values asIntegers(const Pointers &pointers) {
  if (pointers.unknown || pointers.addresses.size() > 1) return Values::unknown();
  return pointers.addresses.empty() ? Values{} : Values::of(pointers.addresses[0]);
}

/// 1 where the condition fails, 0 where it holds.
Values failing(const Values &condition) { return values::logicalNot(condition); }

std::pair<Box, Box> halves(const Box &box) {
  const auto [stride, count] = box.axes().back();
  std::pair<Box, Box> result{box, box};
  --result.first.depth;
  --result.second.depth;
  result.second.base += count / 2 * stride;
  result.first.extend(stride, count / 2);
  result.second.extend(stride, count - count / 2);
  return result;
}

} // namespace

Evaluator::Evaluator(const Footprint &footprint, std::span<const Int> arguments, Memory &memory)
    : footprint_(footprint), arguments_(arguments), memory_(memory), results_(footprint.nodes.size()) {}

void Evaluator::enter(const Iterations &iterations) {
  iterations_ = iterations;
  undecided_ = noExpr;
  access_ = nullptr;
  ++round_;
}

Values Evaluator::integers(Expr expr, const Iterations &iterations) {
  enter(iterations);
  return integersOf(expr);
}

Pointers Evaluator::pointers(Expr expr, const Iterations &iterations) {
  enter(iterations);
  return pointersOf(expr);
}

const Evaluator::Result &Evaluator::resultOf(Expr expr) {
  const Node &node = footprint_.nodes[expr];
  Result &result = results_[expr];
  if (node.loops == 0 ? result.round != 0 : result.round == round_) return result;
  if (node.isPointer()) {
    result.pointers = computePointers(node);
    result.integers = asIntegers(result.pointers);
  } else {
    result.integers = computeIntegers(node);
  }
  result.round = round_;
  return result;
}

const Values &Evaluator::condition(Expr expr) {
  const Values &value = integersOf(expr);
  if (undecided_ == noExpr && footprint_.nodes[expr].loops != 0 && !value.empty() && !failing(value).single())
    undecided_ = expr;
  return value;
}

Values Evaluator::computeIntegers(const Node &node) {
  switch (node.op) {
  case Op::Number: return Values::of(node.value);
  case Op::Integer: return Values::of(arguments_[node.value]);
  case Op::Iteration: return {{iterations_[node.value]}};
  case Op::Unknown: return Values::unknown();
  case Op::Range: return values::range(integersOf(node.a), integersOf(node.b), integersOf(node.c));
  case Op::Wrap: return convert(integersOf(node.a), node.type);
  case Op::Not: return values::logicalNot(integersOf(node.a));
  case Op::Load: return loadIntegers(node);
  case Op::Distance: return distance(node);
  case Op::FftIn:
  case Op::FftOut:
  case Op::FftSpoilt: return fftOffsets(node);
  case Op::Select: {
    const Values fails = failing(condition(node.a));
    if (fails.empty()) return {};
    if (fails.single()) return integersOf(fails.low() == 0 ? node.b : node.c);
    Values either = integersOf(node.b);
    either.unite(integersOf(node.c));
    either.exact = false;
    return either;
  }
  default: break;
  }
  // In this order on every rank, since either side may fetch.
  const Values &a = integersOf(node.a);
  const Values &b = integersOf(node.b);
  Values result = std::ranges::find(binaries, node.op, &std::pair<Op, Binary>::first)->second(a, b);
  if ((footprint_.nodes[node.a].sources & footprint_.nodes[node.b].sources) != 0 && !a.single() &&
      !b.single())
    result.exact = false;
  return result;
}

Pointers Evaluator::computePointers(const Node &node) {
  if (node.op == Op::LoadPointer) return loadPointers(node);
  if (node.op == Op::FftSource || node.op == Op::FftTarget) return fftArrays(node);
  return {{arguments_[node.value]}};
}

Evaluator::Attempt Evaluator::attempt(const Access &access, const Iterations &iterations) {
  enter(iterations);
  access_ = &access;
  const Values fails = access.when == noExpr ? Values::of(0) : failing(condition(access.when));
  if (fails.empty() || fails.single() == 1) return {iterations, {}, noExpr};
  std::optional<Reach> found = locateInRows(access);
  if (!found) found = Reach{pointersOf(access.pointer), integersOf(access.offset)};
  Reach &reach = *found;
  if (const auto guess = guesses.find(&access); guess != guesses.end())
    reach.offsets = narrow(reach, access.width, guess->second);
  const bool linked =
      (footprint_.nodes[access.pointer].sources & footprint_.nodes[access.offset].sources) != 0;
  if (!fails.single() || !reach.pointers.exact || (linked && reach.pointers.addresses.size() > 1))
    reach.offsets.exact = false;
  return {iterations, std::move(reach), undecided_};
}

/// A test such as `i == 0` stays open in only one half. `patience` ends the search for one that depends on
/// data.
void Evaluator::refine(const Access &access, Attempt whole, int patience, int &budget,
                       std::vector<Reach> &reaches) {
  int loop = -1;
  for (int k = maxCollapse - 1; k >= 0 && whole.undecided != noExpr; --k)
    if ((footprint_.nodes[whole.undecided].loops >> k & 1U) != 0 && whole.iterations[k].depth > 0 &&
        (loop < 0 || whole.iterations[k].span() >= whole.iterations[loop].span()))
      loop = k;
  if (loop < 0 || patience == 0 || --budget < 0) {
    if (!whole.reach.offsets.empty()) reaches.push_back(std::move(whole.reach));
    return;
  }
  Iterations low = whole.iterations, high = whole.iterations;
  std::tie(low[loop], high[loop]) = halves(whole.iterations[loop]);
  Attempt first = attempt(access, low), second = attempt(access, high);
  if (first.undecided == whole.undecided && second.undecided == whole.undecided) --patience;
  refine(access, std::move(first), patience, budget, reaches);
  refine(access, std::move(second), patience, budget, reaches);
}

std::vector<Reach> Evaluator::reach(const Access &access, const Iterations &iterations) {
  std::vector<Reach> reaches;
  if (enumerated_.contains(&access)) {
    Iterations one = iterations;
    for (const Run run : regionOf(iterations[0], 1).runs())
      for (one[0] = {.base = run.begin}; one[0].base < run.end; ++one[0].base)
        if (Reach found = attempt(access, one).reach; !found.offsets.empty())
          reaches.push_back(std::move(found));
    return reaches;
  }
  int budget = 512;
  refine(access, attempt(access, iterations), 2, budget, reaches);
  return reaches;
}

} // namespace hpdl
