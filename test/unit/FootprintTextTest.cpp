#include "base/Ir.h"
#include "ir/SavedState.h"
#include "ir/Vocabulary.h"

#include <gtest/gtest.h>

#include <random>
#include <sstream>

namespace hpdl::test {
namespace {

class RandomFootprint {
public:
  explicit RandomFootprint(unsigned seed) : random_(seed) {
    made.kind = pick<Footprint::Kind>(kindNames);
    made.line = static_cast<int>(below(5000));
    made.file = "my dir/a#b.c";
    pointers_.push_back(made.declareArgument(Declaration::Pointer, name()));
    for (auto left = below(6); left > 0; --left) {
      const auto kind = static_cast<Declaration::Kind>(below(Declaration::Let));
      (kind == Declaration::Integer ? integers_ : pointers_).push_back(made.declareArgument(kind, name()));
    }
    for (const auto trait : traitMembers) made.*trait = below(2) != 0;
    for (auto left = below(5); left > 0; --left) define();
    for (auto left = below(6); left > 0; --left) addAccess();
    for (auto left = below(3); left > 0; --left) addSpread();
    if (below(2) != 0) made.streams.push_back({pointer(), integer()});
    made.schedule = pick<Footprint::Clause>(clauseNames);
    if (made.schedule != Footprint::Clause::None) made.chunk = optional();
    if (below(2) != 0) made.proxy = below(1000);
  }

  Footprint made;

private:
  std::size_t below(std::size_t count) { return random_() % count; }
  template <class Enum> Enum pick(const auto &names) { return static_cast<Enum>(below(names.size())); }
  std::string name() { return "v." + std::to_string(made.declarations.size()); }
  Expr optional() { return below(2) != 0 ? integer() : noExpr; }

  Expr call(bool pointer, int depth) {
    const Function *function = nullptr;
    while (!function || Node{function->op}.isPointer() != pointer)
      function = &functions[below(functions.size())];
    Node node{function->op};
    if (function->name.ends_with('_')) node.type = pick<Type>(typeNames);
    const std::array slots{&node.a, &node.b, &node.c};
    for (std::size_t k = 0; k < function->operands.size(); ++k) {
      const char sort = function->operands[k];
      *slots[k] =
          sort == 'p' || (sort == 'e' && below(2) != 0) ? this->pointer(depth - 1) : integer(depth - 1);
    }
    return made.add(node);
  }

  Expr pointer(int depth = 2) {
    return depth <= 0 || below(2) != 0 ? pointers_[below(pointers_.size())] : call(true, depth);
  }

  Expr integer(int depth = 4) {
    const std::size_t choice = below(depth > 0 ? 9 : 4);
    if (choice == 0) return made.add({});
    if (choice == 1 && !integers_.empty()) return integers_[below(integers_.size())];
    if (choice <= 3)
      return made.number(below(8) == 0 ? static_cast<Int>(random_()) : static_cast<Int>(below(3)));
    if (choice == 4) return call(false, depth);
    const Expr a = integer(depth - 1), b = integer(depth - 1);
    return made.add({std::array{Op::Add, Op::Subtract, Op::Multiply}[below(3)], a, b});
  }

  void define() {
    if (below(2) != 0) return pointers_.push_back(made.declareLet(name(), pointer()));
    const Expr a = integer(), b = integer();
    const bool index = made.indices.size() < (made.ordered ? 2 : mostIndices) && below(2) != 0;
    if (index && below(2) != 0)
      made.limits[static_cast<int>(made.indices.size())] = static_cast<Int>(below(100));
    integers_.push_back(index ? made.declareIndex(name(), a, b) : made.declareLet(name(), a));
  }

  void addAccess() {
    Access access;
    access.verb = pick<Verb>(verbNames);
    access.width = static_cast<Int>(below(100));
    if (access.verb == Verb::With && (made.accesses.empty() || made.accesses.back().verb != Verb::Reduce))
      access.verb = Verb::Reduce;
    if (access.verb == Verb::Update || access.verb == Verb::Reduce) {
      access.rule = pick<Rule>(ruleNames);
      access.type = access.rule >= Rule::And && access.rule <= Rule::Xor ? Type::U32 : pick<Type>(typeNames);
      if (access.rule == Rule::Running && (access.verb != Verb::Reduce || made.indices.size() != 1))
        access.rule = Rule::Sum;
      if (access.rule == Rule::Running) std::tie(access.type, access.step) = std::pair(Type::I32, integer());
      access.width = sizeOf(access.type);
    }
    access.pointer = pointer();
    access.offset = integer();
    access.when = optional();
    if (below(4) == 0) access.times = integer();
    for (const auto flag : flagMembers) access.*flag = below(2) != 0;
    access.total &= made.ordered && made.indices.size() == 1 && access.verb == Verb::Read &&
                    access.width >= 1 && access.width <= 8;
    access.copied &= access.verb == Verb::Read && !access.total;
    if (access.verb == Verb::Place && (made.accesses.empty() || !made.accesses.back().total))
      access.verb = Verb::Write;
    access.text = std::array{"", "a[i] # must", "s[\"when\"]"}[below(3)];
    made.accesses.push_back(access);
    if (access.copied)
      made.accesses.push_back(
          {.verb = Verb::Write, .pointer = pointer(), .offset = integer(), .must = true, .text = ""});
  }

