#include "directives/Records.h"

#include "basic/Diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace hpdlc {
namespace {

using namespace clang;

void collectDeclarations(const Decl *declaration, llvm::SetVector<const Decl *> &found) {
  if (!declaration || !found.insert(declaration)) return;
  const auto collectAll = [&](auto &&range) {
    for (const Decl *inner : range) collectDeclarations(inner, found);
  };
  if (const auto *befriended = dyn_cast<FriendDecl>(declaration))
    collectDeclarations(befriended->getFriendDecl(), found);
  if (const auto *pattern = dyn_cast<TemplateDecl>(declaration))
    collectDeclarations(pattern->getTemplatedDecl(), found);
  if (const auto *pattern = dyn_cast<FunctionTemplateDecl>(declaration))
    for (const FunctionDecl *instance : pattern->specializations()) collectAll(instance->redecls());
  if (const auto *pattern = dyn_cast<ClassTemplateDecl>(declaration)) collectAll(pattern->specializations());
  if (const auto *scope = dyn_cast<DeclContext>(declaration)) collectAll(scope->decls());
}

/// Removes the marker at `location` from around the body of this loop or of one nested in it, and returns it.
IfStmt *unwrapBody(Stmt *statement, SourceLocation location) {
  while (auto *block = dyn_cast_or_null<CompoundStmt>(statement)) statement = block->body_front();
  const auto unwrap = [&](auto *loop) {
    auto *marker = dyn_cast_or_null<IfStmt>(loop->getBody());
    if (!marker || marker->getIfLoc() != location) return unwrapBody(loop->getBody(), location);
    loop->setBody(marker->getElse());
    return marker;
  };
  if (auto *loop = dyn_cast_or_null<ForStmt>(statement)) return unwrap(loop);
  if (auto *loop = dyn_cast_or_null<CXXForRangeStmt>(statement)) return unwrap(loop);
  return nullptr;
}

/// Whether the program could tell that the variable's life ended early. The library's destructors only
/// release.
bool hasOwnDestructor(const VarDecl &variable) {
  const CXXRecordDecl *record =
      variable.getType().getNonReferenceType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && record->hasDefinition() && record->hasUserDeclaredDestructor() &&
         variable.hasLocalStorage() &&
         !variable.getASTContext().getSourceManager().isInSystemHeader(record->getLocation());
}

} // namespace

Records::Records(const Source &source, ASTContext &context)
    : source(source), context(context), parsed(!context.getDiagnostics().hasErrorOccurred()) {
  const SourceManager &files = context.getSourceManager();
  const bool inSystemHeaders = llvm::any_of(source.pragmas, [&](const auto &entry) {
    return entry.second.isHpdl && files.isInSystemHeader(entry.second.introducer);
  });
  llvm::SetVector<const Decl *> declarations;
  collectDeclarations(context.getTranslationUnitDecl(), declarations);
  for (const Decl *declaration : declarations) {
    const auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !function->doesThisDeclarationHaveABody() || !function->getBody()) continue;
    if (!inSystemHeaders && files.isInSystemHeader(function->getBody()->getBeginLoc())) continue;
    definitions.push_back(function);
    findMarkers(function->getBody());
  }
}

bool Records::isThreaded(const Stmt *statement) const {
  const auto found = source.indices.find(statement->getBeginLoc());
  if (found == source.indices.end()) return false;
  for (size_t i = source.includeForeignPragmas(found->second); i < found->second; i++)
    if (source.pragmaAt(i)->isThreading()) return true;
  return false;
}

bool Records::isThreadPrivate(const VarDecl &variable) const {
  return !source.isLowered && context.Idents.get("_OPENMP").hasMacroDefinition() &&
         llvm::any_of(llvm::make_second_range(source.pragmas), [&](const Pragma &pragma) {
           return pragma.isThreading() && (variable.getTLSKind() != VarDecl::TLS_None ||
                                           (llvm::is_contained(pragma.words, "threadprivate") &&
                                            llvm::is_contained(pragma.words, variable.getName())));
         });
}

bool Records::mayBePerThread(const VarDecl &variable, const OpenMpOrigin &construct) const {
  if (variable.hasLocalStorage())
    return source.indices.lookup(variable.getLocation()) >= construct.team.value_or(0);
  return variable.getTLSKind() != VarDecl::TLS_None ||
         source.threadPrivates.contains(variable.getNameAsString());
}

void Records::findMarkers(Stmt *statement) {
  if (!statement) return;
  if (const auto *block = dyn_cast<CompoundStmt>(statement); block && block->getLBracLoc().isMacroID())
    if (const auto found = source.blocks.find(source.indices.lookup(block->getLBracLoc()));
        found != source.blocks.end())
      blocks[block] = found->second;
  if (auto *marker = dyn_cast<IfStmt>(statement); marker && !directives.contains(marker)) {
    const size_t index = source.indices.lookup(marker->getIfLoc());
    const Pragma *pragma = source.pragmaAt(index);
    if (pragma && pragma->syntax && pragma->syntax->record.location == marker->getIfLoc())
      read(*marker, index);
  }
  for (Stmt *child : statement->children()) findMarkers(child);
  if (parsed) checkTasks(*statement);
}

