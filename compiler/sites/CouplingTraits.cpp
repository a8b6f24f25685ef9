#include "sites/CouplingTraits.h"

#include "basic/Types.h"
#include "effects/Models.h"
#include "models/CFunction.h"
#include "program/Reach.h"
#include "program/Routes.h"
#include "sites/ErrnoCrossings.h"
#include "sites/KeptPointers.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hpdlc {
namespace {

struct Row {
  const char *trait;
  std::vector<StringRef> names;
};

/// The functions and variables of the C and C++ libraries.
const Row rows[] = {
    {"settles",
     {"chdir", "setenv", "unsetenv", "putenv", "clearenv", "umask", "setlocale", "global", "imbue",
      "fesetround", "fesetenv", "fesetmode", "feenableexcept", "fedisableexcept", "current_path"}},
    {"random",
     {"rand", "srand", "random", "srandom", "drand48", "lrand48", "mrand48", "srand48", "seed48", "lcong48",
      "erand48", "nrand48", "jrand48", "random_shuffle", "Random", "setRandom"}},
    {"tokens", {"strtok"}},
    {"streams", {"cout", "cerr", "clog"}},
    {"formats", {"setprecision", "setfill",   "setw",        "setbase",   "setiosflags",  "resetiosflags",
                 "precision",    "width",     "fill",        "setf",      "unsetf",       "flags",
                 "copyfmt",      "fixed",     "scientific",  "hexfloat",  "defaultfloat", "hex",
                 "dec",          "oct",       "left",        "right",     "internal",     "boolalpha",
                 "noboolalpha",  "showpos",   "noshowpos",   "showpoint", "noshowpoint",  "showbase",
                 "noshowbase",   "uppercase", "nouppercase", "unitbuf",   "nounitbuf"}},
    {"quits", {"err", "errx", "verr", "verrx", "error", "error_at_line"}},
    {"throws",
     {"at", "stoi", "stol", "stoll", "stoul", "stoull", "stof", "stod", "stold", "substr", "value",
      "exceptions", "rethrow_exception", "any_cast"}},
    {"handlers", {"atexit", "on_exit", "at_quick_exit"}},
    {"borrows", {"strtok",  "setbuf",   "setvbuf",        "setbuffer",           "pubsetbuf",   "putenv",
                 "on_exit", "fmemopen", "open_memstream", "fopencookie",         "initstate",   "setstate",
                 "hsearch", "openlog",  "pthread_create", "pthread_setspecific", "thrd_create", "tss_set",
                 "detach",  "pword",    "bit_cast"}},
    {"input", {"stdin", "cin", "wcin", "scanf", "vscanf", "getchar", "getchar_unlocked", "gets"}},
    {"waits",
     {"fetestexcept", "fegetexceptflag", "fegetenv", "feholdexcept", "raise", "pthread_kill", "sigqueue",
      "killpg"}},
};
/// Of those with the flag External, these use nothing but the console, unless other code opens a file.
constexpr StringRef printing[] = {"printf",        "vprintf", "puts",  "putchar", "perror",    "abort",
                                  "__assert_fail", "exit",    "_exit", "_Exit",   "quick_exit"};
constexpr StringRef exits[] = {"exit", "_exit", "_Exit", "quick_exit"};

bool isOfCLibrary(const FunctionDecl &function) {
  const SourceManager &files = function.getASTContext().getSourceManager();
  const SourceLocation place = files.getExpansionLoc(function.getFirstDecl()->getLocation());
  return place.isInvalid() || function.getBuiltinID() ||
         files.getBufferData(files.getFileID(place)).take_front(1000).contains("GNU C Library");
}

bool isStandard(const Decl &decl) {
  for (const DeclContext *scope = decl.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope);
        space && (space->isStdNamespace() || space->getName() == "__gnu_cxx"))
      return true;
  return isEigen(&decl);
}

bool isFileStream(QualType type) {
  return llvm::any_of(std::array{"basic_ofstream", "basic_ifstream", "basic_fstream", "basic_filebuf"},
                      [&](StringRef name) { return derivesFromStandard(type, name); });
}

