#include "effects/Accesses.h"

#include "basic/AnyClang.h"
#include "basic/Types.h"
#include "effects/Prefixes.h"
#include "effects/Variables.h"
#include "program/Linkage.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace hpdlc {

Value member(Machine &m, Value object, const FieldDecl *field) {
  const RecordDecl *record = field->getParent();
  Value address = object + fieldOffset(field);
  if (const auto *closure = dyn_cast<CXXRecordDecl>(record);
      closure && closure->isLambda() && object.sym.base().kind() != Sym::Local) {
    const LambdaExpr *lambda = m.program.pinnable(closure);
    if (!lambda) return settled();
    m.names.addClosure(address.sym, lambda);
    const LambdaCapture &capture = *std::next(lambda->capture_begin(), field->getFieldIndex());
    if (field->getType()->isReferenceType() && capture.capturesVariable())
      m.names.addMember(peek(m, address, field->getType()).sym, capture.getCapturedVar()->getName());
  }
  // The elements of a member that is a container go by the member's name.
  if (field->getIdentifier() && !isSystem(field))
    if (const auto elements = contiguous(field->getType(), m.context);
        elements && object.sym.base().kind() != Sym::Local)
      m.names.addMember(peek(m, address + elements->pointerOffset, m.context.VoidPtrTy).sym,
                        field->getName());
  // Structs in a union overlap too.
  const bool mayOverlap =
      address.inUnion && !isSystem(field) && (isOwn(object) || !field->getType()->isPointerType());
  address.field = record->isUnion() || mayOverlap ? nullptr : field;
  address.inUnion |= record->isUnion();
  address.amidPointers |= !isPlain(declaredType(record));
  return field->getType()->isReferenceType() ? peek(m, address, field->getType()) : address;
}

Value temporary(Machine &m, const void *key, QualType type) {
  const Sym address = Sym::atom(Sym::Local, "", key, m.frame().id, true);
  m.store.allocate(address, sizeOf(m, type).constant());
  return address;
}

/// The elements of a container that the code has resized are its own memory: they travel with the container.
static std::optional<Value> peekResized(Machine &m, Sym address, QualType type) {
  for (const auto &[start, access] : m.store.history.resized) {
    const auto into = start.gapTo(address);
    if (!into || *into < 0 || *into >= access.width) continue;
    // Perhaps under other conditions than those under which it was resized.
    record(m, access, start, access.source);
    return type->isPointerType() ? Value(heap()) : m.store.anyValue(type);
  }
  return std::nullopt;
}

Value peek(Machine &m, const Value &address, QualType type) {
  const Sym base = address.sym.base();
  if (base.is(Fn::Select)) {
    const std::vector<Sym> &parts = base.operands();
    return select(parts[0], peek(m, address + base * -1 + parts[1], type),
                  peek(m, address + base * -1 + parts[2], type));
  }
  if (base == 0) return 0;
  if (const auto value = peekResized(m, address.sym, type)) return *value;
  const Value value = m.store.read(address, type);
  const bool named = base.kind() == Sym::Variable || base.kind() == Sym::Input || base.kind() == Sym::Load;
  if (!m.options.keepsPointerOrigins || !named || value.sym.base().kind() != Sym::Unknown) return value;
  return m.store.initialValue(base, address.sym.offset(), ScalarType::pointer());
}

Access accessTo(Machine &m, Access::Kind kind, QualType type) {
  Access access;
  access.kind = kind;
  access.type = scalarTypeOf(type, m.context);
  access.width = sizeOf(m, type).constant().value_or(1);
  access.inUnion = m.store.mayPun(type);
  access.cannotTravel = !type->isVoidType() && !isPlain(type);
  return access;
}

/// Whether the member is the length of one of libstdc++'s containers or views, or the like.
static bool isBookkeeping(const FieldDecl *field) {
  static constexpr StringRef classes[] = {
      "basic_string",      "basic_string_view", "valarray",           "initializer_list", "_Rb_tree_header",
      "_List_node_header", "_Hashtable",        "_Bit_iterator_base", "_Deque_impl_data", "ios_base"};
  const RecordDecl *record = field->getParent();
  return record->getIdentifier() && llvm::is_contained(classes, record->getName()) && isSystem(record);
}

/// A handle means nothing on other ranks.
static bool mayBeHandle(Sym value) {
  if (value.is(Fn::Select)) return mayBeHandle(value.operands()[1]) || mayBeHandle(value.operands()[2]);
  return value.is(Sym::Handle) || (value.is(Fn::Wrap) && mayBeHandle(value.operands()[0]));
}

