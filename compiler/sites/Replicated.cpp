// The policy for code that every rank runs: fetch what it touches, or else close the data.
#include "dependence/Temporaries.h"
#include "sites/Clauses.h"
#include "sites/Policies.h"

using namespace clang;

namespace hpdlc {

/// The write that a read is copied to, if both are sure.
static const Access *copyOf(const Access &read, ArrayRef<Access> accesses, const FootprintBuilder &builder) {
  const Access *write =
      std::find_if(&read, accesses.end(), [](const Access &one) { return one.kind != Access::Read; });
  const bool isCopy = read.copiedTo && read.kind == Access::Read && write != accesses.end() &&
                      write->kind == Access::Write && write->address() == *read.copiedTo &&
                      !builder.isAlwaysCurrent(write->base) && builder.canName(write->base) &&
                      builder.isMust(read) && builder.isMust(*write);
  return isCopy ? write : nullptr;
}

Preparation prepare(Scope &scope, ArrayRef<const Stmt *> parts, bool whole) {
  Options options = Options::replicated();
  options.checksStreams = true;
  Interpreter interpreter = scope.interpreter(options);
  for (const Stmt *part : parts) interpreter.run(part);
  const Effects &effects = interpreter.effects();
  // An exception may run any destructor or handler.
  if (effects.readsAnything || effects.needsClosedData || effects.throws || effects.hasUnknownCode())
    return {Preparation::Close, {}};

  FootprintBuilder builder(interpreter, effects.accesses, scope.pinned);
  bool touches = false;
  std::set<Sym> streams;
  for (const Printing &printing : effects.printings)
    if (printing.anyBuffer) streams.insert(printing.stream);
  for (const Sym stream : streams) {
    // Any other may not exist unless the code gets as far as to print, and a call may change its buffer.
    const VarDecl *variable = interpreter.names().variableAt(stream.base());
    if (!variable || !variable->isFileVarDecl() || !stream.offset().constant() ||
        !builder.canName(stream.base()) || effects.directiveCalls)
      return {Preparation::Close, {}};
    builder.addStream(stream);
    touches = true;
  }
  // Swapping pointers needs nothing, unless the same code goes on to follow them.
  const bool onlyCells = llvm::all_of(
      effects.accesses, [](const Access &one) { return one.isCell() && one.base.kind() != Sym::Load; });
  // Code that may stop halfway must fetch even what it is sure to write, for whatever runs next.
  const bool runsToEnd = whole && !effects.external() && !effects.rarelyThrows && !effects.directiveCalls &&
                         effects.obstacles.empty() && !isChecked(scope.program.context);
  for (const Access &access : effects.accesses) {
    const bool changesLoads =
        access.altersLoads() && !localScalar(interpreter, access.base) && !effects.directiveCalls;
    const bool bookkeeping =
        access.type.isPointer() && (access.kind == Access::Read || effects.directiveCalls || onlyCells);
    if (builder.isAlwaysCurrent(access.base) || bookkeeping) continue;
    // A call that runs loops may leave out of date what was fetched before it.
    if (!builder.canName(access.base) || effects.directiveCalls > 1 ||
        (effects.directiveCalls && !access.beforeCall))
      return {Preparation::Close, {}};
    if (const Access *write = runsToEnd ? copyOf(access, effects.accesses, builder) : nullptr) {
      builder.add(ir::Verb::Read, access, {.copied = true});
      builder.add(ir::Verb::Write, *write);
    } else if (runsToEnd && access.kind == Access::Write && !access.cannotTravel && builder.isMust(access)) {
      builder.add(ir::Verb::Write, access);
    } else if (changesLoads) {
      Access unsure = access;
      unsure.partial = true;
      builder.add(ir::Verb::Write, unsure);
    } else {
      builder.addRead(access);
    }
    touches = true;
  }
  if (!touches && !effects.directiveCalls) return {};
  SiteFootprint footprint = scope.finish(builder, interpreter, effects.directiveCalls > 0);
  if (footprint == SiteFootprint()) return {Preparation::Open, {}};
  return {Preparation::Touch, std::move(footprint)};
}

} // namespace hpdlc
