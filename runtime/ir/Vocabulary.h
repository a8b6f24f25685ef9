// The words of the footprint language, for its parser, printer and verifier.
#pragma once

#include "ir/Footprint.h"

#include <algorithm>
#include <array>

namespace hpdl::ir {

using Word = std::string_view;

// Each of these is in the order of its enumeration.
inline constexpr auto kindNames = std::to_array<Word>({"independent", "single", "decompose", "plain"});
inline constexpr auto clauseNames = std::to_array<Word>({"none", "static", "cyclic", "dynamic"});
inline constexpr auto declarationNames =
    std::to_array<Word>({"int", "pointer", "static", "stack", "object", "let", "index"});
inline constexpr auto verbNames =
    std::to_array<Word>({"read", "write", "update", "scratch", "private", "reduce", "with", "release",
                         "string", "vector", "place"});
inline constexpr auto ruleNames =
    std::to_array<Word>({"sum", "product", "and", "or", "xor", "all", "any", "greater", "less",
                         "greater_equal", "less_equal", "fmax", "fmin", "flag", "last_index", "running"});
inline constexpr auto typeNames =
    std::to_array<Word>({"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "bool", "i128", "u128", "f32",
                         "f64", "f80", "f128", "c32", "c64", "c80"});
inline constexpr auto flagNames =
    std::to_array<Word>({"must", "uniform", "read_modify_write", "amid_pointers", "alters_loads", "takes_nan",
                         "in_place", "copied", "total", "per_row", "unvouched", "may_meet", "same_value"});
inline constexpr std::array flagMembers{&Access::must,         &Access::uniform,     &Access::readModifyWrite,
                                        &Access::amidPointers, &Access::altersLoads, &Access::takesNan,
                                        &Access::inPlace,      &Access::copied,      &Access::total,
                                        &Access::perRow,       &Access::unvouched,   &Access::mayMeet,
                                        &Access::sameValue};
/// Lines of one word.
inline constexpr auto traitNames =
    std::to_array<Word>({"anything", "effects", "throws", "uses_errno", "shifts", "shifts_blocks", "light",
                         "unasserted", "clauses", "ordered"});
inline constexpr std::array traitMembers{
    &Footprint::anything, &Footprint::effects,      &Footprint::throws, &Footprint::usesErrno,
    &Footprint::shifts,   &Footprint::shiftsBlocks, &Footprint::light,  &Footprint::unasserted,
    &Footprint::clauses,  &Footprint::ordered};
inline constexpr auto otherWords =
    std::to_array<Word>({"from", "step", "times", "at", "when", "stream", "schedule", "proxy", "spread",
                         "axis", "block", "whole", "rows", "at_most", "team"});

struct Function {
  Word name;
  Op op;
  /// A letter for each operand: integer, pointer or either.
  Word operands;
};

/// A name that ends in `_` is followed by a type.
inline constexpr auto functions = std::to_array<Function>({
    {"range", Op::Range, "iii"},
    {"div", Op::Div, "ii"},
    {"mod", Op::Mod, "ii"},
    {"udiv", Op::Udiv, "ii"},
    {"umod", Op::Umod, "ii"},
    {"shr", Op::Shr, "ii"},
    {"band", Op::Band, "ii"},
    {"min", Op::Min, "ii"},
    {"max", Op::Max, "ii"},
    {"wrap_", Op::Wrap, "i"},
    {"lt", Op::Lt, "ii"},
    {"ult", Op::Ult, "ii"},
    {"eq", Op::Eq, "ee"},
    {"not", Op::Not, "e"},
    {"both", Op::Both, "ee"},
    {"select", Op::Select, "eii"},
    {"load_pointer", Op::LoadPointer, "pi"},
    {"load_", Op::Load, "pi"},
    {"distance", Op::Distance, "pp"},
    {"fft_in", Op::FftIn, "p"},
    {"fft_out", Op::FftOut, "p"},
    {"fft_spoilt", Op::FftSpoilt, "p"},
    {"fft_source", Op::FftSource, "p"},
    {"fft_target", Op::FftTarget, "p"},
});

template <class Enum> std::optional<Enum> lookUp(const auto &names, Word word) {
  const auto at = std::ranges::find(names, word);
  if (at == names.end()) return std::nullopt;
  return static_cast<Enum>(at - names.begin());
}

/// Null for numbers, names and the arithmetic operators.
inline const Function *functionFor(Op op) {
  const auto *found = std::ranges::find(functions, op, &Function::op);
  return found == functions.end() ? nullptr : found;
}

inline bool isDigit(char c) { return c >= '0' && c <= '9'; }

inline bool isWordPart(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

} // namespace hpdl::ir
