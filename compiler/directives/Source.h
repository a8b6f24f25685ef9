// A translation unit after preprocessing. It is read to its end before the parser starts, so that markers can
// be placed with the whole text in view, and so that a file with no directives is never parsed.
#pragma once

#include "directives/Grammar.h"

#include <clang/Basic/FileEntry.h>
#include <llvm/ADT/DenseMap.h>

#include <map>
#include <set>

namespace hpdlc {

/// Indices into Source::tokens, both included.
struct TokenRange {
  size_t first = 0, last = 0;
  bool contains(size_t index) const { return first <= index && index <= last; }
};

struct Pragma {
  /// Of `#` or `_Pragma`.
  clang::SourceLocation introducer;
  /// What follows `#pragma`, on one line and without comments, and the same as tokens.
  std::string text;
  std::vector<std::string> words;
  bool isHpdl = false;
  /// Of an hpdl pragma that has no error.
  std::optional<Syntax> syntax;
  /// Of an OpenMP pragma that is to be lowered: the words after `omp`, with macros expanded, and the place of
  /// that word.
  std::vector<std::string> openMp;
  clang::SourceLocation openMpLocation;

  bool startsWith(llvm::StringRef word) const { return !words.empty() && words[0] == word; }
  bool isThreading() const { return startsWith("omp") || startsWith("acc"); }
  /// It is valid only at the start of a block.
  bool leadsBlock() const { return startsWith("STDC") || llvm::StringRef(text).starts_with("clang fp"); }
};

struct Inclusion {
  clang::SourceLocation hash;
  std::string name;
  bool angled = false;
  clang::OptionalFileEntryRef file;
  /// Invalid if a guard or `#pragma once` kept the file out.
  clang::FileID entered;
};

struct Source {
  /// With macros expanded. A pragma is one token of unknown kind, which spans the line of a `#pragma`.
  std::vector<clang::Token> tokens;
  std::map<size_t, Pragma> pragmas;
  /// What Clang's own pragma handlers tell its parser, by the index of the token that follows.
  std::multimap<size_t, clang::Token> annotations;
  std::vector<Inclusion> inclusions;
  /// Branches of conditionals that were not taken.
  std::vector<clang::SourceRange> skipped;
  /// The index of the token at each location. A directive's name stands for its pragma.
  llvm::DenseMap<clang::SourceLocation, size_t> indices;

  /// Whether OpenMP's pragmas have become directives and plain code.
  bool isLowered = false;
  /// The tokens that this has added, each of which expands from the pragma or the token that it stands
  /// beside.
  std::set<size_t> generated;
  /// By their opening braces.
  std::map<size_t, OpenMpBlock> blocks;
  std::set<std::string> threadPrivates;

  bool hasDirectives() const;
  void makeIndices();
  const Pragma *pragmaAt(size_t index) const;
  /// The index of the token that starts at `location`, or of the `>>` that it is part of.
  size_t indexOf(clang::SourceLocation location, const clang::SourceManager &files) const;
  /// The bracket that closes the one at `open`, or else the end of the file.
  size_t closerOf(size_t open) const;
  /// The last token of the statement that starts at `index`, or of the one that follows the pragmas there.
  size_t endOfStatement(size_t index) const;
  /// The first token from `index` on that is not another tool's pragma.
  size_t skipForeignPragmas(size_t index) const;
  /// The first of the other tools' pragmas that stand directly before `index`, or else `index`.
  size_t includeForeignPragmas(size_t index) const;
};

/// Preprocesses the main file. `source` must live as long as the preprocessor is used.
void preprocess(clang::Preprocessor &preprocessor, Source &source, bool readsOpenMp);

} // namespace hpdlc
