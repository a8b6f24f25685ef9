// The policy for a `decompose`: it finds the axes of each array, whatever kind of array it is.
#include "basic/Types.h"
#include "sites/Policies.h"

using namespace clang;

namespace hpdlc {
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
  Shape shape{interpreter.locate(array.array), {}, {}};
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

void setFormat(ir::Spread::Axis &axis, const Format &format, Interpreter &interpreter,
               FootprintBuilder &builder) {
  axis.split = format.kind != Format::Whole;
  if (format.kind != Format::Cyclic) return;
  const Sym chunk = format.chunk ? interpreter.valueOf(format.chunk).sym : Sym(1);
  axis.cycle = builder.expression(chunk.invariant() ? chunk : Sym(1));
}

std::optional<Refusal> describe(Scope &scope, const Decomposition &array, Interpreter &interpreter,
                                FootprintBuilder &builder) {
  Shape shape;
  const Effects effects = interpreter.aside([&] { shape = shapeOf(interpreter, array); });
  const std::string name = scope.textOf(array.array);
  if (shape.indices.empty())
    return Refusal{{array.array->getType()->isRecordType() ? Reason::NeverIndexed : Reason::NotAnArray, name},
                   array.array};
  if (const std::size_t count = shape.indices.size(); array.formats.size() > count)
    return Refusal{{Reason::TooManyFormats, name,
                    std::to_string(count) + (count == 1 ? " dimension" : " dimensions"),
                    std::to_string(array.formats.size())},
                   array.array};

  // Each level of row pointers is one offset from one base; the outermost comes first.
  std::vector<Sym> offsets;
  Sym address = withoutWraps(shape.element.address.sym), base = address.base();
  for (offsets.push_back(address.offset()); base.kind() == Sym::Load && !base.invariant();
       base = base.operands()[0])
    offsets.insert(offsets.begin(), base.operands()[1]);
  Refusal unfollowed{{Reason::UnknownLayout, name}, array.array};
  if (base.is(Sym::Constant)) return std::nullopt;
  if (!base.invariant() || !builder.canName(base) || base == 0 || !effects.obstacles.empty())
    return unfollowed;

  ir::Spread spread{.amidPointers = !isPlain(shape.element.type), .text = name};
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
    if (level == 0) {
      spread.pointer = builder.expression(base);
      spread.offset = builder.expression(last ? origin : Sym(0));
    }
    for (const std::size_t k : dimensions) {
      spread.axes.push_back({builder.expression(shape.extents[k]), builder.expression(strideOf(k))});
      if (k < array.formats.size()) setFormat(spread.axes.back(), array.formats[k], interpreter, builder);
    }
    if (!last) spread.axes.back().rows = builder.expression(origin);
  }
  builder.footprint().spreads.push_back(std::move(spread));
  return std::nullopt;
}

} // namespace

DirectiveSite analyseDecompose(Scope &scope, const Directive &directive) {
  Interpreter interpreter = scope.interpreter(Options::replicated());
  FootprintBuilder builder(interpreter, {}, scope.pinned);
  for (const Decomposition &array : directive.arrays)
    if (const auto refusal = describe(scope, array, interpreter, builder)) scope.refuse(directive, *refusal);
  DirectiveSite site;
  site.directive = &directive;
  site.footprint = scope.finish(builder, interpreter, false);
  site.translated = !site.footprint.body.spreads.empty();
  return site;
}

} // namespace hpdlc
