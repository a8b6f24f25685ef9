#include "rewrite/Rewrite.h"

#include "basic/Diagnostics.h"
#include "rewrite/CheckpointCode.h"
#include "rewrite/Constructs.h"
#include "rewrite/CoupledCode.h"
#include "rewrite/Output.h"
#include "rewrite/ProxyWrappers.h"
#include "rewrite/Text.h"
#include "rewrite/TimeStepCode.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ParentMap.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace hpdlc {
namespace {

using namespace clang;

/// Rewrites the text of one function, for all its instantiations.
class FunctionWriter {
public:
  /// `instances` has null for an instantiation that the analysis left alone.
  FunctionWriter(const std::vector<const FunctionFacts *> &instances, const Records &records,
                 const Workbench &bench)
      : instances(instances), records(records), bench(bench), edits(bench.edits), source(edits.source) {
    for (const FunctionFacts *facts : instances) {
      if (!facts) continue;
      body = facts->function->getBody();
      if (parents) parents->addStmt(body);
      if (!parents) parents.emplace(body);
    }
  }

  void write() {
    writeDirectives();
    writePlainSites();
    writeTimeLoops();
    writeLifetimes();
    const auto *attempt = dyn_cast<CXXTryStmt>(body);
    const Stmt *block = attempt ? attempt->getTryBlock() : body;
    const size_t start = startOf(*block);
    edits.insertAfter(start, " HPDL_FRAME(hpdl_frame" + std::to_string(++bench.counter) + ");" +
                                 bench.dispatch.declaration() + leading);
  }

private:
  /// The token after which a block's first statement may stand.
  size_t startOf(const Stmt &block) const {
    size_t index = edits.indexOf(block.getBeginLoc());
    while (source.pragmaAt(index + 1) && source.pragmaAt(index + 1)->leadsBlock()) index++;
    return index;
  }

  CallSite callAt(ir::Footprint::Kind kind, SourceLocation location,
                  const std::vector<Preparation> &preparations) const {
    CallSite site;
    site.kind = kind;
    site.line = bench.context.getSourceManager().getPresumedLineNumber(location);
    site.dispatched = !llvm::all_equal(preparations);
    return site;
  }

  std::string prepare(ir::Footprint::Kind kind, SourceLocation location,
                      const std::vector<Preparation> &preparations) {
    const CallSite site = callAt(kind, location, preparations);
    std::vector<std::string> codes(preparations.size());
    for (size_t i = 0; i < codes.size(); i++) codes[i] = bench.calls.prepare(preparations[i], site);
    return bench.dispatch.choose(codes, "hpdl_close()");
  }

  /// Whether the statement, or the first after it that is more than a pragma, is a declaration in C.
  bool amongDeclarations(const Stmt *statement) const {
    const auto *block = dyn_cast_or_null<CompoundStmt>(parents->getParent(statement));
    if (bench.context.getLangOpts().CPlusPlus || !block) return false;
    const auto *next =
        std::find_if(llvm::find(block->body(), statement), block->body_end(), [&](const Stmt *candidate) {
          return !records.directiveAt(candidate) || records.directiveAt(candidate)->body;
        });
    return next != block->body_end() && isa<DeclStmt>(*next);
  }

  std::string asStatement(const std::string &code, bool declare) {
    return onOneLineNumber(declare ? asDeclaration(code, ++bench.counter) : code + ";");
  }

  void writeDecompose(const std::vector<const DirectiveSite *> &sites, const Directive &directive) {
    std::vector<Preparation> touches(sites.size());
    std::vector<std::string> closes(sites.size());
    for (size_t i = 0; i < sites.size(); i++) {
      if (sites[i]) touches[i] = {Preparation::Touch, sites[i]->footprint};
      if (sites[i] && sites[i]->closeAfter) closes[i] = "hpdl_close()";
    }
    std::string code = prepare(ir::Footprint::Kind::Decompose, directive.location, touches);
    if (const std::string close = bench.dispatch.choose(closes, "hpdl_close()"); !close.empty())
      code = "(" + code + "),\n(" + close + ")";
    const size_t index = edits.indexOf(directive.location);
    edits.wrap({index, index}, Edits::Construct,
               comment("#pragma " + source.pragmaAt(index)->text) + "\n" +
                   asStatement(code, amongDeclarations(directive.marker)),
               "");
  }

