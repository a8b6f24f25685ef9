// What the runtime may take for granted in a footprint.
#include "ir/Printer.h"
#include "ir/Vocabulary.h"

#include <set>

namespace hpdl::ir {
namespace {

/// A letter for each operand, as in Function.
Word operandsOf(Op op) {
  if (const Function *function = functionFor(op)) return function->operands;
  return op == Op::Add || op == Op::Subtract || op == Op::Multiply ? "ii" : "";
}

class Verifier {
public:
  explicit Verifier(const Footprint &footprint) : footprint_(footprint), printer_(footprint) {}

  std::string run() {
    if (!checkNodes()) return "an expression lacks an operand, or refers to a later one";
    std::set<Word> names;
    for (const Declaration &declaration : footprint_.declarations) {
      require(isFreeName(declaration.name) && names.insert(declaration.name).second, "the name is taken");
      check(declaration.value, 'e');
      if (!blame(declaration)) return error_;
    }
    require(footprint_.indices.size() <= (footprint_.ordered ? 2 : mostIndices), "too many indices");
    checkOptional(footprint_.chunk, 'i');
    checkOptional(footprint_.team, 'i');
    if (!error_.empty()) return error_;
    const Access *previous = nullptr;
    for (const Access &access : footprint_.accesses) {
      checkAccess(access, previous);
      if (!blame(access)) return error_;
      previous = &access;
    }
    for (const OutputStream &stream : footprint_.streams) {
      check(stream.pointer, 'p');
      check(stream.offset, 'i');
      if (!blame(stream)) return error_;
    }
    for (const Spread &spread : footprint_.spreads) {
      checkSpread(spread);
      if (!blame(spread)) return error_;
    }
    return "";
  }

private:
  bool exists(Expr expr) const { return expr >= 0 && expr < std::ssize(footprint_.nodes); }
  bool fits(Expr expr, char sort) const {
    return wellSorted_[expr] && (sort == 'e' || footprint_.nodes[expr].isPointer() == (sort == 'p'));
  }

  /// Whether the nodes form trees at all. Also finds those that mix up integers and pointers.
  bool checkNodes() {
    for (const Node &node : footprint_.nodes) {
      const Word sorts = operandsOf(node.op);
      const std::array operands{node.a, node.b, node.c};
      bool sorted = true;
      for (std::size_t k = 0; k < operands.size(); ++k) {
        if (k >= sorts.size() ? operands[k] != noExpr
                              : operands[k] < 0 || operands[k] >= std::ssize(wellSorted_))
          return false;
        sorted &= k >= sorts.size() || fits(operands[k], sorts[k]);
      }
      wellSorted_.push_back(sorted);
    }
    return true;
  }

  void require(bool holds, const char *problem) {
    if (!holds && error_.empty()) error_ = problem;
  }

  void check(Expr expr, char sort) {
    printable_ &= exists(expr);
    require(exists(expr), "an expression is missing");
    require(!exists(expr) || fits(expr, sort),
            "an integer stands for a pointer, or a pointer for an integer");
  }

  void checkOptional(Expr expr, char sort) {
    if (expr != noExpr) check(expr, sort);
  }

  /// Returns true if all is well so far, and otherwise quotes the part's line.
  template <class Part> bool blame(const Part &part) {
    // The printer has to meet each declaration, to learn its name.
    if (!printable_ || (error_.empty() && !std::is_same_v<Part, Declaration>)) return error_.empty();
    const std::string line = printer_.line(part);
    if (!error_.empty()) error_ += " in '" + line + "'";
    return error_.empty();
  }

  void checkAccess(const Access &access, const Access *previous) {
    check(access.pointer, 'p');
    check(access.offset, 'i');
    checkOptional(access.when, 'e');
    checkOptional(access.step, 'i');
    checkOptional(access.times, 'i');
    const bool running =
        access.verb == Verb::Reduce && access.type < Type::Bool && footprint_.indices.size() == 1;
    require(access.rule == Rule::Running ? running && access.step != noExpr : access.step == noExpr,
            "a running index is an integer with a step, in a loop that is not collapsed");
    require(!access.total || (footprint_.ordered && footprint_.indices.size() == 1 &&
                              access.verb == Verb::Read && access.width >= 1 && access.width <= 8),
            "a total is an integer that an ordered loop with one index reads");
    require(access.verb != Verb::Place || (previous && (previous->total || previous->verb == Verb::Place)),
            "'place' must follow a total");
    require(access.width >= 0, "the width is negative");
    if (access.verb == Verb::Update || access.verb == Verb::Reduce) {
      const bool bitwise = access.rule == Rule::And || access.rule == Rule::Or || access.rule == Rule::Xor;
      require(access.width == sizeOf(access.type), "the width is not that of the type");
      require(!bitwise || access.type <= Type::U128, "the rule needs an integer");
    }
    require(access.verb != Verb::With ||
                (previous && (previous->verb == Verb::Reduce || previous->verb == Verb::With)),
            "'with' must follow a reduction");
    require(!previous || !previous->copied || (access.verb == Verb::Write && access.must),
            "a write that is sure must follow a read that is copied");
    require(!access.copied || (access.verb == Verb::Read && &access != &footprint_.accesses.back()),
            "only a read before a write can be copied");
  }

  void checkSpread(const Spread &spread) {
    check(spread.pointer, 'p');
    check(spread.offset, 'i');
    require(!spread.axes.empty(), "the array has no axis");
    for (const Spread::Axis &axis : spread.axes) {
      check(axis.extent, 'i');
      check(axis.stride, 'i');
      checkOptional(axis.cycle, 'i');
      checkOptional(axis.rows, 'i');
    }
  }

  const Footprint &footprint_;
  Printer printer_;
  std::vector<bool> wellSorted_;
  bool printable_ = true;
  std::string error_;
};

} // namespace

std::string verify(const Footprint &footprint) { return Verifier(footprint).run(); }

} // namespace hpdl::ir
