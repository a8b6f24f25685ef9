// The objects that a time loop can reach from its variables, laid out by type, with marks on those that it
// changes.
#pragma once

#include "basic/AnyClang.h"
#include "basic/Types.h"
#include "ir/SavedState.h"

#include <clang/AST/RecordLayout.h>

#include <list>
#include <numeric>

namespace hpdlc {

/// The offsets `first + k * period`, for any k, each with `width` bytes.
struct Reach {
  std::int64_t first = 0, period = 0, width = 1;

  bool meets(std::int64_t offset, std::int64_t size) const {
    if (period == 0) return first < offset + size && offset < first + width;
    const std::int64_t past = ((first - offset) % period + period) % period;
    return past < size || past + width > period;
  }
  Reach in(std::int64_t offset) const { return {first - offset, period, width}; }
  Reach inElements(std::int64_t stride) const { return {first, std::gcd(period, stride), width}; }
};

/// An object, or every element of an array at once.
class StatePart {
public:
  enum Kind { Plain, Pointer, Vector, String, Stream, Array, Record, Other };
  using Visitor = llvm::function_ref<void(StatePart &)>;

  StatePart(clang::ASTContext &context, clang::QualType type, std::string name, std::int64_t offset = 0)
      : type(type), name(std::move(name)), kind(classify(context, type)), context_(context), offset_(offset),
        size_(type->isIncompleteType() || !type->isConstantSizeType() || type->isFunctionType()
                  ? 0
                  : context.getTypeSizeInChars(type->isReferenceType() ? context.VoidPtrTy : type)
                        .getQuantity()) {}

  const clang::QualType type;
  const std::string name;
  const Kind kind;
  /// Its bytes, the address in it, its length or its format.
  bool changed = false;
  /// For a pointer: another is set from it; it is an FFTW plan that runs; it leads to more than one object.
  bool copied = false, executed = false, many = false;

  bool holdsElements() const { return kind == Pointer || kind == Vector || kind == String; }
  StatePart &element() { return parts().front(); }

  /// Visits the parts with no members of their own that lie at these offsets.
  void find(Reach reach, Visitor visit) {
    if (kind == Array) return element().find(reach.inElements(element().size_), visit);
    if (kind != Record) return visit(*this);
    for (StatePart &part : parts())
      if (reach.meets(part.offset_, part.size_)) part.find(reach.in(part.offset_), visit);
  }

  /// The same, in what a pointer or container leads to.
  void findBeyond(Reach reach, Visitor visit) {
    const std::int64_t stride = std::max<std::int64_t>(element().size_, 1);
    many |= reach.period != 0 || reach.first < 0 || reach.first + reach.width > stride;
    element().find(reach.inElements(stride), visit);
  }

  /// Marks all that it holds and leads to. Returns a part that cannot be saved, or null.
  const StatePart *changeAll(std::vector<const clang::Type *> around = {}) {
    const clang::Type *canonical = type.getCanonicalType().getTypePtr();
    if (kind == Other || (kind == Record && llvm::is_contained(around, canonical))) return this;
    if (type.isConstant(context_) && kind != Pointer) return nullptr;
    changed = !type.isConstQualified() && !type->isReferenceType() && kind != Array && kind != Record;
    if (kind == Plain || kind == Stream || (kind == Pointer && isHandle())) return nullptr;
    if (kind == Pointer && element().type->getAsCXXRecordDecl() && element().kind == Record &&
        element().type->getAsCXXRecordDecl()->isPolymorphic())
      return this;
    many |= !type->isReferenceType();
    around.push_back(canonical);
    for (StatePart &part : parts())
      if (const StatePart *culprit = part.changeAll(around)) return culprit;
    return nullptr;
  }

  /// Visits it and all parts that have been looked at.
  void forEach(Visitor visit) {
    visit(*this);
    for (StatePart &part : parts_) part.forEach(visit);
  }

  /// Appends what the runtime has to know of it; nothing if nothing in it changes.
  void describe(std::int64_t offset, std::vector<ir::SavedPart> &parts) {
    using Saved = ir::SavedPart;
    offset += offset_;
    if (executed) parts.push_back({Saved::Plan, offset, 0, 0, "", name});
    if (kind == Plain && changed) parts.push_back({Saved::Data, offset, size_, 0, scalar(), name});
    if (kind == Stream && changed) parts.push_back({Saved::Stream, offset, 0, 0, "", name});
    if (kind == Record)
      for (StatePart &part : parts_) part.describe(offset, parts);
    if (kind != Array && !holdsElements()) return;

    std::vector<Saved> inner;
    element().describe(0, inner);
    if (inner.empty() && !changed && !copied) return;
    const std::int64_t stride = std::max<std::int64_t>(element().size_, 1);
    const bool whole = element().kind == Plain && !inner.empty();
    if (whole) inner.clear();
    const Saved::Kind holder = kind == Array    ? Saved::Array
                               : kind == String ? Saved::String
                               : kind == Vector ? (changed && isResizable() ? Saved::Resized : Saved::Vector)
                                                : (changed ? Saved::Moving : Saved::Pointer);
    parts.push_back({holder, offset,
                     kind == Array ? size_
                     : many        ? 0
                                   : stride,
                     stride, whole ? element().scalar() : "", name, std::move(inner)});
  }