  void addSpread() {
    Spread spread{pointer(), integer(), {}, below(2) != 0, "grid->u"};
    for (auto left = 1 + below(3); left > 0; --left) {
      const bool split = below(2) != 0;
      spread.axes.push_back({integer(), integer(), split, split ? optional() : noExpr, optional()});
    }
    made.spreads.push_back(spread);
  }

  std::mt19937_64 random_;
  std::vector<Expr> pointers_, integers_;
};

/// A copy of `read` in which each expression that has the same form as its counterpart in `made` has that
/// one's number, so that the two can be compared as plain data.
Footprint renumbered(const Footprint &read, const Footprint &made) {
  Footprint result = read;
  const auto adopt = [&](Expr &mine, Expr theirs) { mine = isSame(read, mine, made, theirs) ? theirs : -2; };
  for (std::size_t k = 0; k < read.declarations.size(); ++k)
    adopt(result.declarations[k].value, made.declarations.at(k).value);
  for (std::size_t k = 0; k < read.accesses.size(); ++k)
    for (const auto member :
         {&Access::pointer, &Access::offset, &Access::when, &Access::step, &Access::times})
      adopt(result.accesses[k].*member, made.accesses.at(k).*member);
  for (std::size_t k = 0; k < read.spreads.size(); ++k) {
    for (const auto member : {&Spread::pointer, &Spread::offset})
      adopt(result.spreads[k].*member, made.spreads.at(k).*member);
    using Axis = Spread::Axis;
    for (std::size_t axis = 0; axis < read.spreads[k].axes.size(); ++axis)
      for (const auto member : {&Axis::extent, &Axis::stride, &Axis::cycle, &Axis::rows})
        adopt(result.spreads[k].axes[axis].*member, made.spreads[k].axes.at(axis).*member);
  }
  for (std::size_t k = 0; k < read.streams.size(); ++k)
    for (const auto member : {&OutputStream::pointer, &OutputStream::offset})
      adopt(result.streams[k].*member, made.streams.at(k).*member);
  adopt(result.chunk, made.chunk);
  std::tie(result.nodes, result.sourcesMade, result.names, result.indices) =
      std::tie(made.nodes, made.sourcesMade, made.names, made.indices);
  return result;
}

TEST(FootprintText, WhatIsPrintedIsReadBackTheSame) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    const Footprint made = RandomFootprint(seed).made;
    ASSERT_EQ(verify(made), "") << "seed " << seed;
    const std::string text = print(made);
    const Footprint read = parseFootprint(text);
    ASSERT_EQ(read.error, "") << text;
    ASSERT_EQ(print(read), text);
    ASSERT_TRUE(renumbered(read, made) == made) << text;
  }
}

TEST(FootprintText, DamagedTextIsRefusedOrIsAnotherValidFootprint) {
  std::mt19937 random(1);
  int refused = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::string text = print(RandomFootprint(seed).made);
    text.erase(random() % text.size(), 1 + random() % 4);
    const Footprint read = parseFootprint(text);
    refused += read.error.empty() ? 0 : 1;
    ASSERT_TRUE(!read.error.empty() || parseFootprint(print(read)).error.empty()) << text;
  }
  EXPECT_GT(refused, 1000);
}

TEST(FootprintText, TheVerifierSaysWhatIsWrong) {
  const auto errorIn = [](const std::string &lines) {
    return parseFootprint("plain 1 f\npointer p\n" + lines).error;
  };
  EXPECT_EQ(errorIn("with 4 at p, 0"), "'with' must follow a reduction in 'with 4 at p, 0'");
  EXPECT_EQ(errorIn("reduce xor f64 at p, 0"), "the rule needs an integer in 'reduce xor f64 at p, 0'");
  EXPECT_EQ(errorIn("int p"), "the name is taken in 'int p'");
  EXPECT_EQ(errorIn("int when"), "the name is taken in 'int when'");
  EXPECT_EQ(errorIn("spread at p, 0"), "the array has no axis in 'spread at p, 0'");

  Footprint built;
  built.accesses.emplace_back();
  EXPECT_EQ(verify(built), "an expression is missing");
  built.nodes.push_back({Op::Add, 0, 0});
  EXPECT_EQ(verify(built), "an expression lacks an operand, or refers to a later one");
}

TEST(FootprintText, SavedStateIsReadBackTheSame) {
  const SavedPart rows{
      SavedPart::Resized, 8, 0, 24, "", "g.rows", {{SavedPart::Vector, 0, 0, 8, "f64", "g.rows", {}}}};
  const std::vector<SavedPart> roots{
      {SavedPart::Variable, 0, 0, 0, "", "g", {rows, {SavedPart::Data, 32, 4, 0, "i32", "g.n", {}}}},
      {SavedPart::Section, 0, 0, 0, "", "-", {}}};
  std::stringstream text;
  for (const std::string &line : printLines(roots)) text << line << '\n';
  EXPECT_TRUE(parseSavedParts(text) == roots);
}

} // namespace
} // namespace hpdl::test
