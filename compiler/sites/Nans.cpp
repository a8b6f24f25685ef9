#include "sites/Nans.h"

#include "basic/Identity.h"
#include "basic/Types.h"
#include "program/Linkage.h"

using namespace clang;

namespace hpdlc {
namespace {

bool usesClang(const Program &unit) { return isDefined(std::string(realPrefix) + "__clang__", unit.context); }

/// Clang, and GCC under -fno-trapping-math, raise the exception only in a file whose generated code asks for
/// it. That code cannot see the option before GCC 12.
bool comparesQuietly(const Program &unit, const Program &ofDirective) {
  const bool hasOption = isDefined("HPDL_NO_TRAPPING_MATH", unit.context);
  if (&unit != &ofDirective) return usesClang(unit) || hasOption;
  return hasOption && !usesClang(unit) && isDefined("HPDL_BEFORE_GCC_12", unit.context);
}

bool hasQuietComparison(const Stmt *code, bool areAllQuiet) {
  static constexpr StringRef quiet[] = {"isless",         "islessequal",   "isgreater",
                                        "isgreaterequal", "islessgreater", "isunordered"};
  if (const auto *call = dyn_cast_or_null<CallExpr>(code); call && call->getDirectCallee()) {
    StringRef name = nameOf(call->getDirectCallee());
    name.consume_front("__builtin_");
    if (llvm::is_contained(quiet, name)) return true;
  }
  if (const auto *comparison = dyn_cast_or_null<BinaryOperator>(code);
      comparison && comparison->isRelationalOp()) {
    const QualType type = comparison->getLHS()->getType();
    if (type->isSpecificBuiltinType(BuiltinType::LongDouble) || (areAllQuiet && type->isFloatingType()))
      return true;
  }
  return code && llvm::any_of(code->children(),
                              [&](const Stmt *child) { return hasQuietComparison(child, areAllQuiet); });
}

} // namespace

bool mayHideNan(const Access &extreme, Program &program) {
  if (comparesQuietly(program.linkage.unitOf(extreme.source), program)) return true;
  // GCC raises none where it chooses between two `long double` numbers.
  return !usesClang(program) && extreme.type == ir::Type::F80 &&
         (extreme.source->getType()->isSpecificBuiltinType(BuiltinType::LongDouble) ||
          extreme.source->getType()->isRecordType());
}

bool mayHideNanFromClause(const Access &access, const Clauses &clauses, const Interpreter &interpreter,
                          const Stmt *body) {
  const auto standsFor = [&](const Access &clause) { return clause.source == access.source; };
  if (!access.takesNan || llvm::none_of(clauses.reductions, standsFor)) return false;
  Program &program = interpreter.program();
  return hasQuietComparison(body, comparesQuietly(program, program)) ||
         llvm::any_of(interpreter.callees(), [&](const FunctionDecl *callee) {
           return hasQuietComparison(callee->getBody(),
                                     comparesQuietly(program.linkage.unitOf(callee), program));
         });
}

} // namespace hpdlc
