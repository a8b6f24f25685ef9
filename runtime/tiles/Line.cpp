#include "tiles/Line.h"

#include <bit>

namespace hpdl::tiles {
namespace {

Line operator+(Line a, Line b) {
  return {a.slope + b.slope, {a.rest.begin + b.rest.begin, a.rest.end + b.rest.end - 1}, a.across + b.across};
}

Line operator*(Line line, Int factor) {
  const Int first = line.rest.begin * factor, last = (line.rest.end - 1) * factor;
  return {line.slope * factor, {std::min(first, last), std::max(first, last) + 1}, line.across * factor};
}

bool isLevel(Line line) { return line.slope == 0 && line.across == 0; }

std::optional<Line> combine(Op op, Line a, Line b) {
  if (op == Op::Add || op == Op::Subtract) return a + b * (op == Op::Add ? 1 : -1);
  if (op == Op::Range)
    return isLevel(a + b * -1) ? std::optional(Line{a.slope, a.rest.joined(b.rest), a.across}) : std::nullopt;
  if (op == Op::Multiply && isLevel(a)) std::swap(a, b);
  const Int factor = b.rest.begin;
  if (!isLevel(b) || b.rest.size() != 1) return std::nullopt;
  if (op == Op::Multiply) return a * factor;
  if (factor <= 0 || a.slope % factor != 0 || a.across % factor != 0) return std::nullopt;
  return Line{a.slope / factor,
              {floorDiv(a.rest.begin, factor), ceilDiv(a.rest.end - 1, factor) + 1},
              a.across / factor};
}

class Tracer {
public:
  Tracer(Evaluator &evaluator, const Iterations &iterations, int loops)
      : evaluator_(evaluator), iterations_(iterations), loops_((1U << loops) - 1) {}

  std::optional<Line> lineOf(Expr expr) {
    const Node &node = evaluator_.footprint().nodes[expr];
    const auto own = extent(expr);
    if (!own) return std::nullopt;
    const Line level{0, *own};
    if ((node.loops & loops_) == 0) return level;
    switch (node.op) {
    case Op::Iteration: return node.value == 0 ? Line{1, {0, 1}} : Line{0, {0, 1}, 1};
    case Op::Wrap:
    case Op::Select:
    case Op::Min:
    case Op::Max: {
      const Expr operand = passedOn(node, *own);
      return operand == noExpr ? level : lineOf(operand);
    }
    case Op::Mod:
    case Op::Umod:
    case Op::Band: return wrapped(node).value_or(level);
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Div:
    case Op::Range: {
      const auto a = lineOf(node.a), b = lineOf(node.b);
      return a && b ? combine(node.op, *a, *b).value_or(level) : level;
    }
    default: return level;
    }
  }

private:
  std::optional<Run> extent(Expr expr) { return extentOf(evaluator_.integers(expr, iterations_)); }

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

  /// For a periodic subscript that does not come round in these iterations.
  std::optional<Line> wrapped(const Node &node) {
    const bool swapped = node.op == Op::Band && evaluator_.footprint().nodes[node.a].loops == 0;
    const Expr moving = swapped ? node.b : node.a;
    const auto values = extent(moving), limit = extent(swapped ? node.a : node.b);
    const auto line = lineOf(moving);
    if (!values || !limit || !line || limit->size() != 1 || values->begin < 0) return std::nullopt;
    const Int period = node.op == Op::Band ? limit->end : limit->begin;
    if (period <= 0 || (node.op == Op::Band && !std::has_single_bit<std::uint64_t>(period)) ||
        values->begin / period != (values->end - 1) / period)
      return std::nullopt;
    const Int laps = values->begin / period * period;
    return *line + Line{0, {-laps, 1 - laps}};
  }

  Evaluator &evaluator_;
  const Iterations &iterations_;
  /// A bit for each.
  unsigned loops_;
};

} // namespace

std::optional<Run> extentOf(const Values &values) {
  constexpr Int far = Int{1} << 52;
  if (values.empty() || values.low() < -far || values.high() > far) return std::nullopt;
  return Run{values.low(), values.high() + 1};
}

std::optional<Line> lineOf(Evaluator &evaluator, Expr expr, const Iterations &iterations, int loops) {
  return Tracer(evaluator, iterations, loops).lineOf(expr);
}

} // namespace hpdl::tiles