/// Whether destroying it may do more than free memory.
bool isSeenToEnd(QualType type, int depth = 0) {
  constexpr int deepest = 8;
  const CXXRecordDecl *record =
      type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor()) return false;
  if (depth > deepest || isFileStream(type)) return true;
  if (isStandard(*record))
    return isPolymorphicBase(templateArgument(type, 0)) ||
           isSeenToEnd(templateArgument(type, 0), depth + 1) ||
           isSeenToEnd(templateArgument(type, 1), depth + 1);
  return (record->getDestructor() && record->getDestructor()->isUserProvided()) ||
         anyMember(*record, [&](QualType member) { return isSeenToEnd(member, depth + 1); });
}

const CXXOperatorCallExpr *asInsertion(const Expr *code) {
  const auto *call = dyn_cast<CXXOperatorCallExpr>(code->IgnoreParenImpCasts());
  return call && call->getOperator() == OO_LessLess ? call : nullptr;
}

enum class Stream { None, Standard, Own, Unknown };

/// What an insertion, or a call of a member, acts on. A file or a string stream is the program's own.
Stream streamOf(const CallExpr &call) {
  const auto *member = dyn_cast<CXXMemberCallExpr>(&call);
  if (!member && !asInsertion(&call)) return Stream::None;
  const Expr *stream = member ? member->getImplicitObjectArgument() : &call;
  while (const CXXOperatorCallExpr *insertion = asInsertion(stream)) stream = insertion->getArg(0);
  stream = stream->IgnoreParenImpCasts();
  const QualType type =
      stream->getType()->isPointerType() ? stream->getType()->getPointeeType() : stream->getType();
  if (isFileStream(type) || standardName(type).ends_with("stringstream")) return Stream::Own;
  if (!derivesFromStandard(type, "ios_base")) return Stream::None;
  const auto *name = dyn_cast<DeclRefExpr>(stream);
  return name && isOfLibrary(name->getDecl()) ? Stream::Standard : Stream::Unknown;
}

/// The `std::setw` that this insertion uses up, if any.
const Expr *widthUsedBy(const CallExpr &call) {
  const CXXOperatorCallExpr *insertion = asInsertion(&call),
                            *before = insertion ? asInsertion(call.getArg(0)) : nullptr;
  if (!before || standardName(before->getArg(1)->getType()) != "_Setw") return nullptr;
  const QualType type = call.getArg(1)->getType();
  return type->isFunctionPointerType() || standardName(type).starts_with("_") ? nullptr : before->getArg(1);
}

class Survey {
public:
  Survey(Linkage &linkage, const Models &models) : linkage_(linkage), models_(models) {}

  std::set<std::string> traits;
  /// It calls through a pointer or a table of virtual functions, which other code may have set up.
  bool isIndirect = false;

  void addFunction(const FunctionDecl &function) {
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
      for (const CXXCtorInitializer *initializer : constructor->inits()) visit(initializer->getInit());
    if (function.hasAttr<DestructorAttr>()) traits.insert("handlers");
    addPriority(function.getAttr<ConstructorAttr>());
    addPriority(function.getAttr<DestructorAttr>());
    visit(function.getBody());
  }

  void addAll() {
    for (const Program &unit : linkage_.units) {
      for (const FunctionDecl *function : unit.functions()) addFunction(*function);
      addGlobals(*unit.context.getTranslationUnitDecl());
    }
  }

