// The macros by which source code tells one compiler from another.
#pragma once

#include <string_view>

namespace hpdlc {

inline constexpr std::string_view identityMacros[] = {
    "__clang__",           "__clang_major__", "__clang_minor__", "__clang_patchlevel__",
    "__clang_version__",   "__llvm__",        "__GNUC__",        "__GNUC_MINOR__",
    "__GNUC_PATCHLEVEL__", "__GNUG__",        "__VERSION__"};

/// The driver defines this, and this followed by each of the names that the real compiler defines.
inline constexpr std::string_view realPrefix = "__hpdl_real";

} // namespace hpdlc
