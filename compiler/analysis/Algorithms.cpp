// The interpreter's rules for the C++ library's algorithms.
#include "analysis/Interpreter.h"
#include "analysis/Library.h"
#include "analysis/Types.h"

using namespace clang;

namespace hpdl {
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

} // namespace

std::optional<Value> Interpreter::callAlgorithm(const Call &call) {
  StringRef name = nameInRanges(call.callee);
  const bool inRanges = !name.empty();
  if (!inRanges && (call.object || !call.callee->isInStdNamespace())) return std::nullopt;
  if (!inRanges) name = nameOf(call.callee);
  const QualType result = call.callee->getReturnType();
  if (inRanges && name.starts_with("for_each") && standardName(call.arguments.back().type) != "identity")
    obstacle(Obstacle::Opaque, call.source, "hpdlc does not follow a projection into 'for_each'");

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
    const auto element = firstElement(whole, call.source);
    if (!element || !isPlain(element->type)) return std::nullopt;
    iterators.push_back({*element, sizeOf(element->type)});
    rangeLength = lengthOf(whole, call.source);
    arguments = arguments.drop_front();
    if (name == "min" || name == "max" || name == "minmax") name = "max_element";
  }
  bool afterObject = false;
  for (const Argument &argument : arguments) {
    const QualType type = argument.type.getNonReferenceType();
    const std::size_t before = iterators.size();
    if (const auto element = pointee(argument)) {
      if (!isPlain(element->type)) return std::nullopt;
      const Sym size = sizeOf(element->type);
      iterators.push_back(pointerLike(type, context_)->reversed
                              ? Iterator{{element->address + size * -1, element->type}, size * -1}
                              : Iterator{*element, size});
    } else if (standardName(type) == "back_insert_iterator") {
      const Area container{peek(argument.value, context_.VoidPtrTy), templateArgument(type, 0)};
      if (!isOwn(container.address) || !isContainer(container.type) || !isSelfContained(container.type))
        return std::nullopt;
      iterators.push_back({container, 0});
    } else if (standardName(type).contains("iterator")) {
      return std::nullopt;
    }
    // An object that comes before an iterator is another range, or a sentinel.
    if (inRanges && afterObject && iterators.size() > before) return std::nullopt;
    afterObject |= iterators.size() == before && !type->isIntegerType();
  }
  const std::string_view roles = findAlgorithm(name, iterators.size() + rangeLength.has_value());
  if (roles.empty() || iterators[0].step == 0 || (rangeLength && name.ends_with("_n"))) return std::nullopt;
  if (rangeLength) iterators.insert(iterators.begin() + roles.find('e'), Iterator(iterators[0]));
  const bool counted = name.consume_back("_n");
  if (counted && !call.arguments[1].type->isIntegerType()) return std::nullopt;
  const Area &first = iterators[0].target;
  const auto length = [&] {
    const Sym end = iterators[roles.find('e')].target.address.sym, size = sizeOf(first.type);
    const bool forward = iterators[0].step == size;
    return Sym::apply("div", {distance(end, first.address.sym) * (forward ? 1 : -1), size});
  };
  const Sym count = counted ? call.arguments[1].value.sym : rangeLength ? *rangeLength : length();
  const Sym position = range(0, count - 1);
  const bool fills =
      name == "fill" || name == "iota" || name == "generate" || name == "copy" || name == "transform";
  std::vector<Area> elements;
  for (std::size_t k = 0; k < roles.size(); k++) {
    if (roles[k] == 'e' || roles[k] == '.') continue;
    const auto &[target, step] = iterators[k];
    if (step == 0) {
      touchObject(target, true, call);
      continue;
    }
    const Area element{target.address + position * step, target.type};
    const bool writes = (roles[k] == 'w' || roles[k] == 'W') && name != "for_each";
    if (!writes || !fills) touch(Access::Read, element, call.source, true);
    if (writes) touch(Access::Write, element, call.source, !fills);
    elements.push_back(element);
  }
  for (const Argument &argument : arguments) {
    if (pointee(argument)) continue;
    if (argument.type->isReferenceType() && !argument.type->getPointeeType()->isFunctionType())
      touchObject({argument.value, argument.type->getPointeeType()},
                  !argument.type->getPointeeType().isConstQualified(), call);
  }
  callBackAll(call, elements);
  if (inRanges && !pointerLike(result, context_)) return resultOf(call, Sym::unknownPointer());
  const auto &[last, step] = roles.back() == 'W' ? iterators.back() : iterators[0];
  if (step == 0) return resultOf(call, last.address.sym);
  // A reverse iterator holds the address after its element.
  const Sym held = step == sizeOf(last.type) ? last.address.sym : last.address.sym - step;
  return resultOf(call, held + Sym::apply("max", {0, Sym::apply("min", {Sym::unknown(), count})}) * step);
}

} // namespace hpdl