  std::vector<std::string> list() {
    if (!traits.contains("streams")) traits.erase("formats");
    return {traits.begin(), traits.end()};
  }

private:
  void addGlobals(const DeclContext &scope) {
    for (const Decl *decl : scope.decls()) {
      if (isInSystemHeader(decl)) continue;
      if (const auto *variable = dyn_cast<VarDecl>(decl); variable && !variable->isTemplated()) {
        addVariable(*variable);
        addPriority(variable->getAttr<InitPriorityAttr>());
        if (variable->getASTContext().getLangOpts().CPlusPlus && variable->hasInit() &&
            !variable->hasConstantInitialization())
          traits.insert("constructs");
        visit(variable->getInit());
      }
      if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(decl)) addGlobals(*cast<DeclContext>(decl));
    }
  }

  template <class Attribute> void addPriority(const Attribute *attribute) {
    constexpr int none = 65535;
    if (attribute) traits.insert("constructs");
    if (attribute && attribute->getPriority() != none) traits.insert("ranks");
  }

  void addVariable(const VarDecl &variable) {
    if (variable.hasGlobalStorage() && isSeenToEnd(variable.getType())) traits.insert("handlers");
    addLasting(variable);
  }

  void addLasting(const VarDecl &variable) {
    if (!variable.hasGlobalStorage() || isOfLibrary(&variable) || isPlain(variable.getType())) return;
    const bool isFixed =
        neverChanges(variable.getType(), variable.getASTContext()) && variable.hasInit() &&
        (!variable.getASTContext().getLangOpts().CPlusPlus || variable.hasConstantInitialization());
    if (!isFixed && mayBorrow(variable.getType())) traits.insert("borrows");
  }

  void addUnseen(const FunctionDecl &function) {
    if (!isCFunction(function)) traits.insert("catches");
    traits.insert({"acts", "settles", "random", "tokens", "streams", "formats", "quits", "throws", "handlers",
                   "borrows"});
  }

  void addOutside(const FunctionDecl &function) {
    if (function.isImplicit() || function.isDefaulted() || function.isPureVirtual() ||
        function.isReplaceableGlobalAllocationFunction() || isServedElsewhere(&function, linkage_))
      return;
    if (!isOfLibrary(&function) && !models_.knows(function)) return addUnseen(function);
    if (isStandard(function) && !isCFunction(function)) {
      if (StringRef(function.getQualifiedNameAsString()).starts_with("std::filesystem"))
        traits.insert({"acts", "throws"});
      return;
    }
    const CFunction *model = findCFunction(function);
    if (!model && !models_.knows(function) && takesPointers(function)) traits.insert("borrows");
    const bool isQuiet =
        model ? !model->has(CFunction::External) || llvm::is_contained(printing, nameOf(&function))
              : models_.knows(function);
    if (isQuiet) return;
    traits.insert("acts");
    // A library such as HDF5 closes its files at exit.
    if (!isOfCLibrary(function) && !nameOf(&function).starts_with("fftw")) traits.insert("handlers");
    if (!isCFunction(function)) traits.insert("throws");
  }

  void addName(const ValueDecl &named) {
    const auto *function = dyn_cast<FunctionDecl>(&named);
    if (function && !isOfLibrary(function) && linkage_.definitionOf(function)->isDefined()) return;
    if (function) addOutside(*function);
    if (const auto *variable = dyn_cast<VarDecl>(&named)) addLasting(*variable);
    if (const auto *binding = dyn_cast<BindingDecl>(&named)) addName(*binding->getDecomposedDecl());
    if (!named.getIdentifier() || isa<FieldDecl>(named) || !isOfLibrary(&named)) return;
    const auto *method = dyn_cast<CXXMethodDecl>(&named);
    // std::fill and std::array::fill format nothing.
    if (named.getName() == "fill" && !(method && method->getParent()->getName() == "basic_ios")) return;
    for (const Row &row : rows)
      if (llvm::is_contained(row.names, named.getName()) &&
          (StringRef(row.trait) != "formats" || !isPassing_))
        traits.insert(row.trait);
  }

  /// Returns whether that is all there is to say of the function that it calls.
  bool addCall(const CallExpr &call) {
    const FunctionDecl *callee = call.getDirectCallee();
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    isIndirect |= !callee || (method && ((method->isVirtual() && !isSystem(method)) ||
                                         method->getParent()->getName() == "function"));
    if (!callee || !isOfLibrary(callee) || method || call.getNumArgs() == 0) return false;
    const auto first = call.getArg(0)->getType()->isIntegralOrEnumerationType()
                           ? call.getArg(0)->getIntegerConstantExpr(callee->getASTContext())
                           : std::nullopt;
    if (llvm::is_contained(exits, nameOf(callee)))
      traits.insert(first && first->getExtValue() % 256 != 0 ? "fails" : "quits");
    if (nameOf(callee) == "read" && first && *first == 0) traits.insert("input");
    const CFunction *model = findCFunction(*callee);
    for (unsigned k = 0; model && k < call.getNumArgs(); k++)
      if (const auto *name = dyn_cast<DeclRefExpr>(call.getArg(k)->IgnoreParenImpCasts());
          name && model->useOf(k).kind == Use::PrintsToFile)
        return isOfLibrary(name->getDecl());
    return false;
  }

  void visit(const Stmt *code) {
    if (!code) return;
    const auto *call = dyn_cast<CallExpr>(code);
    const Stream stream = call ? streamOf(*call) : Stream::None;
    if (stream == Stream::Unknown) traits.insert("acts");
    const llvm::SaveAndRestore passing(isPassing_,
                                       isPassing_ || usedWidths_.contains(code) || stream == Stream::Own);
    if (const Expr *width = call ? widthUsedBy(*call) : nullptr) usedWidths_.insert(width);
    const Stmt *skipped = call && addCall(*call) ? call->getCallee() : nullptr;
    if (const auto *name = dyn_cast<DeclRefExpr>(code)) addName(*name->getDecl());
    if (const auto *member = dyn_cast<MemberExpr>(code)) addName(*member->getMemberDecl());
    if (const auto *made = dyn_cast<CXXConstructExpr>(code)) addName(*made->getConstructor());
    if (const auto *value = dyn_cast<Expr>(code);
        value && !value->getType().isNull() && isFileStream(value->getType()))
      traits.insert("acts");
    if (const auto *text = dyn_cast<StringLiteral>(code);
        text && text->isOrdinary() && text->getString() == "/dev/stdin")
      traits.insert("input");
    if (const auto *cast = dyn_cast<CastExpr>(code); cast && mayHidePointer(*cast)) traits.insert("borrows");
    if (isa<CXXThrowExpr>(code)) traits.insert("throws");
    if (const auto *handler = dyn_cast<CXXCatchStmt>(code)) {
      traits.insert("catches");
      const QualType type = handler->getCaughtType();
      const RecordDecl *record = type.isNull() ? nullptr : type.getNonReferenceType()->getAsRecordDecl();
      if (record && !llvm::is_contained(carried, standardName(type.getNonReferenceType())))
        traits.insert("discerns");
    }
    if (const auto *declarations = dyn_cast<DeclStmt>(code))
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl)) addVariable(*variable);
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(code)) visit(argument->getExpr());
    if (const auto *member = dyn_cast<CXXDefaultInitExpr>(code)) visit(member->getExpr());
    for (const Stmt *child : code->children())
      if (child != skipped) visit(child);
  }

  /// The classes that runtime/coupled/Thrown.cpp makes again.
  static constexpr StringRef carried[] = {
      "exception",     "logic_error", "invalid_argument", "domain_error",    "length_error", "out_of_range",
      "runtime_error", "range_error", "overflow_error",   "underflow_error", "bad_alloc",    "basic_string"};

  Linkage &linkage_;
  const Models &models_;
  /// Any change of format in the code at hand leaves no trace on the standard streams.
  bool isPassing_ = false;
  llvm::DenseSet<const Stmt *> usedWidths_;
};

