// What the analysis knows of the type of a value: a number that footprints can name, a pointer, or neither.
#pragma once

#include "basic/Assert.h"
#include "ir/Footprint.h"

namespace hpdlc {

namespace ir = hpdl::ir;

class ScalarType {
public:
  /// An aggregate, or a scalar that footprints have no name for.
  ScalarType() = default;
  ScalarType(ir::Type number) : kind_(Number), number_(number) {}
  static ScalarType pointer() {
    ScalarType type;
    type.kind_ = Pointer;
    return type;
  }

  bool isNone() const { return kind_ == None; }
  bool isPointer() const { return kind_ == Pointer; }
  bool isNumber() const { return kind_ == Number; }
  /// Of at most 64 bits.
  bool isInteger() const { return isNumber() && number_ <= ir::Type::Bool; }
  bool isUnsigned() const { return isInteger() && number_ >= ir::Type::U8; }
  /// Real or complex.
  bool isFloating() const { return isNumber() && number_ >= ir::Type::F32; }
  bool isComplex() const { return isNumber() && number_ >= ir::Type::C32; }
  /// Whether the analysis follows its values, which may become parts of addresses.
  bool isTracked() const { return isPointer() || isInteger(); }
  ir::Type number() const {
    HPDLC_ASSERT(isNumber());
    return number_;
  }
  std::int64_t bits() const { return 8 * ir::sizeOf(number()); }

  auto operator<=>(const ScalarType &) const = default;

private:
  enum Kind { None, Pointer, Number } kind_ = None;
  ir::Type number_ = ir::Type::U8;
};

} // namespace hpdlc
