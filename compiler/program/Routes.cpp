#include "program/Routes.h"

#include "basic/Diagnostics.h"
#include "basic/Reasons.h"
#include "basic/Types.h"
#include "program/Linkage.h"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hpdlc {
namespace {

bool isText(QualType type) {
  return type->isPointerType() && type->getPointeeType().isConstQualified() &&
         (type->getPointeeType()->isSpecificBuiltinType(BuiltinType::Char_S) ||
          type->getPointeeType()->isSpecificBuiltinType(BuiltinType::Char_U));
}

bool isOpaque(QualType target) { return target->isIncompleteType() && !target->isArrayType(); }

/// What an object holds besides plain data.
class Contents {
public:
  /// `path` names the object, as Trail does.
  Contents(QualType type, const ASTContext &context, const std::string &path = "") : context_(context) {
    travels = add(type, 0, path);
  }

  bool travels = true;
  /// By offset.
  std::map<std::int64_t, std::string> members;
  /// The paths of its pointers, and of those among them that lead to C strings.
  std::vector<std::string> pointers, texts;
  /// It has constructors or a destructor of the program's, which a copy would have to run.
  bool hasCode = false;

  std::string shape() const {
    std::string text;
    for (const auto &[offset, member] : members) text += member;
    return text;
  }

private:
  std::int64_t sizeOf(QualType type) const { return context_.getTypeSizeInChars(type).getQuantity(); }

  bool addVector(QualType type, std::int64_t offset) {
    const QualType element = templateArgument(type, 0);
    if (sizeOf(type) != 24 || standardName(templateArgument(type, 1)) != "allocator" ||
        element->isBooleanType() || element->isIncompleteType() || context_.getTypeAlign(element) > 128 ||
        llvm::is_contained(open_, element))
      return false;
    Contents inner(*this, element);
    members[offset] =
        "v" + std::to_string(offset) + "," + std::to_string(sizeOf(element)) + "(" + inner.shape() + ")";
    return inner.travels && !inner.hasCode && inner.pointers.empty() && inner.texts.empty();
  }

  /// For the elements of a vector. A tree has no shape.
  Contents(const Contents &outer, QualType element) : context_(outer.context_), open_(outer.open_) {
    open_.push_back(element);
    travels = add(element, 0, "");
  }

  bool addRecord(const RecordDecl &record, std::int64_t offset, const std::string &path) {
    if (const auto *type = dyn_cast<CXXRecordDecl>(&record)) {
      const bool isAggregateOfLibrary = llvm::is_contained({"pair", "array"}, type->getName());
      if (type->isDynamicClass() || (isSystem(type) && !isAggregateOfLibrary && !type->isCLike()))
        return false;
      hasCode |= !isSystem(type) && ((type->getDestructor() && type->getDestructor()->isUserProvided()) ||
                                     llvm::any_of(type->ctors(), [](const CXXConstructorDecl *one) {
                                       return one->isCopyOrMoveConstructor() && one->isUserProvided();
                                     }));
      for (const CXXBaseSpecifier &base : type->bases()) {
        const CharUnits at =
            context_.getASTRecordLayout(type).getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
        if (!add(base.getType(), offset + at.getQuantity(), path)) return false;
      }
    }
    return !record.isUnion() && llvm::all_of(record.fields(), [&](const FieldDecl *field) {
      return add(field->getType(), offset + fieldOffset(field), path + "." + field->getNameAsString());
    });
  }

  bool add(QualType type, std::int64_t offset, const std::string &path) {
    if (type->isVoidType() || isPlain(type)) return true;
    if (isText(type)) members[offset] = "z" + std::to_string(offset);
    if (type->isPointerType()) {
      (isText(type) ? texts : pointers).push_back(path);
      return true;
    }
    if (const ConstantArrayType *array = context_.getAsConstantArrayType(type)) {
      const QualType element = array->getElementType();
      // Pointers add nothing to the shape, and one path stands for all.
      const std::int64_t count = element->isPointerType() && !isText(element) ? 1 : array->getSExtSize();
      for (std::int64_t k = 0; k < count; k++)
        if (!add(element, offset + k * sizeOf(element), path + "[]")) return false;
      return true;
    }
    if (standardName(type) == "vector") return addVector(type, offset);
    if (standardName(type) == "basic_string") {
      members[offset] = "s" + std::to_string(offset);
      return sizeOf(type) == 32 && sizeOf(templateArgument(type, 0)) == 1 &&
             standardName(templateArgument(type, 2)) == "allocator";
    }
    const RecordDecl *record = type->getAsRecordDecl();
    return record && record->getDefinition() && addRecord(*record->getDefinition(), offset, path);
  }

