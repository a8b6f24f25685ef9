#include "rewrite/Constructs.h"

#include "basic/Diagnostics.h"
#include "basic/Reasons.h"
#include "rewrite/LaneCode.h"
#include "rewrite/LoopHeaders.h"
#include "rewrite/Text.h"
#include "rewrite/ThreadPragmas.h"

#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

namespace hpdlc {
namespace {

using namespace clang;
using Argument = FootprintArgument;

class Construct {
public:
  Construct(std::vector<const DirectiveSite *> all, const Workbench &bench)
      : sites(std::move(all)), bench(bench), edits(bench.edits), isC(!bench.context.getLangOpts().CPlusPlus),
        blocks(isC) {
    for (const DirectiveSite *site : sites)
      if (site && (!model || site->depth < model->depth)) model = site;
    const Directive &directive = *model->directive;
    using enum ir::Footprint::Kind;
    call.kind = !directive.marker ? Plain : directive.kind == Directive::Single ? Single : Independent;
    call.line = bench.context.getSourceManager().getPresumedLineNumber(directive.location);
    call.number = bench.counter + 1;
    bench.counter += std::max(model->depth, 1U);
    call.dispatched = !llvm::all_of(sites, [&](const DirectiveSite *site) { return isSame(site, model); });
    if (call.dispatched) dropAmbiguous();
  }

  std::vector<TokenRange> write() {
    const size_t pragma = edits.indexOf(model->directive->location);
    blocks.open();
    prepareHeader();
    const Stmt *loop = model->directive->body;
    for (unsigned depth = 0; depth < model->depth; depth++) {
      if (depth > 0) {
        loop = model->rows.innerLoop ? model->rows.innerLoop : outermostLoopIn(bodyOfLoop(loop));
        // The serial program evaluates an inner header only if the outer loop runs.
        levels.back().inner = blocks.open(format("if ({0} > 0)", call.name("count", depth - 1)));
      }
      hoistHeader(*loop, depth);
    }
    if (sites.size() == 1 && model->lanes &&
        copyIntoLanes(*model->lanes, call.name("lanes"), bench.context, edits))
      levels.back().constants.emplace_back(call.name("lanes"), "HPDL_HAS_LANES()");
    if (model->directive->kind == Directive::Tasks) guardTasks();
    if (model->rows.innerLoop) guardRowStatements();
    const unsigned outside = begin();
    std::string open = onOneLineNumber(blocks.take());
    end(outside);
    std::string close = onOneLineNumber(blocks.take());
    // A variable that is copied in need not have a value yet. GCC misplaces pragmas in a macro's arguments.
    if (!call.copies.empty()) {
      open = "{ HPDL_BEGIN_COPIES\n" + open + "\nHPDL_END_COPIES ";
      close += " }";
    }
    const bool written = model->directive->marker != nullptr;
    edits.wrap({written ? pragma : edits.source.includeForeignPragmas(pragma),
                statementRange(*model->directive->body, edits).last},
               Edits::Construct,
               comment(written ? "#pragma " + edits.source.pragmaAt(pragma)->text
                               : "This loop may run where its data lives.") +
                   "\n" + open,
               close);

    std::vector<TokenRange> headers;
    headers.reserve(levels.size());
    for (const Level &level : levels) headers.push_back(level.header);
    if (!levels.empty()) shareWithThreads({pragma, headers.back().first});
    if (!levels.empty()) startThreads(sites, *model, headers, edits);
    return headers;
  }

private:
  /// One of the collapsed loops.
  struct Level {
    TokenRange header;
    /// The constants that the user's `for` now names: their names and their values in a chunk.
    std::vector<std::pair<std::string, std::string>> constants;
    /// Assigns its serial value to a variable that outlives the loop.
    std::string lastValue;
    /// The depth of the block that the next loop is hoisted into.
    std::optional<unsigned> inner;
  };

  static bool isSame(const DirectiveSite *a, const DirectiveSite *b) {
    return a && b ? a->footprint == b->footprint && a->containers == b->containers && a->depth == b->depth &&
                        a->switches == b->switches
                  : a == b;
  }

