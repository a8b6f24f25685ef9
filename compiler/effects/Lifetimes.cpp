#include "effects/Lifetimes.h"

#include "basic/AnyClang.h"
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Calls.h"
#include "effects/InnerLoops.h"
#include "effects/Models.h"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hpdlc {

static const CXXRecordDecl *classToDestroy(const Machine &m, QualType type) {
  const CXXRecordDecl *record = m.context.getBaseElementType(type)->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->hasTrivialDestructor() ? record : nullptr;
}

void beginLifetime(Machine &m, const Area &object, const Expr *source, Lifetime::Until until) {
  if (!classToDestroy(m, object.type) || !m.state.running()) return;
  const Lifetime lifetime{object, source, until, m.frame().targets.size()};
  m.frame().lifetimes.push_back(lifetime);
  if (m.collected) m.collected->emplace_back(lifetime);
}

static void runUntil(Machine &m, Lifetime::Until end, llvm::function_ref<void()> code) {
  const std::size_t older = m.frame().lifetimes.size();
  code();
  for (std::size_t k = m.frame().lifetimes.size(); k-- > older;) {
    const Lifetime lifetime = m.frame().lifetimes[k];
    if (lifetime.until > end) continue;
    m.frame().lifetimes.erase(m.frame().lifetimes.begin() + static_cast<std::ptrdiff_t>(k));
    destroy(m, lifetime.object.address, lifetime.object.type, lifetime.source);
  }
}

void runScope(Machine &m, llvm::function_ref<void()> code) { runUntil(m, Lifetime::EndOfScope, code); }

void runFullExpression(Machine &m, llvm::function_ref<void()> code) {
  runUntil(m, Lifetime::EndOfExpression, code);
}

void leaveScopes(Machine &m, std::size_t targets) {
  const std::vector<Lifetime> lifetimes = m.frame().lifetimes;
  for (const Lifetime &one : llvm::reverse(lifetimes))
    if (one.targets >= targets) destroy(m, one.object.address, one.object.type, one.source);
}

std::vector<Lifetime> collectLifetimes(Machine &m, llvm::function_ref<void()> code) {
  std::vector<Lifetime> made;
  std::vector<Lifetime> *outer = std::exchange(m.collected, &made);
  code();
  m.collected = outer;
  std::set<Sym> seen;
  std::erase_if(made, [&](const Lifetime &one) { return !seen.insert(one.object.address.sym).second; });
  if (outer) llvm::append_range(*outer, made);
  return made;
}

void joinSkipped(Machine &m, const State &skipped, EffectLog::Mark mark) {
  m.log.markPartial(mark);
  m.state.path = skipped.path;
  m.state.assume(truth(Sym::unknown()));
  m.state.join(skipped);
  m.state.path = skipped.path;
}

void destroy(Machine &m, const Value &object, QualType type, const Expr *source) {
  const CXXRecordDecl *record = classToDestroy(m, type);
  if (!record || !m.state.running()) return;
  const QualType element = m.context.getBaseElementType(type);
  const Value address = type->isArrayType() ? object + Sym::unknown() : object;
  if (type->isArrayType() && !isSystem(record))
    return repeat(
        m, [] { return truth(Sym::unknown()); }, [&] { destroy(m, address, element, source); }, [] {});
  const State skipped = m.state;
  const EffectLog::Mark mark = m.log.mark();
  if (!isSystem(record) || !m.models.destroy(m, {address, element}, source)) {
    const CXXDestructorDecl *destructor = record->getDestructor();
    if (destructor && destructor->isUserProvided())
      invoke(m, {destructor, Argument{address, declaredType(record)}, {}, source});
    const auto fields = llvm::to_vector(record->fields());
    for (const FieldDecl *field : llvm::reverse(fields))
      if (!field->getType()->isReferenceType() && !record->isUnion())
        destroy(m, member(m, address, field), field->getType(), source);
    const ASTRecordLayout &layout = m.context.getASTRecordLayout(record);
    // Virtual bases go last, and only with the whole object. Each of these calls may also be skipped.
    std::vector<CXXBaseSpecifier> bases(record->vbases_begin(), record->vbases_end());
    llvm::copy_if(record->bases(), std::back_inserter(bases), std::not_fn(&CXXBaseSpecifier::isVirtual));
    for (const CXXBaseSpecifier &base : llvm::reverse(bases)) {
      const CXXRecordDecl *part = base.getType()->getAsCXXRecordDecl();
      destroy(m,
              address + (base.isVirtual() ? Sym::unknown() : layout.getBaseClassOffset(part).getQuantity()),
              base.getType(), source);
    }
  }
  joinSkipped(m, skipped, mark);
  // By then, a loop in the same statement may have spread the data that it looks at.
  if (m.frames.size() == 1 && !m.log.accessesSince(mark).empty()) m.log.addNeedForClosedData(source);
}

} // namespace hpdlc
