// Changes to the source, keyed by token. One that falls inside a macro's expansion makes the whole invocation
// give way to its expanded tokens.
#pragma once

#include "directives/Source.h"

#include <clang/Basic/LangOptions.h>

namespace clang {
class Stmt;
} // namespace clang

namespace hpdlc {

/// Text that takes the place of the bytes `begin <= offset < end` of a file.
struct Splice {
  unsigned begin = 0, end = 0;
  std::string text;
};
using Splices = std::map<clang::FileID, std::vector<Splice>>;

class Edits {
public:
  /// Of two wrappers around the same tokens, the one with the earlier layer is outside.
  enum Layer { Lifetime, Preparation, Construct, Header, Expression };

  Edits(const Source &source, const clang::SourceManager &files, const clang::LangOptions &language)
      : source(source), files(files), language(language) {}

  size_t indexOf(clang::SourceLocation location) const { return source.indexOf(location, files); }
  TokenRange rangeOf(clang::SourceRange range) const {
    return {indexOf(range.getBegin()), indexOf(range.getEnd())};
  }

  void wrap(TokenRange range, Layer layer, const std::string &open, const std::string &close);
  void insertAfter(size_t index, const std::string &text) { wrap({index, index}, Lifetime, "", text); }
  void replace(TokenRange range, const std::string &text);
  /// Has the token written out even if nothing changes it.
  void spellOut(size_t index) { changes[index]; }

  /// The tokens as they stand after the edits so far, for use elsewhere. Those in `renamed` become `name`.
  std::string copy(TokenRange range, const std::vector<size_t> &renamed = {},
                   const std::string &name = "") const;

  Splices splices() const;

  const Source &source;

private:
  struct Wrapper {
    TokenRange range;
    Layer layer;
    std::string text;
  };
  struct Change {
    std::vector<Wrapper> before, after;
    std::optional<std::string> replacement;
  };
  using Changes = std::map<size_t, Change>;
  /// A token of a file, or an outermost macro invocation.
  struct Unit {
    TokenRange tokens;
    clang::FileID file;
    unsigned begin, end;
  };

  struct Rendering {
    std::string before;
    /// Nothing if the unit can stay as it is written.
    std::optional<std::string> tokens;
    std::string after;
  };

  Unit unitOf(size_t index) const;
  std::string spell(size_t index) const;
  Rendering render(const Unit &unit, TokenRange part, const Changes &changes, bool inPlace) const;
  std::pair<std::string, std::string> hideMacros(TokenRange range) const;
  std::string indentOf(size_t index) const;

  const clang::SourceManager &files;
  const clang::LangOptions &language;
  Changes changes;
};

/// The tokens of a statement, with its `;`.
TokenRange statementRange(const clang::Stmt &statement, const Edits &edits);

} // namespace hpdlc
