#include "rewrite/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

namespace hpdlc {

std::string stringLiteral(llvm::StringRef bytes) {
  std::string literal = "\"";
  for (const unsigned char byte : bytes) {
    const bool makesTrigraph = byte == '?' && literal.back() == '?';
    if (byte == '\n')
      literal += "\\n";
    else if (byte == '"' || byte == '\\' || makesTrigraph)
      literal += {'\\', char(byte)};
    else if (llvm::isPrint(char(byte)))
      literal += char(byte);
    else
      literal += {'\\', char('0' + byte / 64), char('0' + byte / 8 % 8), char('0' + byte % 8)};
  }
  return literal + '"';
}

std::string comment(llvm::StringRef text) {
  std::string result = "/* ";
  for (const char character : text) {
    const std::string pair = {result.back(), character};
    if (pair == "*/" || pair == "/*" || pair == "??") result += ' ';
    result += character;
  }
  return result + " */";
}

std::string indented(llvm::StringRef text, llvm::StringRef indent) {
  std::string result;
  for (const char character : text) {
    result += character;
    if (character == '\n') result += indent;
  }
  return result;
}

std::string asDeclaration(const std::string &expression, unsigned number) {
  return "HPDL_UNUSED const int hpdl_done" + std::to_string(number) + " = (" + expression + ", 0);";
}

std::string onOneLineNumber(const std::string &code) {
  if (code.find('\n') == std::string::npos) return code;
  if (code.find_first_not_of("} \n") == std::string::npos)
    return " " + std::string(llvm::count(code, '}'), '}');
  return "HPDL_GENERATED(" + indented('\n' + code, "  ") + "\n)";
}

void Blocks::add(const std::string &line) {
  text += indented('\n' + line, std::string(2 * size_t(depth), ' '));
}

void Blocks::declare(const std::string &line) {
  if (declarationsFirst && afterStatement) open();
  add(line);
}

void Blocks::run(const std::string &line) {
  add(line);
  afterStatement = true;
}

unsigned Blocks::open(const std::string &header) {
  add(header.empty() ? "{" : header + " {");
  afterStatement = false;
  return depth++;
}

void Blocks::closeTo(unsigned outer) {
  while (depth > outer) {
    depth--;
    run("}");
  }
}

std::string Blocks::take() { return llvm::StringRef(std::exchange(text, "")).substr(1).str(); }

} // namespace hpdlc
