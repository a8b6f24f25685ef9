#include "models/EigenObjects.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Variables.h"
#include "models/NameList.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hpdlc {
namespace {

const CXXRecordDecl *classOf(QualType type) {
  const CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record && record->hasDefinition() && isEigen(record) ? record->getDefinition() : nullptr;
}

/// The class, its first base, and so on. They all lie at one address.
std::vector<const CXXRecordDecl *> ancestry(QualType type) {
  std::vector<const CXXRecordDecl *> line;
  for (const CXXRecordDecl *record = classOf(type); record;
       record = record->getNumBases() ? classOf(record->bases_begin()->getType()) : nullptr)
    line.push_back(record);
  return line;
}

/// These hold raw pointers to what they have allocated.
bool isSparseStorage(const CXXRecordDecl &record) {
  return listed("SparseMatrix CompressedStorage", record.getName());
}

class PartFinder {
public:
  PartFinder(Machine &m, const Expr *source, std::vector<EigenPart> &parts)
      : m_(m), source_(source), parts_(parts) {}

  bool visit(const Area &object, bool writable) {
    const auto &[address, type] = object;
    const CXXRecordDecl *record = classOf(type);
    writable &= !type.isConstQualified();
    if (isPlain(type)) {
      if (!type->getAsCXXRecordDecl() || !type->getAsCXXRecordDecl()->isEmpty())
        parts_.push_back({object, writable});
      return true;
    }
    if (!record) return false;
    if (isEigenKind(type, "PlainObjectBase")) return visitMatrix(object, writable);
    if (isEigenKind(type, "MapBase")) return visitMap(object, writable);
    const ASTRecordLayout &layout = m_.context.getASTRecordLayout(record);
    for (const CXXBaseSpecifier &base : record->bases())
      if (base.isVirtual() ||
          !visit({address + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(),
                  base.getType()},
                 writable))
        return false;
    return llvm::all_of(record->fields(), [&](const FieldDecl *field) {
      const QualType held = field->getType();
      const Value place = member(m_, address, field);
      if (held->isPointerType())
        return isSparseStorage(*record) && visitBuffer({place, held}, Sym::unknown(), writable);
      // The numbers in a view say what it shows, and stay as they are.
      const bool changes =
          field->isMutable() || (writable && (held->isReferenceType() || !isPlain(held) || ownsAll(type)));
      return visit({place, held.getNonReferenceType()}, changes);
    });
  }

private:
  /// What a pointer owns.
  bool visitBuffer(const Area &pointer, Sym count, bool writable) {
    const QualType element = pointer.type->getPointeeType();
    const Value data = peek(m_, pointer.address, pointer.type);
    if (!scalarTypeOf(element, m_.context).isNumber()) return false;
    if (isOwn(pointer.address) && (data.sym == 0 || isOwn(data)))
      parts_.push_back({pointer, writable});
    else
      parts_.push_back({{data + m_.range(0, count - 1) * sizeOf(m_, element), element}, writable, true});
    return true;
  }

  /// It holds a pointer, and those of its two sizes that its type does not give.
  bool visitMatrix(const Area &matrix, bool writable) {
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(classOf(matrix.type));
    if (!instance || !listed("Matrix Array", instance->getName())) return false;
    Sym count = 1;
    for (const unsigned position : {1, 2})
      count = count * std::abs(instance->getTemplateArgs()[position].getAsIntegral().getExtValue());
    std::optional<Area> pointer;
    const bool known = forEachScalar(matrix.type, m_.context, 3,
                                     [&](QualType scalar, std::int64_t at, const FieldDecl *field) {
                                       Value place = matrix.address + at;
                                       place.field = field;
                                       if (scalar->isPointerType()) return void(pointer = {place, scalar});
                                       count = count * load(m_, place, scalar, source_).sym;
                                       if (isOwn(place)) parts_.push_back({{place, scalar}, writable});
                                     });
    return known && pointer && visitBuffer(*pointer, count, writable);
  }

  /// What a member without parameters gives, if the program has needed it.
  std::optional<Sym> ask(const Area &object, StringRef name) {
    for (const CXXRecordDecl *record : ancestry(object.type))
      for (const CXXMethodDecl *method : record->methods())
        if (nameOf(method) == name && method->getNumParams() == 0) {
          if (!method->hasBody()) return std::nullopt;
          return inlineCall(m_, {method, Argument{object.address, object.type}, {}, source_}).sym;
        }
    return std::nullopt;
  }

  bool visitMap(const Area &map, bool writable) {
    std::optional<bool> byRows;
    const FieldDecl *data = nullptr;
    for (const CXXRecordDecl *record : ancestry(map.type)) {
      for (const NamedDecl *found : record->lookup(&record->getASTContext().Idents.get("IsRowMajor")))
        if (const auto *constant = dyn_cast<EnumConstantDecl>(found);
            constant && record->getName() == "DenseBase")
          byRows = constant->getInitVal() != 0;
      if (record->getName() == "MapBase" && !record->field_empty()) data = *record->field_begin();
    }
    if (!byRows || !data || !scalarTypeOf(data->getType()->getPointeeType(), m_.context).isNumber())
      return false;
    Sym index = 0;
    for (const bool inner : {false, true}) {
      const auto count = ask(map, inner == *byRows ? "cols" : "rows");
      const auto stride = count == Sym(1) ? Sym(0) : ask(map, inner ? "innerStride" : "outerStride");
      if (!count || !stride) return false;
      index = index + m_.range(0, *count - 1) * *stride;
    }
    const QualType element = data->getType()->getPointeeType();
    Value first = peek(m_, member(m_, map.address, data), data->getType());
    first.field = nullptr;
    parts_.push_back({{first + index * sizeOf(m_, element), element.getUnqualifiedType()},
                      writable && !element.isConstQualified()});
    return true;
  }

  Machine &m_;
  const Expr *source_;
  std::vector<EigenPart> &parts_;
};

} // namespace

bool isEigenKind(QualType type, StringRef name) {
  return llvm::any_of(ancestry(type), [&](const CXXRecordDecl *record) { return record->getName() == name; });
}

QualType derivedTypeOf(const Argument &argument) {
  QualType type = argument.type.getNonReferenceType().getUnqualifiedType();
  if (!classOf(type)) return type;
  const auto descendTo = [&](QualType candidate) {
    if (llvm::is_contained(ancestry(candidate), classOf(type))) type = candidate.getUnqualifiedType();
  };
  if (argument.expression) {
    const QualType written = argument.expression->IgnoreParenImpCasts()->getType();
    descendTo(written->isPointerType() ? written->getPointeeType() : written);
  }
  descendTo(templateArgument(type, 0));
  const StringRef name = classOf(type)->getName();
  return name.ends_with("Base") || name.contains("Impl") ? QualType() : type;
}

bool isDense(QualType type) { return isEigenKind(type, "PlainObjectBase") || isEigenKind(type, "MapBase"); }

bool ownsAll(QualType type) {
  if (isPlain(type)) return true;
  const CXXRecordDecl *record = classOf(type);
  if (!record || isEigenKind(type, "MapBase")) return false;
  if (listed("Matrix Array", record->getName())) return isPlain(templateArgument(type, 0));
  return !anyMember(*record, [&](QualType part) {
    return !(ownsAll(part) || (part->isPointerType() && isSparseStorage(*record)));
  });
}

bool findParts(Machine &m, const Area &object, bool writable, const Expr *source,
               std::vector<EigenPart> &parts) {
  return !object.type.isNull() && PartFinder(m, source, parts).visit(object, writable);
}

} // namespace hpdlc
