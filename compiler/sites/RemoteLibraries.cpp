#include "sites/RemoteLibraries.h"

#include "basic/Types.h"
#include "ir/KnownLibraries.h"
#include "models/CFunction.h"
#include "models/NameList.h"
#include "sites/ErrnoCrossings.h"

using namespace clang;

namespace hpdlc {
namespace {

class Names {
public:
  explicit Names(StringRef list) : names_(expandNames(list)) {}
  bool has(StringRef name) const { return llvm::is_contained(names_, name); }
  bool hasStartOf(StringRef name) const {
    return llvm::any_of(names_, [&](const std::string &start) { return name.starts_with(start); });
  }

private:
  std::vector<std::string> names_;
};

/// What the standard libraries keep for the process. The models know of more.
bool isProcessState(StringRef name) {
  static const Names names(
      "stdin cin w{cin,cout,cerr,clog} environ opt{arg,ind} getopt{,_long} gets getwchar vscanf "
      "seed48 lcong48 {set,init}state signal secure_getenv");
  return names.has(name);
}

bool changesProcess(StringRef name) {
  static const Names names(
      "atexit at_quick_exit on_exit sigaction putenv fchdir clearenv setrlimit fesetenv feenableexcept");
  return names.has(name);
}

/// The C library's functions that have no model, and still no state; or whose every effect a worker records,
/// or hands the call back for.
bool isSafeInC(StringRef name) {
  static const Names families(
      "str mem wcs wmem isw tow pthread_{mutex,cond,rwlock,spin,barrier,attr} mtx_ cnd_ "
      "__builtin_ __atomic_ __c11_atomic_ __sync_ _mm __{cxa,ctype}_ omp_ hpdl");
  static const Names names(
      "{,v}{,f,s,sn,as,d}printf {,v}{f,s}scanf {,v}swprintf getdelim f{get,set}pos f{seek,tell}o64 "
      "getc_unlocked "
      "{f,fun,ftry}lockfile fmemopen open_memstream fdopen putw getw {,l,f}stat64 open64 openat fstatat "
      "{p,}{read,write}v {,f}statvfs posix_f{advise,allocate} flock fcntl ioctl m{,un}map msync madvise "
      "{,fd}opendir {read,close,rewind,scan}dir alphasort versionsort glob globfree fnmatch "
      "reg{comp,exec,error,free} "
      "basename __xpg_basename dirname realpath readlink getcwd faccessat mk{s,os,d}temp mkstemps "
      "{mkdir,unlink,rename}at "
      "f{chmod,chown} {,l}chown utime{,s} mkfifo {,n}ftw fork {wait,waitpid} posix_spawn{,p} exec{l,lp,v,vp} "
      "pipe kill "
      "socket connect bind send{,to} recv{,from} {get,set}sockopt shutdown {get,free}addrinfo gai_strerror "
      "inet_{pton,ntop,addr} poll select "
      "{gm,local,asc,c}time {asc,c}time_r tzset times clock_{getres,nanosleep} pause sched_yield "
      "get{ppid,tid,hostname,pagesize,random,entropy} uname get_nprocs "
      "pthread_{create,join,self,equal,once} thrd_{create,join,yield,sleep} {,_,sig}{set,long}jmp "
      "__sigsetjmp "
      "feraiseexcept qsort_r lfind {d,l,m}rand48_r {srand48,random,srandom,initstate}_r "
      "{e,n,j}rand48_r "
      "{e,f,g}cvt bcopy swab explicit_bzero valloc malloc_usable_size mb{len,towc,stowcs} wctomb");
  return names.has(name) || (families.hasStartOf(name) && name != "strfry" && !name.starts_with("omp_set_"));
}

using Library = hpdl::ir::KnownLibrary;

const Library *libraryOf(const std::string &name) { return hpdl::ir::findLibrary(&Library::names, name); }

bool namesVariable(const Stmt *code) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(code);
  return (name && isa<VarDecl>(name->getDecl())) || (code && llvm::any_of(code->children(), namesVariable));
}

/// Whether each run of the code comes to the call, unless it returns before.
bool alwaysComesTo(const Stmt *code, const CallExpr *call) {
  if (!code || code == call) return code != nullptr;
  const auto *binary = dyn_cast<BinaryOperator>(code);
  if (const auto *choice = dyn_cast<IfStmt>(code)) return alwaysComesTo(choice->getCond(), call);
  if (binary && binary->isLogicalOp()) return alwaysComesTo(binary->getLHS(), call);
  return !isa<ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, AbstractConditionalOperator, CXXCatchStmt>(
             code) &&
         llvm::any_of(code->children(), [&](const Stmt *part) { return alwaysComesTo(part, call); });
}

bool closesStandardStream(const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  if (!callee || !isCFunction(*callee) || !listed("close fclose", nameOf(callee)) || call->getNumArgs() != 1)
    return false;
  const Expr *argument = call->getArg(0)->IgnoreParenImpCasts();
  const auto *name = dyn_cast<DeclRefExpr>(argument);
  return isa<IntegerLiteral>(argument) || (name && isOfLibrary(name->getDecl()));
}

class Check {
public:
  Check(const FunctionDecl &function, const Reach &reach, Linkage &linkage, const Models &models,
        bool keepsNothing)
      : function_(function), reach_(reach), linkage_(linkage), models_(models), keepsNothing_(keepsNothing) {}