  void writeLocal(const Directive &directive) {
    const TokenRange range = {edits.indexOf(directive.location), statementRange(*directive.body, edits).last};
    const unsigned line = bench.context.getSourceManager().getPresumedLineNumber(directive.location);
    edits.wrap(range, Edits::Construct,
               "{ HPDL_LOCAL(hpdl_local" + std::to_string(++bench.counter) + ", " + std::to_string(line) +
                   "); {",
               " }}");
  }

  void writeDirectives() {
    std::map<size_t, std::vector<const DirectiveSite *>> translated;
    for (size_t i = 0; i < instances.size(); i++)
      for (const DirectiveSite &site :
           instances[i] ? ArrayRef(instances[i]->directives) : ArrayRef<DirectiveSite>())
        if (site.translated)
          translated.try_emplace(edits.indexOf(site.directive->location), instances.size()).first->second[i] =
              &site;

    for (const auto &[index, sites] : translated) {
      const Directive &directive = *(*llvm::find_if(sites, std::identity()))->directive;
      if (directive.kind == Directive::Decompose) {
        writeDecompose(sites, directive);
        continue;
      }
      if (directive.kind == Directive::Checkpoint) {
        const Stmt *step = parents->getParent(directive.marker);
        rewriteCheckpoint(sites, *parents->getParent(step), *step, bench);
        continue;
      }
      if (directive.kind == Directive::Local) {
        writeLocal(directive);
        continue;
      }
      llvm::append_range(undeclared, rewriteConstruct(sites, bench));
      // Where another instantiation runs the construct serially, it does so on closed data.
      const TokenRange range = statementRange(*directive.body, edits);
      if (std::none_of(source.pragmas.upper_bound(index), source.pragmas.lower_bound(range.last),
                       [](const auto &entry) { return entry.second.isHpdl; }))
        undeclared.push_back(range);
    }
  }

  /// The statement that the user sees around this one: labels, attributes and markers are not.
  const Stmt *holderOf(const Stmt *statement) const {
    const Stmt *parent = parents->getParent(statement);
    while (parent && (isa<LabelStmt, SwitchCase, AttributedStmt>(parent) || records.directiveAt(parent)))
      parent = parents->getParent(parent);
    return parent;
  }

  /// Whether the statement stands in the parentheses of its parent.
  bool isInParentheses(const Stmt *statement) const {
    const Stmt *parent = parents->getParent(statement);
    if (!isa_and_nonnull<ForStmt, CXXForRangeStmt, IfStmt, SwitchStmt, WhileStmt>(parent) ||
        records.directiveAt(parent))
      return false;
    size_t open = edits.indexOf(parent->getBeginLoc());
    while (source.tokens[open].isNot(tok::l_paren)) open++;
    return edits.indexOf(statement->getBeginLoc()) < source.closerOf(open);
  }

  /// The tokens of a loop's condition or increment. Its own range leaves out parts of a fold expression.
  TokenRange headerPart(const Stmt &expression) const {
    const TokenRange own = edits.rangeOf(expression.getSourceRange());
    const Stmt *loop = parents->getParent(&expression);
    if (!isa_and_nonnull<ForStmt, WhileStmt, DoStmt>(loop)) return own;
    size_t first =
        edits.indexOf(isa<DoStmt>(loop) ? cast<DoStmt>(loop)->getWhileLoc() : loop->getBeginLoc()) + 2;
    for (size_t i = first;; i = source.closerOf(i) + 1) {
      if (!source.tokens[i].isOneOf(tok::semi, tok::r_paren)) continue;
      if (i > own.first) return {first, i - 1};
      first = i + 1;
    }
  }

