// The policy for a `single`: what rank 0 needs, and what the others need from it afterwards.
#include "basic/Types.h"
#include "dependence/Hints.h"
#include "dependence/Temporaries.h"
#include "sites/Clauses.h"
#include "sites/Policies.h"

#include <variant>

using namespace clang;

namespace hpdlc {
namespace {

class SingleBlock {
public:
  SingleBlock(Scope &scope, const Directive &directive)
      : scope_(scope), directive_(directive), interpreter_(scope.interpreter({.onRankZero = true})) {}

  std::variant<DirectiveSite, Refusal> analyse() {
    interpreter_.runBlock(directive_);
    Effects effects = interpreter_.effects();
    scope_.list(directive_, effects);
    narrowLibraryCalls(interpreter_, directive_, effects.obstacles, effects.accesses);
    FootprintBuilder builder(interpreter_, effects.accesses, scope_.pinned);
    site_.directive = &directive_;
    anything_ = effects.readsAnything;
    for (const Obstacle &obstacle : effects.obstacles) consider(obstacle, builder);
    for (const Access &access : effects.accesses) {
      if (isRankZeros(access.base)) omitted_.push_back(access.base);
      if (isRankZeros(access.base) || released_.contains(access.base)) continue;
      if (access.kind == Access::Read)
        anything_ |= !builder.addRead(access);
      else
        share(access, builder);
    }
    if (const auto refusal = builder.addBehaviour(effects, [&](Sym stream) { return isRankZeros(stream); }))
      refuse(*refusal);
    if (refusal_) return *refusal_;
    if (anything_) builder.footprint().anything = true;
    builder.footprint().effects = true;
    offerClauses(scope_, interpreter_, directive_, builder, omitted_);
    site_.translated = true;
    site_.footprint = scope_.finish(builder, interpreter_, false);
    return std::move(site_);
  }

private:
  void refuse(Refusal refusal) {
    // A pointer does no harm once every rank sets it.
    const auto isMoot = [](const Refusal &one, const Refusal &other) {
      return one.cause.reason == Reason::PointerFromSingle && !other.isError();
    };
    if (refusal_ && isMoot(refusal, *refusal_)) return;
    if (refusal_ && isMoot(*refusal_, refusal)) refusal_.reset();
    keepWorst(refusal_, std::move(refusal));
  }

  /// An object that only `single` blocks use, such as a log file or a map, may be different on rank 0.
  bool isRankZeros(Sym address) const {
    while (address.base().kind() == Sym::Load) address = address.base().operands()[0];
    const VarDecl *variable = address.base().kind() == Sym::Variable
                                  ? interpreter_.names().rootOf(address.base()).variable
                                  : nullptr;
    return variable && variable->getType()->isRecordType() &&
           isSystem(variable->getType()->getAsRecordDecl()) && !isPlain(variable->getType()) &&
           !contiguous(variable->getType(), scope_.program.context) &&
           scope_.program.belongsToSingles(variable, false);
  }

  void consider(const Obstacle &obstacle, FootprintBuilder &builder) {

    // Every rank gets rank 0's position in standard input, and in the C library's generators and files.
    const bool handedOn =
        obstacle.cause.reason != Reason::ReadsSharedStream || obstacle.address.base().name() == "cin";
    if (obstacle.kind == Obstacle::HiddenState && handedOn) return;
    if (isRankZeros(obstacle.address)) return omitted_.push_back(obstacle.address.base());
    switch (obstacle.kind) {
    case Obstacle::HiddenState: return refuse({Reason::ReadsOuterStream, obstacle.source});
    case Obstacle::Jump: return refuse({{Reason::LeavesSingle, obstacle.cause.words[0]}, obstacle.source});
    case Obstacle::Unseen:
      anything_ = true;
      if (directive_.writes) return;
      // Every rank may safely call a library, since its files are written once.
      if (obstacle.cause.reason == Reason::NoModel || obstacle.cause.reason == Reason::StreamBuffer)
        return refuse(refusalForUnseen(interpreter_, obstacle));
      return refuse({{Reason::SingleNeedsWrites, obstacle.cause.text()},
                     obstacle.source,
                     nullptr,
                     suggestSections(interpreter_, "writes", obstacle)});
    case Obstacle::Resizes: return resize(obstacle, builder);
    case Obstacle::Opaque:
    case Obstacle::Unshareable: return refuse({obstacle.cause, obstacle.source});
    }
  }