/// Whether an integer that is loaded from the code's own memory may be a part of a pointer to other memory.
static bool readsBytesOfPointer(const Machine &m, const Access &access, const Value &address) {
  const Sym base = address.sym.base();
  if (access.kind != Access::Read || !access.type.isInteger() || address.field || !isOwn(address))
    return false;
  const auto start = address.sym.offset().constant();
  for (auto at = m.state.entries.lower_bound({base, INT64_MIN});
       at != m.state.entries.end() && at->first.base == base; ++at)
    if (at->second.value.sym.base() != 0 && !isOwn(at->second.value) &&
        (!start || (*start < at->first.offset + at->second.size && at->first.offset < *start + access.width)))
      return true;
  return false;
}

void record(Machine &m, Access access, const Value &address, const Expr *source) {
  // It could be put together again where nothing shows that it leads out.
  if (readsBytesOfPointer(m, access, address))
    m.obstacle(Obstacle::Opaque, source, {Reason::Unfollowed, excerpt(m.blame(source), m.context)});
  const Sym base = address.sym.base();
  // As numbers, the bytes of a pointer may be set to any address.
  const bool copiesByte = access.width == 1 && access.stored && access.stored->kind() == Sym::Load;
  if (access.kind != Access::Read && !m.systemCall && access.type.isInteger() &&
      (address.amidPointers || copiesByte) && !address.field && isOwn(address))
    m.store.notePointersIn(base);
  if (!m.state.running() || base == 0 || base.kind() == Sym::Local || base.kind() == Sym::Function) return;
  if (base.is(Fn::Select)) {
    const std::vector<Sym> path = m.state.path;
    const Sym test = truth(base.operands()[0]);
    State other = access.kind == Access::Read ? State::unreachable() : m.state;
    for (int arm : {1, 2}) {
      if (arm == 2 && access.kind != Access::Read) std::swap(m.state, other);
      m.state.assume(arm == 1 ? test : negation(test));
      record(m, access, address + base * -1 + base.operands()[arm], source);
      if (access.kind == Access::Read) std::tie(m.state.path, m.state.flow) = std::pair(path, State::Running);
    }
    // Only one of the two places has been set.
    m.state.join(other);
    m.state.path = path;
    return;
  }
  // In a union, a loop may have set those bytes as a number.
  if (access.kind == Access::Read && access.type.isPointer() &&
      (address.inUnion || (access.inUnion && !address.field && !address.sym.offset().constant())))
    access.type = ir::Type::U64;
  // No loop writes a pointer, or the bookkeeping of a container, so these are never out of date.
  const bool bookkeeping = access.type.isPointer() || (address.field && isBookkeeping(address.field));
  access.cannotTravel |= (bookkeeping && !access.resize) || (access.stored && mayBeHandle(*access.stored));
  access.base = base;
  access.offset = address.sym.offset();
  if (access.kind == Access::Read && bookkeeping && !(base.kind() == Sym::Variable && access.isCell()))
    return;
  if (base.kind() == Sym::Unknown || base.kind() == Sym::Settled) {
    if (access.kind != Access::Read)
      m.obstacle(Obstacle::Opaque, source, {Reason::UnknownTarget, excerpt(m.blame(source), m.context)});
    else if (base.kind() == Sym::Unknown)
      m.log.addReadOfAnything(m.blame(source));
    return;
  }
  access.path = m.state.path;
  access.loops = m.loops;
  access.loops.resize(m.loopDepth);
  access.rounds = llvm::any_of(m.frames, std::mem_fn(&Frame::widened)) ? Sym::unknown() : m.rounds;
  access.field = access.type.isNone() && !access.resize ? Member() : address.field;
  access.amidPointers = address.amidPointers;
  access.inUnion |= address.inUnion;
  access.source = m.blame(source);
  access.exclusive = m.hasLocked ? OpenMpBlock::Critical : m.exclusive;
  if (access.kind == Access::Write) access.extreme = m.extreme;
  if (access.isCell()) {
    const Cell cell{base, *access.offset.constant()};
    access.written = std::max(access.written, m.state.written(cell, access.width));
    if (access.kind == Access::Write) {
      State::Definition &definition = m.state.definitions[cell];
      if (access.width >= definition.size)
        definition = {access.width, access.partial ? std::max(access.written, Written::Maybe) : Written::Yes};
    }
  }
  if (m.options.findsUpdates) followPrefix(m, access);
  m.log.add(std::move(access));
}

void readAnything(Machine &m, const Expr *source) {
  record(m, accessTo(m, Access::Read, m.context.CharTy), Sym::unknownPointer(), source);
}

Value load(Machine &m, const Value &address, QualType type, const Expr *source) {
  record(m, accessTo(m, Access::Read, type), address, source);
  if (scalarTypeOf(type, m.context).isTracked()) m.sequencing.note(m.state, address.sym, false);
  Value value = peek(m, address, type);
  // It leads to the heap only if no other operand has stored another pointer first.
  if (const Sym base = address.sym.base(); m.sequencing.current && value.sym == heap() && base == heap())
    m.sequencing.uses.push_back({{base, 0}, false});
  return value;
}