  void dropAmbiguous() {
    const std::vector<const DirectiveSite *> all = sites;
    for (size_t i = 0; i < all.size(); i++)
      for (size_t j = 0; j < all.size() && all[i]; j++)
        if (all[i]->depth != model->depth || (!isSame(all[i], all[j]) && bench.dispatch.collide(i, j)))
          sites[i] = nullptr;
    if (sites != all)
      reportSerial(bench.context.getDiagnostics(), bench.serialLoops, model->directive->location,
                   Cause(Reason::AmbiguousInstantiations).text());
  }

  /// What makes a statement run only in the instantiations that `applies` holds for.
  std::string onlyIf(const std::function<bool(const DirectiveSite &)> &applies) {
    if (!call.dispatched) return "";
    std::vector<bool> chosen(sites.size());
    for (size_t i = 0; i < sites.size(); i++) chosen[i] = sites[i] && applies(*sites[i]);
    return "if (" + bench.dispatch.test(chosen) + ") ";
  }

  std::string choose(const std::function<std::string(const DirectiveSite &)> &code,
                     const std::string &fallback) {
    std::vector<std::string> codes(sites.size());
    for (size_t i = 0; i < sites.size(); i++) codes[i] = sites[i] ? code(*sites[i]) : fallback;
    return bench.dispatch.choose(codes, fallback);
  }

  void prepareHeader() {
    CallSite plain;
    plain.line = call.line;
    plain.dispatched =
        !llvm::all_of(sites, [&](const auto *site) { return site && site->header == model->header; });
    const std::string code = choose(
        [&](const DirectiveSite &site) { return bench.calls.prepare(site.header, plain); }, "hpdl_close()");
    if (!code.empty()) blocks.run(code + ";");
  }

  void constant(const std::string &name, const std::string &value) {
    blocks.declare(format("HPDL_CONSTANT {0} = {1};", name, value));
  }

  /// The arithmetic of <hpdl/generated.h> for a variable of this type: C has no overloads.
  const char *arithmetic(QualType type) const {
    return isC && type->isPointerType() ? "HPDL_POINTER" : "HPDL";
  }

  std::string valueAt(const char *family, unsigned depth, const std::string &iteration) const {
    return format("{0}_ADVANCE({1}, {2}, {3})", family, call.name("first", depth), call.name("step", depth),
                  iteration);
  }

  std::string chunkEdge(const char *edge, unsigned depth) const {
    return format("hpdl_chunk_{0}(&{1}, {2})", edge, call.name("loop"), depth);
  }

  void hoistHeader(const Stmt &loop, unsigned depth) {
    const size_t open = edits.indexOf(loop.getBeginLoc()) + 1;
    levels.emplace_back().header = {open, edits.source.closerOf(open)};
    std::vector<size_t> semicolons;
    for (size_t i = open + 1; i < levels.back().header.last; i = edits.source.closerOf(i) + 1)
      if (edits.source.tokens[i].is(tok::semi)) semicolons.push_back(i);
    if (const auto *counted = dyn_cast<ForStmt>(&loop))
      hoistCounted(*counted, semicolons, depth);
    else
      hoistRange(cast<CXXForRangeStmt>(loop), semicolons, depth);
  }

  void hoistRange(const CXXForRangeStmt &loop, const std::vector<size_t> &semicolons, unsigned depth) {
    Level &level = levels.back();
    if (!semicolons.empty()) {
      const TokenRange init = {level.header.first + 1, semicolons[0]};
      blocks.run(edits.copy(init));
      edits.replace(init, "");
    }
    const TokenRange expression = {edits.indexOf(loop.getColonLoc()) + 1, level.header.last - 1};
    const std::string range = call.name("range", depth), first = call.name("first", depth);
    blocks.declare(format("auto &&{0} = {1};", range, edits.copy(expression)));
    // No template takes an array of variable length.
    const bool variable = loop.getRangeInit()->getType()->isVariableArrayType();
    constant(first, format(variable ? "&{0}[0]" : "hpdl::beginOf({0}, 0)", range));
    constant(call.name("step", depth), "1L");
    constant(call.name("count", depth), format(variable ? "HPDL_INTEGER(sizeof {0} / sizeof *{1})"
                                                        : "HPDL_INTEGER(hpdl::endOf({0}, 0) - {1})",
                                               range, first));
    level.constants = {
        {call.name("slice", depth),
         format("hpdl::slice({0}, {1}, {2})", first, chunkEdge("begin", depth), chunkEdge("end", depth))}};
    edits.replace(expression, call.name("slice", depth));
  }

