// Numbers and strings as people write them, for labels and for tickets from a command line.
#pragma once

#include "farm/Functions.h"

#include <optional>

namespace hpdl::farm {

/// `type` is a word of Function::types. Nothing if it is no number and no string.
std::optional<std::string> textOf(const std::string &type, std::string_view value);

std::string labelOf(const Function &function, const call::Parcel &parcel);

/// Sets `packed` as Parcel::pack would, or returns why the words are no arguments of the function.
std::string packWords(const Function &function, const std::vector<std::string> &words, std::string &packed);

} // namespace hpdl::farm
