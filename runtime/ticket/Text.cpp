#include "ticket/Text.h"

#include <bit>

namespace hpdl::ticket {
namespace {

/// Of the printable character that the bytes start with, or 0.
std::size_t lengthOfCharacter(std::string_view bytes) {
  const auto first = static_cast<unsigned char>(bytes[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length == 0) return first >= ' ' && first != 0x7f;
  if (length == 1 || length > 4 || length > bytes.size()) return 0;
  char32_t code = first & 0x7fU >> length;
  for (const unsigned char next : bytes.substr(1, length - 1)) {
    if (std::countl_one(next) != 1) return 0;
    code = code << 6U | (next & 0x3fU);
  }
  constexpr char32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
  return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

} // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = lengthOfCharacter(bytes);
    const auto first = static_cast<unsigned char>(bytes[0]);
    if (length == 0) text += {'\\', 'x', "0123456789abcdef"[first / 16], "0123456789abcdef"[first % 16]};
    text += bytes.substr(0, length);
    bytes.remove_prefix(length == 0 ? 1 : length);
  }
  return text;
}

std::string labelOf(std::string_view function, const std::vector<std::string> &arguments) {
  constexpr std::size_t longest = 120;
  std::string label = std::string(function) + '(';
  for (const std::string &argument : arguments) {
    if (&argument != arguments.data()) label += ", ";
    label += argument.substr(0, longest);
    if (argument.size() > longest) label += "...";
  }
  return printable(label + ')');
}

} // namespace hpdl::ticket
