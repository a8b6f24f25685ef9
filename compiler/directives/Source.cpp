#include "directives/Source.h"

#include <clang/Lex/Preprocessor.h>

namespace hpdlc {
namespace {

using clang::SourceLocation;
using clang::Token;
namespace tok = clang::tok;

class Recorder : public clang::PPCallbacks {
public:
  Recorder(clang::Preprocessor &preprocessor, Source &source) : preprocessor(preprocessor), source(source) {}

  void PragmaDirective(SourceLocation introducer, clang::PragmaIntroducerKind kind) override {
    // Microsoft's `__pragma` has no lexer. The other forms have one, which stands at the pragma's first word.
    auto *lexer = static_cast<clang::Lexer *>(preprocessor.getCurrentLexer());
    if (!lexer) return;
    Pragma &pragma = source.pragmas[source.tokens.size()];
    pragma.introducer = introducer;
    const char *end = readWords(*lexer, pragma);

    Token token;
    token.startToken();
    token.setLocation(kind == clang::PIK_HashPragma ? introducer : lexer->getSourceLocation());
    if (kind == clang::PIK_HashPragma)
      token.setLength(end - preprocessor.getSourceManager().getCharacterData(introducer));
    source.tokens.push_back(token);
  }

  void InclusionDirective(SourceLocation hash, const Token & /*keyword*/, llvm::StringRef name, bool angled,
                          clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                          llvm::StringRef /*searchPath*/, llvm::StringRef /*relativePath*/,
                          const clang::Module * /*module*/, bool /*imported*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/) override {
    source.inclusions.push_back({hash, name.str(), angled, file, {}});
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                        SourceLocation /*location*/) override {
    if (reason == LexedFileChangeReason::EnterFile && !source.inclusions.empty())
      source.inclusions.back().entered = file;
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation /*endif*/) override {
    source.skipped.push_back(range);
  }

private:
  /// Returns the end of the last word.
  const char *readWords(const clang::Lexer &lexer, Pragma &pragma) const {
    const char *end = lexer.getBufferLocation();
    clang::Lexer raw({}, preprocessor.getLangOpts(), lexer.getBuffer().begin(), end, lexer.getBuffer().end());
    raw.setParsingPreprocessorDirective(true);
    Token token;
    for (raw.LexFromRawLexer(token); !token.isOneOf(tok::eod, tok::eof); raw.LexFromRawLexer(token)) {
      end = raw.getBufferLocation();
      std::string &word = pragma.words.emplace_back();
      for (const char *next = end - token.getLength(); next < end;) {
        const auto character = clang::Lexer::getCharAndSizeNoWarn(next, preprocessor.getLangOpts());
        word += character.Char;
        next += character.Size;
      }
      pragma.text += (token.hasLeadingSpace() && !pragma.text.empty() ? " " : "") + word;
    }
    return end;
  }

  clang::Preprocessor &preprocessor;
  Source &source;
};

/// A handler without a name gets every pragma that Clang does not know, and so `hpdl` in any case.
class Handler : public clang::PragmaHandler {
public:
  explicit Handler(Source &source) : source(source) {}

  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer /*introducer*/,
                    Token &first) override {
    if (first.isNot(tok::identifier) || !first.getIdentifierInfo()->getName().equals_insensitive("hpdl"))
      return;
    if (source.pragmas.empty()) return;
    Pragma &pragma = source.pragmas.rbegin()->second;
    pragma.isHpdl = true;
    pragma.syntax = parseDirective(preprocessor, first);
  }

private:
  Source &source;
};

class OpenMpHandler : public clang::PragmaHandler {
public:
  explicit OpenMpHandler(Source &source) : PragmaHandler("omp"), source(source) {}

  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer /*introducer*/,
                    Token &first) override {
    if (source.pragmas.empty()) return;
    Pragma &pragma = source.pragmas.rbegin()->second;
    // A library's own regions are left to the underlying compiler.
    const clang::SourceManager &files = preprocessor.getSourceManager();
    if (files.isInSystemHeader(files.getExpansionLoc(pragma.introducer))) return;
    pragma.openMpLocation = first.getLocation();
    Token token;
    for (preprocessor.Lex(token); token.isNot(tok::eod); preprocessor.Lex(token))
      pragma.openMp.push_back(preprocessor.getSpelling(token));
  }

private:
  Source &source;
};

} // namespace

