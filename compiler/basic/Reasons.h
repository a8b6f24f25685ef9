// Why a directive is refused, or runs in a slower way. Reasons.def is the table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class Stmt;
} // namespace clang

namespace hpdlc {

enum class Reason {
#define REASON(name, ...) name,
#define PAIR(name, ...) name,
#include "basic/Reasons.def"
};

struct ReasonRow {
  /// After an Error the file does not compile. A Fallback costs only time.
  enum Severity { Error, Fallback };
  const char *name;
  Severity severity;
  const char *message, *wayOut, *note;
};

const ReasonRow &rowOf(Reason reason);

/// A reason, with the words that fill in its message.
struct Cause {
  template <class... Words>
  Cause(Reason reason, const Words &...words) : reason(reason), words{std::string(words)...} {}

  /// The message, and then the way out.
  std::string text() const;
  bool operator==(const Cause &) const = default;

  Reason reason;
  std::vector<std::string> words;
};

/// Clauses that would let a construct be shared, if they are true.
class Hint {
public:
  Hint() = default;
  Hint(const std::string &clause, const std::vector<std::string> &items) : clauses_{{clause, items}} {}

  bool empty() const { return clauses_.empty(); }
  void add(const Hint &other);
  std::string text() const;

private:
  std::map<std::string, std::vector<std::string>> clauses_;
};

/// Why a construct cannot be shared.
struct Refusal {
  Cause cause;
  const clang::Stmt *culprit = nullptr;
  /// A second place, such as the other access of a dependence.
  const clang::Stmt *other = nullptr;
  Hint hint;
  /// An `independent` loop could be shared as an `ordered` one.
  bool fitsOrdered = false;

  bool isError() const { return rowOf(cause.reason).severity == ReasonRow::Error; }
};

/// Keeps the first error, or else the first fallback that no clause would remove, or else the first fallback
/// with the hints of all. Returns whether that is now `next`.
bool keepWorst(std::optional<Refusal> &worst, Refusal next);

} // namespace hpdlc
