#include "analysis/Containers.h"

#include "analysis/Types.h"

#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace hpdl {
namespace {

/// The footprint's verb for a type that the runtime can rebuild from its bytes, or nothing.
std::string verbFor(QualType type, const ASTContext &context) {
  const StringRef name = standardName(type);
  const auto contents = contiguous(type, context);
  if ((name != "vector" && name != "basic_string") || !contents || contents->pointerOffset != 0 ||
      !isPlain(contents->element) ||
      context.getTypeAlign(contents->element) > context.getTargetInfo().getNewAlign())
    return "";
  const bool string = name == "basic_string";
  const bool usual = standardName(templateArgument(type, string ? 2 : 1)) == "allocator" &&
                     context.getTypeSize(type) == (string ? 4 : 3) * context.getTypeSize(context.VoidPtrTy);
  return !usual ? "" : !string ? "vector" : contents->element->isCharType() ? "string" : "";
}

bool isContainer(const Access &access) { return access.type == "string" || access.type == "vector"; }

bool holds(const Access &container, Sym address) {
  const auto into = (address - container.address()).constant();
  return into && *into >= 0 && *into < container.width;
}

bool isLoadFrom(const Access &container, Sym atom) {
  return atom.kind() == Sym::Load && holds(container, atom.operands()[0] + atom.operands()[1]);
}

bool startsAfresh(const Access &container, const std::vector<Access> &accesses) {
  for (const Access &access : accesses) {
    if (!holds(container, access.address()) && !isLoadFrom(container, access.base)) continue;
    if (isContainer(access))
      return access.path.empty() && llvm::is_contained({"clear", "assign", "operator="}, access.rule);
    // Each function that resizes is also taken to read.
    if (access.source != container.source) break;
  }
  return false;
}

} // namespace

bool Interpreter::resize(const Area &object, const std::string &function, const Expr *source) {
  Access access;
  access.kind = Access::Write;
  access.type = verbFor(object.type, context_);
  if (mode_ != Iteration || access.type.empty()) return false;
  access.width = context_.getTypeSizeInChars(object.type).getQuantity();
  access.rule = function;
  record(access, object.address, source);
  access.source = blame(source);
  resized_.emplace(object.address.sym, access);
  return true;
}

bool Interpreter::declareResize(const Section &section, bool evenIfShared) {
  const std::size_t accesses = effects_.accesses.size();
  const Area area = areaOf(section, false);
  if ((evenIfShared || area.address.sym.has(Sym::Distinct)) && resize(area, "writes", section.base)) {
    obstacle(Obstacle::Resize, section.base, "writes", area.address.sym);
    return true;
  }
  effects_.accesses.resize(accesses);
  return false;
}

void Interpreter::forgetEarlierCode() {
  state_ = State();
  resized_.clear();
}

std::optional<Value> Interpreter::peekResized(Sym address, QualType type) {
  for (const auto &[start, access] : resized_) {
    const auto into = (address - start).constant();
    if (!into || *into < 0 || *into >= access.width) continue;
    // Perhaps under other conditions than those under which it was resized.
    record(access, start, access.source);
    return type->isPointerType() ? Value(heap()) : anyValue(type);
  }
  return std::nullopt;
}

void Resized::describe(FootprintWriter &writer, bool temporary) const {
  for (Access use : uses) {
    if (use.isCell()) use.path.clear();
    writer.add(use.type + " " + std::to_string(use.width), use, temporary ? " uniform" : "");
  }
}

std::vector<Resized> takeContainers(std::vector<Access> &accesses) {
  std::vector<Resized> all;
  for (const Access &access : accesses)
    if (isContainer(access) &&
        llvm::none_of(all, [&](const Resized &one) { return holds(one.access, access.address()); }))
      all.push_back({access, {}, startsAfresh(access, accesses)});

  for (Resized &one : all)
    std::erase_if(accesses, [&](const Access &access) {
      const bool uses =
          isContainer(access) ? holds(one.access, access.address()) : isLoadFrom(one.access, access.base);
      if (uses) one.uses.emplace_back(one.access).path = access.path;
      return uses;
    });
  const auto forget = [&](Sym atom) {
    if (llvm::none_of(all, [&](const Resized &one) { return isLoadFrom(one.access, atom); })) return atom;
    return atom.base() != 0 ? Sym::unknownPointer() : Sym::unknown(atom);
  };
  const auto blur = [&](Access &access) {
    access.offset = access.offset.rewrite(forget);
    for (Sym &condition : access.path) condition = condition.rewrite(forget);
  };
  if (!all.empty()) llvm::for_each(accesses, blur);
  for (Resized &one : all) llvm::for_each(one.uses, blur);
  return all;
}

std::optional<Access> pointerReadOf(const Access &access) {
  if (access.base.kind() != Sym::Load) return std::nullopt;
  Access read;
  read.base = access.base.operands()[0];
  read.offset = access.base.operands()[1];
  read.path = access.path;
  read.source = access.source;
  return read;
}

std::optional<Refusal> LoopContainers::take(Scope &scope, Interpreter &interpreter, const Clauses &clauses,
                                            const std::vector<Iterations> &loops) {
  Effects &effects = interpreter.effects();
  std::vector<Resized> all = takeContainers(effects.accesses);
  std::vector<Access> others;
  others.reserve(all.size() + effects.accesses.size());
  for (const Resized &one : all) others.push_back(one.access);
  for (const Access &access : effects.accesses)
    if (const auto read = pointerReadOf(access)) others.push_back(*read);

  const FootprintWriter writer(interpreter, scope.pinned);
  for (Resized &one : all) {
    const Access &access = one.access;
    for (const Access &other : others)
      for (const Iterations &loop : loops)
        if (const auto apart = certainDistance(access, other, loop);
            apart && std::abs(*apart) == 1 && loop.count.constant().value_or(2) > 1)
          return Refusal{true, other.source,
                         "iteration '" + loop.index.name() + "' uses a container that " +
                             (*apart > 0 ? "an earlier" : "a later") + " iteration changes",
                         access.source, "it is changed here"};

    const Sym address = access.address();
    const bool temporary =
        address.invariant() && (one.setFirst || llvm::any_of(clauses.privates, [&](const Access &named) {
                                  return named.address() == address;
                                }));
    const bool own = (address.has(Sym::Distinct) && !isUnbounded(access.offset)) ||
                     llvm::all_of(one.uses, [&](const Access &use) { return isPinned(use, loops[0]); });
    if (access.base.kind() == Sym::Variable && access.offset == 0)
      clauses_[address] = "private(" + interpreter.labelOf(access.base) + ")";
    if ((!temporary && !own) || !writer.canName(access.base)) {
      // Its accesses are gone, so something must be left to stop the loop.
      effects.obstacles.push_back({Obstacle::Resize, access.source, access.rule, address});
      continue;
    }
    std::erase_if(effects.obstacles, [&](const Obstacle &found) {
      return found.kind == Obstacle::Resize && found.address == address;
    });
    travelling_.emplace_back(std::move(one), temporary);
  }
  return std::nullopt;
}

void LoopContainers::describe(Scope &scope, FootprintWriter &writer) const {
  for (const auto &[one, temporary] : travelling_) {
    one.describe(writer, temporary);
    scope.remark(one.access.source->getExprLoc(),
                 "every rank gets the new contents of this " + one.access.type);
  }
}

} // namespace hpdl
