#include "models/GslArrays.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Variables.h"

using namespace clang;

namespace hpdlc {
namespace {

/// A vector has one column. Strides count elements.
struct Shape {
  Value data;
  QualType element;
  Sym rows, stride, columns = 1;
};

QualType elementIn(const Machine &m, QualType array) {
  const QualType number = fieldNamed(*array->getAsRecordDecl(), "data")->getType()->getPointeeType();
  return gslName(array).contains("_complex") ? m.context.getComplexType(number) : number;
}

Shape shapeOf(Machine &m, const Area &array, const Expr *source) {
  const RecordDecl &record = *array.type->getAsRecordDecl();
  const auto held = [&](StringRef name) -> Value {
    const FieldDecl *field = fieldNamed(record, name);
    return field ? load(m, member(m, array.address, field), field->getType(), source) : Value(1);
  };
  const bool matrix = fieldNamed(record, "tda");
  return {held("data"), elementIn(m, array.type), held(matrix ? "size1" : "size").sym,
          held(matrix ? "tda" : "stride").sym, held("size2").sym};
}

Shape partOf(Machine &m, const Shape &whole, Sym row, Sym column, Sym rows, Sym columns) {
  return {whole.data + (row * whole.stride + column) * sizeOf(m, whole.element), whole.element, rows,
          whole.stride, columns};
}

Area elementsOf(Machine &m, const Shape &shape) {
  const auto upTo = [&](Sym count) { return count == 1 ? Sym(0) : m.range(0, count - 1); };
  const Sym row = upTo(shape.rows);
  return {partOf(m, shape, row, upTo(shape.columns), 1, 1).data, shape.element};
}

/// A view is a struct that holds just a vector or a matrix.
Value viewOf(Machine &m, const Call &call, const Shape &shape) {
  const QualType type = call.callee->getReturnType();
  const Value view = temporary(m, call.source, type);
  const RecordDecl &array = *type->getAsRecordDecl()->field_begin()->getType()->getAsRecordDecl();
  const std::pair<StringRef, Value> members[] = {{"data", shape.data},
                                                 {"size", shape.rows},
                                                 {"stride", shape.stride},
                                                 {"size1", shape.rows},
                                                 {"size2", shape.columns},
                                                 {"tda", shape.stride},
                                                 {"block", 0},
                                                 {"owner", 0}};
  for (const auto &[name, value] : members)
    if (const FieldDecl *field = fieldNamed(array, name))
      m.store.write(member(m, view, field), field->getType(), value);
  return view;
}

/// A row of a matrix as a vector, or else a column.
Shape lineOf(Machine &m, const Shape &matrix, bool row, Sym number) {
  Shape line =
      row ? partOf(m, matrix, number, 0, matrix.columns, 1) : partOf(m, matrix, 0, number, matrix.rows, 1);
  if (row) line.stride = 1;
  return line;
}

} // namespace

StringRef gslName(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  const NamedDecl *named = record && !record->getIdentifier()
                               ? static_cast<const NamedDecl *>(record->getTypedefNameForAnonDecl())
                               : record;
  StringRef name = named ? named->getName().ltrim('_') : "";
  name.consume_back("_struct");
  return name.starts_with("gsl_") ? name : "";
}

const FieldDecl *fieldNamed(const RecordDecl &record, StringRef name) {
  const auto found =
      llvm::find_if(record.fields(), [&](const FieldDecl *field) { return field->getName() == name; });
  return found == record.field_end() ? nullptr : *found;
}

bool isGslArray(QualType type) {
  const StringRef name = gslName(type);
  return (name.starts_with("gsl_vector") || name.starts_with("gsl_matrix") || name == "gsl_permutation") &&
         fieldNamed(*type->getAsRecordDecl(), "data");
}

Area elementsOfGslArray(Machine &m, const Area &array, const Expr *source) {
  return elementsOf(m, shapeOf(m, array, source));
}

std::optional<Value> callGslAccessor(Machine &m, const Call &call) {
  const StringRef name = nameOf(call.callee);
  const bool matrix = name.starts_with("gsl_matrix");
  if ((!matrix && !name.starts_with("gsl_vector")) || call.arguments.size() < 2 ||
      !call.arguments[0].type->isPointerType())
    return std::nullopt;
  const auto number = [&](std::size_t position) { return call.arguments[position].value.sym; };
  const auto array = [&](std::size_t position) {
    return shapeOf(m, {call.arguments[position].value, call.arguments[position].type->getPointeeType()},
                   call.source);
  };
  const auto is = [&](StringRef ending, std::size_t arguments) {
    return name.ends_with(ending) && call.arguments.size() == arguments;
  };

  if (is("_view_array", 2 + matrix)) {
    const QualType element =
        elementIn(m, call.callee->getReturnType()->getAsRecordDecl()->field_begin()->getType());
    const Sym columns = matrix ? number(2) : Sym(1);
    return viewOf(m, call, {Value(number(0)), element, number(1), columns, columns});
  }
  if (!isGslArray(call.arguments[0].type->getPointeeType())) return std::nullopt;
  if (is("_get", 2 + matrix) || is("_set", 3 + matrix) || is("_ptr", 2 + matrix)) {
    const Area element = elementsOf(m, partOf(m, array(0), number(1), matrix ? number(2) : Sym(0), 1, 1));
    if (name.ends_with("_ptr")) return element.address;
    if (name.ends_with("_get") && element.type->isIntegerType())
      return load(m, element.address, element.type, call.source);
    touch(m, name.ends_with("_get") ? Access::Read : Access::Write, element, call.source, false);
    return resultOf(m, call, 0);
  }
  if (is("_subvector", 3)) return viewOf(m, call, partOf(m, array(0), number(1), 0, number(2), 1));
  if (is("_submatrix", 5))
    return viewOf(m, call, partOf(m, array(0), number(1), number(2), number(3), number(4)));
  if (is("_row", 2) || is("_column", 2))
    return viewOf(m, call, lineOf(m, array(0), name.ends_with("_row"), number(1)));
  const bool gets = is("_get_row", 3) || is("_get_col", 3);
  if (!gets && !is("_set_row", 3) && !is("_set_col", 3)) return std::nullopt;
  const Area line = elementsOf(m, lineOf(m, array(gets), name.ends_with("_row"), number(1 + gets))),
             vector = elementsOf(m, array(gets ? 0 : 2));
  touch(m, Access::Read, gets ? line : vector, call.source, true);
  touch(m, Access::Write, gets ? vector : line, call.source, false);
  return resultOf(m, call, 0);
}

} // namespace hpdlc