  void resize(const Obstacle &obstacle, FootprintBuilder &builder) {
    const Expr *container = interpreter_.names().containerAt(obstacle.address);
    const StringRef kind = container ? standardName(container->getType()) : "";
    const auto contents = container ? contiguous(container->getType(), scope_.program.context) : std::nullopt;
    if ((kind != "vector" && kind != "basic_string") || !isPlain(contents->element) ||
        !builder.canName(obstacle.address))
      return refuse({{Reason::ContentsCannotTravel, obstacle.cause.words[0]}, obstacle.source});
    Access buffer;
    buffer.base = Sym::load(obstacle.address.base(), obstacle.address.offset() + contents->pointerOffset,
                            ScalarType::pointer());
    buffer.source = container;
    buffer.partial = true;
    if (!released_.insert(buffer.base).second) return;
    builder.add(ir::Verb::Release, buffer);
    site_.containers.push_back(spell(container, scope_.program.context));
  }

  void share(Access access, FootprintBuilder &builder) {
    const bool scalar = localScalar(interpreter_, access.base);
    // A later run of this block may read what an earlier one left.
    const bool reread = llvm::any_of(interpreter_.effects().accesses, [&](const Access &read) {
      return read.kind == Access::Read && read.mayOverlap(access) && read.written < Written::Usually;
    });
    if ((scalar || access.cannotTravel) && !reread && isDeadAfter(interpreter_, directive_, access))
      return omitted_.push_back(access.base);
    const VarDecl *variable = interpreter_.names().variableAt(access.base);
    if (access.cannotTravel && access.type.isInteger())
      return refuse({{Reason::HandleFromSingle, scope_.textOf(access.source)}, access.source});
    if (access.cannotTravel && variable && scope_.program.isInReplicatedSingle(variable))
      return refuse({{Reason::OtherSingleIsReplicated, scope_.textOf(access.source)}, access.source});
    if (access.cannotTravel)
      return refuse({{Reason::PointerFromSingle, scope_.textOf(access.source)}, access.source});
    if (!builder.canName(access.base))
      return refuse({{Reason::CannotName, scope_.textOf(access.source), "here"}, access.source});
    access.partial = true;
    if (scalar) builder.passByCopy(access.base, false);
    if (access.isCell() && builder.isAlwaysCurrent(access.base)) {
      access.path.clear();
      builder.add(ir::Verb::Scratch, access, {.uniform = true});
    } else {
      builder.add(ir::Verb::Write, access);
    }
  }

  Scope &scope_;
  const Directive &directive_;
  Interpreter interpreter_;
  DirectiveSite site_;
  std::optional<Refusal> refusal_;
  std::set<Sym> released_;
  /// What it writes that the footprint leaves out.
  std::vector<Sym> omitted_;
  bool anything_ = false;
};

} // namespace

DirectiveSite analyseSingle(Scope &scope, const Directive &directive) {
  auto outcome = SingleBlock(scope, directive).analyse();
  const auto *refusal = std::get_if<Refusal>(&outcome);
  return refusal ? scope.refuse(directive, *refusal) : std::move(std::get<DirectiveSite>(outcome));
}

bool isReplicated(Scope &scope, const Directive &single) {
  const auto outcome = SingleBlock(scope, single).analyse();
  return std::holds_alternative<Refusal>(outcome) && !std::get<Refusal>(outcome).isError();
}

} // namespace hpdlc
