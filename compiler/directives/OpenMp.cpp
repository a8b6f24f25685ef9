#include "directives/OpenMp.h"

#include "directives/DividedLoops.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace hpdlc {
namespace {

using clang::SourceLocation;
using clang::Token;
namespace tok = clang::tok;
using enum OpenMpSyntax::Trait;

class Lowerer {
public:
  Lowerer(Source &source, clang::Preprocessor &preprocessor, const OpenMpReview &known, bool threads)
      : in_(source), preprocessor_(preprocessor), known_(known), threads_(threads) {
    for (const auto &[index, pragma] : in_.pragmas)
      if (!pragma.openMp.empty()) declare(constructs_.emplace(index, pragma.openMp).first->second);
  }

  OpenMpLowering run() {
    if (constructs_.empty()) return {};
    findNames();
    divided_ = findDividedLoops(in_, constructs_);
    out_.tokens.reserve(in_.tokens.size());
    copy({0, in_.tokens.size() - 1});
    out_.isLowered = true;
    out_.inclusions = std::move(in_.inclusions);
    out_.skipped = std::move(in_.skipped);
    in_ = std::move(out_);
    return std::move(lowering_);
  }

private:
  void findNames() {
    int targets = 0;
    for (const auto &[index, token] : llvm::enumerate(in_.tokens)) {
      if (token.is(tok::identifier)) {
        const llvm::StringRef name = token.getIdentifierInfo()->getName();
        if (targets > 0) lowering_.onDevice.emplace(name);
        if (name.starts_with("omp_") &&
            !preprocessor_.getSourceManager().isInSystemHeader(token.getLocation()))
          routines_.insert(name);
      }
      if (token.isNot(tok::unknown) || !constructs_.contains(index)) continue;
      const auto &words = in_.pragmas.at(index).openMp;
      if (!llvm::is_contained(words, "declare") || !llvm::is_contained(words, "target")) continue;
      lowering_.onDevice.insert(words.begin(), words.end());
      targets += words[0] == "end" ? -1 : words[0] == "begin" || words.size() == 2 ? 1 : 0;
    }
  }

  void declare(const OpenMpSyntax &syntax) {
    const OpenMpClause *argument = syntax.find("");
    if (!argument) return;
    if (syntax.name == "threadprivate")
      for (const Spellings &item : argument->items())
        if (!item.empty()) out_.threadPrivates.insert(item.back());
    if (const std::vector<Spellings> parts = argument->split(":");
        syntax.name == "declare reduction" && parts.size() == 3) {
      const OpenMpClause *initialiser = syntax.find("initializer");
      reductions_.emplace(joined(parts[0]),
                          std::pair(parts[2], initialiser ? initialiser->words : Spellings()));
    }
  }

