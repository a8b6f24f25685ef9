// Joins the edited files into one text that compiles from any folder and keeps the user's line numbers.
#pragma once

#include "rewrite/Edits.h"

namespace hpdlc {

/// A header with a splice takes the place of its `#include`, and so does every header that includes one.
/// `analysed` has the bodies of the functions whose every access is declared.
std::string joinFiles(const std::string &prologue, const Source &source, Splices splices,
                      const std::vector<clang::SourceRange> &analysed, const clang::SourceManager &files,
                      const clang::LangOptions &language);

} // namespace hpdlc