/// Makes a change to the store, and tells the sequencing of it and of what it has done to aliases.
static void change(Machine &m, const Value &address, bool isOneCell, llvm::function_ref<void()> apply) {
  const Sym base = address.sym.base();
  if (base != heap()) m.sequencing.note(m.state, isOneCell ? address.sym : base + Sym::unknown(), true);
  std::vector<std::pair<Cell, Sym>> others;
  if (!isOwn(address))
    for (const auto &[cell, entry] : m.state.entries)
      if (cell.base != base && (cell.base.kind() != Sym::Local || base.is(Fn::Select)))
        others.emplace_back(cell, entry.value.sym);
  const bool heldPointers = m.store.holdsPointers(heap());
  apply();
  if (m.store.holdsPointers(heap()) != heldPointers)
    m.sequencing.note(m.state, heap() + Sym::unknown(), true);
  for (const auto &[cell, value] : others)
    if (const auto now = m.state.entries.find(cell);
        now == m.state.entries.end() || now->second.value.sym != value)
      m.sequencing.note(m.state, cell.base + Sym::unknown(), true);
}

void store(Machine &m, const Value &address, QualType type, const Value &value, const Expr *source) {
  Access access = accessTo(m, Access::Write, type);
  if (access.type.isInteger()) access.stored = value.sym;
  record(m, access, address, source);
  const auto write = [&] { m.store.write(address, type, value); };
  if (access.type.isFloating() && !access.inUnion && !address.inUnion) return write();
  change(m, address, access.type.isTracked() && !access.inUnion && !address.inUnion, write);
}

/// Whether the code has set all of a struct, if not its padding.
static bool hasSetMembers(Machine &m, const Area &area) {
  const Sym base = area.address.sym.base();
  const auto start = area.address.sym.offset().constant();
  bool all = start && !isOwn(area.address) && area.type->isStructureOrClassType() &&
             m.state.written({base, *start}, *sizeOf(m, area.type).constant()) == Written::Usually;
  return all &&
         forEachScalar(area.type, m.context, Machine::mostScalars,
                       [&](QualType scalar, std::int64_t at, const FieldDecl *) {
                         all &= m.state.written({base, *start + at}, *sizeOf(m, scalar).constant()) ==
                                Written::Yes;
                       }) &&
         all;
}

/// Whether the class is a part of another, which may keep members of its own in the padding at the end.
static bool sharesPadding(Program &unit, const CXXRecordDecl &record) {
  struct Parts : std::optional<std::set<StringRef>> {};
  std::optional<std::set<StringRef>> &parts = unit.findings<Parts>();
  const auto add = [&](QualType type) {
    if (const CXXRecordDecl *part = type->getAsCXXRecordDecl()) parts->insert(part->getName());
  };
  if (!parts) {
    parts.emplace();
    for (const Type *type : llvm::to_vector(unit.context.getTypes())) {
      const CXXRecordDecl *whole = isa<RecordType>(type) ? type->getAsCXXRecordDecl() : nullptr;
      if (!whole || !whole->hasDefinition()) continue;
      for (const CXXBaseSpecifier &base : whole->bases()) add(base.getType());
      for (const FieldDecl *field : whole->fields())
        if (field->hasAttr<NoUniqueAddressAttr>()) add(field->getType());
    }
  }
  return parts->contains(record.getName());
}

/// The bytes that setting such an object is sure to replace.
static std::int64_t sizeOfData(Machine &m, QualType type, std::int64_t size) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const std::int64_t data = record ? m.context.getTypeInfoDataSizeInChars(type).Width.getQuantity() : size;
  const auto shares = [&](Program &unit) { return sharesPadding(unit, *record); };
  return data > 0 && data < size && llvm::any_of(m.program.linkage.units, shares) ? data : size;
}

void touch(Machine &m, Access::Kind kind, const Area &area, const Expr *source, bool partial) {
  const Sym size = sizeOf(m, area.type);
  if (!size.constant()) return touchBytes(m, kind, area.address, size, partial, source);
  Access access = accessTo(m, kind, area.type);
  access.partial = partial;
  access.width = sizeOfData(m, area.type, access.width);
  if (kind == Access::Read && hasSetMembers(m, area)) access.written = Written::Yes;
  record(m, access, area.address, source);
  if (kind == Access::Read || (!access.altersLoads() && area.address.sym.base().kind() != Sym::Local)) return;
  change(m, area.address, !isAggregate(area.type), [&] {
    if (!isAggregate(area.type)) return m.store.write(area.address, area.type, m.store.anyValue(area.type));
    m.store.forget({area.address.sym}, size);
  });
}

