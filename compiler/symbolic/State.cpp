#include "symbolic/State.h"

#include <algorithm>

namespace hpdlc {

Value select(Sym condition, const Value &a, const Value &b) {
  // A pointer that may be null is only followed when it is not.
  Value result = select(condition, a.sym, b.sym);
  result.field = a.field == b.field ? a.field : Member();
  result.amidPointers = a.amidPointers || b.amidPointers;
  result.inUnion = a.inUnion || b.inUnion;
  return result;
}

Sym conjunction(const std::vector<Sym> &conditions, std::size_t from) {
  Sym all = 1;
  for (std::size_t k = from; k < conditions.size(); k++) all = both(all, conditions[k]);
  return all;
}

bool State::isDirty(Sym base, Member field) const {
  for (auto at = dirty.lower_bound({base, nullptr}); at != dirty.end() && at->first == base; ++at)
    if (!field || !at->second || at->second == field) return true;
  return false;
}

void State::clobber(Sym base, Member field) {
  for (auto at = entries.lower_bound({base, INT64_MIN}); at != entries.end() && at->first.base == base;)
    at = !field || !at->second.field || at->second.field == field ? entries.erase(at) : std::next(at);
  if (base.kind() != Sym::Local) dirty.insert({base, field});
  forgetTexts(base);
}

void State::forgetTexts(Sym base) {
  std::erase_if(texts, [&](Sym text) { return text.base() == base; });
}

Sym State::prefixAt(Sym base) const {
  const auto found = prefixes.find(base);
  return found == prefixes.end() ? Sym(0) : found->second;
}

/// A gap of a few bytes between members is likely to be padding.
static Written acrossGap(std::int64_t bytes) {
  return bytes <= 0 ? Written::Yes : bytes < 8 ? Written::Usually : Written::Maybe;
}

Written State::written(Cell cell, std::int64_t size) const {
  Written weakest = Written::Yes;
  std::int64_t covered = cell.offset;
  bool some = false;
  for (auto at = definitions.lower_bound({cell.base, INT64_MIN});
       at != definitions.end() && at->first.base == cell.base && at->first.offset < cell.offset + size;
       ++at) {
    const std::int64_t end = at->first.offset + at->second.size;
    if (end <= cell.offset) continue;
    some = true;
    if (at->first.offset <= cell.offset && end >= cell.offset + size && at->second.level >= Written::Usually)
      return at->second.level;
    weakest = std::min({weakest, at->second.level, acrossGap(at->first.offset - covered)});
    covered = std::max(covered, end);
  }
  if (!some) return Written::No;
  return std::min(weakest, acrossGap(cell.offset + size - covered));
}

void State::assume(Sym condition) {
  if (condition.is(Fn::Both)) {
    assume(condition.operands()[0]);
    assume(condition.operands()[1]);
  } else if (condition == 0) {
    flow = Ended;
  } else if (!condition.constant()) {
    path.push_back(condition);
  }
}

void State::blurPath(std::size_t length) {
  if (!running() || path.size() <= length) return;
  path.resize(length);
  path.push_back(truth(Sym::unknown()));
}

void State::join(const State &other) {
  if (!other.running()) {
    if (!running() && other.flow == Jumped) flow = Jumped;
    return;
  }
  if (!running()) {
    *this = other;
    return;
  }
  const std::size_t common = std::ranges::mismatch(path, other.path).in1 - path.begin();
  const Sym here = conjunction(path, common), there = conjunction(other.path, common);
  // A side without conditions of its own does not exclude the other.
  const Sym which = here == 1 || there == 1 ? Sym::unknown() : here;

  auto untouched = [](const State &side, const Cell &cell, const Entry &entry) -> Value {
    if (!side.isDirty(cell.base, entry.field)) return entry.initial;
    return entry.initial.base() == 0 ? Sym::unknown() : Sym::unknownPointer();
  };
  std::map<Cell, Entry> merged;
  std::vector<Sym> reshaped;
  for (auto [cell, entry] : entries) {
    const auto theirs = other.entries.find(cell);
    if (theirs == other.entries.end() && cell.base.kind() == Sym::Local) continue;
    if (theirs != other.entries.end() && (theirs->second.size != entry.size ||
                                          (entry.size < 8 && theirs->second.isUnsigned != entry.isUnsigned)))
      reshaped.push_back(cell.base);
    entry.value =
        select(which, entry.value,
               theirs != other.entries.end() ? theirs->second.value : untouched(other, cell, entry));
    merged.emplace(cell, entry);
  }
  for (auto [cell, entry] : other.entries)
    if (cell.base.kind() != Sym::Local && !entries.contains(cell)) {
      entry.value = select(which, untouched(*this, cell, entry), entry.value);
      merged.emplace(cell, entry);
    }
  entries = std::move(merged);
  dirty.insert(other.dirty.begin(), other.dirty.end());
  for (Sym base : reshaped) clobber(base, nullptr);

  for (const auto &[base, length] : other.prefixes) prefixes.try_emplace(base, 0);
  for (auto &[base, length] : prefixes) length = select(which, length, other.prefixAt(base));
  std::erase_if(texts, [&](Sym text) { return !other.texts.contains(text); });

  const Written oneSided = which.invariant() ? Written::Usually : Written::Maybe;
  for (auto &[cell, definition] : definitions) {
    const Written theirs = other.written(cell, definition.size);
    definition.level = std::min(definition.level, theirs == Written::No ? oneSided : theirs);
  }
  for (const auto &[cell, definition] : other.definitions)
    definitions.try_emplace(cell, Definition{definition.size, std::min(definition.level, oneSided)});

  path.resize(common);
  assume(either(here, there));
}

} // namespace hpdlc
