// The interpreter's rule for `if (v[i] > v[at]) at = i;`. It is logged as if the code also kept the value, in
// a variable that generated code sets after each chunk.
#include "effects/Accesses.h"
#include "effects/Accumulations.h"
#include "effects/Expressions.h"
#include "effects/Speculation.h"
#include "effects/Updates.h"

using namespace clang;

namespace hpdlc {
namespace {

const VarDecl *integerIn(const Expr *expression) {
  const auto *name = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && variable->getType()->isIntegerType() &&
                 variable->getASTContext().getTypeSize(variable->getType()) >= 32
             ? variable
             : nullptr;
}

/// An assignment `at = i` under the condition.
struct Move {
  const Expr *place, *given;
};
using Moves = std::vector<Move>;

/// Whether `candidate` is `key` with each place replaced by what it is given.
bool isKeyOf(const Expr *candidate, const Expr *key, const Moves &moves, const ASTContext &context) {
  struct Replacer : PrinterHelper {
    explicit Replacer(const Moves &moves) : moves(moves) {}
    bool handledStmt(Stmt *code, raw_ostream &out) override {
      for (const Move &move : moves)
        if (const auto *name = dyn_cast<DeclRefExpr>(code);
            name && name->getDecl() == integerIn(move.place)) {
          out << integerIn(move.given)->getName();
          return replaced = true;
        }
      return false;
    }
    const Moves &moves;
    bool replaced = false;
  } replacer(moves);
  std::string wanted, written;
  llvm::raw_string_ostream first(wanted), second(written);
  key->printPretty(first, &replacer, context.getPrintingPolicy());
  candidate->printPretty(second, nullptr, context.getPrintingPolicy());
  return replacer.replaced && wanted == written &&
         context.hasSameType(bare(key)->getType(), bare(candidate)->getType());
}

/// The place that is tested by `at < 0` or `at == -1`, or null.
const Expr *testedForNone(const Expr *test, const Moves &moves, const ASTContext &context) {
  const auto *comparison = dyn_cast<BinaryOperator>(bare(test));
  const auto bound = comparison ? comparison->getRHS()->getIntegerConstantExpr(context) : std::nullopt;
  if (!bound || !bound->isSigned() ||
      !(comparison->getOpcode() == BO_LT ? *bound == 0 : comparison->getOpcode() == BO_EQ && *bound < 0))
    return nullptr;
  const auto move = llvm::find_if(
      moves, [&](const Move &one) { return integerIn(one.place) == integerIn(comparison->getLHS()); });
  return move == moves.end() ? nullptr : move->place;
}

struct Form {
  Moves moves;
  std::vector<const Expr *> tests;
  const Expr *deciding = nullptr, *key = nullptr, *candidate = nullptr;
  bool seeksGreatest = false;
  /// The place that is negative until something is found, or null.
  const Expr *startsEmpty = nullptr;
};

bool readComparison(const Expr *test, Form &form, const ASTContext &context) {
  const auto *comparison = dyn_cast<BinaryOperator>(bare(test));
  form.startsEmpty = nullptr;
  if (comparison && comparison->getOpcode() == BO_LOr) {
    form.startsEmpty = testedForNone(comparison->getLHS(), form.moves, context);
    comparison = form.startsEmpty ? dyn_cast<BinaryOperator>(bare(comparison->getRHS())) : nullptr;
  }
  // After `>=`, a place that has not changed may or may not have been set.
  if (!comparison || (comparison->getOpcode() != BO_GT && comparison->getOpcode() != BO_LT)) return false;
  const QualType type = comparison->getLHS()->getType();
  if (!type->isRealType() || context.getTypeSize(type) > 64) return false;
  const bool keyIsRight = isKeyOf(comparison->getLHS(), comparison->getRHS(), form.moves, context);
  form.key = keyIsRight ? comparison->getRHS() : comparison->getLHS();
  form.candidate = keyIsRight ? comparison->getLHS() : comparison->getRHS();
  form.seeksGreatest = (comparison->getOpcode() == BO_GT) == keyIsRight;
  return keyIsRight || isKeyOf(form.candidate, form.key, form.moves, context);
}

std::optional<Form> formOf(const Stmt *code, const ASTContext &context) {
  Form form;
  const auto *branch = dyn_cast<IfStmt>(code);
  if (branch && branch->getElse()) return std::nullopt;
  std::vector<const Stmt *> statements;
  splitSequence(branch ? branch->getThen() : code, statements);
  const Expr *guard = branch ? branch->getCond() : nullptr;
  for (const Stmt *statement : statements) {
    const auto *assignment = dyn_cast<BinaryOperator>(statement);
    if (!assignment || assignment->getOpcode() != BO_Assign || !integerIn(assignment->getLHS()))
      return std::nullopt;
    Move &one = form.moves.emplace_back(Move{assignment->getLHS(), assignment->getRHS()});
    const auto *choice = dyn_cast<ConditionalOperator>(bare(one.given));
    if (choice && !guard && statements.size() == 1 &&
        integerIn(choice->getFalseExpr()) == integerIn(one.place))
      std::tie(guard, one.given) = std::pair(choice->getCond(), choice->getTrueExpr());
    if (!guard || !integerIn(one.given)) return std::nullopt;
  }
  splitConjunction(guard, form.tests);
  for (const Expr *test : form.tests) {
    // Whether a later test runs depends on earlier iterations.
    if (form.deciding && test->HasSideEffects(context)) return std::nullopt;
    if (!form.deciding && readComparison(test, form, context)) form.deciding = test;
  }
  return form.deciding ? std::optional(form) : std::nullopt;
}

/// Evaluates one side of the comparison, less the variables that are moved. Returns false if it does more
/// than read.
bool readSide(Machine &m, const Expr *side, const Form &form, Search &search) {
  const EffectLog::Mark mark = m.log.mark();
  if (!onlyReads(m, side) || !m.log.obstaclesSince(mark).empty()) return false;
  const std::vector<Access> reads = m.log.accessesSince(mark).vec();
  m.log.dropAccessesSince(mark);
  for (Access read : reads) {
    const bool moved = llvm::any_of(form.moves, [&](const Move &move) {
      return m.names.variableAt(read.base) == integerIn(side == form.key ? move.place : move.given);
    });
    read.partial = true;
    if (!moved) search.reads.push_back(read);
    if (!moved || side != form.key) m.log.add(read);
  }
  return true;
}

bool runForm(Machine &m, const Form &form) {
  Search search{form.key, "", {}, form.seeksGreatest};
  for (const Move &move : form.moves) {
    const VarDecl *place = integerIn(move.place);
    if (!place->hasLocalStorage() || m.program.escapes(place) || !needsUpdate(m, evaluate(m, move.place)))
      return false;
    search.places.push_back(place);
  }
  if (!namesNothingOwn(m, form.key)) return false;
  const std::string name = search.places[0]->getName().str();
  search.holder = "hpdl_key_" + name;
  const Sym holder = Sym::atom(Sym::Variable, name + ".key", search.places[0], 2, true);
  m.names.define(holder,
                 {{FootprintArgument::Variable, search.holder}, ir::Declaration::Object, holder.name()});

  State skipped = State::unreachable();
  std::optional<EffectLog::Mark> decided;
  for (const Expr *test : form.tests) {
    if (test == form.deciding) {
      // The key at a place that this rank has found was read as a candidate, so only the first is missing.
      if (!readSide(m, form.candidate, form, search) || !readSide(m, form.key, form, search)) return false;
      // Where the first candidate is taken without a comparison, it may be a NaN.
      update(m, {holder, m.context.LongDoubleTy}, form.seeksGreatest ? ir::Rule::Greater : ir::Rule::Less,
             form.startsEmpty && form.key->getType()->isFloatingType(), form.key);
    }
    const Sym outcome = test == form.deciding ? truth(Sym::unknown()) : condition(m, test);
    if (decided && (mayFail(m, test) || mayStray(m, *decided))) return false;
    if (test == form.deciding) decided = m.log.mark();
    State failed = m.state;
    failed.assume(negation(outcome));
    skipped.join(failed);
    m.state.assume(outcome);
  }
  // Nothing else may use the places, so their values are left as they were.
  m.extreme = holder;
  for (const Move &move : form.moves) {
    const Sym given = valueOf(m, move.given).sym;
    if (move.place == form.startsEmpty) search.found = given;
    record(m, accessTo(m, Access::Write, move.place->getType()), evaluate(m, move.place), move.place);
  }
  m.extreme.reset();
  m.state.join(skipped);
  m.log.add(std::move(search));
  return true;
}

} // namespace

bool runSearch(Machine &m, const Stmt *statement) {
  if (!m.options.findsSearches || m.frames.size() > 1) return false;
  const std::optional<Form> form = formOf(statement, m.context);
  if (!form) return false;
  const Machine::Snapshot before = m.snapshot();
  if (runForm(m, *form)) return true;
  m.restore(before);
  return false;
}

} // namespace hpdlc
