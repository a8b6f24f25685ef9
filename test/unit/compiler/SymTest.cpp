#include "symbolic/Sym.h"

#include <gtest/gtest.h>

#include <random>

namespace hpdlc::test {
namespace {

/// A symbolic expression, and the number that it stands for.
struct Known {
  Sym sym;
  std::int64_t value;
};

Known randomExpression(std::mt19937 &random, const std::vector<Known> &inputs, int depth) {
  if (depth == 0) {
    const auto number = static_cast<std::int64_t>(random() % 9) - 4;
    return random() % 2 ? inputs[random() % inputs.size()] : Known{number, number};
  }
  const auto [a, x] = randomExpression(random, inputs, depth - 1);
  const auto [b, y] = randomExpression(random, inputs, static_cast<int>(random() % depth));
  const Sym less = Sym::apply(Fn::Lt, {a, b});
  switch (random() % 10) {
  case 0: return {a + b, x + y};
  case 1: return {a - b, x - y};
  case 2: return {a * b, x * y};
  case 3: return {Sym::apply(Fn::Div, {a, 3}), x / 3};
  case 4: return {Sym::apply(Fn::Min, {a, b}), std::min(x, y)};
  case 5: return {select(less, b, a), std::max(x, y)};
  case 6: return {select(less, a + 1, b), x < y ? x + 1 : y};
  case 7: return {both(truth(a), negation(less)), x != 0 && x >= y};
  case 8: return {either(less, truth(b)), x < y || y != 0};
  default: return {Sym::wrap(ir::Type::U8, a), static_cast<std::uint8_t>(x)};
  }
}

TEST(Syms, SimplifyingKeepsTheValue) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; round++) {
    std::vector<Known> inputs;
    for (const char *name : {"p", "q"})
      inputs.push_back(
          {Sym::atom(Sym::Input, name, nullptr, 0, false), static_cast<std::int64_t>(random() % 21) - 10});
    const auto [sym, value] = randomExpression(random, inputs, 3);
    const Sym result = sym.rewrite([&](Sym atom) {
      return atom == inputs[0].sym ? inputs[0].value : atom == inputs[1].sym ? inputs[1].value : atom;
    });
    ASSERT_EQ(result.constant(), value)
        << toString(sym) << " at " << inputs[0].value << ", " << inputs[1].value;
  }
}

TEST(Syms, EqualPolynomialsAreOneValue) {
  const Sym n = Sym::atom(Sym::Input, "n", nullptr, 0, false);
  EXPECT_TRUE((n + 1) * (n - 1) == n * n - 1);
  EXPECT_EQ(toString((n + 1) * (n - 2)), "n*n - n - 2");
}

} // namespace
} // namespace hpdlc::test
