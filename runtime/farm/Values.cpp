#include "farm/Values.h"

#include "comm/Packing.h"
#include "ticket/Text.h"

#include <charconv>

namespace hpdl::farm {
namespace {

/// Calls `visit` with a number of the type. Returns false if it is no such type.
template <class Visit> bool withNumber(const std::string &type, Visit visit) {
  const auto tryAs = [&](const char *kind, auto number) {
    if (type != std::string(kind).append(std::to_string(sizeof number))) return false;
    visit(number);
    return true;
  };
  return tryAs("i", std::int8_t{}) || tryAs("i", std::int16_t{}) || tryAs("i", std::int32_t{}) ||
         tryAs("i", std::int64_t{}) || tryAs("u", std::uint8_t{}) || tryAs("u", std::uint16_t{}) ||
         tryAs("u", std::uint32_t{}) || tryAs("u", std::uint64_t{}) || tryAs("b", std::uint8_t{}) ||
         tryAs("f", 0.0F) || tryAs("f", 0.0) || tryAs("f", 0.0L);
}

/// Nothing if the word is no value of the type.
std::optional<std::string> valueOf(const std::string &type, std::string_view word) {
  if (type == "b1") word = word == "true" || word == "1" ? "1" : word == "false" || word == "0" ? "0" : "";
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  std::optional<std::string> value;
  withNumber(type, [&](auto number) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error == std::errc() && end == word.data() + word.size())
      value.emplace(reinterpret_cast<const char *>(&number), sizeof number);
  });
  return value;
}

std::string describe(const std::string &type) {
  if (type[0] == 'b') return "true or false";
  const std::string bits = std::to_string(8 * std::stoi(type.substr(1))) + " bits";
  return type[0] == 'f' ? "a number" : (type[0] == 'u' ? "an unsigned integer of " : "an integer of ") + bits;
}

} // namespace

std::optional<std::string> textOf(const std::string &type, std::string_view value) {
  if (type == "s") {
    const char *text = Reader(value).get<const char *>();
    return text != nullptr ? text : "(null)";
  }
  std::optional<std::string> text;
  withNumber(type, [&](auto number) {
    char digits[64];
    text.emplace(digits, std::to_chars(digits, std::end(digits), Reader(value).get<decltype(number)>()).ptr);
  });
  return text;
}

std::string labelOf(const Function &function, const call::Parcel &parcel) {
  std::vector<std::string> words;
  for (const call::Parcel::Parameter &parameter : parcel.parameters())
    words.push_back(textOf(function.types[words.size() + 1], parameter.value.bytes()).value_or("..."));
  return ticket::labelOf(function.name, words);
}

std::string packWords(const Function &function, const std::vector<std::string> &words, std::string &packed) {
  const std::size_t count = function.types.size() - 1;
  if (words.size() != count)
    return "it takes " + std::to_string(count) + (count == 1 ? " argument" : " arguments") + ", and not " +
           std::to_string(words.size());
  std::vector<std::string> values(count);
  std::vector<hpdl_part> parts;
  for (std::size_t k = 0; k < count; k++) {
    const std::string &type = function.types[k + 1], position = "argument " + std::to_string(k + 1);
    const char *text = words[k].c_str();
    if (type == "s")
      values[k].assign(reinterpret_cast<const char *>(&text), sizeof text);
    else if (!withNumber(type, [](auto) {}))
      return "its " + position + " is no number and no string, so only a program can call it";
    else if (auto value = valueOf(type, words[k]))
      values[k] = std::move(*value);
    else
      return "its " + position + " must be " + describe(type) + ", and not '" + words[k] + "'";
    parts.push_back({type == "s" ? HPDL_STRING : HPDL_BY_VALUE, static_cast<int>(k), values[k].data(),
                     values[k].data() + values[k].size()});
  }
  parts.push_back({HPDL_LAST_PART, 0, nullptr, nullptr});
  packed = call::Parcel(parts.data()).pack();
  return "";
}

} // namespace hpdl::farm
