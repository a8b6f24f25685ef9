// The listing of --hpdl-effects.
#include "basic/Types.h"
#include "effects/Effects.h"

namespace hpdlc {
namespace {

void print(const Access &access, llvm::raw_ostream &out) {
  if (access.resize)
    out << "resize";
  else if (access.kind == Access::Update)
    out << "update " << (access.rule ? ir::nameOf(*access.rule) : "in order");
  else
    out << (access.kind == Access::Read ? "read" : "write");
  out << ' ' << access.width << " at " << toString(access.base) << ", " << toString(access.offset);
  const char *word = " when ";
  for (const Sym condition : access.path)
    if (condition.kind() != Sym::Runs) out << std::exchange(word, " and ") << toString(condition);
  if (access.partial) out << " partial";
  if (access.declared) out << " declared";
}

/// Reading a scalar variable that the code never writes moves no data, and would fill the listing.
bool isInput(const Access &access, const Effects &effects) {
  const auto *variable =
      access.base.kind() == Sym::Variable ? static_cast<const clang::VarDecl *>(access.base.key()) : nullptr;
  return variable && variable->getType()->isScalarType() &&
         llvm::all_of(effects.accesses, [&](const Access &other) {
           return other.base != access.base || other.kind == Access::Read;
         });
}

const char *nameOf(Obstacle::Kind kind) {
  switch (kind) {
  case Obstacle::Unseen: return "unseen";
  case Obstacle::Opaque: return "opaque";
  case Obstacle::Unshareable: return "unshareable";
  case Obstacle::HiddenState: return "hidden state";
  case Obstacle::Jump: return "jump";
  case Obstacle::Resizes: break;
  }
  return "resizes";
}

} // namespace

std::string toString(const Effects &effects, const clang::ASTContext &context) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Access &access : effects.accesses) {
    if (isInput(access, effects)) continue;
    print(access, out << "  ");
    out << " # " << excerpt(access.source, context) << '\n';
  }
  for (const Obstacle &obstacle : effects.obstacles)
    out << "  " << nameOf(obstacle.kind) << ' ' << rowOf(obstacle.cause.reason).name << " # "
        << obstacle.cause.text() << '\n';
  for (const Printing &printing : effects.printings)
    out << "  prints to " << toString(printing.stream) << '\n';
  if (effects.readsAnything) out << "  reads anything # " << excerpt(effects.readsAnything, context) << '\n';
  if (effects.thrower()) out << "  may throw # " << excerpt(effects.thrower(), context) << '\n';
  if (effects.external()) out << "  external\n";
  if (effects.proxied) out << "  proxied\n";
  return text;
}

} // namespace hpdlc
