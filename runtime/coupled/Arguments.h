// Collects the arguments and sections that generated code names, and makes a frame of them.
#pragma once

#include "coupled/Frame.h"

namespace hpdl::coupled {

class Arguments {
public:
  /// The members are the arguments of hpdl_coupled_section. `pointer` is 0 for the bytes of a parameter.
  struct Section {
    const char *name;
    bool writes;
    Address pointer;
    Run bytes;
    Int stride, size;
    const char *shape;
    /// It is the C string that a shape has led to.
    bool isText = false;
  };

  /// Collective. The result counts as the last parameter, and as written.
  void add(const Section &section);

  bool anyIsWritten() const;
  /// Sections that overlap here overlap in the served program too.
  Frame frame() const;

private:
  std::vector<Section> sections_;
};

/// Collective. Includes its zero.
std::string_view currentText(const char *text);

} // namespace hpdl::coupled