  void hoistCounted(const ForStmt &loop, const std::vector<size_t> &semicolons, unsigned depth) {
    Level &level = levels.back();
    const auto form = std::get<CountedLoop>(countedLoop(loop, bench.context));
    const auto name = [&](const char *stem) { return call.name(stem, depth); };
    const std::string variable = form.variable->getNameAsString();

    // A variable that the loop declares stays the loop's own, as OpenMP needs. Its hoisted twin has another
    // name.
    const auto *declarations = dyn_cast_or_null<DeclStmt>(loop.getInit());
    const bool isOwn = declarations && llvm::is_contained(declarations->decls(), form.variable);
    std::vector<size_t> renamed;
    if (isOwn) {
      renamed.push_back(edits.indexOf(form.variable->getLocation()));
      for (const Stmt *part :
           {loop.getInit(), static_cast<const Stmt *>(loop.getCond()), static_cast<const Stmt *>(form.step)})
        findMentions(part, form.variable, edits, renamed);
    }
    const auto copy = [&](TokenRange range) { return edits.copy(range, renamed, name("start")); };
    const TokenRange init = {level.header.first + 1, semicolons[0]};
    if (declarations) blocks.declare(copy(init));
    if (!declarations && loop.getInit()) blocks.run(copy(init));
    constant(name("first"), isOwn ? name("start") : variable);

    const TokenRange test = {semicolons[0] + 1, semicolons[1] - 1};
    std::string step;
    if (form.step) {
      const TokenRange range = edits.rangeOf(form.step->getSourceRange());
      step = copy(range);
      // A constant stays, for the vectoriser. In a template, it may be constant in this instantiation alone.
      if (sites.size() > 1 ? !isa<IntegerLiteral>(form.step->IgnoreParenImpCasts())
                           : !form.step->isIntegerConstantExpr(bench.context)) {
        // A loop with no iterations does not evaluate its step, which may divide by zero.
        const bool isSafe = isa<DeclRefExpr>(form.step->IgnoreParenImpCasts());
        constant(name("by"), isSafe ? "+(" + step + ")" : format("({0}) ? +({1}) : 0", copy(test), step));
        edits.replace(range, step = name("by"));
        shared.push_back(step);
      }
    }
    constant(name("step"), (form.subtracts ? "-" : "") + (form.step ? "HPDL_INTEGER((" + step + "))" : "1L"));

    const char *family = arithmetic(form.variable->getType());
    // Another instantiation may have an unsigned variable. OpenMP's own pragmas need a loop that does not
    // wrap.
    const bool mayGoRound = form.comparison == BO_NE && model->threads.empty() && model->simd.empty() &&
                            (form.variable->getType()->isUnsignedIntegerType() || (!isC && sites.size() > 1));
    const char *other = model->mayBreak ? " | HPDL_MAY_BREAK" : mayGoRound ? " | HPDL_GOES_ROUND" : "";
    constant(name(model->mayBreak ? "trips" : "count"),
             format("{0}_TRIPS({1}, {2}{3}, ({4}), {5})", family, name("first"), testForTrips(form), other,
                    copy(edits.rangeOf(form.bound->getSourceRange())), name("step")));
    if (model->mayBreak) {
      // One that only its `break` ends is one chunk, which every rank runs with the user's own condition.
      constant(name("ends"), format("hpdl_reaches({0}, {1}, {2}, {3})", name("first"),
                                    valueAt(family, depth, name("trips")), name("step"), name("trips")));
      constant(name("count"), format("{0} ? {1} : 1", name("ends"), name("trips")));
      evenSteps.push_back(name("ends"));
    }
    if (mayGoRound)
      evenSteps.push_back(
          format("HPDL_STEPS_EVENLY({0}, {1}, {2})", name("first"), name("step"), name("count")));
    level.constants = {{name("from"), valueAt(family, depth, chunkEdge("begin", depth))},
                       {name("to"), valueAt(family, depth, chunkEdge("end", depth))}};
    if (!isOwn && !model->mayBreak)
      level.lastValue = format("{0} = {1};", variable,
                               valueAt(family, depth, name("count") + (form.stepsInTest ? " + 1" : "")));

    const std::string start = format("{0} = {1};", variable, name("from"));
    if (isOwn && declarations->isSingleDecl() && edits.source.tokens[renamed[0] + 1].is(tok::equal))
      edits.replace({renamed[0], init.last}, start);
    else
      edits.replace(init, isOwn ? format("__typeof__({0}) {1}", name("start"), start) : start);
    const std::string inChunk = testInChunk(form, name("to"));
    edits.replace(test, model->mayBreak ? format("({0} ? {1} : ({2})) || --{3}", name("ends"), inChunk,
                                                 edits.copy(test), DirectiveSite::breakFlag)
                                        : inChunk);
  }

