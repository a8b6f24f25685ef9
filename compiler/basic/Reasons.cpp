#include "basic/Reasons.h"

#include "basic/Assert.h"

#include <llvm/ADT/StringExtras.h>

namespace hpdlc {

const ReasonRow &rowOf(Reason reason) {
  static constexpr ReasonRow rows[] = {
#define REASON(name, severity, message, wayOut) {#name, ReasonRow::severity, message, wayOut, ""},
#define PAIR(name, severity, message, wayOut, note) {#name, ReasonRow::severity, message, wayOut, note},
#include "basic/Reasons.def"
  };
  return rows[static_cast<int>(reason)];
}

std::string Cause::text() const {
  const ReasonRow &row = rowOf(reason);
  std::string text;
  for (const char *next = row.message; *next; next++) {
    if (*next != '{') {
      text += *next;
      continue;
    }
    const std::size_t word = next[1] - '0';
    HPDLC_ASSERT(word < words.size());
    text += words[word];
    next += 2;
  }
  return *row.wayOut ? text + "; " + row.wayOut : text;
}

void Hint::add(const Hint &other) {
  for (const auto &[clause, items] : other.clauses_) {
    std::vector<std::string> &mine = clauses_[clause];
    for (const std::string &item : items)
      if (!llvm::is_contained(mine, item)) mine.push_back(item);
  }
}

std::string Hint::text() const {
  std::vector<std::string> clauses;
  clauses.reserve(clauses_.size());
  for (const auto &[clause, items] : clauses_)
    clauses.push_back(clause + "(" + llvm::join(items, ", ") + ")");
  return llvm::join(clauses, " ");
}

bool keepWorst(std::optional<Refusal> &worst, Refusal next) {
  const auto weight = [](const Refusal &one) {
    return std::pair(one.isError(), !one.isError() && one.hint.empty());
  };
  if (!worst || weight(next) > weight(*worst)) {
    worst = std::move(next);
    return true;
  }
  if (weight(next) == weight(*worst) && !worst->hint.empty()) worst->hint.add(next.hint);
  return false;
}

} // namespace hpdlc
