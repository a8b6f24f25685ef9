// The user's command, sorted into arguments that keep their order and spelling.
#pragma once

#include "driver/Options.h"

#include <initializer_list>
#include <string>
#include <vector>

namespace hpdlc {

using Words = std::vector<std::string>;

inline void append(Words &words, const Words &more) { words.insert(words.end(), more.begin(), more.end()); }

struct Argument {
  Role role = Role::Other;
  /// An option's name in the table, or its whole word if it has none. Empty for an input.
  std::string name;
  /// An option's value, or an input's path.
  std::string value;
  /// As written: one word or two.
  Words words;
  /// Of an input, as -x spells it. Empty if it goes straight to the linker or is in no language of the C
  /// family.
  std::string language;

  /// C or C++ that becomes code, and so may need translating.
  bool isSource() const;
  bool isHeader() const { return language.ends_with("-header"); }
};

struct CommandLine {
  bool isCxx = false;
  /// The underlying compiler, perhaps after a launcher.
  Words compiler;
  std::vector<Argument> arguments;
  /// The options inside -Wp, -Xpreprocessor and -Xclang.
  std::vector<Argument> forwarded;

  bool has(Role role) const;
  bool has(std::string_view name) const { return last({name}) != nullptr; }
  /// Whether the underlying compiler is to act on OpenMP's pragmas.
  bool hasOpenMp() const;
  /// The words of all arguments but those with these roles.
  Words wordsWithout(std::initializer_list<Role> roles) const;
  /// The last option with one of these names, or null.
  const Argument *last(std::initializer_list<std::string_view> names) const;
  /// The options, forwarded ones last, that have one of these roles.
  std::vector<Argument> options(std::initializer_list<Role> roles) const;
};

CommandLine readCommandLine(int argc, char **argv);
/// From the words of one that was read before.
CommandLine restoreCommandLine(const Words &compiler, const Words &words);

} // namespace hpdlc
