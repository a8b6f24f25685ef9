// Sites as keys for a Unifier. They sort by file, then by line.
#pragma once

#include "base/Observer.h"

namespace hpdl::observe {

struct SiteKey {
  std::string file;
  int line = 0;
  std::string kind;

  explicit SiteKey(const Site &site)
      : file(site.place.file), line(site.place.line), kind(nameOf(site.kind)) {}
  explicit SiteKey(const std::string &text)
      : file(text.c_str()), line(std::stoi(text.substr(file.size() + 1, digits))),
        kind(text.substr(file.size() + 1 + digits)) {}

  std::string text() const {
    const std::string number = std::to_string(line);
    return file + std::string(1, '\0') + std::string(digits - number.size(), '0') + number + kind;
  }

private:
  static constexpr std::size_t digits = 10;
};

} // namespace hpdl::observe
