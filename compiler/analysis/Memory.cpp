// The interpreter's view of memory: what cells hold, and which accesses are made.
#include "analysis/Interpreter.h"
#include "analysis/Types.h"

using namespace clang;

namespace hpdl {

/// Expressions evaluated for one piece of code before the analysis gives up on it.
constexpr std::int64_t fuelPerSite = 2'000'000;

Interpreter::Interpreter(Program &program, const FunctionDecl *function, Mode mode)
    : program_(program), context_(program.context), mode_(mode), fuel_(fuelPerSite) {
  frames_.emplace_back().function = function;
  frame().self = Sym::atom(Sym::Input, "this", nullptr, 0, true);
  roots_[frame().self.sym] = {{Footprint::Argument::Pointer, "this"}, "pointer", "this"};
}

const Expr *Interpreter::blame(const Expr *source) const { return systemCall_ ? systemCall_ : source; }

void Interpreter::obstacle(Obstacle::Kind kind, const Stmt *source, std::string reason, Sym address) {
  if (state_.running())
    effects_.obstacles.push_back({kind, systemCall_ ? systemCall_ : source, std::move(reason), address});
}

Value Interpreter::member(Value object, const FieldDecl *field) {
  const RecordDecl *record = field->getParent();
  Value address = object + fieldOffset(field);
  if (const auto *closure = dyn_cast<CXXRecordDecl>(record);
      closure && closure->isLambda() && object.sym.base().kind() != Sym::Local) {
    const LambdaExpr *lambda = program_.pinnable(closure);
    if (!lambda) return settled();
    closures_[address.sym] = lambda;
    const LambdaCapture &capture = *std::next(lambda->capture_begin(), field->getFieldIndex());
    if (field->getType()->isReferenceType() && capture.capturesVariable())
      members_.emplace(peek(address, field->getType()).sym, capture.getCapturedVar()->getName());
  }
  // The elements of a member that is a container go by the member's name.
  if (field->getIdentifier() && !isSystem(field))
    if (const auto elements = contiguous(field->getType(), context_);
        elements && object.sym.base().kind() != Sym::Local)
      members_.emplace(peek(address + elements->pointerOffset, context_.VoidPtrTy).sym, field->getName());
  address.field = record->isUnion() ? nullptr : field;
  address.holes |= !isPlain(context_.getRecordType(record));
  return field->getType()->isReferenceType() ? peek(address, field->getType()) : address;
}

const LambdaExpr *Interpreter::closureAt(Sym base, Sym offset) const {
  // A capture by value may be a struct, and the load a member of it.
  for (const auto &[address, lambda] : closures_)
    if (const auto into = (base + offset - address).constant();
        into && *into >= 0 && *into < context_.getTypeSizeInChars(lambda->getType()).getQuantity())
      return lambda;
  return nullptr;
}

const Expr *Interpreter::containerAt(Sym address) const {
  const auto found = containers_.find(address);
  return found == containers_.end() ? nullptr : found->second;
}

Value Interpreter::temporary(const void *key, QualType type) {
  const Sym address = Sym::atom(Sym::Local, "", key, frame().id, true);
  state_.clobber(address, nullptr);
  if (auto size = sizeOf(type).constant()) localSizes_[address] = *size;
  return address;
}

Value Interpreter::anyValue(QualType type, Sym from) {
  const std::string name = scalarName(type, context_);
  if (name == "pointer") return Sym::unknownPointer();
  return isIntegerName(name) ? Sym::unknown(from) : Sym::real(from);
}

Sym Interpreter::initialValue(Sym base, Sym offset, const std::string &type) {
  const bool pointer = type == "pointer";
  if (!pointer && !isIntegerName(type)) return Sym::real(base + offset);
  const Root *root = base.kind() == Sym::Variable ? &roots_.at(base) : nullptr;
  if (root && root->verb.empty()) return pointer ? Sym::unknownPointer() : Sym::unknown();
  const VarDecl *variable = root ? root->variable : nullptr;
  if (!variable || !variable->hasLocalStorage() || !variable->getType()->isScalarType() || offset != 0 ||
      scalarName(variable->getType(), context_) != type ||
      (program_.escapes(variable) && !variable->getType().isConstQualified()))
    return Sym::load(base, offset, type);
  const Sym value = Sym::atom(Sym::Input, root->name, variable, 0, pointer);
  roots_[value] = {{pointer ? Footprint::Argument::Pointer : Footprint::Argument::Integer, root->name},
                   pointer ? "pointer" : "int",
                   root->name,
                   variable};
  return value;
}

Value Interpreter::peekLocal(Sym base, Sym offset, const std::string &type, std::int64_t size) {
  const bool pointer = type == "pointer";
  const auto &entries = base.name() == "constant" ? constants_ : state_.entries;
  auto fits = [&](const State::Entry &entry) {
    return entry.size == size && entry.value.sym.name() != "real" && (pointer || entry.value.sym.base() == 0);
  };
  if (const auto at = offset.constant()) {
    if (const auto found = entries.find({base, *at}); found != entries.end() && fits(found->second))
      return found->second.value;
  } else if (const auto whole = localSizes_.find(base); whole != localSizes_.end()) {
    // A table that is known entirely gives one of its entries.
    std::int64_t covered = 0;
    std::vector<Value> values;
    for (auto at = entries.lower_bound({base, 0}); at != entries.end() && at->first.base == base; ++at) {
      if (at->first.offset < covered + std::min<std::int64_t>(at->second.size, 8))
        covered = at->first.offset + at->second.size;
      if (fits(at->second)) values.push_back(at->second.value);
    }
    if (covered + size > whole->second && !values.empty()) {
      if (llvm::all_of(values, [](const Value &value) { return value.sym.constant().has_value(); })) {
        const auto [least, most] =
            std::ranges::minmax(values, {}, [](const Value &v) { return *v.sym.constant(); });
        if (least.sym == most.sym) return least;
        return Sym::apply("max", {least.sym, Sym::apply("min", {Sym::unknown(offset), most.sym})});
      }
      Value any = values[0];
      for (const Value &value : values) any = select(Sym::unknown(), any, value);
      return any;
    }
  }
  if (!pointer) return Sym::unknown(offset);
  return holdsPointers_.contains(base) ? Sym::unknownPointer() : heap();
}

Value Interpreter::peek(const Value &address, QualType type) {
  const Value value = peekValue(address, type);
  const Sym base = address.sym.base();
  const bool named = base.kind() == Sym::Variable || base.kind() == Sym::Input || base.kind() == Sym::Load;
  if (mode_ != Checkpoint || !named || value.sym.base().kind() != Sym::Unknown) return value;
  return initialValue(base, address.sym.offset(), "pointer");
}

Value Interpreter::peekValue(const Value &address, QualType type) {
  const Sym base = address.sym.base(), offset = address.sym.offset();
  const std::string name = scalarName(type, context_);
  if (base.is("select")) {
    const std::vector<Sym> &parts = base.operands();
    return select(parts[0], peek(address + (parts[1] - base), type), peek(address + (parts[2] - base), type));
  }
  if (base == 0) return 0;
  if (const auto value = peekResized(address.sym, type)) return *value;
  const bool tracked = name == "pointer" || isIntegerName(name);
  const std::int64_t size = sizeOf(type).constant().value_or(0);
  if (base.kind() == Sym::Local && tracked) return peekLocal(base, offset, name, size);
  if (const auto at = offset.constant())
    if (const auto found = state_.entries.find({base, *at}); found != state_.entries.end()) {
      const bool same = found->second.size == size && tracked == (found->second.value.sym.name() != "real");
      return same ? found->second.value : anyValue(type, found->second.value.sym);
    }
  if (!tracked || base.kind() == Sym::Unknown || base.kind() == Sym::Settled ||
      base.kind() == Sym::Function || state_.isDirty(base, address.field))
    return anyValue(type, address.sym);
  // A cell that was written may be the element that a subscript picks, or overlap this one.
  for (auto at = state_.entries.lower_bound({base, INT64_MIN});
       at != state_.entries.end() && at->first.base == base; ++at) {
    const auto start = offset.constant();
    if (start ? at->first.offset < *start + size && *start < at->first.offset + at->second.size
              : !address.field || !at->second.field || at->second.field == address.field)
      return anyValue(type, address.sym);
  }
  const Sym value = initialValue(base, offset, name);
  if (address.field && address.field->getIdentifier() && !isSystem(address.field))
    members_.emplace(value, address.field->getName());
  return value;
}

void Interpreter::forget(const Value &address, Sym size) {
  const Sym base = address.sym.base();
  if (base.is("select")) {
    for (int arm : {1, 2}) forget(address + (base.operands()[arm] - base), size);
    return;
  }
  const auto start = address.sym.offset().constant(), length = size.constant();
  if (base.kind() != Sym::Local || !start || !length) return state_.clobber(base, address.field);
  for (auto at = state_.entries.lower_bound({base, INT64_MIN});
       at != state_.entries.end() && at->first.base == base;)
    at = at->first.offset < *start + *length && *start < at->first.offset + at->second.size
             ? state_.entries.erase(at)
             : std::next(at);
}

void Interpreter::poke(const Value &address, QualType type, const Value &value) {
  const Sym base = address.sym.base();
  const std::string name = scalarName(type, context_);
  const bool tracked = name == "pointer" || isIntegerName(name);
  if (name == "pointer" && value.sym.base() != 0 && value.sym.base() != heap())
    base.forEachAtom([&](Sym atom) { holdsPointers_.insert(atom); });
  const auto start = address.sym.offset().constant(), size = sizeOf(type).constant();
  const bool single = base.kind() == Sym::Local ? base != heap() : base.invariant() && !base.is("select");
  if (!start || !size || !single) {
    if (tracked || base.kind() == Sym::Local) forget(address, sizeOf(type));
    return;
  }
  // Another pointer may lead to the same cell.
  auto isOwnVariable = [&](Sym atom) {
    const VarDecl *variable = atom.kind() == Sym::Variable ? roots_.at(atom).variable : nullptr;
    return atom.kind() == Sym::Local ||
           (variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
            !program_.escapes(variable));
  };
  auto isNamed = [&](Sym atom) { return atom.kind() == Sym::Variable && roots_.at(atom).verb != "pointer"; };
  if (tracked && !isOwnVariable(base))
    for (auto &[other, entry] : state_.entries)
      if (other.base != base && !isOwnVariable(other.base) && !(isNamed(base) && isNamed(other.base)) &&
          entry.size == *size && (!address.field || !entry.field || address.field == entry.field) &&
          (name == "pointer") == (entry.initial.base() != 0) && entry.value.sym.name() != "real")
        entry.value = select(Sym::unknown(), entry.value, value);
  const Cell cell{base, *start};
  const auto old = state_.entries.find(cell);
  if (old != state_.entries.end() && old->second.size == *size) {
    old->second.value = value;
    return;
  }
  const auto next = state_.entries.lower_bound(cell);
  const bool overlaps =
      (next != state_.entries.end() && next->first.base == base && next->first.offset < *start + *size) ||
      (next != state_.entries.begin() && std::prev(next)->first.base == base &&
       std::prev(next)->first.offset + std::prev(next)->second.size > *start);
  if (overlaps) forget({address.sym}, *size);
  if (base.kind() == Sym::Local || base.kind() == Sym::Variable || tracked)
    state_.entries[cell] = {value, *size, address.field,
                            base.kind() == Sym::Local ? Sym() : initialValue(base, *start, name)};
}

Access Interpreter::accessTo(Access::Kind kind, QualType type) {
  Access access;
  access.kind = kind;
  access.type = scalarName(type, context_);
  access.width = sizeOf(type).constant().value_or(1);
  access.cannotTravel = !type->isVoidType() && !isPlain(type);
  return access;
}

void Interpreter::record(Access access, const Value &address, const Expr *source) {
  const Sym base = address.sym.base();
  if (!state_.running() || base == 0 || base.kind() == Sym::Local || base.kind() == Sym::Function) return;
  if (base.is("select")) {
    const std::vector<Sym> path = state_.path;
    for (int arm : {1, 2}) {
      state_.assume(arm == 1 ? truth(base.operands()[0]) : negation(truth(base.operands()[0])));
      record(access, address + (base.operands()[arm] - base), source);
      state_.path = path;
      state_.flow = State::Running;
    }
    return;
  }
  // No loop writes a pointer, or the bookkeeping of a library's class, so these are never out of date.
  const bool bookkeeping =
      access.type == "pointer" || (address.field && isSystem(address.field) &&
                                   !isPlain(context_.getRecordType(address.field->getParent())));
  access.base = base;
  access.offset = address.sym.offset();
  if (access.kind == Access::Read && bookkeeping && !(base.kind() == Sym::Variable && access.isCell()))
    return;
  if (base.kind() == Sym::Unknown || base.kind() == Sym::Settled) {
    if (access.kind != Access::Read)
      obstacle(Obstacle::Opaque, source,
               "it cannot tell which array '" + excerpt(blame(source), context_) + "' writes");
    else if (base.kind() == Sym::Unknown && !effects_.readsAnything)
      effects_.readsAnything = blame(source);
    return;
  }
  access.path = state_.path;
  access.field = access.type.empty() ? nullptr : address.field;
  access.holes = address.holes;
  access.source = blame(source);
  if (access.kind == Access::Write) access.leader = leader_;
  if (access.isCell()) {
    const Cell cell{base, *access.offset.constant()};
    access.written = state_.written(cell, access.width);
    if (access.kind == Access::Write) {
      State::Definition &definition = state_.definitions[cell];
      if (access.width >= definition.size)
        definition = {access.width, access.partial ? std::max(access.written, Written::Maybe) : Written::Yes};
    }
  }
  effects_.accesses.push_back(std::move(access));
}

void Interpreter::readAnything(const Expr *source) {
  record(accessTo(Access::Read, context_.CharTy), Sym::unknownPointer(), source);
}

Value Interpreter::load(const Value &address, QualType type, const Expr *source) {
  record(accessTo(Access::Read, type), address, source);
  return peek(address, type);
}

void Interpreter::store(const Value &address, QualType type, const Value &value, const Expr *source) {
  Access access = accessTo(Access::Write, type);
  if (isIntegerName(access.type)) access.stored = value.sym;
  record(access, address, source);
  poke(address, type, value);
}

void Interpreter::touch(Access::Kind kind, const Area &area, const Expr *source, bool partial) {
  const Sym size = sizeOf(area.type);
  if (!size.constant()) return touchBytes(kind, area.address, size, partial, source);
  Access access = accessTo(kind, area.type);
  access.partial = partial;
  record(access, area.address, source);
  if (kind == Access::Read || (!access.steers() && area.address.sym.base().kind() != Sym::Local)) return;
  if (!isAggregate(area.type)) return poke(area.address, area.type, anyValue(area.type));
  forget({area.address.sym}, size);
}

void Interpreter::touchBytes(Access::Kind kind, const Value &address, Sym size, bool partial,
                             const Expr *source) {
  Access access;
  access.kind = kind;
  access.partial = partial;
  access.width = size.constant().value_or(1);
  if (access.width > 0) record(access, size.constant() ? address : address + range(0, size - 1), source);
  if (kind != Access::Read) forget({address.sym}, size);
}

void Interpreter::copy(const Value &to, const Value &from, QualType type, const Expr *source) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record && record->isEmpty()) return;
  const bool closure = record && record->isLambda();
  const bool foreign = closure && from.sym.base().kind() != Sym::Local;
  std::vector<std::tuple<QualType, std::int64_t, const FieldDecl *, Value>> scalars;
  const bool followed = (!foreign || program_.pinnable(record)) &&
                        forEachScalar(type, context_, mostScalars,
                                      [&](QualType scalar, std::int64_t at, const FieldDecl *field) {
                                        Value part = from + at;
                                        part.field = field;
                                        scalars.emplace_back(scalar, at, field, peek(part, scalar));
                                      });
  if (foreign && followed) closures_[from.sym] = program_.pinnable(record);
  if (!closure) touch(Access::Read, {from, type}, source, false);
  touch(Access::Write, {to, type}, source, false);
  if (!followed && !isPlain(type) && (!isOwn(from) || holdsPointers_.contains(from.sym.base())))
    holdsPointers_.insert(to.sym.base());
  if (!followed || (to.sym.base().kind() != Sym::Local && to.sym.base().kind() != Sym::Variable)) return;
  for (const auto &[scalar, at, field, value] : scalars) {
    Value part = to + at;
    part.field = field;
    poke(part, scalar, value);
  }
}

} // namespace hpdl