void touchBytes(Machine &m, Access::Kind kind, const Value &address, Sym size, bool partial,
                const Expr *source) {
  // A search may be given SIZE_MAX as its limit.
  if (kind == Access::Read && partial && size.terms().size() == 1 && size.invariant())
    size = select(Sym::apply(Fn::Lt, {size, 0}), Sym(hugeCount), size);
  Access access;
  access.kind = kind;
  access.partial = partial;
  access.width = size.constant().value_or(1);
  if (access.width > 0) record(m, access, size.constant() ? address : address + m.range(0, size - 1), source);
  if (kind != Access::Read) change(m, address, false, [&] { m.store.forget({address.sym}, size); });
}

void touchBitField(Machine &m, Access::Kind kind, const Value &address, const Expr *source) {
  const FieldDecl *field = source->getSourceBitField();
  if (!field) return m.obstacle(Obstacle::Opaque, source, {Reason::Unfollowed, excerpt(source, m.context)});
  const ASTContext &context = field->getASTContext();
  const auto bytes = static_cast<std::int64_t>(context.getFieldOffset(field) % 8 + bitWidthOf(field) + 7) / 8;
  const EffectLog::Mark mark = m.log.mark();
  // A write keeps the other bits of these bytes.
  touchBytes(m, Access::Read, address, bytes, true, source);
  if (kind != Access::Read) touchBytes(m, Access::Write, address, bytes, true, source);
  for (Access &access : m.log.accessesSince(mark)) access.folds = access.sharesBytes = true;
}

void copy(Machine &m, const Value &to, const Value &from, QualType type, const Expr *source) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record && record->isEmpty()) return;
  const bool closure = record && record->isLambda();
  const bool foreign = closure && from.sym.base().kind() != Sym::Local;
  std::vector<std::tuple<QualType, std::int64_t, const FieldDecl *, Value>> scalars;
  const bool followed = (!foreign || m.program.pinnable(record)) &&
                        forEachScalar(type, m.context, Machine::mostScalars,
                                      [&](QualType scalar, std::int64_t at, const FieldDecl *field) {
                                        Value part = from + at;
                                        part.field = field;
                                        m.sequencing.note(m.state, part.sym, false);
                                        scalars.emplace_back(scalar, at, field, peek(m, part, scalar));
                                      });
  if (foreign && followed) m.names.addClosure(from.sym, m.program.pinnable(record));
  if (!closure) touch(m, Access::Read, {from, type}, source, false);
  touch(m, Access::Write, {to, type}, source, false);
  if (!followed && !isPlain(type) && (!isOwn(from) || m.store.holdsPointers(from.sym.base())))
    m.store.notePointersIn(to.sym.base());
  const Sym base = to.sym.base();
  if (!followed || (base.kind() != Sym::Local && base.kind() != Sym::Variable && !base.is(Fn::Select)))
    return;
  for (const auto &[scalar, at, field, value] : scalars) {
    Value part = to + at;
    part.field = field;
    m.store.write(part, scalar, value);
  }
}

void relocate(Machine &m, const Value &to, const Value &from, QualType type, const Expr *source) {
  copy(m, to, from, type, source);
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || record->canPassInRegisters() || from.sym.kind() != Sym::Local || from.sym == heap()) return;
  for (auto &[cell, entry] : m.state.entries)
    if (entry.value.sym.base() != 0)
      entry.value.sym = entry.value.sym.rewrite([&](Sym atom) { return atom == from.sym ? to.sym : atom; });
}

/// The footprint's verb for a type that the runtime can rebuild from its bytes, or nothing.
static std::optional<ir::Verb> verbFor(QualType type, const ASTContext &context) {
  const StringRef name = standardName(type);
  const auto contents = contiguous(type, context);
  if ((name != "vector" && name != "basic_string") || !contents || contents->pointerOffset != 0 ||
      !isPlain(contents->element) ||
      context.getTypeAlign(contents->element) > context.getTargetInfo().getNewAlign())
    return std::nullopt;
  const bool string = name == "basic_string";
  const bool usual = standardName(templateArgument(type, string ? 2 : 1)) == "allocator" &&
                     context.getTypeSize(type) == (string ? 4 : 3) * context.getTypeSize(context.VoidPtrTy);
  if (!usual || (string && !contents->element->isCharType())) return std::nullopt;
  return string ? ir::Verb::String : ir::Verb::Vector;
}

bool resize(Machine &m, const Area &object, Resize how, const Expr *source) {
  how.verb = verbFor(object.type, m.context);
  if (!m.options.resizesTravel || !how.verb) return false;
  Access access;
  access.kind = Access::Write;
  access.width = m.context.getTypeSizeInChars(object.type).getQuantity();
  access.resize = std::move(how);
  record(m, access, object.address, source);
  access.source = m.blame(source);
  m.store.history.resized.emplace(object.address.sym, access);
  return true;
}

} // namespace hpdlc
