#include "effects/Areas.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Calls.h"
#include "effects/Expressions.h"
#include "effects/Variables.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace hpdlc {

Area areaOf(Machine &m, const Expr *expression) {
  expression = expression->IgnoreParenImpCasts();
  const QualType type = expression->getType();
  if (expression->isGLValue() || isAggregate(type)) return {evaluate(m, expression), type};
  const Value slot = temporary(m, expression, type);
  m.store.write(slot, type, evaluate(m, expression));
  return {slot, type};
}

std::optional<Area> firstElement(Machine &m, const Area &array, const Expr *source) {
  if (const ArrayType *type = m.context.getAsArrayType(array.type))
    return Area{array.address, type->getElementType()};
  if (array.type->isPointerType())
    return Area{load(m, array.address, array.type, source), array.type->getPointeeType()};
  if (standardName(array.type) == "array") return Area{array.address, templateArgument(array.type, 0)};
  const auto container = contiguous(array.type, m.context);
  if (!container) return std::nullopt;
  return Area{peek(m, array.address + container->pointerOffset, m.context.VoidPtrTy), container->element};
}

Sym lengthOf(Machine &m, const Area &array, const Expr *source) {
  const auto first = firstElement(m, array, source);
  const StringRef name = standardName(array.type);
  if (!first || array.type->isIncompleteType()) return Sym::unknown();
  if (array.type->isArrayType() || name == "array")
    return Sym::apply(Fn::Div, {sizeOf(m, array.type), sizeOf(m, first->type)});
  // The others hold a pointer to the end, or a count.
  std::optional<Sym> length;
  const auto container = contiguous(array.type, m.context);
  if (container && (name == "vector" || name == "valarray" || name == "span"))
    forEachScalar(array.type, m.context, 8, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
      // A vector's allocator lies before its pointers.
      if (length || offset == container->pointerOffset ||
          (name == "vector" && offset < container->pointerOffset))
        return;
      const Sym value = peek(m, array.address + offset, scalar).sym;
      length = scalar->isPointerType()
                   ? Sym::apply(Fn::Div, {distance(value, first->address.sym), sizeOf(m, first->type)})
                   : value;
    });
  return length.value_or(Sym::unknown());
}

Area areaOf(Machine &m, const Section &section, bool whole) {
  Area area = areaOf(m, section.base);
  auto descend = [&](const SectionRange &part) {
    auto element = firstElement(m, area, section.base);
    if (!element) return false;
    const Sym start = part.start ? valueOf(m, part.start).sym : Sym(0);
    const Sym count = part.subscript ? Sym(1)
                      : part.length  ? valueOf(m, part.length).sym
                                     : lengthOf(m, area, section.base) - start;
    area = {element->address +
                (count == 1 ? start : start + m.range(0, count - 1)) * sizeOf(m, element->type),
            element->type};
    return true;
  };
  for (const SectionRange &part : section.ranges)
    if (!descend(part)) {
      m.obstacle(Obstacle::Opaque, section.base, {Reason::ShortSection, excerpt(section.base, m.context)});
      return area;
    }
  while (whole && !area.type->isVoidType() && descend({})) {
  }
  return area;
}

std::optional<Area> subscript(Machine &m, const Area &object, const std::vector<Sym> &indices,
                              const Expr *source) {
  const CXXRecordDecl *record = object.type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return std::nullopt;
  for (const CXXMethodDecl *method : record->methods()) {
    const OverloadedOperatorKind op = method->getOverloadedOperator();
    const QualType result = method->getReturnType();
    if ((op != OO_Call && op != OO_Subscript) || !method->hasBody() ||
        method->getNumParams() != indices.size() ||
        !(result->isReferenceType() || result->isPointerType() ||
          (result->isRecordType() && !isPlain(result))) ||
        !llvm::all_of(method->parameters(),
                      [](const ParmVarDecl *one) { return one->getType()->isIntegerType(); }))
      continue;
    Call call{method->getDefinition(), Argument{object.address, object.type}, {}, source};
    for (Sym index : indices) call.arguments.push_back({index, m.context.LongTy});
    const Value value = inlineCall(m, call);
    if (result->isReferenceType()) return Area{value, result.getNonReferenceType()};
    const Value slot = temporary(m, method, result);
    if (result->isPointerType())
      m.store.write(slot, result, value);
    else
      copy(m, slot, value, result, source);
    return Area{slot, result};
  }
  for (const CXXBaseSpecifier &base : record->bases())
    if (!base.isVirtual() && record->getNumBases() == 1 && !record->isDynamicClass())
      return subscript(m, {object.address, base.getType()}, indices, source);
  return std::nullopt;
}

/// Whether this item of `writes` is a string or a vector, which is then logged as resized.
static bool declareResize(Machine &m, const Section &section, bool evenIfShared) {
  const EffectLog::Mark mark = m.log.mark();
  const Area area = areaOf(m, section, false);
  if ((evenIfShared || area.address.sym.has(Sym::Distinct)) &&
      resize(m, area, {Resize::Other, "writes"}, section.base)) {
    m.obstacle(Obstacle::Resizes, section.base, {Reason::MayReallocate, "writes"}, area.address.sym);
    return true;
  }
  m.log.dropAccessesSince(mark);
  return false;
}

void declareClauses(Machine &m, const Directive &directive) {
  if (directive.kind != Directive::Proxy) m.options.staysInFile = directive.describesCalls();
  for (const auto &[kind, sections] :
       {std::pair(Access::Read, &directive.reads), std::pair(Access::Write, &directive.writes)})
    for (const Section &section : sections->value_or(std::vector<Section>())) {
      if (kind == Access::Write && declareResize(m, section, directive.kind == Directive::Task)) continue;
      const Area area = areaOf(m, section);
      const EffectLog::Mark mark = m.log.mark();
      touch(m, kind, area, section.base, !area.address.sym.offset().constant() || isAggregate(area.type));
      for (Access &access : m.log.accessesSince(mark)) access.declared = access.partial = true;
    }
}

} // namespace hpdlc