  /// Whether the runtime can allocate its elements, and move them as bytes.
  bool isResizable() {
    return standardName(templateArgument(type, 1)) == "allocator" && element().isRelocatable() &&
           context_.getTypeAlign(element().type) <= context_.getTypeAlign(context_.LongDoubleTy);
  }

  /// It leads to something of a library's, such as a FILE, which only the library changes.
  bool isHandle() {
    const clang::QualType target = element().type;
    const clang::RecordDecl *record = target->getAsRecordDecl();
    return target->isFunctionType() ||
           (record && (target->isIncompleteType() ||
                       (isSystem(record) && !isPlain(target) && !record->isInStdNamespace())));
  }

private:
  static Kind classify(const clang::ASTContext &context, clang::QualType type) {
    static constexpr llvm::StringRef linked[] = {"deque",         "list",    "forward_list", "map",
                                                 "multimap",      "set",     "multiset",     "unordered_map",
                                                 "unordered_set", "function"};
    if (type->isVoidType() || isPlain(type)) return Plain;
    if (type->isPointerType() || type->isReferenceType()) return Pointer;
    if (type->isArrayType()) return Array;
    if (!type->isRecordType() || type->isIncompleteType() || type->isUnionType()) return Other;
    if (derivesFromStandard(type, "basic_ios")) return standardName(type).contains("string") ? Other : Stream;
    const llvm::StringRef name = standardName(type);
    const auto contents = contiguous(type, context);
    const std::uint64_t words = context.getTypeSize(type) / context.getTypeSize(context.VoidPtrTy);
    if (name == "vector" && contents) return words == 3 ? Vector : Other;
    if (name == "basic_string") return words == 4 && templateArgument(type, 0)->isCharType() ? String : Other;
    const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return llvm::is_contained(linked, name) || type->getAsRecordDecl()->hasFlexibleArrayMember() ||
                   (record && record->getNumVBases() > 0)
               ? Other
               : Record;
  }

  bool isRelocatable() {
    if (kind == Vector) return isResizable();
    const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return kind == Plain || ((kind == Array || kind == Record) && !(record && record->isDynamicClass()) &&
                             llvm::all_of(parts(), [](StatePart &part) { return part.isRelocatable(); }));
  }

  std::string scalar() const {
    clang::QualType inner = context_.getBaseElementType(type);
    while (standardName(inner) == "array") inner = context_.getBaseElementType(templateArgument(inner, 0));
    const ScalarType type = scalarTypeOf(inner, context_);
    return std::string(type.isNumber() ? ir::nameOf(type.number()) : "bytes");
  }

  void addMembers(const clang::RecordDecl &record) {
    if (const auto *derived = llvm::dyn_cast<clang::CXXRecordDecl>(&record))
      for (const clang::CXXBaseSpecifier &base : derived->bases())
        if (const clang::CXXRecordDecl *declaration = base.getType()->getAsCXXRecordDecl();
            !declaration->isEmpty())
          parts_.emplace_back(
              context_, base.getType(), name,
              context_.getASTRecordLayout(derived).getBaseClassOffset(declaration).getQuantity());
    for (const clang::FieldDecl *field : record.fields()) {
      const std::string member = field->getName().str();
      const std::string full = member.empty() || isSystem(field) ? name
                               : name == "this"                  ? member
                                                                 : name + '.' + member;
      StatePart &part = parts_.emplace_back(context_, field->getType(), full, fieldOffset(field));
      if (field->isBitField())
        part.size_ =
            static_cast<std::int64_t>(context_.getFieldOffset(field) % 8 + bitWidthOf(field) + 7) / 8;
      if (field->isZeroSize(context_) || part.size_ == 0) parts_.pop_back();
    }
  }

  std::list<StatePart> &parts() {
    if (!parts_.empty()) return parts_;
    if (kind == Record) {
      addMembers(*type->getAsRecordDecl());
    } else {
      const clang::QualType held = kind == Array     ? type
                                   : kind == Pointer ? type->getPointeeType()
                                                     : templateArgument(type, 0);
      parts_.emplace_back(context_, context_.getBaseElementType(held), name);
    }
    return parts_;
  }

  clang::ASTContext &context_;
  std::int64_t offset_, size_;
  /// Members, or the one element. They are made on demand, since a type may lead back to itself.
  std::list<StatePart> parts_;
};

} // namespace hpdlc