  LibraryVerdict run(const llvm::DenseSet<const VarDecl *> &changeable) {
    for (const auto &[callee, source] : reach_.outside)
      if (isOfLibrary(callee) || models_.knows(*callee)) checkFunction(*callee, source);
    for (const auto &[global, source] : reach_.globals)
      if (isOfLibrary(global)) checkGlobal(*global, source, changeable.contains(global));
    for (const VarDecl *global : changeable)
      if (const std::string name = fullName(*global); isOfLibrary(global) && isSetter(name)) stay(name);
    checkSetters();
    if (llvm::any_of(reach_.calls, closesStandardStream)) verdict_.staysFor = "fclose(stdout)";
    if (errnoCrossesCall(function_, reach_, linkage_)) stay("errno");
    return std::move(verdict_);
  }

private:
  void fault(const Cause &cause, const Stmt *source) { verdict_.faults.push_back({cause, source}); }

  void stay(const std::string &name) {
    if (verdict_.staysFor.empty() && !keepsNothing_) verdict_.staysFor = name;
  }

  /// Of a library that the function uses.
  bool isSetter(const std::string &name) const {
    const Library *library = libraryOf(name);
    return used_.contains(library) &&
           (hpdl::ir::matchesAny(library->setters, name) || hpdl::ir::matchesAny(library->tuners, name));
  }

  bool restartsTokens() const {
    return llvm::any_of(reach_.calls, [](const CallExpr *call) {
      const FunctionDecl *callee = call->getDirectCallee();
      return callee && nameOf(callee) == "strtok" && call->getNumArgs() > 0 &&
             !call->getArg(0)->isNullPointerConstant(callee->getASTContext(), Expr::NPC_ValueDependentIsNull);
    });
  }

  void checkFunction(const FunctionDecl &callee, const Stmt *source) {
    const std::string name = fullName(callee);
    const CFunction *model = findCFunction(callee);
    if (const Library *library = libraryOf(name)) {
      used_.insert(library);
    } else if (name == "strtok" && restartsTokens()) {
      return;
    } else if (isProcessState(name) || (model && model->has(CFunction::HiddenState))) {
      fault({Reason::RemoteHiddenState, name}, source);
    } else if (changesProcess(name) ||
               (model && model->has(CFunction::Global) && name != "omp_set_num_threads")) {
      fault({Reason::RemoteChangesProcess, name}, source);
    } else if (needsProgram(name)) {
      verdict_.staysFor = name;
    } else if (!models_.knows(callee) && !(isCFunction(callee) && isSafeInC(name)) && !callee.isConstexpr() &&
               !callee.hasAttr<ConstAttr>() && !callee.isImplicit() && !callee.isTrivial() &&
               !callee.isReplaceableGlobalAllocationFunction() &&
               !callee.isReservedGlobalPlacementOperator()) {
      stay(name);
    }
  }

