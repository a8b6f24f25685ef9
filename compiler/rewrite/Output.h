// Makes one source of a file and the headers that change with it.
#pragma once

#include "basic/Request.h"
#include "rewrite/Edits.h"

namespace hpdlc {

/// What the translation does to a unit.
struct Changes {
  std::string prologue;
  Splices splices;
  std::string epilogue;
  /// The functions in which the real compiler must not reach code that Clang has skipped.
  std::vector<clang::SourceRange> analysed;

  /// Equal changes to the same files have equal digests. It is empty if there are none.
  std::string digest() const;
};

/// Headers that change, and those that the request has copies of, are put in the place of their `#include`.
std::string joinFiles(const Changes &changes, const Source &source, const TranslateRequest &request,
                      const clang::SourceManager &files, const clang::LangOptions &language);

/// The key that the file would have in TranslateRequest::files.
std::string absolutePath(clang::FileEntryRef file, const TranslateRequest &request);

} // namespace hpdlc
