// The syntax of OpenMP's pragmas, and what each name in them means for a team of one thread.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <string>
#include <vector>

namespace hpdlc {

using Spellings = std::vector<std::string>;

struct OpenMpClause {
  std::string name;
  /// What stands in its parentheses.
  Spellings words;

  /// The parts between the separators that stand outside brackets.
  std::vector<Spellings> split(llvm::StringRef separator) const;
  /// The items of its list, which follows any modifiers.
  std::vector<Spellings> items() const;
  /// What stands between the last comma and the colon before the list: the operator of a reduction.
  std::string modifier() const;
  std::string text() const;
};

struct OpenMpSyntax {
  /// What the names of a directive say, taken together.
  enum Trait : unsigned {
    /// It governs the statement that follows.
    Governs = 1,
    /// It starts a team, or a league of teams.
    Team = 2,
    /// It divides a loop's iterations.
    Worksharing = 4,
    Simd = 8,
    Sections = 16,
    Section = 32,
    /// One thread at a time runs it.
    Exclusive = 64,
    Flush = 128,
    /// Variables that no clause names are copied: a task's unless they are shared, and a target's scalars.
    Task = 256,
    Target = 512,
    /// It says nothing of data or control, so it can stay where it is.
    Inert = 1024,
    Unknown = 2048,
  };

  explicit OpenMpSyntax(llvm::ArrayRef<std::string> words);

  bool is(unsigned some) const { return traits & some; }
  const OpenMpClause *find(llvm::StringRef clause) const;
  /// The pragma, without these clauses.
  std::string textWithout(llvm::ArrayRef<llvm::StringRef> omitted) const;

  /// Such as "parallel for". What follows it in parentheses is a clause with no name.
  std::string name;
  std::vector<OpenMpClause> clauses;
  unsigned traits = 0;
  /// The first name or clause whose meaning is not known.
  std::string unknown;
};

std::string joined(llvm::ArrayRef<std::string> words);

} // namespace hpdlc
