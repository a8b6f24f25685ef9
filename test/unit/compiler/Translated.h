// Runs the translator on a piece of source, inside the test's process.
#pragma once

#include "translate/Translate.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace hpdlc::test {

using Lines = std::vector<std::string>;

inline Translation translated(const std::string &source, const char *suffix = "c") {
  const llvm::ExitOnError check;
  llvm::sys::fs::TempFile file =
      check(llvm::sys::fs::TempFile::create(testing::TempDir() + "hpdl-%%%%%%%%." + suffix));
  llvm::raw_fd_ostream(file.FD, false) << source;
  Translation translation = translate({{{.source = file.TmpName,
                                         .parserFlags = {"-resource-dir", HPDL_CLANG_RESOURCE_FOLDER},
                                         .printEffects = true}}})[0];
  check(file.discard());
  return translation;
}

/// The effects of the body of a loop over `i`, without their comments.
inline Lines effectsOf(const std::string &body, const std::string &declarations = "",
                       const char *suffix = "c") {
  const Translation translation = translated(declarations +
                                                 "\nvoid f(double *a, double *b, int *k, long n) {\n#pragma "
                                                 "hpdl independent\nfor (long i = 0; i < n; i++) {" +
                                                 body + "}}\n",
                                             suffix);
  EXPECT_NE(translation.effects, "") << translation.messages;
  Lines lines;
  for (const llvm::StringRef line : llvm::split(translation.effects, '\n'))
    if (line.starts_with(" ")) lines.push_back(line.split(" # ").first.trim().str());
  return lines;
}

} // namespace hpdlc::test
