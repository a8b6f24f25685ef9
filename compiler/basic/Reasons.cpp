#include "basic/Reasons.h"

#include "basic/Assert.h"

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

bool keepWorst(std::optional<Refusal> &worst, Refusal next) {
  if (worst && (worst->isError() || !next.isError())) return false;
  worst = std::move(next);
  return true;
}

} // namespace hpdlc
