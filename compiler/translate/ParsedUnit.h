// One translation unit as Clang has read it, with its directives. It keeps its AST for as long as it lives.
#pragma once

#include "basic/Request.h"
#include "directives/OpenMp.h"
#include "directives/Records.h"

#include <memory>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace hpdlc {

class ParsedUnit {
public:
  /// Reads it, as often as it takes. With `evenPlain`, a unit that has no directives is parsed too.
  static std::unique_ptr<ParsedUnit> read(const TranslateRequest &request, bool evenPlain);
  ~ParsedUnit();

  clang::ASTContext &context() const;
  /// The diagnostics since the last call.
  std::string takeMessages();
  /// From now on, its diagnostics go where those of `other` do.
  void reportWith(ParsedUnit &other);

  Source source;
  /// Null unless it can be analysed. `translation` then says why not.
  std::unique_ptr<Records> records;
  Translation translation;
  /// See Confirmations.h.
  std::string confirmations;

private:
  /// What one reading finds that the next has to know beforehand.
  struct Lessons {
    /// See Records::leakingRegions.
    std::map<size_t, std::string> leaks;
    OpenMpReview openMp;
    /// Otherwise the program's files see that they are being read by Clang.
    bool impersonates = true;

    bool operator==(const Lessons &) const = default;
  };
  struct Frontend;
  class Action;

  ParsedUnit(const TranslateRequest &request, Lessons lessons, bool evenPlain);
  void run();
  void parse(clang::CompilerInstance &compiler);
  bool readsOnlyKnownFiles(const clang::SourceManager &files) const;

  const TranslateRequest &request_;
  Lessons lessons_;
  const bool evenPlain_;
  std::unique_ptr<Frontend> frontend_;
};

Translation unreadable(const std::string &place, const std::string &reason);

} // namespace hpdlc