  const ASTContext &context_;
  std::vector<QualType> open_;
};

/// How far the way to a section has got.
struct Trail {
  const ParmVarDecl *parameter = nullptr;
  /// The last has no ranges yet, or has all of them.
  std::vector<Leg> legs;
  /// What has been reached: its type, its text, and the same text with no indices.
  QualType type;
  std::string text, path;
  /// The whole object that the last leg's pointer leads to, if a member of it has been taken since.
  std::optional<std::pair<Leg, Contents>> whole;
  /// It has met a container, which travels whole.
  bool hasEnded = false;
};

class Router {
public:
  Router(Proxy &remote, ASTContext &context) : remote_(remote), context_(context) {}

  void run() {
    for (const auto &[clause, writes] :
         {std::pair(&remote_.directive->reads, false), std::pair(&remote_.directive->writes, true)})
      for (const Section &section : clause->value_or(std::vector<Section>())) addSection(section, writes);
    if (remote_.isNested) remote_.parameters.clear();
    for (const ParmVarDecl *parameter : remote_.marker->parameters()) addParameter(*parameter);
    const QualType type = remote_.function->getReturnType();
    const Contents result(type, context_);
    if (!result.travels || result.hasCode || !result.pointers.empty())
      fail(remote_.function->getLocation(), {Reason::ProxyResult, type.getAsString()});
    remote_.resultShape = result.shape();
    for (const auto &[path, place] : needed_)
      if (!followed_.contains(path))
        fail(place, {Reason::RemotePointer, path.substr(0, path.find_first_of(".[")), path});
  }

private:
  void fail(SourceLocation location, const Cause &cause) {
    if (!std::exchange(failed_, true)) reportError(context_.getDiagnostics(), location, cause.text());
  }

  void need(const Contents &contents, SourceLocation place) {
    for (const std::string &path : contents.pointers) needed_.try_emplace(path, place);
  }

  Trail start(const ParmVarDecl &parameter) const {
    const std::string name = variableOf(parameter);
    Trail trail{&parameter, {{"", name}}, parameter.getType().getNonReferenceType(), name, name};
    if (parameter.getType()->isReferenceType())
      trail.legs[0].pointer = "hpdl_reference" + std::to_string(parameter.getFunctionScopeIndex());
    return trail;
  }

  /// Starts a leg at the pointer that the trail has reached. The object that holds it travels whole.
  void follow(Trail &trail, SourceLocation place) {
    followed_.insert(trail.path);
    if (trail.whole && !trail.whole->first.pointer.empty()) {
      const auto &[leg, contents] = *trail.whole;
      if (!contents.travels) fail(place, {Reason::ProxyNotPlain, leg.object});
      need(contents, place);
      Route holder{trail.legs};
      holder.legs.back() = leg;
      add(std::move(holder));
    }
    trail.whole.reset();
    trail.legs.push_back({trail.text, trail.text});
  }

  void add(Route route) {
    std::string key = route.writes ? "w" : "r";
    for (const Leg &leg : route.legs) {
      key += "|" + leg.object;
      for (const SectionRange &range : leg.ranges)
        key += "[" + excerptOf(range.start) + ":" + excerptOf(range.length);
    }
    if (known_.insert(key).second) remote_.routes.push_back(std::move(route));
  }

  std::string excerptOf(const Expr *value) const { return value ? spell(value, context_) : ""; }

  /// Takes one element of the array or pointer that the trail has reached. A null index is 0.
  void select(Trail &trail, const Expr *index, SourceLocation place) {
    if (trail.hasEnded |= isContainer(trail.type); trail.hasEnded) return;
    const bool isPointer = trail.type->isPointerType();
    if (isPointer) follow(trail, place);
    // One element of an array of pointers does not stand for the others.
    trail.path += isPointer && !index ? "" : "[" + (index ? excerptOf(index) : "0") + "]";
    trail.text = index ? trail.text + "[" + fetching(index, context_) + "]" : "(*" + trail.text + ")";
    trail.type =
        isPointer ? trail.type->getPointeeType() : context_.getAsArrayType(trail.type)->getElementType();
    trail.legs.back().object = trail.text;
  }

