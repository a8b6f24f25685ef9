// The model of BLAS and LAPACK, through their Fortran interfaces, CBLAS and LAPACKE.
#include "basic/Types.h"
#include "models/CFunction.h"
#include "models/ErrorHandlers.h"
#include "models/Families.h"
#include "models/LinearAlgebraTable.h"
#include "models/NameList.h"
#include "models/Signature.h"

#include <llvm/ADT/StringMap.h>

using namespace clang;

namespace hpdlc {
namespace {

/// A routine as one interface has it.
struct Entry {
  std::vector<Parameter> parameters;
  char typeLetter;
  /// Every argument is a pointer, and the lengths of the options may follow them.
  bool fortran;
};

std::vector<Parameter> variant(StringRef signature, bool layout, StringRef without) {
  std::vector<Parameter> parameters = parseSignature(signature);
  std::erase_if(parameters, [&](const Parameter &one) { return listed(without, one.name); });
  if (layout) parameters.insert(parameters.begin(), {.name = "layout"});
  return parameters;
}

llvm::StringMap<Entry> makeEntries() {
  llvm::StringMap<Entry> entries;
  enum Level { Vector, Matrix, Lapack };
  for (const auto &[level, routines] :
       {std::pair(Vector, vectorRoutines()), std::pair(Matrix, matrixRoutines()),
        std::pair(Lapack, lapackRoutines())})
    for (const Routine &routine : routines)
      for (const std::string &name : expandNames(routine.names)) {
        const auto add = [&](const std::string &full, bool layout, StringRef without) {
          entries[full] = {variant(routine.signature, layout, without), name[routine.typeLetter],
                           full.ends_with('_')};
        };
        add(name + "_", false, "superb");
        if (level != Lapack) {
          add("cblas_" + name, level == Matrix, "");
          continue;
        }
        const bool layout = routine.signature.contains(" ld");
        add("LAPACKE_" + name, layout, "work lwork rwork lrwork iwork liwork info");
        add("LAPACKE_" + name + "_work", layout, "superb info");
      }
  return entries;
}

const Entry *entryOf(const FunctionDecl &function) {
  const StringRef name = nameOf(&function);
  if (!(name.ends_with("_") || name.starts_with("cblas_") || name.starts_with("LAPACKE_")) ||
      function.hasBody() || !isCFunction(function))
    return nullptr;
  static const llvm::StringMap<Entry> entries = makeEntries();
  const auto found = entries.find(name);
  return found == entries.end() ? nullptr : &found->second;
}

bool isAddress(QualType type) { return type->isPointerType() || type->isReferenceType(); }

bool fits(const Entry &entry, const Call &call) {
  if (call.arguments.size() < entry.parameters.size()) return false;
  return llvm::all_of(llvm::enumerate(call.arguments), [&](const auto &one) {
    const QualType type = one.value().type;
    if (one.index() >= entry.parameters.size()) return entry.fortran && type->isIntegerType();
    const Parameter &parameter = entry.parameters[one.index()];
    if (!isAddress(type)) return !entry.fortran && parameter.role == Parameter::Plain && isPlain(type);
    // Only the type of the pointer says how wide the library's integers are.
    if (parameter.name.starts_with("i")) return type->getPointeeType()->isIntegerType();
    return type->getPointeeType()->isVoidType() || isPlain(type->getPointeeType());
  });
}

QualType elementOf(const Entry &entry, const Parameter &parameter, const Argument &argument,
                   const ASTContext &context) {
  if (const QualType held = argument.type->getPointeeType(); held->isIntegerType())
    return held.getUnqualifiedType();
  const QualType real =
      entry.typeLetter == 's' || entry.typeLetter == 'c' ? context.FloatTy : context.DoubleTy;
  return parameter.real || entry.typeLetter == 's' || entry.typeLetter == 'd' ? real
                                                                              : context.getComplexType(real);
}

const VarDecl *variableIn(const Expr *expression) {
  const auto *name = dyn_cast<DeclRefExpr>(expression->IgnoreParens());
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

/// What `&x` points to, or null.
const Expr *pointeeOf(const Expr *pointer) {
  const auto *address = dyn_cast<UnaryOperator>(pointer->IgnoreParenCasts());
  return address && address->getOpcode() == UO_AddrOf ? address->getSubExpr() : nullptr;
}

/// Whether the code does more with the variable than to read it, or to let a routine read it.
bool mayChange(const Stmt *code, const VarDecl *variable) {
  if (!code) return false;
  if (const auto *name = dyn_cast<DeclRefExpr>(code)) return name->getDecl() == variable;
  if (const auto *read = dyn_cast<CastExpr>(code);
      read && read->getCastKind() == CK_LValueToRValue && variableIn(read->getSubExpr()))
    return false;
  const auto *call = dyn_cast<CallExpr>(code);
  const Entry *entry = call && call->getDirectCallee() ? entryOf(*call->getDirectCallee()) : nullptr;
  if (!entry)
    return llvm::any_of(code->children(), [&](const Stmt *child) { return mayChange(child, variable); });
  return llvm::any_of(llvm::enumerate(call->arguments()), [&](const auto &one) {
    const Expr *pointee = pointeeOf(one.value());
    const bool isRead = pointee && variableIn(pointee) && one.index() < entry->parameters.size() &&
                        entry->parameters[one.index()].role == Parameter::Plain;
    return !isRead && mayChange(one.value(), variable);
  });
}

/// The value of a real number, or of the one that it points to, if the source shows it. Fortran takes no
/// constants, so C programs have variables such as `zero`.
std::optional<double> constantIn(const Argument &argument, const ASTContext &context) {
  const Expr *value = argument.expression && argument.type->isPointerType() ? pointeeOf(argument.expression)
                                                                            : argument.expression;
  const VarDecl *variable = value ? variableIn(value) : nullptr;
  if (variable && variable->isLocalVarDecl() && variable->getInit() &&
      variable->getType()->isRealFloatingType() &&
      !mayChange(Decl::castFromDeclContext(variable->getParentFunctionOrMethod())->getBody(), variable))
    value = variable->getInit();
  llvm::APFloat number(0.0);
  if (!value || !value->getType()->isRealFloatingType() ||
      value->getType()->isSpecificBuiltinType(BuiltinType::LongDouble) ||
      !value->EvaluateAsFloat(number, context))
    return std::nullopt;
  return number.convertToDouble();
}

void touchArguments(Machine &m, const Call &call, const Entry &entry) {
  BoundCall bound(m, call, entry.parameters);
  std::vector<std::pair<Parameter::Role, std::size_t>> order;
  std::vector<Area> areas(entry.parameters.size());
  std::optional<double> beta;
  for (const auto &[position, parameter] : llvm::enumerate(entry.parameters)) {
    const Argument &argument = call.arguments[position];
    if (parameter.name == "beta" && (entry.typeLetter == 's' || entry.typeLetter == 'd'))
      beta = constantIn(argument, m.frame().function->getASTContext());
    if (!isAddress(argument.type) || argument.value.sym == 0) continue;
    areas[position] = bound.elements(position, elementOf(entry, parameter, argument, m.context));
    order.emplace_back(parameter.role, position);
  }
  // What is only read comes first, so that an array which is also a result is not taken to have been set.
  std::ranges::stable_partition(order, [](const auto &one) {
    return one.first != Parameter::Out && one.first != Parameter::Sets && one.first != Parameter::Scales;
  });
  for (auto [role, position] : order) {
    const Expr *source =
        call.arguments[position].expression ? call.arguments[position].expression : call.source;
    if (role != Parameter::Scales || beta != 0.0) {
      touchElements(m, role == Parameter::Scales && beta == 1.0 ? Parameter::Adds : role, areas[position],
                    source);
      continue;
    }
    // If the matrix is empty, the routine returns at once.
    Sym some = Sym::apply(Fn::Lt, {0, bound.integer("n")});
    if (std::ranges::count(entry.parameters, "m", &Parameter::name))
      some = both(some, Sym::apply(Fn::Lt, {0, bound.integer("m")}));
    State skipped = m.state;
    skipped.assume(negation(some));
    m.state.assume(some);
    touchElements(m, Parameter::Sets, areas[position], source);
    m.state.join(skipped);
  }
}

} // namespace

bool isLinearAlgebra(const FunctionDecl &function) { return entryOf(function); }

std::optional<Value> callLinearAlgebra(Machine &m, const Call &call) {
  const Entry *entry = entryOf(*call.callee);
  if (!entry || !fits(*entry, call) || !knowsErrorHandlers(m, NumericalLibrary::LinearAlgebra))
    return std::nullopt;
  mayReportErrors(m, call, NumericalLibrary::LinearAlgebra, [&] { touchArguments(m, call, *entry); });
  return resultOf(m, call, Sym::unknownPointer());
}

} // namespace hpdlc
