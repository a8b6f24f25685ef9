// The part of the evaluator that guesses the bounds of an access such as `list[i * most + found++]`.
#include "evaluate/Evaluator.h"

namespace hpdl {

void Evaluator::findBoundedTerms(Expr expr, Int sign, Int size, Guess &guess) {
  const Node &node = footprint_.nodes[expr];
  if (const Values &all = integersOf(expr); all.low() >= -size && all.high() <= size) {
    guess.terms.emplace_back(expr, sign);
  } else if (node.op == Op::Add || node.op == Op::Subtract) {
    findBoundedTerms(node.a, sign, size, guess);
    findBoundedTerms(node.b, node.op == Op::Add ? sign : -sign, size, guess);
  }
}

Values Evaluator::startsOfRows(const Guess &guess) {
  Values starts = Values::of(0);
  for (const auto &[term, sign] : guess.terms)
    starts = values::add(starts, values::multiply(integersOf(term), Values::of(sign)));
  return starts;
}

std::optional<Evaluator::Guess> Evaluator::guessFor(const Access &access, Int iterations, Int size,
                                                    Int page) {
  Iterations all{};
  all[0].extend(1, iterations);
  enter(all);
  access_ = &access;
  Guess guess{.page = page};
  findBoundedTerms(access.offset, 1, size, guess);
  const Values starts = startsOfRows(guess);
  if (starts.empty() || iterations < 2) return std::nullopt;
  const Int length = (starts.high() - starts.low()) / (iterations - 1);
  if (length < access.width) return std::nullopt;
  guess.rows = {starts.low(), starts.high() + length};
  // Rows that a table places may be of any lengths.
  guess.reach = starts.exact ? length : 4 * length + page;
  return guess;
}

Values Evaluator::narrow(const Reach &reach, Int width, const Guess &guess) {
  const Values starts = startsOfRows(guess);
  if (starts.empty() || reach.offsets.empty() || reach.pointers.addresses.size() != 1) return reach.offsets;
  const Address pointer = reach.pointers.addresses[0];
  // A part of the iterations is never taken to reach further than all of them.
  const Run rows = Run{starts.low(), std::min(starts.high(), guess.rows.end) + 1} & guess.rows;
  const Address begin = floorDiv(pointer + rows.begin, guess.page) * guess.page,
                end = ceilDiv(pointer + rows.end - 1 + guess.reach, guess.page) * guess.page;
  return Values::between(begin - pointer - width + 1, end - pointer - 1, reach.offsets.lattice(),
                         reach.offsets.boxes[0].base);
}

} // namespace hpdl