/// Counts the `decompose` directives before which nothing can run a loop or another directive.
int leadingDecompositions(const FunctionDecl &definition, Linkage &linkage) {
  const Leading aware(linkage, [&](const FunctionDecl &one) { return linkage.unitOf(&one).isAware(&one); });
  const std::function<bool(const Stmt *)> isSimple = [&](const Stmt *code) {
    return !code || (!isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, LabelStmt>(code) &&
                     !linkage.directiveAt(code) && llvm::all_of(code->children(), isSimple));
  };
  int count = 0;
  for (const Stmt *statement : definition.getBody()->children()) {
    const Directive *directive = linkage.directiveAt(statement);
    if (directive && directive->kind == Directive::Decompose)
      count++;
    else if (!isSimple(statement) || aware.firstIn(statement).call)
      break;
  }
  return count;
}

} // namespace

std::vector<std::string> traitsOf(const FunctionDecl &definition, Linkage &linkage, const Models &models) {
  Survey survey(linkage, models);
  for (const auto &[function, source] : reachOf(definition, linkage).functions) survey.addFunction(*function);
  if (survey.isIndirect) survey.addAll();
  std::vector<std::string> traits = survey.list();
  if (linkage.unitOf(&definition).isAware(&definition)) {
    traits.emplace_back("aware");
    traits.insert(traits.end(), leadingDecompositions(definition, linkage), "decomposes");
  }
  return traits;
}

std::vector<std::string> traitsOfProgram(Linkage &linkage, const Models &models, const Leading *served) {
  Survey survey(linkage, models);
  survey.addAll();
  const auto makesCall = [&](const Stmt *code) { return served->firstIn(code).call != nullptr; };
  if (served && readsErrnoAfter(makesCall, linkage)) survey.traits.insert("waits");
  return survey.list();
}

} // namespace hpdlc
