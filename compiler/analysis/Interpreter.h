// Runs a piece of code on symbolic values, through its calls, to find what it touches. Whatever it does not
// follow becomes an Obstacle or an unknown value, never a guess.
#pragma once

#include "analysis/Effects.h"
#include "analysis/Facts.h"
#include "analysis/Program.h"

#include <clang/AST/StmtCXX.h>

#include <deque>

namespace hpdl {

struct LibraryFunction;

/// How the generated code can pass an Input or a Variable.
struct Root {
  Footprint::Argument argument;
  /// The footprint's word for it: int, pointer, static, stack or object. Empty if it cannot be named.
  std::string verb;
  std::string name;
  const clang::VarDecl *variable = nullptr;
};

/// An object, or a part of an array, that a clause names.
struct Area {
  Value address;
  clang::QualType type;
};

class Interpreter {
public:
  /// TimeStep is replicated code that is followed into the functions with directives that it calls.
  /// Checkpoint is a step whose changes are to be saved.
  enum Mode { Replicated, Iteration, Single, Checkpoint, TimeStep };
  Interpreter(Program &program, const clang::FunctionDecl *function, Mode mode);

  void run(const clang::Stmt *code);
  /// Runs the body of a shared loop, which `continue` may leave, or a task.
  void runIteration(const clang::Stmt *body, bool mayContinue = true);
  /// What runs next starts from the memory that the analysed code was given, as each task does.
  void forgetEarlierCode();
  /// The address of an lvalue or an aggregate, or else the value.
  Value evaluate(const clang::Expr *expression);
  /// The same, but a scalar lvalue is read.
  Value valueOf(const clang::Expr *expression);
  /// Gives a variable, or an iterator's pointer, a value without recording a write.
  void bind(const clang::VarDecl *variable, const Value &value);
  /// Gives the variable of a range-for the element that is `index` after the iterator `first`, if the
  /// iterator moves evenly.
  bool bindElement(const clang::CXXForRangeStmt &loop, Sym first, Sym index);
  void destroy(const Value &object, clang::QualType type, const clang::Expr *source);

  Value addressOf(const clang::ValueDecl *decl, const clang::Expr *source);
  Sym sizeOf(clang::QualType type);
  Sym loopValue(Footprint::Argument::LoopValue which, unsigned depth, clang::QualType type);
  Value load(const Value &address, clang::QualType type, const clang::Expr *source);
  /// Records an access to everything in the area.
  void touch(Access::Kind kind, const Area &area, const clang::Expr *source, bool partial);
  /// The first element of an array, of what a pointer points to, or of a container.
  std::optional<Area> firstElement(const Area &array, const clang::Expr *source);
  /// How many elements it has; unknown for a pointer.
  Sym lengthOf(const Area &array, const clang::Expr *source);
  Area areaOf(const clang::Expr *expression);
  /// With `whole`, what the section leaves of an array stands for all its elements.
  Area areaOf(const Section &section, bool whole = true);
  /// Whether this item of `writes` is a string or a vector, which is then recorded as resized.
  bool declareResize(const Section &section, bool evenIfShared);
  /// What a class's operator() or operator[] gives for these indices.
  std::optional<Area> subscript(const Area &object, const std::vector<Sym> &indices,
                                const clang::Expr *source);
  Sym range(Sym first, Sym last) { return Sym::range(first, last, 1, -++ranges_); }

  /// If set, it is called for each directive instead of running its statement.
  std::function<void(const Directive &)> onDirective;

