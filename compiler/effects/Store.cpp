#include "effects/Store.h"

#include "basic/Types.h"
#include "effects/LoadedPointers.h"
#include "program/Linkage.h"

#include <clang/AST/Attr.h>

#include <numeric>

using namespace clang;

namespace hpdlc {

Store::Store(const Program &program, const ASTContext &context, Names &names)
    : program_(program), context_(context), names_(names),
      isStrict_(llvm::none_of(program.linkage.units, [](const Program &unit) {
        return isDefined("HPDL_NO_STRICT_ALIASING", unit.context);
      })) {}

bool Store::mayPun(QualType type) const {
  for (; const auto *alias = type->getAs<TypedefType>(); type = alias->desugar())
    if (alias->getDecl()->hasAttr<MayAliasAttr>()) return true;
  const TagDecl *tag = type->getAsTagDecl();
  return !isStrict_ || (tag && tag->hasAttr<MayAliasAttr>());
}

Value Store::anyValue(QualType type, Sym from) const {
  const ScalarType scalar = scalarTypeOf(type, context_);
  if (scalar.isPointer()) return Sym::unknownPointer();
  return scalar.isInteger() ? Sym::unknown(from) : Sym::real(from);
}

Sym Store::initialValue(Sym base, Sym offset, ScalarType type) {
  const bool pointer = type.isPointer();
  if (!pointer && !type.isInteger()) return Sym::real(base + offset);
  const Root *root = base.kind() == Sym::Variable ? &names_.rootOf(base) : nullptr;
  if (root && !root->declaration) return pointer ? Sym::unknownPointer() : Sym::unknown();
  const VarDecl *variable = root ? root->variable : nullptr;
  if (!variable || !variable->hasLocalStorage() || !variable->getType()->isScalarType() || offset != 0 ||
      scalarTypeOf(variable->getType(), context_) != type ||
      (program_.escapes(variable) && !variable->getType().isConstQualified()))
    return Sym::load(base, offset, type);
  const Sym value = Sym::atom(Sym::Input, root->name, variable, 0, pointer);
  names_.define(value, {{pointer ? FootprintArgument::Pointer : FootprintArgument::Integer, root->name},
                        pointer ? ir::Declaration::Pointer : ir::Declaration::Integer,
                        root->name,
                        variable});
  return value;
}

/// A union or a cast pointer may read an integer with the other sign.
static Value readAs(const State::Entry &entry, ScalarType type) {
  const bool differs =
      type.isInteger() && type != ir::Type::Bool && entry.size < 8 && entry.isUnsigned != type.isUnsigned();
  return differs ? Value(Sym::wrap(type, entry.value.sym)) : entry.value;
}

/// Whether it was stored as that kind of value. An address that was stored as a number may lead anywhere.
static bool holds(const State::Entry &entry, ScalarType type, std::int64_t size) {
  const Sym value = entry.value.sym;
  return entry.size == size && !value.isReal() && (value == 0 || type.isPointer() == (value.base() != 0));
}

std::vector<Value> Store::readTable(const Value &address, ScalarType type, std::int64_t size) const {
  const Sym base = address.sym.base(), offset = address.sym.offset();
  const auto whole = sizes_.find(base);
  if (whole == sizes_.end()) return {};
  std::int64_t stride = 0;
  for (const Sym::Term &term : offset.terms())
    if (!term.factors.empty()) stride = std::gcd(stride, term.coefficient % (std::int64_t{1} << 40));
  // Only an array of characters is known to have elements at every byte.
  const std::int64_t phase = stride < size ? 0 : (offset.constantPart() % stride + stride) % stride;
  stride = std::max(stride, size);
  const bool isConstant = base.is(Sym::Constant);
  const auto &entries = isConstant ? constants_ : state.entries;
  std::vector<Value> values;
  for (std::int64_t place = phase; place + size <= whole->second; place += stride) {
    const auto next = entries.upper_bound({base, place});
    if (next == entries.begin() || std::prev(next)->first.base != base) return {};
    const auto &[cell, entry] = *std::prev(next);
    const bool isInside = place < cell.offset + entry.size;
    // Nothing is ever forgotten in a constant, so a short gap is padding.
    if (!isInside && isConstant && address.field && place - cell.offset < 8) continue;
    if (isInside && address.field && entry.field && address.field != entry.field) continue;
    if (cell.offset != place || !holds(entry, type, size)) return {};
    values.push_back(readAs(entry, type));
  }
  return values;
}

Value Store::readLocal(const Value &address, ScalarType type, std::int64_t size) {
  const Sym base = address.sym.base(), offset = address.sym.offset();
  const auto &entries = base.is(Sym::Constant) ? constants_ : state.entries;
  if (const auto at = offset.constant()) {
    const auto found = entries.find({base, *at});
    if (found != entries.end() && holds(found->second, type, size)) return readAs(found->second, type);
    if (found != entries.end() && type.isPointer()) return Sym::unknownPointer();
  } else if (const std::vector<Value> values = readTable(address, type, size); !values.empty()) {
    if (llvm::all_of(values, [](const Value &value) { return value.sym.constant().has_value(); })) {
      const auto [least, most] =
          std::ranges::minmax(values, {}, [](const Value &v) { return *v.sym.constant(); });
      if (least.sym == most.sym) return least;
      return Sym::apply(Fn::Max, {least.sym, Sym::apply(Fn::Min, {Sym::unknown(offset), most.sym})});
    }
    Value any = values[0];
    for (const Value &value : values) any = select(Sym::unknown(), any, value);
    return any;
  }
  if (!type.isPointer()) return Sym::unknown(offset);
  return holdsPointers(base) || base.is(Sym::Constant) ? Sym::unknownPointer() : heap();
}

Value Store::read(const Value &address, QualType type) {
  const Sym base = address.sym.base(), offset = address.sym.offset();
  const ScalarType scalar = scalarTypeOf(type, context_);
  const bool tracked = scalar.isTracked();
  const std::int64_t size = sizeOfScalar(type);
  if (base.kind() == Sym::Local && tracked) return readLocal(address, scalar, size);
  if (const auto at = offset.constant())
    if (const auto found = state.entries.find({base, *at}); found != state.entries.end()) {
      const bool same = tracked ? holds(found->second, scalar, size)
                                : found->second.size == size && found->second.value.sym.isReal();
      return same ? readAs(found->second, scalar) : anyValue(type, found->second.value.sym);
    }
  // The nodes of a container that is never spread lead only to each other.
  if (base.kind() == Sym::Settled && address.field && address.field->getIdentifier() &&
      isSystem(address.field) &&
      llvm::is_contained({"_M_next", "_M_prev", "_M_nxt"}, address.field->getName()))
    return settled();
  if (!tracked || base.kind() == Sym::Unknown || base.kind() == Sym::Settled ||
      base.kind() == Sym::Function || state.isDirty(base, address.field))
    return anyValue(type, address.sym);
  // A cell that was written may be the element that a subscript picks, or overlap this one.
  for (auto at = state.entries.lower_bound({base, INT64_MIN});
       at != state.entries.end() && at->first.base == base; ++at) {
    const auto start = offset.constant();
    if (start ? at->first.offset < *start + size && *start < at->first.offset + at->second.size
              : !address.field || !at->second.field || at->second.field == address.field)
      return anyValue(type, address.sym);
  }
  const Sym value = initialValue(base, offset, scalar);
  if (address.field && address.field->getIdentifier() && !isSystem(address.field))
    names_.addMember(value, address.field->getName());
  if (scalar.isPointer() && value.kind() == Sym::Load)
    LoadedPointers::of(program_)[value].insert({address.field, type});
  return value;
}

/// Whether a write through the address may change an integer or pointer that was stored through another base.
static bool mayAlias(const Program &program, const Names &names, const Value &address, const Cell &cell,
                     const State::Entry &entry) {
  const auto isHidden = [&](Sym atom) {
    if (atom.kind() == Sym::Local) return true;
    const VarDecl *variable = names.variableAt(atom);
    return variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
           !program.escapes(variable);
  };
  const Sym base = address.sym.base();
  return cell.base != base && !isHidden(base) && !isHidden(cell.base) &&
         !(names.isVariable(base) && names.isVariable(cell.base)) &&
         (!address.field || !entry.field || address.field == entry.field) && !entry.value.sym.isReal();
}

/// No iteration changes its loop's variable, and an element that is its own is not also a temporary.
static void forgetAliases(Store &store, const Program &program, const Names &names, const Value &address) {
  const Sym place = withoutWraps(address.sym);
  if (isOwn(address) || llvm::any_of(place.terms(), [](const Sym::Term &term) {
        return llvm::any_of(term.factors, [](Sym factor) { return factor.kind() == Sym::Index; });
      }))
    return;
  for (auto &[cell, entry] : store.state.entries) {
    if (!mayAlias(program, names, address, cell, entry)) continue;
    const VarDecl *variable = names.variableAt(cell.base);
    const bool isSet = store.state.written(cell, entry.size) != Written::No;
    if (isSet && (!variable || variable->getType()->isReferenceType() || program.escapes(variable)))
      entry.value = entry.initial.base() == 0 ? Sym::unknown(entry.value.sym) : Sym::unknownPointer();
  }
}

void Store::forget(const Value &address, Sym size) {
  const Sym base = address.sym.base();
  if (base.is(Fn::Select)) {
    for (const Sym arm : {base.operands()[1], base.operands()[2]}) {
      forget(address + base * -1 + arm, size);
      // Callers note the pointers that they store by the base, which here is neither of the two.
      if (isOwn(arm) && arm.base() != heap()) notePointersIn(arm.base());
    }
    return;
  }
  const auto start = address.sym.offset().constant(), length = size.constant();
  forgetAliases(*this, program_, names_, address);
  for (auto at = writes.lower_bound({base, INT64_MIN}); at != writes.end() && at->first.base == base; ++at)
    at->second++;
  if (base.kind() != Sym::Local || !start || !length) return state.clobber(base, address.field);
  for (auto at = state.entries.lower_bound({base, INT64_MIN});
       at != state.entries.end() && at->first.base == base;)
    at = at->first.offset < *start + *length && *start < at->first.offset + at->second.size
             ? state.entries.erase(at)
             : std::next(at);
}

void Store::write(const Value &address, QualType type, const Value &value) {
  const Sym base = address.sym.base();
  const ScalarType scalar = scalarTypeOf(type, context_);
  const bool tracked = scalar.isTracked();
  if (scalar.isPointer() && value.sym != 0 && value.sym.base() != heap())
    base.forEachAtom([&](Sym atom) {
      if (atom.kind() == Sym::Local) notePointersIn(atom);
    });
  // A vector, or a complex integer, may be made of integers.
  if (address.inUnion || mayPun(type) || (!tracked && !scalar.isFloating())) {
    forgetAliases(*this, program_, names_, {address.sym});
    if (!tracked && base.kind() != Sym::Local) {
      // Whatever holds for an integer of unknown value holds for these bytes.
      for (const QualType integer : {context_.LongTy, context_.IntTy})
        if (sizeOfScalar(integer) == sizeOfScalar(type))
          return write(address, integer, Sym::unknown(value.sym));
      return forget(address, Sym::unknown());
    }
  }
  const auto start = address.sym.offset().constant();
  const std::int64_t size = sizeOfScalar(type);
  const bool single = base.kind() == Sym::Local ? base != heap() : base.invariant() && !base.is(Fn::Select);
  if (!start || !size || !single) {
    if (tracked || base.kind() == Sym::Local) forget(address, size ? Sym(size) : Sym::unknown());
    return;
  }
  // Another pointer may lead to the same cell.
  for (auto &[other, entry] : state.entries)
    if (tracked && mayAlias(program_, names_, address, other, entry) && entry.size == size &&
        scalar.isPointer() == (entry.initial.base() != 0))
      entry.value = select(Sym::unknown(), entry.value, value);
  if (tracked && size == 1) forgetAliases(*this, program_, names_, address);
  const Cell cell{base, *start};
  const bool isUnsigned = scalar.isInteger() && scalar.isUnsigned();
  if (base.kind() == Sym::Local) writes[cell]++;
  const auto old = state.entries.find(cell);
  if (old != state.entries.end() && old->second.size == size) {
    old->second.value = value;
    old->second.isUnsigned = isUnsigned;
    if (old->second.field != address.field) old->second.field = nullptr;
    return;
  }
  const auto next = state.entries.lower_bound(cell);
  const bool overlaps =
      (next != state.entries.end() && next->first.base == base && next->first.offset < *start + size) ||
      (next != state.entries.begin() && std::prev(next)->first.base == base &&
       std::prev(next)->first.offset + std::prev(next)->second.size > *start);
  if (overlaps) forget({address.sym}, size);
  if (base.kind() == Sym::Local || base.kind() == Sym::Variable || tracked)
    state.entries[cell] = {value, size, address.field,
                           base.kind() == Sym::Local ? Sym() : initialValue(base, *start, scalar),
                           isUnsigned};
}

std::int64_t Store::sizeOfScalar(QualType type) const {
  if (type->isVoidType() || type->isFunctionType()) return 1;
  if (type->isIncompleteType() || !type->isConstantSizeType()) return 0;
  return context_.getTypeSizeInChars(type->isReferenceType() ? context_.VoidPtrTy : type).getQuantity();
}

void Store::allocate(Sym base, std::optional<std::int64_t> size) {
  HPDLC_ASSERT(base.kind() == Sym::Local);
  state.clobber(base, nullptr);
  if (size) sizes_[base] = *size;
}

void Store::freeze(Sym table) {
  for (const auto &[cell, entry] : state.entries)
    if (cell.base == table && (entry.value.sym.invariant() || entry.value.sym.isReal()))
      constants_.emplace(cell, entry);
}

} // namespace hpdlc
