#include "driver/LinkDepfile.h"

#include "driver/Failure.h"
#include "driver/Process.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

namespace hpdlc {
namespace {

std::string escapedForMake(const std::string &path) {
  std::string text;
  for (const char letter : path) {
    if (letter == ' ' || letter == '#') text += '\\';
    if (letter == '$') text += '$';
    text += letter;
  }
  return text;
}

} // namespace

void LinkDepfile::nameOriginals() const {
  if (originals.empty() || !llvm::sys::fs::is_regular_file(path)) return;
  std::string text = readFile(path);
  for (const auto &[temporary, original] : originals) {
    const std::string wanted = escapedForMake(original);
    // LLD escapes names, and GNU ld does not.
    for (const std::string &name : {temporary, escapedForMake(temporary)})
      for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += wanted.size())
        text.replace(at, name.size(), wanted);
  }
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
    stream << text;
    return llvm::Error::success();
  });
  if (error) throw Failure(llvm::toString(std::move(error)));
}

} // namespace hpdlc
