// Small pieces of generated text.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>

#include <string>

namespace hpdlc {

/// An object, since a call of a function would also find std::format through its arguments.
inline constexpr auto format = [](const char *pattern, const auto &...values) -> std::string {
  return llvm::formatv(pattern, values...).str();
};

/// A C string literal with exactly these bytes.
std::string stringLiteral(llvm::StringRef bytes);

/// A C89 comment that `text` cannot end.
std::string comment(llvm::StringRef text);

/// Puts `indent` after every line break.
std::string indented(llvm::StringRef text, llvm::StringRef indent);

/// A statement that evaluates `expression` and may stand among the declarations of a C89 block.
std::string asDeclaration(const std::string &expression, unsigned number);

/// Gives generated code of several lines the one line number at which it starts. Closing braces
/// alone are put on one line.
std::string onOneLineNumber(const std::string &code);

/// Indented lines in nested blocks.
class Blocks {
public:
  /// If `declarationsFirst`, a declaration that follows a statement starts a new block, as C89 requires.
  explicit Blocks(bool declarationsFirst) : declarationsFirst(declarationsFirst) {}

  void declare(const std::string &line);
  void run(const std::string &line);
  /// Starts the block of `header`, and returns the depth to give to closeTo.
  unsigned open(const std::string &header = "");
  void closeTo(unsigned outer);
  /// The lines since the last call.
  std::string take();

private:
  void add(const std::string &line);

  bool declarationsFirst, afterStatement = false;
  unsigned depth = 0;
  std::string text;
};

} // namespace hpdlc