bool Source::hasDirectives() const {
  return isLowered || llvm::any_of(pragmas, [](const auto &entry) { return entry.second.isHpdl; });
}

void Source::makeIndices() {
  indices.reserve(tokens.size());
  for (size_t i = 0; i < tokens.size(); i++) indices[tokens[i].getLocation()] = i;
  for (const auto &[index, pragma] : pragmas)
    if (pragma.syntax) indices[pragma.syntax->record.location] = index;
}

const Pragma *Source::pragmaAt(size_t index) const {
  const auto found = pragmas.find(index);
  return found == pragmas.end() ? nullptr : &found->second;
}

size_t Source::indexOf(SourceLocation location, const clang::SourceManager &files) const {
  for (SourceLocation at = location; at.isValid();) {
    if (const auto found = indices.find(at); found != indices.end()) return found->second;
    // The parser gives the first half of a `>>` a location that looks like a macro's.
    const bool isHalf = at.isMacroID() && !files.getImmediateExpansionRange(at).isTokenRange();
    at = isHalf ? files.getImmediateExpansionRange(at).getBegin() : at.getLocWithOffset(-1);
  }
  llvm::report_fatal_error("hpdlc: no token at " + llvm::Twine(location.printToString(files)));
}

size_t Source::closerOf(size_t open) const {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); i++) {
    depth += tokens[i].isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
    depth -= tokens[i].isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
    if (depth <= 0) return i;
  }
  return tokens.size() - 1;
}

size_t Source::endOfStatement(size_t index) const {
  const size_t last = tokens.size() - 1;
  const auto is = [&](size_t at, tok::TokenKind kind) { return at < last && tokens[at].is(kind); };
  while (pragmaAt(index)) index++;
  if (index >= last) return last;
  if (is(index, tok::l_square) && is(index + 1, tok::l_square)) return endOfStatement(closerOf(index) + 1);
  if (is(index, tok::identifier) && is(index + 1, tok::colon)) return endOfStatement(index + 2);
  size_t end = index;
  switch (tokens[index].getKind()) {
  case tok::l_brace: return closerOf(index);
  case tok::kw_for:
  case tok::kw_while:
  case tok::kw_switch: return endOfStatement(closerOf(index + 1) + 1);
  case tok::kw_if:
    end = endOfStatement(closerOf(index + 1 + is(index + 1, tok::kw_constexpr)) + 1);
    return is(end + 1, tok::kw_else) ? endOfStatement(end + 2) : end;
  case tok::kw_do: return endOfStatement(endOfStatement(index + 1) + 1);
  case tok::kw_try:
    for (end = closerOf(index + 1); is(end + 1, tok::kw_catch);) end = closerOf(closerOf(end + 2) + 1);
    return end;
  default:
    while (end < last && !tokens[end].isOneOf(tok::semi, tok::r_brace)) end = closerOf(end) + 1;
    return std::min(end, last);
  }
}

size_t Source::skipForeignPragmas(size_t index) const {
  while (pragmaAt(index) && !pragmaAt(index)->isHpdl) index++;
  return index;
}

size_t Source::includeForeignPragmas(size_t index) const {
  for (;; index--) {
    const Pragma *before = pragmaAt(index - 1);
    if (!before || before->isHpdl || before->leadsBlock()) return index;
  }
}

void preprocess(clang::Preprocessor &preprocessor, Source &source, bool readsOpenMp) {
  preprocessor.addPPCallbacks(std::make_unique<Recorder>(preprocessor, source));
  preprocessor.AddPragmaHandler(std::make_unique<Handler>(source).release());
  if (readsOpenMp) {
    // Handlers are removed by name, so this takes out the parser's, which discards the pragma.
    auto handler = std::make_unique<OpenMpHandler>(source);
    preprocessor.RemovePragmaHandler(handler.get());
    preprocessor.AddPragmaHandler(handler.release());
  }
  preprocessor.EnterMainSourceFile();
  Token token;
  do {
    preprocessor.Lex(token);
    // A loop hint would wrap its loop in an attribute, and means nothing to the analysis.
    if (token.is(tok::annot_pragma_loop_hint)) continue;
    if (token.isAnnotation())
      source.annotations.emplace(source.tokens.size(), token);
    else
      source.tokens.push_back(token);
  } while (token.isNot(tok::eof));
}

} // namespace hpdlc
