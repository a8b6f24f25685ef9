#include "directives/Markers.h"

#include "basic/Diagnostics.h"

#include <clang/Lex/Preprocessor.h>

namespace hpdlc {
namespace {

using clang::SourceLocation;
using clang::Token;
namespace tok = clang::tok;

constexpr tok::TokenKind declarationStarts[] = {
    tok::kw_auto,      tok::kw_bool,     tok::kw__Bool,    tok::kw_char,   tok::kw_class,  tok::kw_const,
    tok::kw_constexpr, tok::kw_double,   tok::kw_enum,     tok::kw_extern, tok::kw_float,  tok::kw_int,
    tok::kw_long,      tok::kw_register, tok::kw_short,    tok::kw_signed, tok::kw_static, tok::kw_struct,
    tok::kw_typedef,   tok::kw_union,    tok::kw_unsigned, tok::kw_using,  tok::kw_void,   tok::kw_volatile};

/// Words of other tools' pragmas that need a loop directly after them.
constexpr llvm::StringLiteral loopWords[] = {"for",        "simd",  "loop",  "taskloop",
                                             "distribute", "ivdep", "unroll"};

class MarkerWriter {
public:
  MarkerWriter(const Source &source, const std::set<size_t> &dropped, clang::Preprocessor &preprocessor)
      : source(source), dropped(dropped), preprocessor(preprocessor) {}

  std::vector<Token> write() {
    stream.reserve(source.tokens.size());
    auto annotation = source.annotations.begin();
    for (size_t i = 0; i < source.tokens.size(); i++) {
      for (; annotation != source.annotations.end() && annotation->first == i; ++annotation)
        stream.push_back(annotation->second);
      const Token &token = source.tokens[i];
      if (const Pragma *pragma = token.is(tok::unknown) ? source.pragmaAt(i) : nullptr) {
        if (pragma->syntax) directive(i, *pragma);
        continue;
      }
      if (token.is(tok::l_brace)) depth++;
      if (token.isOneOf(tok::r_brace, tok::eof)) endBlock();
      stream.push_back(token);
      if (const auto proxy = proxies.find(i); proxy != proxies.end()) proxyMarker(proxy->second);
      if (const Pragma *pragma = loopBodies.lookup(i)) marker(*pragma->syntax, pragma->introducer, true);
    }
    // The parser looks ahead, and nothing lies behind this stream.
    stream.insert(stream.end(), 8, source.tokens.back());
    return std::move(stream);
  }

private:
  struct OpenRegion {
    size_t index;
    int depth;
  };

  /// The tokens of a `proxy`, and of the name that it governs.
  struct ProxiedName {
    size_t pragma, name;
  };

  bool fail(const Syntax &syntax, const std::string &problem) {
    reportError(preprocessor.getDiagnostics(), syntax.record.location, "'" + syntax.name + "' " + problem);
    return false;
  }

  void add(SourceLocation location, std::initializer_list<tok::TokenKind> kinds) {
    for (const tok::TokenKind kind : kinds) {
      Token &token = stream.emplace_back();
      token.startToken();
      token.setKind(kind);
      token.setLocation(location);
      token.setLength(1);
      if (kind == tok::numeric_constant) token.setLiteralData("0");
      if (const char *word = tok::getKeywordSpelling(kind))
        token.setIdentifierInfo(preprocessor.getIdentifierInfo(word));
    }
  }

  void marker(const Syntax &syntax, SourceLocation location, bool inLoop) {
    add(location, {tok::kw_if, tok::l_paren, tok::numeric_constant, tok::r_paren, tok::l_brace});
    for (const Operand &operand : syntax.operands) {
      if (operand.inLoop != inLoop) continue;
      if (operand.type != Operand::Object) add(operand.tokens.front().getLocation(), {tok::plus});
      add(operand.tokens.front().getLocation(), {tok::l_paren});
      llvm::append_range(stream, operand.tokens);
      add(operand.tokens.back().getLocation(), {tok::r_paren, tok::semi});
    }
    add(location, {tok::r_brace, tok::kw_else});
  }

  void endBlock() {
    for (; !regions.empty() && regions.back().depth >= depth; regions.pop_back())
      fail(*source.pragmaAt(regions.back().index)->syntax, "has no 'single end' in the same block");
    depth--;
  }

  /// Another compiler ignores the pragma, so it must not take the place of a statement that something
  /// governs.
  bool standsInBlock(size_t index, const Syntax &syntax) {
    const size_t previous = source.includeForeignPragmas(index) - 1;
    const Pragma *pragma = source.pragmaAt(previous);
    const bool governed = pragma ? pragma->syntax && pragma->syntax->position == Syntax::BeforeStatement
                                 : source.tokens[previous].isOneOf(tok::r_paren, tok::kw_else, tok::kw_do);
    return !governed || fail(syntax, "cannot be the body of another statement; add braces");
  }

  bool precedesStatement(size_t index, const Syntax &syntax) {
    const size_t next = source.skipForeignPragmas(index + 1);
    const Token &token = source.tokens[next];
    if (llvm::is_contained(declarationStarts, token.getKind()))
      return fail(syntax, "must be followed by a statement, not a declaration");
    return !token.isOneOf(tok::r_brace, tok::kw_else, tok::kw_case, tok::kw_default, tok::eof) ||
           fail(syntax, "must be followed by a statement");
  }

  bool leavesLoopPragmasAlone(size_t index, const Syntax &syntax) {
    for (size_t i = source.includeForeignPragmas(index); i < index; i++)
      for (const std::string &word : source.pragmaAt(i)->words)
        if (llvm::is_contained(loopWords, word))
          return fail(syntax, "must come before '#pragma " + source.pragmaAt(i)->text + "'");
    return true;
  }

