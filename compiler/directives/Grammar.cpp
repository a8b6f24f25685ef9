#include "directives/Grammar.h"

#include "basic/Diagnostics.h"

#include <clang/Lex/Preprocessor.h>

namespace hpdlc {
namespace {

using clang::SourceLocation;
using clang::Token;
namespace tok = clang::tok;
using Tokens = llvm::ArrayRef<Token>;

int nesting(const Token &token) {
  if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) return 1;
  return token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) ? -1 : 0;
}

/// Cuts at each separator that is outside brackets and is not the colon of a `?:`.
std::vector<Tokens> split(Tokens tokens, tok::TokenKind separator) {
  std::vector<Tokens> parts;
  size_t start = 0;
  int depth = 0, questions = 0;
  for (size_t i = 0; i < tokens.size(); i++) {
    depth += nesting(tokens[i]);
    if (depth != 0) continue;
    if (tokens[i].is(tok::question)) {
      questions++;
    } else if (questions > 0) {
      questions -= tokens[i].is(tok::colon);
    } else if (tokens[i].is(separator)) {
      parts.push_back(tokens.slice(start, i - start));
      start = i + 1;
    }
  }
  parts.push_back(tokens.drop_front(start));
  return parts;
}

/// If `tokens` ends with `closer`, removes that bracketed group and gives what is inside it.
std::optional<Tokens> takeLastGroup(Tokens &tokens, tok::TokenKind closer) {
  if (tokens.empty() || tokens.back().isNot(closer)) return std::nullopt;
  int depth = 0;
  for (size_t i = tokens.size(); i-- > 0;) {
    depth += nesting(tokens[i]);
    if (depth != 0) continue;
    const Tokens inside = tokens.slice(i + 1).drop_back();
    tokens = tokens.take_front(i);
    return inside;
  }
  return std::nullopt;
}

/// The same for the parentheses at the start.
std::optional<Tokens> takeFirstGroup(Tokens &tokens) {
  if (tokens.empty() || tokens.front().isNot(tok::l_paren)) return std::nullopt;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); i++) {
    depth += nesting(tokens[i]);
    if (depth != 0) continue;
    const Tokens inside = tokens.slice(1, i - 1);
    tokens = tokens.drop_front(i + 1);
    return inside;
  }
  return std::nullopt;
}

std::vector<Tokens> takeSubscripts(Tokens &tokens) {
  std::vector<Tokens> subscripts;
  while (const auto inside = takeLastGroup(tokens, tok::r_square))
    subscripts.insert(subscripts.begin(), *inside);
  return subscripts;
}

template <class Value> struct Keyword {
  const char *name;
  Value value;
};

constexpr Keyword<Format::Kind> formats[] = {
    {"block", Format::Block}, {"cyclic", Format::Cyclic}, {"*", Format::Whole}};

constexpr Keyword<Directive::Schedule> schedules[] = {
    {"static", Directive::Static}, {"cyclic", Directive::Cyclic}, {"dynamic", Directive::Dynamic}};

constexpr Keyword<Reduction::Operator> operators[] = {
    {"+", Reduction::Sum},   {"*", Reduction::Product}, {"min", Reduction::Min},
    {"max", Reduction::Max}, {"&", Reduction::And},     {"|", Reduction::Or},
    {"^", Reduction::Xor},   {"&&", Reduction::All},    {"||", Reduction::Any}};

