#include "sites/KeptPointers.h"

#include "basic/Types.h"
#include "program/Reach.h"

using namespace clang;

namespace hpdlc {
namespace {

/// Their pointers lead only to what they own, if anywhere.
bool borrowsOnlyThroughArguments(QualType type, const RecordDecl &record) {
  const StringRef name = standardName(type);
  if (name == "unique_ptr")
    return standardName(templateArgument(type, 1)) == "default_delete" &&
           !isPolymorphicBase(templateArgument(type, 0));
  return isContainer(type) || name.ends_with("allocator") || name.ends_with("mutex") ||
         (isEigen(&record) && llvm::is_contained({"Matrix", "Array", "SparseMatrix"}, record.getName()));
}

bool mayBorrow(QualType type, llvm::DenseSet<const RecordDecl *> &seen) {
  if (type.isNull()) return false;
  type = QualType(type->getBaseElementTypeUnsafe(), 0).getAtomicUnqualifiedType();
  if (const QualType target = type->getPointeeType(); !target.isNull()) {
    // A stream is given a buffer only by calls that have the trait.
    const RecordDecl *record = target->getAsRecordDecl();
    return !target->isFunctionType() && !(record && record->getName() == "_IO_FILE");
  }
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return false;
  record = record->getDefinition();
  if (!record) return true;
  if (!seen.insert(record).second || isPath(type) ||
      (isSystem(record) && derivesFromStandard(type, "ios_base")))
    return false;
  const auto borrows = [&](QualType part) { return mayBorrow(part, seen); };
  if (borrowsOnlyThroughArguments(type, *record)) {
    // No container has more parameters than an unordered_map.
    return llvm::any_of(std::array{0U, 1U, 2U, 3U, 4U},
                        [&](unsigned k) { return borrows(templateArgument(type, k)); });
  }
  if (const auto *cxx = dyn_cast<CXXRecordDecl>(record))
    return standardName(type).ends_with("thread") || standardName(type) == "variant" ||
           anyMember(*cxx, borrows);
  return llvm::any_of(record->fields(), [&](const FieldDecl *field) { return borrows(field->getType()); });
}

} // namespace

bool mayBorrow(QualType type) {
  llvm::DenseSet<const RecordDecl *> seen;
  return mayBorrow(type, seen);
}

bool mayHidePointer(const CastExpr &cast) {
  const QualType from = cast.getSubExpr()->getType(), to = cast.getType();
  switch (cast.getCastKind()) {
  case CK_PointerToIntegral:
  case CK_IntegralToPointer: return true;
  case CK_BitCast: return mayBorrow(from->getPointeeType()) || mayBorrow(to->getPointeeType());
  case CK_LValueBitCast:
  case CK_LValueToRValueBitCast: return mayBorrow(from) || mayBorrow(to);
  default: return false;
  }
}

bool takesPointers(const FunctionDecl &function) {
  return function.isVariadic() || !function.hasPrototype() ||
         llvm::any_of(function.parameters(),
                      [](const ParmVarDecl *one) { return mayBorrow(one->getType()); });
}

void spreadBorrowing(std::vector<ServedFunction> functions, Linkage &linkage) {
  llvm::DenseSet<const VarDecl *> lent;
  const auto lend = [&](const Reach &reach) {
    for (const auto &[global, place] : reach.globals)
      if (!isOfLibrary(global) && !isPlain(global->getType()) &&
          !neverChanges(global->getType(), global->getASTContext()))
        lent.insert(global);
  };
  const auto joins = [&](const ServedFunction &function) {
    const Reach reach = reachOf(*function.definition, linkage);
    if (!llvm::is_contained(*function.traits, "borrows")) {
      if (llvm::none_of(reach.globals, [&](const auto &entry) { return lent.contains(entry.first); }))
        return false;
      function.traits->emplace_back("borrows");
    }
    lend(reach);
    return true;
  };
  lend(reachOfStatics(linkage));
  while (std::erase_if(functions, joins) > 0) {
  }
}

} // namespace hpdlc