  void prepareStatement(const Stmt *statement, const std::string &code) {
    while (isa<LabelStmt, SwitchCase>(statement))
      statement = isa<LabelStmt>(statement) ? cast<LabelStmt>(statement)->getSubStmt()
                                            : cast<SwitchCase>(statement)->getSubStmt();
    while (isInParentheses(statement) || isa_and_nonnull<AttributedStmt>(parents->getParent(statement)))
      statement = parents->getParent(statement);
    const Stmt *holder = holderOf(statement);
    if (!holder || isa<CXXTryStmt, CXXCatchStmt, StmtExpr>(holder)) {
      // Nothing can stand before this block.
      const std::string text = " " + asStatement(code, !bench.context.getLangOpts().CPlusPlus);
      if (!holder || (isa<CXXTryStmt>(holder) && !holderOf(holder)))
        leading += text;
      else
        edits.insertAfter(startOf(*statement), text);
      return;
    }
    TokenRange range = statementRange(*statement, edits);
    range.first = source.includeForeignPragmas(range.first);
    const bool braces = !isa<CompoundStmt>(holder);
    edits.wrap(range, Edits::Preparation,
               (braces ? "{ " : "") + asStatement(code, amongDeclarations(statement)) + " ",
               braces ? " }" : "");
  }

  void writePlainSites() {
    struct Place {
      const PlainSite *site;
      std::vector<Preparation> preparations;
    };
    std::map<std::tuple<size_t, size_t, bool>, Place> places;
    for (size_t i = 0; i < instances.size(); i++)
      for (const PlainSite &site : instances[i] ? ArrayRef(instances[i]->plain) : ArrayRef<PlainSite>()) {
        const TokenRange range = edits.rangeOf(site.code->getSourceRange());
        if (llvm::any_of(undeclared, [&](TokenRange outer) { return outer.contains(range.first); })) continue;
        Place &place = places[{range.first, range.last, site.inHeader}];
        place.site = &site;
        place.preparations.resize(instances.size());
        place.preparations[i] = site.preparation;
      }
    for (const auto &[key, place] : places) {
      const Stmt *statement = place.site->code;
      const std::string code =
          prepare(ir::Footprint::Kind::Plain, statement->getBeginLoc(), place.preparations);
      if (code.empty()) continue;
      if (place.site->inHeader && isa<Expr>(statement))
        edits.wrap(headerPart(*statement), Edits::Header, "((" + onOneLineNumber(code) + "), ", ")");
      else
        prepareStatement(statement, code);
    }
  }

  /// Only those on which all instantiations agree.
  void writeTimeLoops() {
    if (!instances[0]) return;
    for (const TimeLoop &loop : instances[0]->timeLoops) {
      const auto isSame = [&](const TimeLoop &other) {
        return other.condition->getBeginLoc() == loop.condition->getBeginLoc() && other.cells == loop.cells &&
               std::ranges::equal(other.cuts, loop.cuts, {}, &Stmt::getBeginLoc, &Stmt::getBeginLoc);
      };
      if (llvm::all_of(instances,
                       [&](auto *facts) { return facts && llvm::any_of(facts->timeLoops, isSame); }))
        rewriteTimeLoop(loop, headerPart(*loop.condition), bench);
    }
  }

  /// Gives the variable a function to call at the end of its life, before any destructor.
  void addCleanup(const VarDecl &variable, const char *macro) {
    size_t last = edits.indexOf(variable.getLocation());
    if (!finished.insert(last).second) return;
    while (source.tokens[last + 1].isOneOf(tok::l_square, tok::r_paren) && variable.getType()->isArrayType())
      last = source.tokens[last + 1].is(tok::r_paren) ? last + 1 : source.closerOf(last + 1);
    edits.insertAfter(last, std::string(" ") + macro);
  }