/// Each rule returns false once it has reported an error.
class Grammar {
public:
  explicit Grammar(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  bool directive(Tokens tokens, SourceLocation hpdl);
  Syntax syntax;

private:
  using Rule = bool (Grammar::*)(Tokens);
  using SectionSlot = std::function<Section &(Directive &)>;
  struct Clause {
    const char *name;
    Rule rule;
    bool repeats;
  };

  bool fail(SourceLocation location, const std::string &message) {
    reportError(preprocessor.getDiagnostics(), location, message);
    return false;
  }

  SourceLocation startOf(Tokens tokens) const { return tokens.empty() ? context : tokens[0].getLocation(); }

  bool nothingLeft(Tokens tokens) {
    return tokens.empty() ||
           fail(startOf(tokens), "unexpected '" + preprocessor.getSpelling(tokens[0]) + "'");
  }

  /// Takes the first token, which must name a row of the table.
  template <class Row, size_t size>
  const Row *keyword(Tokens &tokens, const Row (&table)[size], const std::string &what) {
    const std::string written = tokens.empty() ? "" : preprocessor.getSpelling(tokens[0]);
    const std::string word = llvm::StringRef(written).lower();
    const Row *nearest = nullptr;
    size_t least = word.size() / 3 + 1;
    std::string choices;
    for (const Row &row : table) {
      if (word == row.name) {
        context = tokens[0].getLocation();
        tokens = tokens.drop_front();
        return &row;
      }
      if (const size_t distance = llvm::StringRef(word).edit_distance(row.name); distance < least) {
        least = distance;
        nearest = &row;
      }
      choices += std::string(&row == table              ? "'"
                             : &row == table + size - 1 ? " or '"
                                                        : ", '") +
                 row.name + "'";
    }
    const std::string problem = tokens.empty() ? "missing " + what : "unknown " + what + " '" + written + "'";
    if (nearest)
      reportError(preprocessor.getDiagnostics(), startOf(tokens),
                  problem + "; did you mean '" + nearest->name + "'?")
          << clang::FixItHint::CreateReplacement(startOf(tokens), nearest->name);
    else
      fail(startOf(tokens), problem + "; expected " + choices);
    return nullptr;
  }

  bool balanced(Tokens tokens) {
    std::vector<const Token *> open;
    for (const Token &token : tokens) {
      if (nesting(token) > 0) open.push_back(&token);
      if (token.is(tok::semi) && open.empty()) return nothingLeft(token);
      if (nesting(token) >= 0) continue;
      // Each closing bracket follows its opening one in Clang's list of tokens.
      if (open.empty() || open.back()->getKind() + 1 != token.getKind()) return nothingLeft(token);
      open.pop_back();
    }
    return open.empty() || fail(open.back()->getLocation(),
                                "this '" + preprocessor.getSpelling(*open.back()) + "' is not closed");
  }

  std::vector<Token> expand(Tokens tokens) {
    auto stream = std::make_unique<Token[]>(tokens.size() + 1);
    llvm::copy(tokens, stream.get());
    Token &last = stream[tokens.size()];
    last.startToken();
    last.setKind(tok::eof);
    last.setLocation(context);
    preprocessor.EnterTokenStream(std::move(stream), tokens.size() + 1, false, false);
    std::vector<Token> expanded;
    Token token;
    for (preprocessor.Lex(token); token.isNot(tok::eof); preprocessor.Lex(token)) expanded.push_back(token);
    return expanded;
  }

  bool operand(Tokens tokens, Operand::Type type, decltype(Operand::slot) slot, bool inLoop = false) {
    if (tokens.empty())
      return fail(context, type == Operand::Object ? "expected a variable" : "expected an integer");
    if (const auto parts = split(tokens, tok::comma); parts.size() > 1)
      return nothingLeft(tokens.drop_front(parts[0].size()));
    syntax.operands.push_back({type, inLoop, tokens.vec(), std::move(slot)});
    return balanced(tokens);
  }

  // section = expression { "[" [start] ":" [length] "]" | "[" index "]" }
  bool section(Tokens tokens, const SectionSlot &slot, bool inLoop) {
    const std::vector<Tokens> subscripts = takeSubscripts(tokens);
    if (!operand(tokens, Operand::Object, [=](Directive &d) -> auto & { return slot(d).base; }, inLoop))
      return false;
    for (size_t i = 0; i < subscripts.size(); i++) {
      const std::vector<Tokens> parts = split(subscripts[i], tok::colon);
      if (parts.size() > 2) return fail(startOf(parts[2]), "a section is '[start:length]', with no stride");
      const bool plain = parts.size() == 1;
      slot(syntax.record).ranges.push_back({nullptr, nullptr, plain});
      const auto start = [=](Directive &d) -> auto & { return slot(d).ranges[i].start; };
      const auto length = [=](Directive &d) -> auto & { return slot(d).ranges[i].length; };
      if ((plain || !parts[0].empty()) && !operand(parts[0], Operand::Integer, start, inLoop)) return false;
      if (!plain && !parts[1].empty() && !operand(parts[1], Operand::Integer, length, inLoop)) return false;
    }
    return true;
  }

  // sections = section { "," section }
  bool sections(Tokens tokens, bool inLoop, const std::function<SectionSlot()> &add) {
    const std::vector<Token> expanded = expand(tokens);
    return llvm::all_of(split(expanded, tok::comma),
                        [&](Tokens item) { return section(item, add(), inLoop); });
  }

  // reduction = operator ":" sections
  bool reduction(Tokens tokens) {
    const auto *op = keyword(tokens, operators, "reduction operator");
    if (!op) return false;
    if (tokens.empty() || tokens[0].isNot(tok::colon))
      return fail(startOf(tokens), "expected ':' after the operator");
    return sections(tokens.drop_front(), false, [&] {
      syntax.record.reductions.push_back({op->value, {}});
      return [i = syntax.record.reductions.size() - 1](Directive &d) -> auto & {
        return d.reductions[i].target;
      };
    });
  }

  // private = sections
  bool privates(Tokens tokens) {
    return sections(tokens, false, [&] {
      syntax.record.privates.emplace_back();
      return [i = syntax.record.privates.size() - 1](Directive &d) -> auto & { return d.privates[i]; };
    });
  }

  // reads, writes = [ sections ]
  template <std::optional<std::vector<Section>> Directive::*member> bool accesses(Tokens tokens) {
    auto &list = syntax.record.*member;
    if (!list) list.emplace();
    return tokens.empty() || sections(tokens, syntax.position == Syntax::BeforeLoop, [&] {
             list->emplace_back();
             return [i = list->size() - 1](Directive &d) -> auto & { return (*(d.*member))[i]; };
           });
  }

  // collapse = constant
  bool collapse(Tokens tokens) { return operand(expand(tokens), Operand::Collapse, nullptr); }

  // schedule = "static" | ( "cyclic" | "dynamic" ) [ "," integer ]
  bool schedule(Tokens tokens) {
    const auto *kind = keyword(tokens, schedules, "schedule");
    if (!kind) return false;
    syntax.record.schedule = kind->value;
    if (tokens.empty() || tokens[0].isNot(tok::comma)) return nothingLeft(tokens);
    if (kind->value == Directive::Static)
      return fail(startOf(tokens),
                  "'static' takes no chunk size; use 'schedule(cyclic, k)' to deal out chunks");
    return operand(expand(tokens.drop_front()), Operand::Integer,
                   [](Directive &d) -> auto & { return d.chunk; });
  }

  // clauses = { name "(" ... ")" [ "," ] }
  template <size_t size> bool clauses(Tokens tokens, const Clause (&table)[size]) {
    std::vector<const Clause *> seen;
    while (!tokens.empty()) {
      const Clause *clause = keyword(tokens, table, "clause");
      if (!clause) return false;
      const std::string name = clause->name;
      if (!clause->repeats && llvm::is_contained(seen, clause))
        return fail(context, "'" + name + "' is given twice");
      seen.push_back(clause);
      const auto inside = takeFirstGroup(tokens);
      if (!inside) return fail(context, "expected '(' after '" + name + "'");
      if (!(this->*clause->rule)(*inside)) return false;
      if (tokens.size() > 1 && tokens[0].is(tok::comma)) tokens = tokens.drop_front();
    }
    return true;
  }

  // format = "block" | "cyclic" [ "(" integer ")" ] | "*"
  bool format(Tokens tokens, size_t array) {
    const auto *kind = keyword(tokens, formats, "format");
    if (!kind) return false;
    std::vector<Format> &list = syntax.record.arrays[array].formats;
    list.push_back({kind->value, nullptr, context});
    const auto chunk = kind->value == Format::Cyclic ? takeFirstGroup(tokens) : std::nullopt;
    const auto slot = [array, i = list.size() - 1](Directive &d) -> auto & {
      return d.arrays[array].formats[i].chunk;
    };
    return (!chunk || operand(expand(*chunk), Operand::Integer, slot)) && nothingLeft(tokens);
  }

  // array = expression { "[" integer "]" } "(" format { "," format } ")"
  bool array(Tokens tokens) {
    context = startOf(tokens);
    const auto list = takeLastGroup(tokens, tok::r_paren);
    if (!list || tokens.empty())
      return fail(context, "expected an array and its formats, as in 'a(block, *)'");
    const std::vector<Token> expanded = expand(tokens);
    Tokens name = expanded;
    const std::vector<Tokens> shape = takeSubscripts(name);
    const size_t index = syntax.record.arrays.size();
    syntax.record.arrays.emplace_back().shape.resize(shape.size());
    if (!operand(name, Operand::Object, [=](Directive &d) -> auto & { return d.arrays[index].array; }))
      return false;
    for (size_t i = 0; i < shape.size(); i++)
      if (!operand(shape[i], Operand::Integer,
                   [=](Directive &d) -> auto & { return d.arrays[index].shape[i]; }))
        return false;
    return llvm::all_of(split(*list, tok::comma), [&](Tokens item) { return format(item, index); });
  }

  // decompose = array { "," array }
  bool decompose(Tokens tokens) {
    syntax.record.kind = Directive::Decompose;
    return llvm::all_of(split(tokens, tok::comma), [&](Tokens item) { return array(item); });
  }

  // independent = clauses
  bool independent(Tokens tokens) {
    static constexpr Clause table[] = {{"reduction", &Grammar::reduction, true},
                                       {"private", &Grammar::privates, true},
                                       {"collapse", &Grammar::collapse, false},
                                       {"schedule", &Grammar::schedule, false},
                                       {"reads", &Grammar::accesses<&Directive::reads>, true},
                                       {"writes", &Grammar::accesses<&Directive::writes>, true}};
    syntax.record.kind = Directive::Independent;
    syntax.position = Syntax::BeforeLoop;
    return clauses(tokens, table);
  }

  // ordered = clauses
  bool ordered(Tokens tokens) {
    static constexpr Clause table[] = {{"reduction", &Grammar::reduction, true},
                                       {"private", &Grammar::privates, true},
                                       {"reads", &Grammar::accesses<&Directive::reads>, true},
                                       {"writes", &Grammar::accesses<&Directive::writes>, true}};
    syntax.record.kind = Directive::Independent;
    syntax.record.ordered = true;
    syntax.position = Syntax::BeforeLoop;
    return clauses(tokens, table);
  }

  // every = integer
  bool every(Tokens tokens) {
    return operand(expand(tokens), Operand::Integer, [](Directive &d) -> auto & { return d.every; });
  }

  // checkpoint = clauses
  bool checkpoint(Tokens tokens) {
    static constexpr Clause table[] = {{"every", &Grammar::every, false},
                                       {"keep", &Grammar::accesses<&Directive::keep>, true}};
    syntax.record.kind = Directive::Checkpoint;
    return clauses(tokens, table);
  }

  bool readsAndWrites(Tokens tokens) {
    static constexpr Clause table[] = {{"reads", &Grammar::accesses<&Directive::reads>, true},
                                       {"writes", &Grammar::accesses<&Directive::writes>, true}};
    return clauses(tokens, table);
  }

  // proxy = clauses
  bool proxy(Tokens tokens) {
    syntax.record.kind = Directive::Proxy;
    return readsAndWrites(tokens);
  }

  // remote = clauses
  bool remote(Tokens tokens) {
    static constexpr Clause table[] = {{"reads", &Grammar::accesses<&Directive::reads>, true},
                                       {"writes", &Grammar::accesses<&Directive::writes>, true},
                                       {"keep", &Grammar::keepsNothing, false}};
    syntax.record.kind = Directive::Proxy;
    syntax.record.remote = true;
    return clauses(tokens, table);
  }

  bool keepsNothing(Tokens tokens) {
    syntax.record.keep.emplace();
    return nothingLeft(tokens);
  }

  bool local(Tokens tokens) {
    syntax.record.kind = Directive::Local;
    syntax.position = Syntax::BeforeStatement;
    return nothingLeft(tokens);
  }

  // tasks = nothing
  bool tasks(Tokens tokens) {
    syntax.record.kind = Directive::Tasks;
    syntax.position = Syntax::BeforeStatement;
    return nothingLeft(tokens);
  }

  // task = clauses
  bool task(Tokens tokens) {
    syntax.record.kind = Directive::Task;
    syntax.position = Syntax::BeforeStatement;
    return readsAndWrites(tokens);
  }

  // single = [ "begin" ] clauses | "end"
  bool single(Tokens tokens) {
    static constexpr Clause table[] = {{"writes", &Grammar::accesses<&Directive::writes>, true}};
    static constexpr Keyword<Syntax::Position> ends[] = {{"begin", Syntax::Begin}, {"end", Syntax::End}};
    syntax.record.kind = Directive::Single;
    syntax.position = Syntax::BeforeStatement;
    const bool startsWithClause = tokens.size() > 1 && tokens[1].is(tok::l_paren);
    if (!tokens.empty() && !startsWithClause) {
      const auto *end = keyword(tokens, ends, "form of 'single'");
      if (!end) return false;
      syntax.position = end->value;
      syntax.name += std::string(" ") + end->name;
    }
    return syntax.position == Syntax::End ? nothingLeft(tokens) : clauses(tokens, table);
  }

  clang::Preprocessor &preprocessor;
  /// The latest keyword or array, which is blamed for what is missing.
  SourceLocation context;
};

// directive = name ...
bool Grammar::directive(Tokens tokens, SourceLocation hpdl) {
  static constexpr Keyword<Rule> table[] = {
      {"decompose", &Grammar::decompose}, {"independent", &Grammar::independent},
      {"single", &Grammar::single},       {"tasks", &Grammar::tasks},
      {"task", &Grammar::task},           {"proxy", &Grammar::proxy},
      {"local", &Grammar::local},         {"checkpoint", &Grammar::checkpoint},
      {"ordered", &Grammar::ordered},     {"remote", &Grammar::remote}};
  context = hpdl;
  const SourceLocation last = tokens.empty() ? hpdl : tokens.back().getLocation();
  const auto *row = keyword(tokens, table, "directive");
  if (!row) return false;
  syntax.name = row->name;
  syntax.record.location = context;
  syntax.record.end = last.isFileID() ? preprocessor.getLocForEndOfToken(last) : last;
  return balanced(tokens) && (this->*row->value)(tokens);
}

} // namespace

std::optional<Syntax> parseDirective(clang::Preprocessor &preprocessor, const Token &hpdl) {
  std::vector<Token> tokens;
  Token token;
  for (preprocessor.LexUnexpandedToken(token); token.isNot(tok::eod); preprocessor.LexUnexpandedToken(token))
    tokens.push_back(token);
  return parseDirective(preprocessor, tokens, hpdl.getLocation());
}

std::optional<Syntax> parseDirective(clang::Preprocessor &preprocessor, Tokens tokens, SourceLocation hpdl) {
  Grammar grammar(preprocessor);
  if (!grammar.directive(tokens, hpdl)) return std::nullopt;
  return std::move(grammar.syntax);
}

} // namespace hpdlc