  /// A row whose inner loop has no iterations still runs its other statements, serially, as one empty column.
  void guardRowStatements() {
    const std::string count = call.name("count", 1);
    evenSteps.push_back(count + " > 0");
    const auto guard = [&](ArrayRef<const Stmt *> statements, const std::string &condition) {
      edits.wrap(
          {statementRange(*statements.front(), edits).first, statementRange(*statements.back(), edits).last},
          Edits::Construct, "if (" + condition + ") {", " }");
    };
    for (const Stmt *statement : model->rows.before) guard(statement, chunkEdge("begin", 1) + " == 0");
    if (!model->rows.after.empty()) guard(model->rows.after, chunkEdge("end", 1) + " >= " + count);
    levels[1].constants[1].second =
        valueAt("HPDL", 1, format("{0} > 0 ? {1} : 0", count, chunkEdge("end", 1)));
  }

  /// Each task is one iteration of a loop.
  void guardTasks() {
    for (const Stmt *task : cast<CompoundStmt>(model->directive->body)->body())
      if (!isa<NullStmt>(task))
        edits.wrap(
            statementRange(*task, edits), Edits::Construct,
            format("if ({0} <= {1} && {1} < {2}) {{", chunkEdge("begin", 0), tasks++, chunkEdge("end", 0)),
            " }");
  }

  /// Whether the site has a temporary for `variable`, and `writeOnly`, if given, is true of it.
  static bool copies(const DirectiveSite &site, const std::string &variable, std::optional<bool> writeOnly) {
    return llvm::any_of(site.footprint.arguments, [&](const Argument &value) {
      return value.kind == Argument::Copy && value.expression == variable &&
             value.writeOnly == writeOnly.value_or(value.writeOnly);
    });
  }

  /// Assigns each temporary to its variable, or the other way.
  void exchange(bool toVariable, std::optional<bool> writeOnly, const std::string &condition = "") {
    for (size_t i = 0; i < call.copies.size(); i++) {
      const auto applies = [&](const DirectiveSite &site) { return copies(site, call.copies[i], writeOnly); };
      if (llvm::none_of(sites, [&](const DirectiveSite *site) { return site && applies(*site); })) continue;
      const std::string target = toVariable ? call.copies[i] : call.temporary(i);
      const std::string value = toVariable ? call.temporary(i) : call.copies[i];
      const std::string code =
          condition + onlyIf(applies) +
          format(call.dispatched ? "hpdl::assign({0}, {1});" : "{0} = {1};", target, value);
      blocks.run(code);
    }
  }

  bool mayThrow() const {
    return llvm::any_of(sites, [](const DirectiveSite *site) { return site && site->footprint.body.throws; });
  }

  /// The condition, if any, under which OpenMP has threads for the construct. Where that fails, nobody has
  /// said that the iterations are independent.
  std::string hasTeam() const {
    const std::optional<OpenMpOrigin> &origin = model->directive->openMp;
    if (!origin) return "";
    return origin->team || origin->asserted || !origin->condition.empty() ? origin->condition
                                                                          : "hpdl_in_team()";
  }

