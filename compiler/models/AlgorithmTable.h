// How the algorithms of the C++ library use their iterators.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace hpdlc {

enum class IteratorRole {
  /// These begin a range that is read, or may be written.
  Input,
  InPlace,
  /// These lie inside that range, and end it.
  Middle,
  End,
  /// These begin another range of the same length.
  SecondInput,
  Output,
};

/// The roles of its iterators, in their order. A name that ends in `_n` has a count in place of End. Empty if
/// no form with that many iterators is known.
llvm::ArrayRef<IteratorRole> findAlgorithm(llvm::StringRef name, std::size_t iterators);

/// For an algorithm whose ranges the roles do not describe: how many of its first arguments it only reads
/// through. Nothing if the name is not that of an algorithm.
std::optional<std::size_t> inputsOfAlgorithm(llvm::StringRef name);

} // namespace hpdlc