  std::optional<Trail> trailTo(const Expr *object) {
    object = object->IgnoreParenImpCasts();
    const SourceLocation place = object->getExprLoc();
    if (const auto *name = dyn_cast<DeclRefExpr>(object)) {
      const auto *parameter = dyn_cast<ParmVarDecl>(name->getDecl());
      return parameter ? std::optional(start(*parameter)) : std::nullopt;
    }
    // `v[i]` or `v.data()`.
    if (const auto *call = dyn_cast<CallExpr>(object)) {
      const auto *member = dyn_cast<CXXMemberCallExpr>(call);
      if (!member && !isa<CXXOperatorCallExpr>(call)) return std::nullopt;
      auto trail = trailTo(member ? member->getImplicitObjectArgument() : call->getArg(0));
      if (trail && trail->type->isPointerType()) select(*trail, nullptr, place);
      if (trail) trail->hasEnded = true;
      return trail && isAggregate(trail->type) ? trail : std::nullopt;
    }
    const auto *member = dyn_cast<MemberExpr>(object);
    const auto *element = dyn_cast<ArraySubscriptExpr>(object);
    const auto *unary = dyn_cast<UnaryOperator>(object);
    if (!(member && isa<FieldDecl>(member->getMemberDecl()) && !member->refersToBitField()) && !element &&
        !(unary && unary->getOpcode() == UO_Deref))
      return std::nullopt;
    auto trail = trailTo(member ? member->getBase() : element ? element->getBase() : unary->getSubExpr());
    if (trail && (!member || member->isArrow())) select(*trail, element ? element->getIdx() : nullptr, place);
    if (!trail || !member || trail->hasEnded) return trail;
    if (!trail->whole) {
      const Contents contents(trail->type, context_, trail->path);
      trail->whole.emplace(Leg{trail->legs.back().pointer, trail->text, {}, contents.shape()}, contents);
    }
    const std::string field = member->getMemberDecl()->getNameAsString();
    trail->path += "." + field;
    if (!field.empty()) trail->legs.back().object = trail->text += "." + field;
    trail->type = member->getMemberDecl()->getType();
    return trail;
  }

  bool isEmpty(const SectionRange &range) const {
    const auto length = range.length ? range.length->getIntegerConstantExpr(context_) : std::nullopt;
    return length && *length == 0;
  }

  void addSection(const Section &section, bool writes) {
    const SourceLocation place = section.base->getExprLoc();
    const std::string name = excerpt(section.base, context_);
    std::optional<Trail> trail = trailTo(section.base);
    if (!trail) return fail(place, {Reason::ProxySection, "remote"});
    named_.insert(trail->parameter);
    int indices = 0;
    for (const SectionRange &range : section.ranges) {
      const bool isPointer = trail->type->isPointerType();
      // A std::array travels whole, too.
      if (trail->hasEnded || trail->type->isRecordType()) break;
      if (!isPointer && !trail->type->isArrayType()) return fail(place, {Reason::ProxyRows, name});
      if ((isPointer || trail->type->isIncompleteArrayType()) && !range.subscript && !range.length)
        return fail(place, {Reason::ProxyNeedsLength, name});
      if (isPointer) follow(*trail, place);
      if (isPointer && isEmpty(range)) {
        trail->legs.back().object = "";
        return add({trail->legs, writes});
      }
      if (trail->type->isVoidPointerType()) trail->legs.back().object = "HPDL_BYTES(" + trail->text + ")";
      trail->legs.back().ranges.push_back(range);
      trail->text += "[hpdl_i" + std::to_string(indices++) + "]";
      trail->path += "[]";
      trail->type =
          isPointer ? trail->type->getPointeeType() : context_.getAsArrayType(trail->type)->getElementType();
    }
    // A pointer to a C string may itself be what the clause names, as in `writes(*end)`.
    if (trail->type->isPointerType() && section.ranges.empty() &&
        (!isText(trail->type) || trail->legs.back().pointer.empty()))
      return fail(place, {Reason::ProxyNeedsLength, name});
    const Contents contents(trail->type, context_, trail->path);
    if (!contents.travels) return fail(place, {Reason::ProxyNotPlain, name});
    need(contents, place);
    trail->legs.back().shape = contents.shape();
    // The function may well ask a container's owner for its sizes.
    if (remote_.isNested && trail->whole && !trail->whole->first.pointer.empty() &&
        trail->whole->second.travels && trail->whole->second.pointers.empty()) {
      Route holder{trail->legs};
      holder.legs.back() = trail->whole->first;
      add(std::move(holder));
    }
    // A parameter's own bytes always travel, and never come back.
    if (!trail->legs.back().pointer.empty()) add({trail->legs, writes});
  }

