// From a `single` to its footprint: what rank 0 needs, and what the others need from it afterwards.
#include "analysis/Site.h"
#include "analysis/Types.h"

using namespace clang;

namespace hpdl {
namespace {

class SingleBlock {
public:
  SingleBlock(Scope &scope, const Directive &directive)
      : scope_(scope), directive_(directive),
        interpreter_(scope.program, scope.function, Interpreter::Single) {}

  std::variant<DirectiveSite, Refusal> analyse() {
    declareClauses(interpreter_, directive_);
    interpreter_.runIteration(directive_.body);
    const Effects &effects = interpreter_.effects();
    FootprintWriter writer(interpreter_, scope_.pinned);
    site_.directive = &directive_;
    anything_ = effects.readsAnything;
    for (const Obstacle &obstacle : effects.obstacles) consider(obstacle, writer);
    if (const Stmt *thrower = effects.throws ? effects.throws : effects.mayThrow;
        thrower && scope_.program.hasHandlers())
      refuse({false, thrower, "an exception may leave it towards a handler"});
    for (const Access &access : effects.accesses) {
      if (isRankZeros(access.base)) omitted_.push_back(access.base);
      if (isRankZeros(access.base) || released_.contains(access.base)) continue;
      if (access.kind == Access::Read)
        anything_ |= !writer.addRead(access);
      else
        share(access, writer);
    }
    if (refusal_) return *refusal_;
    if (anything_) writer.addLine("anything");
    writer.addLine("effects");
    offerClauses(scope_, interpreter_, directive_, writer, omitted_);
    site_.translated = true;
    site_.footprint = scope_.finish(writer, interpreter_, false);
    return std::move(site_);
  }

private:
  void refuse(Refusal refusal) {
    if (!refusal_ || (refusal.error && !refusal_->error)) refusal_ = std::move(refusal);
  }

  /// An object that only `single` blocks use, such as a log file or a map, may be different on rank 0.
  bool isRankZeros(Sym address) const {
    while (address.base().kind() == Sym::Load) address = address.base().operands()[0];
    const VarDecl *variable =
        address.base().kind() == Sym::Variable ? interpreter_.rootOf(address.base()).variable : nullptr;
    return variable && variable->getType()->isRecordType() &&
           isSystem(variable->getType()->getAsRecordDecl()) && !isPlain(variable->getType()) &&
           !contiguous(variable->getType(), scope_.program.context) &&
           scope_.program.belongsToSingles(variable, false);
  }

  void consider(const Obstacle &obstacle, FootprintWriter &writer) {
    if (isRankZeros(obstacle.address)) return omitted_.push_back(obstacle.address.base());
    switch (obstacle.kind) {
    case Obstacle::HiddenState: return;
    case Obstacle::Jump:
      return refuse({true, obstacle.source,
                     "'" + obstacle.reason + "' leaves the 'single'; set a flag, and test it afterwards"});
    case Obstacle::Unseen:
      anything_ = true;
      if (!directive_.writes)
        refuse({true, obstacle.source, obstacle.reason + ", so this 'single' needs a 'writes' clause",
                nullptr, "", suggestWrites(obstacle.source, scope_.program.context)});
      return;
    case Obstacle::Resize: return resize(obstacle, writer);
    default: return refuse({false, obstacle.source, obstacle.reason});
    }
  }

  void resize(const Obstacle &obstacle, FootprintWriter &writer) {
    const Expr *container = interpreter_.containerAt(obstacle.address);
    const StringRef kind = container ? standardName(container->getType()) : "";
    const auto contents = container ? contiguous(container->getType(), scope_.program.context) : std::nullopt;
    if ((kind != "vector" && kind != "basic_string") || !isPlain(contents->element) ||
        !writer.canName(obstacle.address))
      return refuse({false, obstacle.source,
                     "'" + obstacle.reason + "' changes a container whose contents cannot travel"});
    Access buffer;
    buffer.base =
        Sym::load(obstacle.address.base(), obstacle.address.offset() + contents->pointerOffset, "pointer");
    buffer.source = container;
    buffer.partial = true;
    if (!released_.insert(buffer.base).second) return;
    writer.add("release 1", buffer);
    site_.containers.push_back(spell(container, scope_.program.context));
  }

  void share(Access access, FootprintWriter &writer) {
    const bool scalar = localScalar(interpreter_, access.base);
    // A later run of this block may read what an earlier one left.
    const bool reread = llvm::any_of(interpreter_.effects().accesses, [&](const Access &read) {
      return read.kind == Access::Read && read.mayOverlap(access) && read.written < Written::Usually;
    });
    if ((scalar || access.cannotTravel) && !reread && isDeadAfter(scope_, interpreter_, directive_, access))
      return omitted_.push_back(access.base);
    if (access.cannotTravel)
      return refuse({true, access.source,
                     scope_.quote(access.source) +
                         " is set in a 'single' and used later, but it holds a pointer, "
                         "which means nothing on other ranks; set it before the 'single'"});
    if (!writer.canName(access.base))
      return refuse({false, access.source,
                     "the memory behind " + scope_.quote(access.source) + " cannot be named here"});
    access.partial = true;
    if (scalar) writer.passByCopy(access.base, false);
    if (access.isCell() && writer.isAlwaysCurrent(access.base)) {
      access.path.clear();
      writer.add("scratch " + std::to_string(access.width), access, " uniform");
    } else {
      writer.add("write " + std::to_string(access.width), access);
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
  if (auto *site = std::get_if<DirectiveSite>(&outcome)) return std::move(*site);
  scope.refuse(directive, std::get<Refusal>(outcome));
  DirectiveSite dropped;
  dropped.directive = &directive;
  return dropped;
}

} // namespace hpdl