  bool exhausted() const { return fuel_ <= 0; }
  const Effects &effects() const { return effects_; }
  Effects &effects() { return effects_; }
  const State &state() const { return state_; }
  const Root &rootOf(Sym atom) const { return roots_.at(atom); }
  const llvm::DenseSet<const clang::FunctionDecl *> &callees() const { return callees_; }
  /// A name for a pointer or a load, from the variable and members that lead to it.
  std::string labelOf(Sym atom) const;
  /// The lambda whose captures lie at this address.
  const clang::LambdaExpr *closureAt(Sym base, Sym offset) const;
  /// How the analysed code itself writes the container at this address, or null.
  const clang::Expr *containerAt(Sym address) const;
  Program &program() const { return program_; }
  const clang::FunctionDecl *function() const { return frames_.front().function; }

private:
  struct Target {
    State breaks = State::unreachable(), continues = State::unreachable();
    /// For a switch: the state in which it starts.
    std::optional<State> entry;
  };
  struct Frame {
    const clang::FunctionDecl *function = nullptr;
    std::int64_t id = 0;
    Value self;
    /// Where its result goes, if that is an aggregate.
    Value result;
    std::vector<Value> arguments;
    bool widened = false;
    /// The variables that it has made; and the labels and statics whose declarations it has passed.
    llvm::DenseSet<const clang::Decl *> own, passed;
    State returns = State::unreachable();
    std::map<const clang::LabelDecl *, State> gotos;
    std::vector<Target> targets;
  };
  /// An argument as the callee gets it: the address for a reference or an aggregate.
  struct Argument {
    Value value;
    clang::QualType type;
    const clang::Expr *expression = nullptr;
  };
  struct Call {
    const clang::FunctionDecl *callee = nullptr;
    std::optional<Argument> object;
    std::vector<Argument> arguments;
    const clang::Expr *source = nullptr;
  };
  struct Snapshot {
    State state, returns;
    std::map<const clang::LabelDecl *, State> gotos;
    std::vector<Target> targets;
    std::size_t accesses, obstacles;
    const clang::Stmt *readsAnything;
  };
  struct Loop;
  struct Carried;

  /// Objects with more scalars than this are not followed member by member.
  static constexpr int mostScalars = 128;

  // Variables.cpp
  Value outerVariable(const clang::VarDecl *variable, const clang::Expr *source);
  Root describe(const clang::VarDecl *variable, const clang::Expr *source) const;
  void learnOuterSizes(clang::QualType type, const std::string &name);
  void learnSizes(clang::QualType type);

  // Memory.cpp
  Value member(Value object, const clang::FieldDecl *field);
  Value peek(const Value &address, clang::QualType type);
  Value peekValue(const Value &address, clang::QualType type);
  Value peekLocal(Sym base, Sym offset, const std::string &type, std::int64_t size);
  Sym initialValue(Sym base, Sym offset, const std::string &type);
  void poke(const Value &address, clang::QualType type, const Value &value);
  void store(const Value &address, clang::QualType type, const Value &value, const clang::Expr *source);
  void copy(const Value &to, const Value &from, clang::QualType type, const clang::Expr *source);
  void forget(const Value &address, Sym size);
  void record(Access access, const Value &address, const clang::Expr *source);
  void readAnything(const clang::Expr *source);
  Access accessTo(Access::Kind kind, clang::QualType type);
  void touchBytes(Access::Kind kind, const Value &address, Sym size, bool partial, const clang::Expr *source);
  Value temporary(const void *key, clang::QualType type);
  Value anyValue(clang::QualType type, Sym from = 0);
  static Sym heap() { return Sym::atom(Sym::Local, "heap", nullptr, 0, true); }
  static bool isOwn(const Value &address) { return address.sym.base().kind() == Sym::Local; }
  static Sym settled() { return Sym::atom(Sym::Settled, "", nullptr, 0, true); }
  void obstacle(Obstacle::Kind kind, const clang::Stmt *source, std::string reason, Sym address = 0);
  const clang::Expr *blame(const clang::Expr *source) const;

  // Expressions.cpp
  Value evaluateOnce(const clang::Expr *expression);
  void initialise(const Value &address, clang::QualType type, const clang::Expr *value);
  void initialiseList(const Value &address, clang::QualType type, const clang::InitListExpr *list);
  Value evaluateNew(const clang::CXXNewExpr *creation);
  Sym condition(const clang::Expr *expression);

  // Operators.cpp
  Value evaluateCast(const clang::CastExpr *cast);
  Value evaluateUnary(const clang::UnaryOperator *unary);
  Value evaluateBinary(const clang::BinaryOperator *binary);
  Value evaluateSubscript(const clang::ArraySubscriptExpr *subscript);
  Value evaluateConditional(const clang::AbstractConditionalOperator *conditional);
  Value arithmetic(clang::BinaryOperatorKind op, const Value &a, const Value &b, clang::QualType left,
                   clang::QualType right, clang::QualType result);
  Sym convert(Sym value, clang::QualType from, clang::QualType to);

  // Updates.cpp
  bool runUpdate(const clang::Expr *statement);
  bool runExtremum(const clang::IfStmt *branch);
  void update(const Value &address, clang::QualType type, const std::string &rule, const clang::Expr *source);

