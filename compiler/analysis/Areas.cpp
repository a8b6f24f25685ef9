// The memory that a clause or a `decompose` names.
#include "analysis/Interpreter.h"
#include "analysis/Types.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace hpdl {

Area Interpreter::areaOf(const Expr *expression) {
  expression = expression->IgnoreParenImpCasts();
  const QualType type = expression->getType();
  if (expression->isGLValue() || isAggregate(type)) return {evaluate(expression), type};
  const Value slot = temporary(expression, type);
  poke(slot, type, evaluate(expression));
  return {slot, type};
}

std::optional<Area> Interpreter::firstElement(const Area &array, const Expr *source) {
  if (const ArrayType *type = context_.getAsArrayType(array.type))
    return Area{array.address, type->getElementType()};
  if (array.type->isPointerType())
    return Area{load(array.address, array.type, source), array.type->getPointeeType()};
  if (standardName(array.type) == "array") return Area{array.address, templateArgument(array.type, 0)};
  const auto container = contiguous(array.type, context_);
  if (!container) return std::nullopt;
  return Area{peek(array.address + container->pointerOffset, context_.VoidPtrTy), container->element};
}

Sym Interpreter::lengthOf(const Area &array, const Expr *source) {
  const auto first = firstElement(array, source);
  const StringRef name = standardName(array.type);
  if (!first || array.type->isIncompleteType()) return Sym::unknown();
  if (array.type->isArrayType() || name == "array")
    return Sym::apply("div", {sizeOf(array.type), sizeOf(first->type)});
  // The others hold a pointer to the end, or a count.
  std::optional<Sym> length;
  const auto container = contiguous(array.type, context_);
  if (container && (name == "vector" || name == "valarray" || name == "span"))
    forEachScalar(array.type, context_, 8, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
      if (length || offset == container->pointerOffset) return;
      const Sym value = peek(array.address + offset, scalar).sym;
      length = scalar->isPointerType()
                   ? Sym::apply("div", {distance(value, first->address.sym), sizeOf(first->type)})
                   : value;
    });
  return length.value_or(Sym::unknown());
}

Area Interpreter::areaOf(const Section &section, bool whole) {
  Area area = areaOf(section.base);
  auto descend = [&](const SectionRange &part) {
    auto element = firstElement(area, section.base);
    if (!element) return false;
    const Sym start = part.start ? valueOf(part.start).sym : Sym(0);
    const Sym count = part.subscript ? Sym(1)
                      : part.length  ? valueOf(part.length).sym
                                     : lengthOf(area, section.base) - start;
    area = {element->address + (count == 1 ? start : start + range(0, count - 1)) * sizeOf(element->type),
            element->type};
    return true;
  };
  for (const SectionRange &part : section.ranges)
    if (!descend(part)) {
      obstacle(Obstacle::Opaque, section.base,
               "'" + excerpt(section.base, context_) + "' has too few dimensions for its section");
      return area;
    }
  while (whole && !area.type->isVoidType() && descend({})) {
  }
  return area;
}

std::optional<Area> Interpreter::subscript(const Area &object, const std::vector<Sym> &indices,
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
    for (Sym index : indices) call.arguments.push_back({index, context_.LongTy});
    const Value value = inlineCall(call);
    if (result->isReferenceType()) return Area{value, result.getNonReferenceType()};
    const Value slot = temporary(method, result);
    if (result->isPointerType())
      poke(slot, result, value);
    else
      copy(slot, value, result, source);
    return Area{slot, result};
  }
  for (const CXXBaseSpecifier &base : record->bases())
    if (!base.isVirtual() && record->getNumBases() == 1 && !record->isDynamicClass())
      return subscript({object.address, base.getType()}, indices, source);
  return std::nullopt;
}

} // namespace hpdl