  /// The tokens of the text, as if they had expanded from `anchor`.
  std::vector<Token> lex(const std::string &text, SourceLocation anchor) {
    clang::Lexer lexer({}, preprocessor_.getLangOpts(), text.data(), text.data(), text.data() + text.size());
    std::vector<Token> tokens;
    Token raw;
    for (lexer.LexFromRawLexer(raw); raw.isNot(tok::eof); lexer.LexFromRawLexer(raw)) {
      Token &token = tokens.emplace_back();
      token.startToken();
      token.setKind(raw.getKind());
      preprocessor_.CreateString({lexer.getBufferLocation() - raw.getLength(), raw.getLength()}, token,
                                 anchor, anchor);
      if (token.is(tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
    }
    return tokens;
  }

  /// Adds code after the last token of the source that was copied.
  void add(const std::string &text) {
    for (const Token &token : lex(text, anchor_)) {
      out_.generated.insert(out_.tokens.size());
      out_.tokens.push_back(token);
    }
  }

  void add(Pragma pragma) {
    add("0");
    out_.tokens.back().setKind(tok::unknown);
    out_.pragmas[out_.tokens.size() - 1] = std::move(pragma);
  }

  /// Adds a directive for the construct at `index`. The first of them has the place of its pragma.
  void addDirective(const std::string &text, size_t index, const OpenMpOrigin &origin, bool isFirst = true) {
    std::vector<Token> tokens = lex(text, anchor_);
    for (Token &token : tokens) token.setFlag(Token::DisableExpand);
    Pragma pragma = in_.pragmas.at(index);

    pragma.isHpdl = true;
    pragma.words.clear();
    pragma.syntax = parseDirective(preprocessor_, tokens, pragma.openMpLocation);
    if (pragma.syntax) pragma.syntax->record.openMp = origin;
    if (pragma.syntax && isFirst) pragma.syntax->record.location = pragma.openMpLocation;
    add(std::move(pragma));
  }

  void openBlock(OpenMpBlock kind) {
    out_.blocks[out_.tokens.size()] = kind;
    add("{");
  }

  void copyToken(size_t index) {
    const size_t place = out_.tokens.size();
    for (auto [at, end] = in_.annotations.equal_range(index); at != end; ++at)
      out_.annotations.emplace(place, at->second);
    if (in_.tokens[index].is(tok::unknown) && in_.pragmaAt(index))
      out_.pragmas[place] = in_.pragmas.at(index);
    out_.tokens.push_back(in_.tokens[index]);
    anchor_ = in_.tokens[index].getLocation();
  }

  /// What follows takes the place of the pragma.
  void drop(size_t index) {
    copyToken(index);
    Pragma &pragma = out_.pragmas.rbegin()->second;
    pragma.isHpdl = true;
    pragma.words.clear();
  }

  void keep(size_t index) {
    Pragma pragma = in_.pragmas.at(index);
    const OpenMpSyntax &syntax = constructs_.at(index);
    // No variable is `threadprivate` any more.
    if (syntax.is(Governs)) pragma.text = syntax.textWithout({"copyin", "copyprivate"});
    if (syntax.is(Governs) && pragma.text.find("default(none)") != std::string::npos)
      pragma.text = syntax.textWithout({"copyin", "copyprivate", "default"});
    add(std::move(pragma));
  }

  void copy(TokenRange range) {
    for (size_t i = range.first; i <= range.last; i++)
      if (in_.tokens[i].is(tok::unknown) && constructs_.contains(i))
        i = lower(i, constructs_.at(i));
      else if (divided_.contains(i))
        markDivided(i);
      else
        copyToken(i);
  }

  /// The loop's `for` stands in for a pragma, and is written again after the directive.
  void markDivided(size_t index) {
    const SourceLocation location = in_.tokens[index].getLocation();
    in_.tokens[index].setKind(tok::unknown);
    in_.pragmas[index] = {.introducer = location, .text = "hpdl ordered", .openMpLocation = location};
    drop(index);
    addDirective("ordered", index, {.team = team_, .fixesGroups = true, .size = "1"});
    add("for");
  }

  /// Returns the last token that it has dealt with.
  size_t lower(size_t index, const OpenMpSyntax &syntax) {
    if (syntax.is(Inert) || (syntax.is(Unknown) && !syntax.is(Governs))) {
      copyToken(index);
      return index;
    }
    if (!syntax.is(Governs)) {
      drop(index);
      if (syntax.is(Flush)) openBlock(OpenMpBlock::Flush), add("}");
      return index;
    }
    const TokenRange body = {index + 1, std::min(in_.endOfStatement(index + 1), in_.tokens.size() - 2)};
    if (const std::string culprit = unsupportedIn({index, body.last}); !culprit.empty())
      leaveAlone({index, body.last}, culprit);
    else if (syntax.is(Exclusive))
      lowerExclusive(index, syntax, body);
    else
      lowerStructured(index, syntax, body);
    return body.last;
  }

  /// What a construct means depends on those around it, so they are left alone together.
  std::string unsupportedIn(TokenRange range) {
    for (auto at = constructs_.lower_bound(range.first); at != constructs_.upper_bound(range.last); ++at) {
      if (at->second.is(Unknown)) return at->second.unknown;
      if (const OpenMpClause *map = at->second.find("defaultmap");
          map && map->text().starts_with("defaultmap(firstprivate"))
        return map->text();
      if (at->second.find("final") && routines_.contains("omp_in_final")) return "omp_in_final";
      // One thread runs all the teams of a league in turn.
      for (const char *query : {"omp_get_team_num", "omp_get_num_teams"})
        if (llvm::StringRef(at->second.name).contains("teams") && routines_.contains(query)) return query;
      const OpenMpCopies copies = copiesOf(at->first, at->second);
      if (!copies.unsupported.empty()) return copies.unsupported;
    }
    return "";
  }

  void leaveAlone(TokenRange range, const std::string &culprit) {
    drop(range.first);
    openBlock(OpenMpBlock::Kept);
    keep(range.first);
    for (size_t i = range.first; i <= range.last; i++) {
      const auto construct = constructs_.find(i);
      const OpenMpSyntax *syntax = construct == constructs_.end() ? nullptr : &construct->second;
      if (syntax && syntax->is(Worksharing | Sections))
        lowering_.kept.push_back({in_.pragmas.at(i).openMpLocation, culprit});
      if (i == range.first) continue;
      syntax ? drop(i) : copyToken(i);
      if (syntax && syntax->name != "threadprivate") keep(i);
    }
    add("}");
  }

  void lowerExclusive(size_t index, const OpenMpSyntax &syntax, TokenRange body) {
    const bool stays = threads_ && syntax.name != "ordered";
    drop(index);
    openBlock(stays ? OpenMpBlock::Locked : OpenMpBlock::Critical);
    if (stays) keep(index);
    copy(body);
    add("}");
  }

  size_t skipPragmas(size_t index) const {
    while (in_.pragmaAt(index)) index++;
    return index;
  }

  /// The variables of the construct's loops that are declared elsewhere.
  Spellings loopVariablesOf(size_t index, const OpenMpSyntax &syntax) const {
    unsigned depth = syntax.is(Worksharing);
    for (const char *name : {"collapse", "ordered"})
      if (const OpenMpClause *clause = syntax.find(name); clause && depth > 0)
        if (unsigned count = 0; llvm::to_integer(joined(clause->words), count))
          depth = std::max(depth, count);
    Spellings variables;
    for (size_t at = skipPragmas(index); depth > 0 && in_.tokens[at].is(tok::kw_for); depth--) {
      const size_t end = in_.closerOf(at + 1);
      if (end + 1 >= in_.tokens.size()) break;
      if (in_.tokens[at + 2].is(tok::identifier) && in_.tokens[at + 3].is(tok::equal))
        variables.push_back(preprocessor_.getSpelling(in_.tokens[at + 2]));
      for (at = skipPragmas(end + 1); in_.tokens[at].is(tok::l_brace);) at = skipPragmas(at + 1);
    }
    return variables;
  }

  OpenMpCopies copiesOf(size_t index, const OpenMpSyntax &syntax) const {
    static const OpenMpFindings none;
    const auto found = known_.find(index);
    return {syntax,
            loopVariablesOf(index, syntax),
            found == known_.end() ? none : found->second,
            reductions_,
            numberOf(index),
            preprocessor_.getLangOpts()};
  }

  size_t numberOf(size_t index) const { return std::distance(constructs_.begin(), constructs_.find(index)); }

  /// The clauses that are expressions are evaluated once, whether or not their values matter.
  std::string evaluate(size_t index, const OpenMpSyntax &syntax, OpenMpOrigin &origin) const {
    std::string text;
    Spellings conditions, counts;
    for (const OpenMpClause &clause : syntax.clauses) {
      if (!llvm::is_contained({"if", "num_threads", "num_teams", "thread_limit", "device", "grainsize",
                               "num_tasks", "final", "priority"},
                              clause.name))
        continue;
      const std::string name = "hpdl_clause" + std::to_string(numberOf(index)) + "_" +
                               std::to_string(&clause - &syntax.clauses[0]);
      const bool isCount = clause.name.starts_with("num_") || clause.name == "thread_limit";
      text += "const int " + name + " __attribute__((__unused__)) = (" + joined(clause.split(":").back()) +
              (isCount ? ") > 1 ? 1 : 0;" : ") ? 1 : 0;");
      if (isCount) counts.push_back(name);
      if (clause.name == "if" && syntax.is(Team | Task) && clause.modifier() != "target" &&
          clause.modifier() != "simd")
        conditions.push_back(name);
      if (clause.text() == "num_threads(1)") conditions.emplace_back("0");
    }
    origin.condition = llvm::join(conditions, " && ");
    origin.size = syntax.find("num_threads") ? "2"
                  : syntax.is(Team)          ? "hpdl_default_team()"
                                             : "hpdl_in_team()";
    if (!counts.empty()) origin.size = "(" + llvm::join(counts, " && ") + " ? " + origin.size + " : 1)";
    return text;
  }

  void lowerStructured(size_t index, const OpenMpSyntax &syntax, TokenRange body) {
    // An hpdl directive on the same loop has to follow the declarations.
    std::optional<Pragma> asserted;
    const auto isOnLoop = [&](size_t at) {
      const Pragma *pragma = in_.pragmaAt(at);
      return syntax.is(Worksharing | Simd) && pragma && pragma->syntax &&
             pragma->syntax->position == Syntax::BeforeLoop;
    };
    if (isOnLoop(index - 1)) {
      asserted = out_.pragmas.rbegin()->second;
      out_.pragmas.rbegin()->second.syntax.reset();
    } else if (isOnLoop(index + 1)) {
      asserted = in_.pragmas.at(index + 1);
      in_.pragmas.at(index + 1).syntax.reset();
    }
    drop(index);
    const std::optional<size_t> outerTeam = team_;
    const std::string outerCondition = condition_;
    const std::set<std::string> outerNamed = named_;
    for (const OpenMpClause &clause : syntax.clauses)
      if (llvm::is_contained({"lastprivate", "linear", "reduction"}, clause.name))
        for (const Spellings &item : clause.items())
          if (!item.empty()) named_.insert(item[0]);
    const size_t first = out_.tokens.size();
    if (syntax.is(Team | Target)) team_ = first;
    OpenMpOrigin origin = {.team = team_, .combined = syntax.is(Team)};
    const OpenMpCopies copies = copiesOf(index, syntax);
    std::string outer = evaluate(index, syntax, origin), ending;
    // What a task sets with OpenMP's routines ends with it, as for a region.
    const auto isSetter = [](llvm::StringRef routine) {
      return routine.starts_with("omp_set_") && !routine.ends_with("_lock");
    };
    if (syntax.is(Team | Target) || (syntax.is(Task) && llvm::any_of(routines_, isSetter))) {
      if (syntax.is(Target) && !syntax.is(Team)) origin.size = "0";
      const std::string name = "hpdl_team" + std::to_string(numberOf(index));
      outer += "const int " + name + " = hpdl_begin_team(" +
               (origin.condition.empty() ? origin.size : origin.condition + " ? " + origin.size + " : 0") +
               (llvm::StringRef(syntax.name).contains("parallel") ? ", 1);" : ", 0);");
      ending = "hpdl_end_team(" + name + ");";
      origin.size = "hpdl_in_team()";
    }
    const std::string directive = independent(index, syntax, outer);
    origin.fixesGroups = fixesGroups(syntax);
    origin.named = named_;
    outer += copies.outer;
    if (origin.condition.empty() && !syntax.is(Team)) origin.condition = condition_;
    if (syntax.is(Team)) condition_ = origin.condition;
    for (const auto &[type, variable] : copies.probes) lowering_.probes[type] = {index, variable};

    add("{" + outer + (copies.inner.empty() ? "" : "{" + copies.inner + copies.preparations));
    const size_t start = out_.tokens.size();
    if (asserted) {
      origin.asserted = true;
      if (syntax.is(Worksharing)) asserted->syntax->record.openMp = describeLoop(syntax, copies, origin);
      add(std::move(*asserted));
    } else if (syntax.is(Worksharing)) {
      addDirective(directive + copies.clauses, index, describeLoop(syntax, copies, origin));
    } else if (syntax.is(Simd)) {
      keep(index);
    }
    if (syntax.is(Sections) && in_.tokens[body.first].is(tok::l_brace))
      lowerSections(index, body, origin);
    else
      copy(body);
    if (syntax.is(Task | Target) || copiesByDefault(syntax))
      capture(syntax, {index, first, {start, out_.tokens.size() - 1}, syntax.is(Target), outerTeam, {}});
    add((copies.inner.empty() ? "" : copies.saves + "}") + copies.combinations + ending + "}");
    team_ = outerTeam;
    condition_ = outerCondition;
    named_ = outerNamed;
  }

  /// Whether a clause or a routine that hpdl does not follow may say which iterations one thread runs in a
  /// row.
  bool fixesGroups(const OpenMpSyntax &syntax) const {
    const OpenMpClause *schedule = syntax.find("schedule"), *teams = syntax.find("dist_schedule");
    const std::string kind = schedule ? joined(schedule->items()[0]) : "";
    return syntax.find("grainsize") || (teams && teams->items().size() > 1) ||
           (kind == "guided" && schedule->items().size() > 1) ||
           (kind == "runtime" && routines_.contains("omp_set_schedule")) ||
           routines_.contains("omp_set_max_active_levels") || routines_.contains("omp_set_num_teams");
  }

  /// Iterations may count on the size of the chunks, so a variable in `declarations` holds it.
  std::string independent(size_t index, const OpenMpSyntax &syntax, std::string &declarations) const {
    if (const OpenMpClause *ordered = syntax.find("ordered"); ordered && !ordered->words.empty())
      return "ordered";
    std::string text = "independent";
    if (const OpenMpClause *collapse = syntax.find("collapse")) text += " " + collapse->text();
    const OpenMpClause *schedule = syntax.find("schedule");
    if (!schedule) return text;
    const std::vector<Spellings> parts = schedule->items();
    const std::string kind = joined(parts[0]), name = "hpdl_size" + std::to_string(numberOf(index));
    const std::string chunk = parts.size() > 1 ? ", " + name : "";
    if (!chunk.empty())
      declarations +=
          "const long " + name + " __attribute__((__unused__)) = (long)(" + joined(parts[1]) + ");";
    // Plain `static` leaves the size of the blocks open, so they may follow the data.
    if (kind == "static" && !chunk.empty()) text += " schedule(cyclic" + chunk + ")";
    if (kind == "dynamic") text += " schedule(dynamic" + chunk + ")";
    if (kind == "guided") text += " schedule(dynamic)";
    return text;
  }

  static OpenMpOrigin describeLoop(const OpenMpSyntax &syntax, const OpenMpCopies &copies,
                                   OpenMpOrigin origin) {
    origin.ordered = syntax.find("ordered") != nullptr;
    origin.simd = syntax.is(Simd);
    origin.arrayReductions = copies.arrayReductions;
    for (const OpenMpClause &clause : syntax.clauses) {
      if (clause.name == "schedule") origin.threadClauses += " " + clause.text();
      if (llvm::is_contained({"safelen", "simdlen", "aligned"}, clause.name))
        origin.simdClauses += " " + clause.text();
    }
    return origin;
  }

  void lowerSections(size_t index, TokenRange block, const OpenMpOrigin &origin) {
    addDirective("tasks", index, origin);
    copyToken(block.first);
    for (size_t first = block.first + 1; first < block.last;) {
      if (const auto pragma = constructs_.find(first);
          pragma != constructs_.end() && pragma->second.is(Section))
        drop(first++);
      size_t next = first;
      while (next < block.last && !(constructs_.contains(next) && constructs_.at(next).is(Section)))
        next = in_.closerOf(next) + 1;
      addDirective("task", index, origin, false);
      add("{");
      if (next > first) copy({first, next - 1});
      add("}");
      first = next;
    }
    copyToken(block.last);
  }

  static bool copiesByDefault(const OpenMpSyntax &syntax) {
    const OpenMpClause *clause = syntax.find("default");
    return clause && llvm::StringRef(joined(clause->words)).ends_with("private");
  }

  void capture(const OpenMpSyntax &syntax, OpenMpLowering::Capture capture) {
    const bool isTarget = capture.isTarget;
    capture.isSplit = syntax.find("num_tasks") || syntax.find("grainsize");
    for (const OpenMpClause &clause : syntax.clauses) {
      const bool sharesAll = isTarget
                                 ? clause.name == "defaultmap" && llvm::is_contained(clause.words, "tofrom")
                                 : clause.text() == "default(shared)";
      capture.copiesOthers &= !sharesAll;
      if (llvm::is_contained({"map", "lastprivate", "linear", "reduction", "in_reduction"}, clause.name) ||
          (clause.name == "shared" && !isTarget))
        for (const Spellings &item : clause.items())
          // To map what a pointer leads to is not to map the pointer.
          if (clause.name == "map" ? item.size() == 1 : !item.empty()) capture.named.insert(item[0]);
    }
    if (copiesByDefault(syntax))
      capture.team.reset();
    else if (syntax.is(Task) && syntax.is(Team) && !isTarget)
      capture.copiesOthers = false;
    lowering_.captures.push_back(std::move(capture));
  }

  Source &in_;
  Source out_;
  clang::Preprocessor &preprocessor_;
  const OpenMpReview &known_;
  const bool threads_;
  std::map<size_t, OpenMpSyntax> constructs_;
  std::set<size_t> divided_;
  DeclaredReductions reductions_;
  /// Those of OpenMP that the program's own code names.
  std::set<llvm::StringRef> routines_;
  OpenMpLowering lowering_;
  SourceLocation anchor_;
  /// Of the enclosing `parallel`: where it starts, and what holds the value of its `if` clause.
  std::optional<size_t> team_;
  std::string condition_;
  /// As OpenMpOrigin::named.
  std::set<std::string> named_;
};

} // namespace

OpenMpLowering lowerOpenMp(Source &source, clang::Preprocessor &preprocessor, const OpenMpReview &known,
                           bool threads) {
  return Lowerer(source, preprocessor, known, threads).run();
}

} // namespace hpdlc
