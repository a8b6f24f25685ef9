// What the driver knows about the options of GCC and Clang. Any other option passes through.
#pragma once

#include <string_view>

namespace hpdlc {

enum class Role {
  Other,
  Input,
  Library,       ///< An input of the linker, given as an option.
  Output,        ///< -o
  Language,      ///< -x
  Stage,         ///< Stops before linking.
  Preprocess,    ///< Stops before compiling.
  Depfile,       ///< Asks for a dependency file, or shapes it.
  Parse,         ///< Changes how the source reads, so the translator gets it too.
  IncludeFolder, ///< As Parse.
  IncludeFile,   ///< As Parse.
  Relocate,      ///< As Parse, and moves headers to where only the compiler can find them.
  Toolchain,     ///< As Relocate, but not for the translator.
  Forward,       ///< Its value holds options for the preprocessor.
  PrefixMap,     ///< Renames files in debug information.
  SideFile,      ///< Ties the object to another file, so that it cannot be compiled again elsewhere.
  Own,           ///< The compiler never sees it.
};

enum class Arity {
  Flag,     ///< The word is the name.
  Joined,   ///< The word starts with the name.
  Separate, ///< The value is the next word.
  Either,   ///< Joined or separate.
};

struct Option {
  std::string_view name;
  Arity arity;
  Role role;
};

/// The row with the longest name that fits the word, or null.
const Option *findOption(std::string_view word);

} // namespace hpdlc