  void writeLifetimes() {
    for (const FunctionFacts *facts : instances) {
      if (!facts) continue;
      for (const VarDecl *array : facts->stackArrays) addCleanup(*array, "HPDL_STACK_ARRAY");
      for (const DeclStmt *declarations : facts->closeBeforeDestructor) {
        const TokenRange range = edits.rangeOf(declarations->getSourceRange());
        if (!finished.insert(range.first).second) continue;
        const std::string guard = " hpdl::CloseGuard hpdl_guard" + std::to_string(++bench.counter) + ";";
        if (isa_and_nonnull<CompoundStmt>(holderOf(declarations)))
          edits.wrap(range, Edits::Lifetime, "", guard);
        else if (!isInParentheses(declarations))
          edits.wrap(range, Edits::Lifetime, "{ ", guard + " }");
        else if (const auto *variable = dyn_cast<VarDecl>(declarations->decl_end()[-1]))
          addCleanup(*variable, "HPDL_CLOSE_FIRST");
      }
    }
  }

  const std::vector<const FunctionFacts *> &instances;
  const Records &records;
  const Workbench &bench;
  Edits &edits;
  const Source &source;
  Stmt *body = nullptr;
  std::optional<ParentMap> parents;
  /// Code in translated constructs, which gets no preparations.
  std::vector<TokenRange> undeclared;
  /// The tokens of declarations that an earlier instantiation has dealt with.
  std::set<size_t> finished;
  /// What follows the frame guard.
  std::string leading;
};

/// Lists the implicit captures after the explicit ones, which is the order of Clang's fields.
void pinCaptures(const LambdaExpr &lambda, Edits &edits) {
  const TokenRange brackets = edits.rangeOf(lambda.getIntroducerRange());
  if (lambda.getCaptureDefault() != LCD_None) {
    std::vector<std::string> captures;
    const TokenRange written = {brackets.first + 3, brackets.last - 1};
    if (written.first <= written.last) captures.push_back(edits.copy(written));
    for (const LambdaCapture &capture : lambda.implicit_captures()) {
      if (capture.capturesVLAType()) continue;
      std::string text = "this";
      if (capture.capturesVariable()) {
        const ValueDecl &variable = *capture.getCapturedVar();
        const bool isPack = edits.source.tokens[edits.indexOf(variable.getLocation()) - 1].is(tok::ellipsis);
        text = (capture.getCaptureKind() == LCK_ByRef ? "&" : "") + variable.getNameAsString() +
               (isPack ? "..." : "");
      }
      if (!llvm::is_contained(captures, text)) captures.push_back(text);
    }
    edits.replace({brackets.first + 1, brackets.last - 1}, llvm::join(captures, ", "));
  }
  const CXXRecordDecl &closure = *lambda.getLambdaClass();
  for (const DeclContext *scope = closure.getParent(); scope; scope = scope->getParent())
    if (!scope->isFileContext() &&
        (!isa<FunctionDecl>(scope) || cast<FunctionDecl>(scope)->isTemplateInstantiation()))
      return;
  const std::string size =
      std::to_string(closure.getASTContext().getTypeSizeInChars(lambda.getType()).getQuantity());
  edits.wrap(edits.rangeOf(lambda.getSourceRange()), Edits::Expression, "(true ? ",
             " : hpdl::Sized<" + size + ">())");
}

/// With threads, each OpenMP region is a function of its own. A loop that gets no threads must not end up in
/// `main` instead, where the compiler runs out of room to inline what the loop calls.
void keepOutOfLine(const FunctionFacts &facts, Edits &edits) {
  const FunctionDecl &function = *facts.function;
  const auto lacksThreads = [](const DirectiveSite &site) {
    return site.translated && site.directive->openMp && site.threads.empty();
  };
  // GCC warns of the attribute on a function that has been declared inline before, or in C.
  const bool mayWarn = function.isInlined() &&
                       (function.getPreviousDecl() || !function.getASTContext().getLangOpts().CPlusPlus);
  if (llvm::none_of(facts.directives, lacksThreads) || isa<CXXMethodDecl>(function) ||
      function.getTemplatedKind() != FunctionDecl::TK_NonTemplate || function.getFriendObjectKind() ||
      function.hasAttr<AlwaysInlineAttr>() || mayWarn)
    return;
  const size_t first = edits.indexOf(function.getBeginLoc());
  edits.wrap({first, first}, Edits::Expression, "__attribute__((__noinline__)) ", "");
}

bool watchesForNans(const Facts &facts) {
  return llvm::any_of(facts.functions, [](const FunctionFacts &function) {
    return llvm::any_of(function.directives, [](const DirectiveSite &site) {
      return llvm::any_of(site.footprint.body.accesses, std::mem_fn(&ir::Access::takesNan));
    });
  });
}

} // namespace