  void addParameter(const ParmVarDecl &parameter) {
    const QualType type = parameter.getType(), target = type->getPointeeType();
    const SourceLocation place = parameter.getLocation();
    const bool isNamed = named_.contains(&parameter);
    if (remote_.isNested)
      remote_.parameters.push_back(target.isNull()            ? Proxy::Value
                                   : isText(type) && !isNamed ? Proxy::String
                                                              : Proxy::Buffer);
    if (!target.isNull() && (isNamed || isText(type))) return;
    if (!target.isNull() && isOpaque(target)) return fail(place, {Reason::RemoteHandle, type.getAsString()});
    Trail trail = start(parameter);
    const Contents contents(target.isNull() ? type : target, context_, trail.path);
    if (!contents.travels || (target.isNull() && contents.hasCode))
      return fail(place, {Reason::ProxyParameter, type.getAsString()});
    if (target.isNull()) return need(contents, place);
    // Its type says all that there is to say.
    if (type->isReferenceType() && (target.isConstQualified() || type->isRValueReferenceType())) {
      need(contents, place);
      trail.legs[0].shape = contents.shape();
      return add({trail.legs, type->isRValueReferenceType()});
    }
    fail(place, {Reason::ProxyNeedsClause, "remote",
                 (target.isConstQualified() ? "reads(" : "writes(") + trail.text +
                     (type->isReferenceType()   ? ")"
                      : target->isPointerType() ? "[0:n][0:m])"
                                                : "[0:n])")});
  }

  Proxy &remote_;
  ASTContext &context_;
  llvm::DenseSet<const ParmVarDecl *> named_;
  /// By path: the pointers that travel, and those that some section follows.
  std::map<std::string, SourceLocation> needed_;
  std::set<std::string> followed_, known_;
  bool failed_ = false;
};

class Fetcher final : public PrinterHelper {
public:
  explicit Fetcher(const ASTContext &context) : context_(context) {}

  bool handledStmt(Stmt *code, raw_ostream &out) override {
    if (const auto *call = dyn_cast<CallExpr>(code); call && code != inside_) {
      const FunctionDecl *callee = call->getDirectCallee();
      if (call->isGLValue() || (callee && isa<CXXMethodDecl>(callee) && isSystem(callee))) return false;
      out << "(hpdl_close(), " << print(call) << ")";
      return true;
    }
    const auto *load = dyn_cast<ImplicitCastExpr>(code);
    if (!load || load->getCastKind() != CK_LValueToRValue || load->getType()->isPointerType()) return false;
    const Expr *object = load->getSubExpr()->IgnoreParens();
    const auto *name = dyn_cast<DeclRefExpr>(object);
    if ((name && !name->getDecl()->getType()->isReferenceType()) || object->refersToBitField()) return false;
    const std::string text = print(object);
    out << "(hpdl_coupled_fetch(HPDL_VARIABLE(" << text << ")), " << text << ")";
    return true;
  }

  std::string print(const Expr *value) {
    inside_ = value;
    return spell(value, context_, this);
  }

private:
  const ASTContext &context_;
  const Stmt *inside_ = nullptr;
};

} // namespace

bool holdsPointers(const Proxy &remote) {
  const auto isSimple = [](QualType type) {
    const QualType target = type->getPointeeType();
    return target.isNull() ? type->isVoidType() || isPlain(type)
                           : isOpaque(target) || target->isFunctionType() || isPlain(target);
  };
  return !isSimple(remote.function->getReturnType()) ||
         llvm::any_of(remote.marker->parameters(),
                      [&](const ParmVarDecl *one) { return !isSimple(one->getType()); });
}

void findRoutes(Proxy &remote, ASTContext &context) { Router(remote, context).run(); }

std::string shapeOf(QualType type, const ASTContext &context) { return Contents(type, context).shape(); }

std::string variableOf(const ParmVarDecl &parameter) {
  return parameter.getIdentifier() ? parameter.getNameAsString()
                                   : "hpdl_argument" + std::to_string(parameter.getFunctionScopeIndex());
}

std::string fetching(const Expr *value, const ASTContext &context) {
  Fetcher fetcher(context);
  return spell(value, context, &fetcher);
}

bool isServedElsewhere(const FunctionDecl *function, Linkage &linkage) {
  const Proxy *proxy = function ? linkage.unitOf(function).proxies.find(function) : nullptr;
  return proxy && proxy->coupling && !proxy->coupling->isServedHere;
}

} // namespace hpdlc
