// From a `decompose` to the axes of each array, whatever kind of array it is.
#include "analysis/Site.h"
#include "analysis/Types.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdl {
namespace {

/// An element's address in terms of one index for each dimension.
struct Shape {
  Area element;
  std::vector<Sym> indices, extents;

  Sym addDimension(Sym extent) {
    extents.push_back(extent.invariant() ? extent : Sym::unknown());
    return indices.emplace_back(Sym::atom(Sym::Index, "dimension", nullptr, indices.size(), false));
  }
};

Shape shapeOf(Interpreter &interpreter, const Decomposition &array) {
  Shape shape{interpreter.areaOf(array.array), {}, {}};
  std::vector<Sym> given;
  given.reserve(array.shape.size());
  for (const Expr *extent : array.shape) given.push_back(interpreter.valueOf(extent).sym);
  while (shape.indices.empty() || standardName(shape.element.type) != "basic_string") {
    const std::size_t done = shape.indices.size();
    const auto first = shape.element.type->isFunctionPointerType()
                           ? std::nullopt
                           : interpreter.firstElement(shape.element, array.array);
    if (first && !first->type->isIncompleteType()) {
      // Brackets give the extents of rows that exist, or cut flat memory into rows.
      const bool rows =
          interpreter.firstElement(*first, array.array) &&
          (!isPlain(first->type) || first->type->isVariablyModifiedType() ||
           (done + 1 < given.size() && interpreter.lengthOf(*first, array.array) == given[done + 1]));
      Sym position = shape.addDimension(
          done < given.size() ? given[done] : interpreter.lengthOf(shape.element, array.array));
      for (std::size_t k = done + 1; k < given.size() && !rows; k++)
        position = position * given[k] + shape.addDimension(given[k]);
      shape.element = {first->address + position * interpreter.sizeOf(first->type), first->type};
      continue;
    }
    // A class says through its operator() or operator[] where its elements are.
    std::optional<Area> element;
    for (std::size_t count = 1; count <= 4 && !element && done < array.formats.size(); count++) {
      Shape tried = shape;
      std::vector<Sym> indices;
      for (std::size_t k = done; k < done + count; k++)
        indices.push_back(tried.addDimension(k < given.size() ? given[k] : Sym::unknown()));
      element = interpreter.subscript(shape.element, indices, array.array);
      if (element) (shape = tried).element = *element;
    }
    if (!element) break;
  }
  return shape;
}

std::string formatOf(const Decomposition &array, std::size_t dimension, Interpreter &interpreter,
                     FootprintWriter &writer) {
  const Format format = dimension < array.formats.size() ? array.formats[dimension] : Format();
  if (format.kind != Format::Cyclic) return format.kind == Format::Block ? "block" : "whole";
  const Sym chunk = format.chunk ? interpreter.valueOf(format.chunk).sym : Sym(1);
  return "cyclic " + writer.print(chunk.invariant() ? chunk : Sym(1));
}

std::optional<Refusal> describe(Scope &scope, const Decomposition &array, Interpreter &interpreter,
                                FootprintWriter &writer) {
  const std::size_t obstacles = interpreter.effects().obstacles.size();
  const Shape shape = shapeOf(interpreter, array);
  const std::string name = scope.quote(array.array);
  if (shape.indices.empty() && array.array->getType()->isRecordType())
    return Refusal{false, array.array,
                   "the program never indexes " + name + " through an inline operator() or operator[]"};
  if (shape.indices.empty()) return Refusal{true, array.array, name + " is not an array"};
  if (array.formats.size() > shape.indices.size())
    return Refusal{true, array.array,
                   name + " has " + std::to_string(shape.indices.size()) +
                       (shape.indices.size() == 1 ? " dimension" : " dimensions") + ", but " +
                       std::to_string(array.formats.size()) +
                       " formats are given; brackets, as in 'u[ny][nx]', give flat memory a shape"};

  // Each level of row pointers is one offset from one base; the outermost comes first.
  std::vector<Sym> offsets;
  Sym address = withoutWraps(shape.element.address.sym), base = address.base();
  for (offsets.push_back(address.offset()); base.kind() == Sym::Load && !base.invariant();
       base = base.operands()[0])
    offsets.insert(offsets.begin(), base.operands()[1]);
  Refusal unfollowed{false, array.array, "hpdlc cannot tell where the elements of " + name + " lie"};
  if (base.kind() == Sym::Local && base.name() == "constant") return std::nullopt;
  if (!base.invariant() || !writer.canName(base) || base == 0 ||
      interpreter.effects().obstacles.size() != obstacles)
    return unfollowed;

  std::vector<std::string> lines;
  for (std::size_t level = 0; level < offsets.size(); level++) {
    std::vector<std::size_t> dimensions;
    Sym origin = offsets[level];
    auto strideOf = [&](std::size_t dimension) {
      return offsets[level].coefficientOf(shape.indices[dimension]);
    };
    for (std::size_t k = 0; k < shape.indices.size(); k++)
      if (strideOf(k) != 0) {
        dimensions.push_back(k);
        origin = origin - strideOf(k) * shape.indices[k];
      }
    if (!origin.invariant() || dimensions.empty() ||
        !llvm::all_of(dimensions, [&](std::size_t k) { return strideOf(k).invariant(); }))
      return unfollowed;
    // A class may keep its columns together.
    if (!quotient(strideOf(dimensions.front()), strideOf(dimensions.back())) &&
        quotient(strideOf(dimensions.back()), strideOf(dimensions.front())))
      std::ranges::reverse(dimensions);
    const bool last = level + 1 == offsets.size();
    if (level == 0)
      lines.push_back("spread at " + writer.print(base) + ", " + writer.print(last ? origin : Sym(0)) +
                      (isPlain(shape.element.type) ? "" : " amid_pointers") + " # " +
                      excerpt(array.array, scope.program.context));
    for (std::size_t k : dimensions)
      lines.push_back("axis " + writer.print(shape.extents[k]) + ", " + writer.print(strideOf(k)) + " " +
                      formatOf(array, k, interpreter, writer));
    if (!last) lines.back() += " rows " + writer.print(origin);
  }
  for (const std::string &line : lines) writer.addLine(line);
  return std::nullopt;
}

} // namespace

DirectiveSite analyseDecompose(Scope &scope, const Directive &directive) {
  Interpreter interpreter(scope.program, scope.function, Interpreter::Replicated);
  FootprintWriter writer(interpreter, scope.pinned);
  for (const Decomposition &array : directive.arrays)
    if (const auto refusal = describe(scope, array, interpreter, writer)) scope.refuse(directive, *refusal);
  DirectiveSite site;
  site.directive = &directive;
  site.footprint = scope.finish(writer, interpreter, false);
  site.translated = !site.footprint.lines.empty();
  return site;
}

} // namespace hpdl