  void checkGlobal(const VarDecl &global, const Stmt *source, bool isChanged) {
    static const Names streams("stdout stderr std::{cout,cerr,clog}");
    const std::string name = fullName(global);
    if (isProcessState(global.getNameAsString()))
      fault({Reason::RemoteHiddenState, global.getNameAsString()}, source);
    else if (!streams.has(name) && !global.getType().isConstant(global.getASTContext()) &&
             (isChanged || !libraryOf(name)))
      stay(name);
  }

  /// The functions that run other than in a call of the remote one.
  llvm::DenseSet<const FunctionDecl *> findOthers() const {
    llvm::DenseSet<const FunctionDecl *> others;
    for (bool grew = true; std::exchange(grew, false);)
      for (const Program &unit : linkage_.units)
        for (const auto &[call, caller] : unit.calls()) {
          if (reach_.functions.contains(caller) && !others.contains(caller)) continue;
          grew |= others.insert(caller).second;
          const FunctionDecl *callee = call->getDirectCallee();
          callee = callee ? linkage_.definitionOf(callee)->getDefinition() : nullptr;
          if (callee && callee != &function_) grew |= others.insert(callee).second;
        }
    return others;
  }

  /// A setting holds in a worker if each call makes it. It holds in the program too if it is always the same,
  /// and the program makes one call itself.
  void checkSetters() {
    struct Uses {
      const CallExpr *inside = nullptr, *outside = nullptr;
      std::set<std::string> texts;
      bool isConstant = true, isAlwaysMade = false;
    };
    std::map<std::string, Uses> setters;
    llvm::DenseSet<const Library *> usedOutside;
    const llvm::DenseSet<const FunctionDecl *> others = findOthers();
    for (const Program &unit : linkage_.units)
      for (const auto &[call, caller] : unit.calls()) {
        const FunctionDecl *callee = call->getDirectCallee();
        if (!callee || isOfLibrary(caller) || !(isOfLibrary(callee) || models_.knows(*callee))) continue;
        const std::string name = fullName(*callee);
        if (others.contains(caller)) usedOutside.insert(libraryOf(name));
        if (!isSetter(name)) continue;
        Uses &uses = setters[name];
        const bool isInside = reach_.functions.contains(caller);
        (isInside ? uses.inside : uses.outside) = call;
        uses.texts.insert(spell(call, unit.context));
        uses.isConstant &= !namesVariable(call);
        uses.isAlwaysMade |= isInside && alwaysComesTo(caller->getBody(), call);
      }
    for (const auto &[name, uses] : setters) {
      const bool isShared = usedOutside.contains(libraryOf(name));
      // What FFTW exports is all that it has learnt in the process.
      const bool isQuery = StringRef(name).contains("export_wisdom");
      if (!uses.inside && !isQuery && !keepsNothing_) fault({Reason::RemoteSetUp, name}, uses.outside);
      if (!uses.inside) continue;
      if (isQuery || !uses.isAlwaysMade || (isShared && !(uses.isConstant && uses.texts.size() == 1)))
        stay(name);
      verdict_.setsUp |= isShared;
    }
  }

  const FunctionDecl &function_;
  const Reach &reach_;
  Linkage &linkage_;
  const Models &models_;
  const bool keepsNothing_;
  llvm::DenseSet<const Library *> used_;
  LibraryVerdict verdict_;
};

} // namespace

std::string fullName(const NamedDecl &decl) {
  const auto *function = dyn_cast<FunctionDecl>(&decl);
  return function && isCFunction(*function) ? nameOf(function).str() : decl.getQualifiedNameAsString();
}

bool needsProgram(StringRef name) {
  static const std::vector<std::string> names =
      expandNames("fclose(stdout) raise dup2 dup3 freopen freopen64 fwide {,v}{,f}wprintf putwchar "
                  "fe{clear,test,hold}except fe{get,set}exceptflag fe{get,update}env");
  return llvm::is_contained(names, name);
}

LibraryVerdict checkLibraries(const FunctionDecl &function, const Reach &reach, Linkage &linkage,
                              const Models &models, const llvm::DenseSet<const VarDecl *> &changeable,
                              bool keepsNothing) {
  return Check(function, reach, linkage, models, keepsNothing).run(changeable);
}

} // namespace hpdlc
