// The model of the C++ library's algorithms.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Areas.h"
#include "effects/Variables.h"
#include "models/AlgorithmTable.h"
#include "models/Callbacks.h"
#include "models/Families.h"
#include "models/NameList.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {
namespace {

/// The algorithms of std::ranges are objects. Gives "sort" for a call of std::ranges::sort.
StringRef nameInRanges(const FunctionDecl *callee) {
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (!method || method->getOverloadedOperator() != OO_Call) return {};
  const auto *space = dyn_cast<NamespaceDecl>(method->getParent()->getDeclContext());
  if (!space || space->getName() != "ranges" || !space->isInStdNamespace()) return {};
  StringRef name = method->getParent()->getName();
  return name.consume_front("__") && name.consume_back("_fn") ? name : StringRef();
}

bool isContiguousRange(QualType type) {
  return type->isConstantArrayType() || llvm::is_contained({"vector", "array", "span"}, standardName(type));
}

/// Whether the class, which may be anyone's, can be incremented.
bool mayBeIterator(QualType type, ASTContext &context) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() &&
         record->getDefinition()->hasMemberName(context.DeclarationNames.getCXXOperatorName(OO_PlusPlus));
}

} // namespace

std::optional<Value> callAlgorithm(Machine &m, const Call &call) {
  StringRef name = nameInRanges(call.callee);
  const bool inRanges = !name.empty();
  if (!inRanges && (call.object || !call.callee->isInStdNamespace())) return std::nullopt;
  if (!inRanges) name = nameOf(call.callee);
  const QualType result = call.callee->getReturnType();
  if (inRanges && name.starts_with("for_each") && standardName(call.arguments.back().type) != "identity")
    m.obstacle(Obstacle::Opaque, call.source, Reason::Projection);

  struct Iterator {
    /// The element that it points to, or the container that an inserter adds to.
    Area target;
    /// The bytes from one element to the next; 0 for an inserter.
    Sym step;
  };
  std::vector<Iterator> iterators;
  // A range stands for its first iterator, and for the one that ends it.
  ArrayRef<Argument> arguments = call.arguments;
  std::optional<Sym> rangeLength;
  if (inRanges && isContiguousRange(arguments[0].type.getNonReferenceType()) && !result->isReferenceType()) {
    const Area whole{arguments[0].value, arguments[0].type.getNonReferenceType()};
    const auto element = firstElement(m, whole, call.source);
    if (!element || !isPlain(element->type)) return std::nullopt;
    iterators.push_back({*element, sizeOf(m, element->type)});
    rangeLength = lengthOf(m, whole, call.source);
    arguments = arguments.drop_front();
    if (name == "min" || name == "max" || name == "minmax") name = "max_element";
  }
  bool afterObject = false;
  for (const Argument &argument : arguments) {
    const QualType type = argument.type.getNonReferenceType();
    const std::size_t before = iterators.size();
    if (const auto element = pointee(m, argument)) {
      if (!isPlain(element->type)) return std::nullopt;
      const Sym size = sizeOf(m, element->type);
      iterators.push_back(pointerLike(type, m.context)->reversed
                              ? Iterator{{element->address + size * -1, element->type}, size * -1}
                              : Iterator{*element, size});
    } else if (standardName(type) == "back_insert_iterator") {
      const Area container{peek(m, argument.value, m.context.VoidPtrTy), templateArgument(type, 0)};
      if (!isOwn(container.address) || !isContainer(container.type) || !isSelfContained(container.type))
        return std::nullopt;
      iterators.push_back({container, 0});
    } else if (mayBeIterator(type, m.context)) {
      return std::nullopt;
    }
    // An object that comes before an iterator is another range, or a sentinel.
    if (inRanges && afterObject && iterators.size() > before) return std::nullopt;
    afterObject |= iterators.size() == before && !type->isIntegerType();
  }
  const ArrayRef<IteratorRole> roles = findAlgorithm(name, iterators.size() + rangeLength.has_value());
  if (roles.empty() || iterators[0].step == 0 || (rangeLength && name.ends_with("_n"))) return std::nullopt;
  const std::size_t last = llvm::find(roles, IteratorRole::End) - roles.begin();
  if (rangeLength) iterators.insert(iterators.begin() + last, Iterator(iterators[0]));
  const bool counted = name.consume_back("_n");
  if (counted && !call.arguments[1].type->isIntegerType()) return std::nullopt;
  const Area &first = iterators[0].target;
  const auto length = [&] {
    const Sym end = iterators[last].target.address.sym, size = sizeOf(m, first.type);
    const bool forward = iterators[0].step == size;
    return Sym::apply(Fn::Div, {distance(end, first.address.sym) * (forward ? 1 : -1), size});
  };
  const Sym count = counted ? call.arguments[1].value.sym : rangeLength ? *rangeLength : length();
  const Sym position = m.range(0, count - 1);
  // The program's own assignment may keep a part of the element.
  const bool fills = listed("fill iota generate copy transform", name) &&
                     llvm::none_of(m.program.calledBack(call.callee), [](const FunctionDecl *function) {
                       return function->getOverloadedOperator() == OO_Equal;
                     });
  const bool copies = fills && name == "copy";
  const EffectLog::Mark mark = m.log.mark();
  std::vector<Area> elements;
  for (std::size_t k = 0; k < roles.size(); k++) {
    if (roles[k] == IteratorRole::End || roles[k] == IteratorRole::Middle) continue;
    const auto &[target, step] = iterators[k];
    if (step == 0) {
      touchObject(m, target, true, call);
      continue;
    }
    const Area element{target.address + position * step, target.type};
    const bool writes =
        (roles[k] == IteratorRole::InPlace || roles[k] == IteratorRole::Output) && name != "for_each";
    if (!writes || !fills) touch(m, Access::Read, element, call.source, !copies);
    if (writes) touch(m, Access::Write, element, call.source, !fills);
    elements.push_back(element);
  }
  if (copies && elements.size() == 2 &&
      m.context.hasSameUnqualifiedType(elements[0].type, elements[1].type) &&
      elements[0].type->isArithmeticType())
    m.log.markCopy(mark, call.source);
  for (const Argument &argument : arguments) {
    if (pointee(m, argument)) continue;
    if (argument.type->isReferenceType() && !argument.type->getPointeeType()->isFunctionType())
      touchObject(m, {argument.value, argument.type->getPointeeType()},
                  !argument.type->getPointeeType().isConstQualified(), call);
  }
  callBackAll(m, call, elements);
  // These give back the caller's own kind of object, which may hold any pointer.
  if (listed("for_each accumulate reduce inner_product transform_reduce", name) && !counted)
    return resultOf(m, call, isSelfContained(result) ? heap() : Sym::unknownPointer());
  if (inRanges && !pointerLike(result, m.context)) return resultOf(m, call, Sym::unknownPointer());
  const auto &[reached, step] = roles.back() == IteratorRole::Output ? iterators.back() : iterators[0];
  if (step == 0) return resultOf(m, call, reached.address.sym);
  // A reverse iterator holds the address after its element.
  const Sym held = step == sizeOf(m, reached.type) ? reached.address.sym : reached.address.sym - step;
  return resultOf(m, call,
                  held + Sym::apply(Fn::Max, {0, Sym::apply(Fn::Min, {Sym::unknown(), count})}) * step);
}

} // namespace hpdlc