  // Statements.cpp
  void runBlock(const clang::CompoundStmt *block);
  void runExpression(const clang::Expr *expression);
  void declare(const clang::VarDecl *variable);
  void runIf(const clang::IfStmt *branch);
  void runSwitch(const clang::SwitchStmt *choice);
  void runTry(const clang::CXXTryStmt *attempt);
  void runJump(const clang::Stmt *jump);
  void jumpTo(State &target);
  void markPartial(std::size_t fromAccess);
  Snapshot snapshot();
  void restore(const Snapshot &snapshot);

  // InnerLoops.cpp
  void runLoop(const clang::Stmt *statement);
  void repeat(const std::function<Sym()> &test, const std::function<void()> &body,
              const std::function<void()> &advance);
  State runPass(const Loop &loop, const State &head, std::optional<Sym> replacement, Sym &test, bool &cut);
  bool learnCarried(const State &head, const State &end, Carried &carried) const;

  // Calls.cpp
  Value evaluateCall(const clang::CallExpr *expression);
  void construct(const Value &address, const clang::CXXConstructExpr *construction);
  std::vector<Argument> evaluateArguments(const clang::FunctionDecl *callee,
                                          llvm::ArrayRef<const clang::Expr *> list);
  Value invoke(const Call &call);
  Value inlineCall(Call call);
  void runConstructor(const clang::CXXConstructorDecl *constructor);
  std::optional<Value> trySystemInline(const Call &call);
  Value unseen(const Call &call, const std::string &why);
  Value resultOf(const Call &call, Sym pointer);

  // Proxies.cpp
  Value callProxy(const Call &call, const Proxy &proxy);

  // LibraryCalls.cpp
  Value callLibrary(const Call &call, const LibraryFunction &function);
  void passToLibrary(const Call &call, std::size_t position, llvm::StringRef word);
  bool callTransform(const Call &call);
  Value summarise(const Call &call);
  /// The call takes a va_list, which may hold whatever was passed to the variadic functions that led to it.
  void passVariadicArguments(const Call &call);
  std::optional<Area> pointee(const Argument &argument);

  // Callbacks.cpp
  /// A library function holds this pointer, reference or view, and may use what it leads to.
  void follow(const Value &value, clang::QualType type, bool mayWrite, const Call &call);
  void callRepeatedly(const clang::FunctionDecl *body, std::optional<Value> object,
                      const std::vector<Area> &elements, const clang::Expr *source);
  /// Runs what the library function may call: its arguments, and members of its elements.
  void callBackAll(const Call &call, const std::vector<Area> &elements);
  std::vector<const clang::FunctionDecl *>
  callBack(const Argument &callable, const std::vector<Area> &elements, const clang::Expr *source);

  // Algorithms.cpp
  std::optional<Value> callAlgorithm(const Call &call);

  // StandardCalls.cpp
  std::optional<Value> callStream(const Call &call);
  std::optional<Value> callContainer(const Call &call);
  bool exchangeBuffers(const Call &call);
  void touchObject(const Area &object, bool writes, const Call &call, int depth = 0);

  // Containers.cpp
  bool resize(const Area &object, const std::string &function, const clang::Expr *source);
  std::optional<Value> peekResized(Sym address, clang::QualType type);

  Frame &frame() { return frames_.back(); }

  Program &program_;
  clang::ASTContext &context_;
  const Mode mode_;
  State state_;
  Effects effects_;
  std::deque<Frame> frames_;
  std::map<Sym, Root> roots_;
  /// Constant tables, which no path changes.
  std::map<Cell, State::Entry> constants_;
  std::map<Sym, std::int64_t> localSizes_;
  /// Local memory that has held a pointer to something other than the iteration's own heap.
  std::set<Sym> holdsPointers_;
  /// The bytes of each variable-length array type, by its size expression.
  llvm::DenseMap<const clang::Expr *, Sym> arraySizes_;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Value> opaqueValues_;
  std::map<Sym, const clang::LambdaExpr *> closures_;
  std::map<Sym, const clang::Expr *> containers_;
  std::map<Sym, Access> resized_;
  std::map<Sym, std::string> members_;
  llvm::DenseSet<const clang::FunctionDecl *> callees_;
  /// The call by which the user's code entered a system header.
  const clang::Expr *systemCall_ = nullptr;
  /// What `this` means in a default member initialiser of an aggregate.
  std::optional<Value> initialising_;
  std::optional<Sym> leader_;
  Sym arrayInitIndex_;
  int loopDepth_ = 0, ranges_ = 0, probing_ = 0;
  /// A library function that is being followed has turned out not to be simple.
  bool tooComplex_ = false;
  std::int64_t fuel_;
};

} // namespace hpdl
