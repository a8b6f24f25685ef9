// Puts the parts of a footprint into the lines that the parser reads.
#pragma once

#include "ir/Footprint.h"

namespace hpdl::ir {

class Printer {
public:
  explicit Printer(const Footprint &footprint) : footprint_(footprint) {}

  /// From here on, its value goes by its name.
  std::string line(const Declaration &declaration);
  std::string line(const Access &access) const;
  std::string line(const Spread &spread) const;
  std::string line(const Spread::Axis &axis) const;
  std::string line(const OutputStream &stream) const {
    return "stream" + place(stream.pointer, stream.offset);
  }
  std::string scheduleLine() const;
  std::string teamLine() const { return "team " + expression(footprint_.team); }

private:
  enum Precedence { Sum, Product, Factor };
  std::string expression(Expr expr, Precedence context = Sum) const;
  std::string place(Expr pointer, Expr offset) const;

  const Footprint &footprint_;
  std::map<Expr, std::string> names_;
};

} // namespace hpdl::ir