  /// How many loops `collapse` names. Only Sema can evaluate more than a literal: then, as many as there are.
  unsigned collapsedLoops(const Syntax &syntax) const {
    for (const Operand &operand : syntax.operands) {
      if (operand.type != Operand::Collapse) continue;
      unsigned count = 0;
      const bool isLiteral =
          operand.tokens.size() == 1 &&
          !llvm::StringRef(preprocessor.getSpelling(operand.tokens[0])).getAsInteger(0, count);
      return isLiteral ? count : UINT_MAX;
    }
    return 1;
  }

  bool precedesLoop(size_t index, const Pragma &pragma) {
    const Syntax &syntax = *pragma.syntax;
    size_t loop = index + 1;
    while (source.pragmaAt(loop) && !source.pragmaAt(loop)->syntax) loop++;
    if (source.tokens[loop].isNot(tok::kw_for)) return fail(syntax, "must be followed by a 'for' loop");
    size_t headerEnd = source.closerOf(loop + 1);
    for (unsigned left = collapsedLoops(syntax); left > 1 && source.tokens[headerEnd].is(tok::r_paren);
         left--) {
      loop = source.skipForeignPragmas(headerEnd + 1);
      while (source.tokens[loop].is(tok::l_brace)) loop = source.skipForeignPragmas(loop + 1);
      if (source.tokens[loop].isNot(tok::kw_for)) break;
      headerEnd = source.closerOf(loop + 1);
    }
    if (llvm::any_of(syntax.operands, [](const Operand &operand) { return operand.inLoop; }))
      loopBodies[headerEnd] = &pragma;
    return true;
  }

  /// Whether the innermost braces around the token, if any, are those of a namespace or of `extern "C"`.
  bool isAtNamespaceScope(size_t index) const {
    for (int closed = 0; index > 0 && closed >= 0;) {
      const Token &token = source.tokens[--index];
      closed += token.is(tok::r_brace) - token.is(tok::l_brace);
    }
    if (index == 0 || source.tokens[index - 1].is(tok::string_literal)) return true;
    while (index > 0 && !source.tokens[index - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace))
      if (source.tokens[--index].is(tok::kw_namespace)) return true;
    return false;
  }

  void findProxied(size_t index, const Syntax &syntax) {
    size_t name = 0, i = index + 1;
    for (; !source.tokens[i].isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::kw_template, tok::eof);
         i = std::min(source.closerOf(i) + 1, source.tokens.size() - 1))
      if (!name && source.tokens[i].is(tok::identifier) && source.tokens[i + 1].is(tok::l_paren)) name = i;
    if (name && source.tokens[i].isOneOf(tok::semi, tok::l_brace) && isAtNamespaceScope(index))
      proxies[source.closerOf(i)] = {index, name};
    else
      fail(syntax, "must be followed by the declaration of a function that is not a template, outside any "
                   "class or function");
  }

  void proxyMarker(ProxiedName proxied) {
    const Syntax &syntax = *source.pragmaAt(proxied.pragma)->syntax;
    const SourceLocation name = source.tokens[proxied.name].getLocation();
    add(name, {tok::kw_static, tok::kw_void, tok::identifier});
    stream.back().setIdentifierInfo(
        preprocessor.getIdentifierInfo("hpdl_proxy" + std::to_string(proxied.pragma)));
    for (size_t i = proxied.name + 1, last = source.closerOf(i); i <= last; i++)
      stream.push_back(source.tokens[i]);
    add(name, {tok::l_brace});
    marker(syntax, syntax.record.location, false);
    add(name, {tok::semi, tok::r_brace});
  }

  void directive(size_t index, const Pragma &pragma) {
    const Syntax &syntax = *pragma.syntax;
    const SourceLocation location = syntax.record.location;
    if (syntax.record.kind == Directive::Proxy) return findProxied(index, syntax);
    if (depth <= 0) {
      fail(syntax, "must stand among the statements of a function");
      return;
    }
    if (!leavesLoopPragmasAlone(index, syntax)) return;
    switch (syntax.position) {
    case Syntax::Standalone:
      if (!standsInBlock(index, syntax)) return;
      marker(syntax, location, false);
      add(location, {tok::semi});
      return;
    case Syntax::BeforeLoop:
      if (precedesLoop(index, pragma)) marker(syntax, location, false);
      return;
    case Syntax::BeforeStatement:
      if (precedesStatement(index, syntax)) marker(syntax, location, false);
      return;
    case Syntax::Begin:
      regions.push_back({index, depth});
      if (!standsInBlock(index, syntax) || dropped.contains(index)) return;
      marker(syntax, location, false);
      add(location, {tok::l_brace});
      return;
    case Syntax::End:
      if (regions.empty() || regions.back().depth != depth) {
        fail(syntax, "has no 'single begin' in the same block");
        return;
      }
      if (standsInBlock(index, syntax) && !dropped.contains(regions.back().index))
        add(location, {tok::r_brace});
      regions.pop_back();
      return;
    }
  }

  const Source &source;
  const std::set<size_t> &dropped;
  clang::Preprocessor &preprocessor;
  std::vector<Token> stream;
  int depth = 0;
  std::vector<OpenRegion> regions;
  /// The directives that have a marker to follow the `)` of a loop's header, by its index.
  llvm::DenseMap<size_t, const Pragma *> loopBodies;
  /// By the last token of the declaration.
  std::map<size_t, ProxiedName> proxies;
};

} // namespace

std::vector<Token> insertMarkers(const Source &source, const std::set<size_t> &dropped,
                                 clang::Preprocessor &preprocessor) {
  return MarkerWriter(source, dropped, preprocessor).write();
}

} // namespace hpdlc