void Records::checkTasks(const Stmt &statement) {
  const auto isTask = [&](const Stmt *code) {
    return directiveAt(code) && directiveAt(code)->kind == Directive::Task;
  };
  const auto isItsBlock = [&](const auto &entry) {
    return entry.second.kind == Directive::Tasks && entry.second.body == &statement;
  };
  for (const Stmt *child : statement.children())
    if (isTask(child) && llvm::none_of(directives, isItsBlock))
      fail(directiveAt(child)->location, "'task' must stand directly in the block of a 'tasks'");

  const Directive *tasks = directiveAt(&statement);
  if (!tasks || tasks->kind != Directive::Tasks) return;
  const auto *block = dyn_cast<CompoundStmt>(tasks->body);
  if (!block) return fail(tasks->location, "'tasks' must be followed by a block in braces");
  for (const Stmt *child : block->body())
    if (!isTask(child) && !isa<NullStmt>(child))
      fail(child->getBeginLoc(),
           "only tasks may stand in a 'tasks' block; put '#pragma hpdl task' before this, or move it out");
}

void Records::read(IfStmt &marker, size_t index) {
  const Pragma &pragma = *source.pragmaAt(index);
  const Syntax &syntax = *pragma.syntax;
  Directive &directive = directives[&marker] = syntax.record;
  directive.marker = &marker;
  if (syntax.position != Syntax::Standalone) directive.body = marker.getElse();
  if (isa_and_nonnull<DeclStmt>(directive.body))
    fail(directive.location, "'" + syntax.name + "' must be followed by a statement, not a declaration");
  if (const auto *region = dyn_cast_or_null<CompoundStmt>(directive.body);
      region && syntax.position == Syntax::Begin)
    findLeak(*region, index);
  if (!parsed) return;

  const IfStmt *inner =
      syntax.position == Syntax::BeforeLoop ? unwrapBody(marker.getElse(), pragma.introducer) : nullptr;
  size_t next[2] = {0, 0};
  for (const Operand &operand : syntax.operands) {
    const IfStmt *holder = operand.inLoop ? inner : &marker;
    if (!holder) return fail(directive.location, "the collapsed loops must be perfectly nested");
    store(directive, operand, cast<CompoundStmt>(holder->getThen())->body_begin()[next[operand.inLoop]++]);
  }
}

void Records::store(Directive &directive, const Operand &operand, const Stmt *statement) {
  const Expr *expression = cast<Expr>(statement)->IgnoreImplicit();
  if (operand.type == Operand::Object) {
    const auto *parentheses = dyn_cast<ParenExpr>(expression);
    operand.slot(directive) = parentheses ? parentheses->getSubExpr() : expression;
    return;
  }
  if (expression->isInstantiationDependent()) return;
  const SourceLocation location = operand.tokens.front().getLocation();
  if (!expression->getType()->isIntegerType())
    return fail(location, "expected an integer, not '" + expression->getType().getAsString() + "'");
  if (operand.type == Operand::Integer) {
    const auto *plus = dyn_cast<UnaryOperator>(expression);
    operand.slot(directive) = plus ? plus->getSubExpr() : expression;
    return;
  }
  Expr::EvalResult count;
  if (!expression->EvaluateAsInt(count, context) || count.Val.getInt() < 1)
    return fail(location, "'collapse' needs a positive constant");
  directive.collapse = count.Val.getInt().getLimitedValue(UINT_MAX);
}

bool Records::isNamedAfter(size_t end, StringRef name) const {
  const auto isName = [&](const Token &token) {
    return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == name;
  };
  for (size_t i = end + 1; source.tokens[i].isNot(tok::eof) && source.tokens[i].isNot(tok::r_brace); i++) {
    for (const size_t last = source.tokens[i].is(tok::l_brace) ? source.closerOf(i) : i;; i++) {
      if (isName(source.tokens[i]) && !source.tokens[i - 1].isOneOf(tok::period, tok::arrow)) return true;
      if (const Pragma *pragma = source.pragmaAt(i); pragma && pragma->syntax)
        for (const Operand &operand : pragma->syntax->operands)
          if (llvm::any_of(operand.tokens, isName)) return true;
      if (i == last) break;
    }
    if (source.tokens[i].is(tok::eof)) break;
  }
  return false;
}

void Records::findLeak(const CompoundStmt &region, size_t index) {
  const size_t end = source.indices.lookup(region.getRBracLoc());
  if (!source.pragmaAt(end) || source.tokens[end + 1].is(tok::r_brace)) return;
  std::vector<const Decl *> declared;
  for (const Stmt *statement : region.body())
    if (const auto *group = dyn_cast<DeclStmt>(statement->stripLabelLikeStatements()))
      llvm::append_range(declared, group->decls());
  for (size_t i = 0; i < declared.size(); i++) {
    if (const auto *enumeration = dyn_cast<EnumDecl>(declared[i]))
      llvm::append_range(declared, enumeration->enumerators());
    if (const auto *group = dyn_cast<DecompositionDecl>(declared[i]))
      llvm::append_range(declared, group->bindings());
    const auto *named = dyn_cast<NamedDecl>(declared[i]);
    if (!named) continue;
    const auto *variable = dyn_cast<VarDecl>(named);
    if (const auto *import = dyn_cast<UsingDirectiveDecl>(named))
      leaks.emplace(index, "using namespace " + import->getNominatedNamespace()->getNameAsString());
    else if ((variable && hasOwnDestructor(*variable)) || isNamedAfter(end, named->getNameAsString()))
      leaks.emplace(index, named->getNameAsString());
  }
}

void Records::fail(SourceLocation location, const std::string &message) {
  if (llvm::is_contained(reported, location)) return;
  reported.push_back(location);
  reportError(context.getDiagnostics(), location, message);
}

} // namespace hpdlc
