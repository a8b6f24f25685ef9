// What an object carries, so that the link can read its source again, and compile it again if the rest of the
// program changes its translation. It follows the last byte that the compiler wrote. Linkers and archivers do
// not look there, and a tool that rewrites the object drops it, so it can never describe other code than the
// object's.
#pragma once

#include "driver/Generate.h"

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace hpdlc {

struct EmbeddedSource {
  std::string folder;
  /// The arguments have one input, and nothing about outputs.
  Words compiler, arguments;
  /// By absolute path: the text of the program's own files, and a hash of that of other headers. If there are
  /// no files, the source cannot be read again.
  std::map<std::string, std::string> files, hashes;
  /// Of the translation that the object was compiled from.
  std::string digest;
  std::vector<Verdict> verdicts;

  auto fields() { return std::tie(folder, compiler, arguments, files, hashes, digest, verdicts); }
};

/// Nothing unless the command makes an object of this source, which another command could make again.
std::optional<EmbeddedSource> collectSource(const CommandLine &command, const Argument &source,
                                            const Scan &scan, Scratch &scratch);

/// Adds it to the object of this source, unless a file has changed while it was compiled.
void embed(EmbeddedSource &embedded, const CommandLine &command, const Argument &source);

std::optional<EmbeddedSource> extractSource(llvm::StringRef object);

/// Whether the headers that it has no copy of are still as they were.
bool hasCurrentHeaders(const EmbeddedSource &embedded);

/// Absolute, and with no `.` or `..`.
std::string normalPath(const std::string &path);

} // namespace hpdlc