Changes rewrite(const Facts &facts, const Records &records, const Source &source, ASTContext &context,
                const TranslateRequest &request, Exports &exports) {
  const SourceManager &files = context.getSourceManager();
  Edits edits(source, files, context.getLangOpts());
  for (const auto &[index, pragma] : source.pragmas)
    if (pragma.isHpdl) edits.replace({index, index}, "");
  for (const size_t index : source.generated) edits.spellOut(index);
  RuntimeCalls calls(context, exports);
  rewriteProxies(facts.proxies, edits, calls, context);
  std::set<SourceLocation> pinned;
  for (const LambdaExpr *lambda : facts.pinnedLambdas)
    if (pinned.insert(lambda->getBeginLoc()).second) pinCaptures(*lambda, edits);

  if (request.openMp == TranslateRequest::OpenMp::Threads)
    for (const FunctionFacts &function : facts.functions) keepOutOfLine(function, edits);

  // Instantiations share the location of their body. Those without facts count too: they must match no case.
  llvm::MapVector<SourceLocation,
                  llvm::MapVector<const Stmt *, std::pair<const FunctionDecl *, const FunctionFacts *>>>
      texts;
  for (const FunctionFacts &function : facts.functions)
    texts[function.function->getBody()->getBeginLoc()][function.function->getBody()] = {function.function,
                                                                                        &function};
  for (const FunctionDecl *function : records.functions())
    if (auto *text = texts.find(function->getBody()->getBeginLoc());
        text != texts.end() && !function->isDependentContext())
      text->second.insert({function->getBody(), {function, nullptr}});

  Fingerprints fingerprints(edits);
  unsigned counter = 0;
  std::vector<SourceRange> analysed;
  for (const auto &[location, bodies] : texts) {
    std::vector<const FunctionDecl *> functions;
    std::vector<const FunctionFacts *> instances;
    for (const auto &[body, instance] : bodies) {
      functions.push_back(instance.first);
      instances.push_back(instance.second);
    }
    // Clang marks a lambda as constexpr whenever it could be.
    if (functions[0]->isConstexprSpecified() && !functions[0]->isTemplateInstantiation() &&
        !isLambdaCallOperator(functions[0]))
      reportError(context.getDiagnostics(), functions[0]->getLocation(),
                  "a function that runs directives cannot be 'constexpr'");
    Dispatch dispatch(functions, fingerprints, counter);
    const Workbench bench = {context, edits, calls, dispatch, counter, request.serialLoops};
    FunctionWriter(instances, records, bench).write();
    analysed.push_back(files.getExpansionRange(bodies.front().first->getSourceRange()).getAsRange());
  }

  const std::string prologue = std::string(source.isLowered ? "HPDL_IGNORE(\"-Wshadow\")\n" : "") +
                               (watchesForNans(facts) ? "HPDL_SHOW_NANS\n" : "") +
                               checkpointPrologue(source, files) + calls.declarations();
  return {prologue, edits.splices(), calls.definitions() + mainOfServer(facts.proxies), analysed};
}

} // namespace hpdlc