  /// What precedes the start of the loop, so that a farm may run it instead.
  std::string unlessFarmed() const {
    if (llvm::none_of(sites, [](const DirectiveSite *site) { return site && site->farmed; })) return "";
    std::vector<std::string> conditions = evenSteps;
    conditions.push_back(
        format("hpdl_farm_loop(&{0}, {1}, {2})", call.name("loop"), model->depth, call.name("counts")));
    if (sites.size() == 1)
      for (const std::string &address : model->farmTemporaries)
        conditions.push_back("hpdl_farm_temporary(" + address + ")");
    return "if (!(" + llvm::join(conditions, " && ") + "))\n  ";
  }

  /// Returns the depth outside the loop over chunks.
  unsigned begin() {
    const std::string loop = call.name("loop");
    std::vector<std::string> counts;
    counts.reserve(model->depth);
    for (unsigned depth = 0; depth < model->depth; depth++) counts.push_back(call.name("count", depth));
    const std::string innermost = counts.empty() ? "" : counts.back();
    if (model->rows.innerLoop) counts[1] = format("{0} > 0 ? {0} : 1", innermost);
    if (tasks > 0) counts.push_back(std::to_string(tasks));
    if (!counts.empty())
      blocks.declare(
          format("__extension__ const long {0}[] = {{{1}};", call.name("counts"), llvm::join(counts, ", ")));
    blocks.declare("HPDL_LOOP(" + loop + ");");
    for (const DirectiveSite *site : sites) {
      if (!site) continue;
      for (const Argument &value : site->footprint.arguments)
        if (value.kind == Argument::Copy && !llvm::is_contained(call.copies, value.expression))
          call.copies.push_back(value.expression);
      for (const std::string &container : site->containers)
        if (!llvm::is_contained(containers, container)) containers.push_back(container);
    }
    for (size_t i = 0; i < call.copies.size(); i++)
      blocks.declare(format("HPDL_{0}({1}, {2});", call.dispatched ? "BYTES_FOR" : "TEMPORARY",
                            call.copies[i], call.temporary(i)));
    for (size_t i = 0; i < containers.size(); i++)
      constant(bufferName(i), "hpdl::bufferOf(" + containers[i] + ", 0)");
    // No key has this value, so the runtime sees which chunks have moved the places.
    for (const Search &search : model->searches)
      blocks.declare(
          format("long double {0} = {1}__LDBL_MAX__;", search.holder, search.seeksGreatest ? "-" : ""));
    if (model->mayBreak) blocks.declare(format("int {0} = 0;", DirectiveSite::breakFlag));
    // An exception may come before the first write.
    exchange(false, mayThrow() ? std::nullopt : std::optional(false));
    if (!levels.empty() && !mayThrow()) exchange(false, true, "if (" + innermost + " == 0) ");

    const std::string head = format("hpdl_loop_begin(&{0}, {1}, {2},", loop, counts.size(),
                                    counts.empty() ? "HPDL_NULL" : call.name("counts"));
    const auto start = [&](const DirectiveSite &site) {
      const auto begin = [&](const SiteFootprint &footprint) {
        return head + bench.calls.arguments(footprint, call) + ")";
      };
      const auto either = [](const std::string &condition, const std::string &first,
                             const std::string &second) {
        return "(" + condition + " ? " + first + "\n: " + second + ")";
      };
      std::string shared = begin(site.footprint);
      std::vector<std::string> conditions = evenSteps;
      if (const std::string team = hasTeam();
          !team.empty() && !site.directive->openMp->asserted && !site.footprint.body.ordered) {
        SiteFootprint unasserted = site.footprint;
        unasserted.body.unasserted = true;
        if (site.isProvable)
          shared = either(team, shared, begin(unasserted));
        else
          conditions.push_back(team);
      }
      for (const Argument &value : site.switches)
        conditions.push_back("!" + bench.calls.argument(value, call));
      return conditions.empty() ? shared
                                : either(llvm::join(conditions, " && "), shared, head + " HPDL_NULL)");
    };
    blocks.run(unlessFarmed() + choose(start, head + " HPDL_NULL)") + ";");
    const unsigned outside = blocks.open("while (hpdl_loop_next(&" + loop + "))");
    for (const Level &level : levels)
      for (const auto &[name, value] : level.constants) {
        constant(name, value);
        shared.push_back(name);
      }
    // This also sets those that are only written, since the compiler cannot know that no chunk is empty.
    exchange(true, std::nullopt);
    for (const Search &search : model->searches)
      for (const VarDecl *place : search.places) constant(startName(place), place->getNameAsString());
    // The user's statement gets a block of its own, so that nothing that follows seems to be part of it.
    userBlock = blocks.open(model->mayBreak ? format("if ({0}++ == 0)", DirectiveSite::breakFlag)
                            : mayThrow()    ? "HPDL_TRY"
                                            : "");
    return outside;
  }

