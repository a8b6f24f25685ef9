// Users' bytes, for labels and messages.
#pragma once

#include <string>
#include <vector>

namespace hpdl::ticket {

/// Valid UTF-8 with no control characters: any other byte becomes `\xNN`.
std::string printable(std::string_view bytes);

/// `function(first, second)`, printable, and cut short if it is long.
std::string labelOf(std::string_view function, const std::vector<std::string> &arguments);

} // namespace hpdl::ticket