  void end(unsigned outside) {
    blocks.closeTo(userBlock);
    if (mayThrow()) blocks.run("HPDL_END_TRY(" + call.name("loop") + ")");
    for (const Search &search : model->searches) {
      llvm::SmallVector<std::string> moved;
      for (const VarDecl *place : search.places)
        moved.push_back(place->getNameAsString() + " != " + startName(place));
      blocks.run(format("if ({0}) {1} = ({2});", llvm::join(moved, " || "), search.holder,
                        edits.copy(edits.rangeOf(search.key->getSourceRange()))));
    }
    exchange(false, std::nullopt);
    blocks.closeTo(outside);
    if (!call.copies.empty()) blocks.run("HPDL_RELOAD;");
    exchange(true, std::nullopt);
    for (size_t i = 0; i < containers.size(); i++)
      blocks.run(onlyIf([&](const DirectiveSite &site) {
                   return llvm::is_contained(site.containers, containers[i]);
                 }) +
                 format("hpdl::share({0}, {1}, {2});", call.name("loop"), containers[i], bufferName(i)));
    for (size_t depth = levels.size(); depth-- > 0;) {
      if (levels[depth].inner) blocks.closeTo(*levels[depth].inner);
      if (!levels[depth].lastValue.empty()) blocks.run(levels[depth].lastValue);
    }
    const std::string close = choose(
        [](const DirectiveSite &site) { return site.closeAfter ? "hpdl_close()" : ""; }, "hpdl_close()");
    if (!close.empty()) blocks.run(close + ";");
    blocks.closeTo(0);
  }

  std::string startName(const VarDecl *place) const {
    return call.name("was") + "_" + place->getNameAsString();
  }

  std::string bufferName(size_t index) const { return call.name("buffer") + "_" + std::to_string(index); }

  /// Under OpenMP's `default(none)`, every variable that a loop names must be in a clause.
  void shareWithThreads(TokenRange range) {
    for (size_t i = range.first; i <= range.last; i++)
      if (const Pragma *pragma = edits.source.pragmaAt(i);
          pragma && pragma->isThreading() && llvm::is_contained(pragma->words, "default"))
        edits.replace({i, i},
                      format("\n#pragma {0} firstprivate({1})\n", pragma->text, llvm::join(shared, ", ")));
  }

  std::vector<const DirectiveSite *> sites;
  /// The instantiation from which the form of the loops is read.
  const DirectiveSite *model = nullptr;
  const Workbench &bench;
  Edits &edits;
  bool isC;
  Blocks blocks;
  CallSite call;
  std::vector<Level> levels;
  /// Conditions that the variables do not wrap round on their way, which a footprint cannot say.
  std::vector<std::string> evenSteps;
  std::vector<std::string> containers;
  /// The generated names that the user's loop headers use.
  std::vector<std::string> shared;
  unsigned userBlock = 0, tasks = 0;
};

} // namespace

std::vector<TokenRange> rewriteConstruct(std::vector<const DirectiveSite *> sites, const Workbench &bench) {
  return Construct(std::move(sites), bench).write();
}

} // namespace hpdlc
