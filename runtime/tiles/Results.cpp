#include "tiles/Results.h"

#include "evaluate/Scalar.h"
#include "plan/Combine.h"

#include <cfenv>
#include <cstring>

namespace hpdl::tiles {
namespace {

using Value = Results::Value;

Value valueOf(const Reduced &variable) {
  Value value{};
  std::memcpy(value.data(), bytesAt(variable.address), variable.access->width);
  return value;
}

bool isZero(const Access &access, const Value &value, bool negative) {
  Value zero{};
  withType(access.type, [&]<class T>(T) { storeAs<T>(zero.data(), static_cast<T>(negative ? -0.0 : 0.0)); });
  return !isInteger(access.type) && sameValue(access.type, value.data(), zero.data());
}

/// Returns false for two zeros of unlike signs, of which neither wins.
bool fold(const Access &access, Value &sum, const Value &later, const Value &start) {
  const auto [rule, type] = std::pair(access.rule, access.type);
  if (!needsIdentity(rule) && sameValue(type, later.data(), start.data())) return true;
  const bool tied = isComparison(rule) && !sameValue(type, sum.data(), later.data()) &&
                    !beats(rule, type, sum.data(), later.data()) &&
                    !beats(rule, type, later.data(), sum.data());
  combine(rule, type, sum.data(), later.data());
  return !tied;
}

} // namespace

std::vector<Reduced> reducedBy(const Footprint &footprint, std::span<const Int> arguments) {
  std::vector<Reduced> variables;
  for (const Access &access : footprint.accesses)
    if (const Node &variable = footprint.nodes[access.pointer]; access.verb == Verb::Reduce) {
      HPDL_ASSERT(variable.op == Op::Variable);
      variables.push_back({&access, arguments[variable.value]});
    }
  return variables;
}

void Results::guess(std::span<const Reduced> variables) const {
  // Most loops go on while an error is large, or while something has changed.
  constexpr int large = 1'000'000'000;
  for (std::size_t k = 0; k < variables.size(); ++k) {
    const Access &access = *variables[k].access;
    if (const auto known = guesses_.find(&access); known != guesses_.end())
      std::memcpy(bytesAt(variables[k].address), known->second.data(), access.width);
    else
      withType(access.type, [&]<class T>(T) {
        storeAs<T>(bytesAt(variables[k].address), static_cast<T>(attempts_ % 2 == 0       ? 1
                                                                 : isInteger(access.type) ? 0
                                                                                          : large));
      });
  }
}

void Results::guessAgain() {
  guesses_.clear();
  ++attempts_;
}

void Results::startBatch(std::size_t sweeps) {
  partials_.assign(sweeps, {});
  firstResults_.clear();
}

void Results::endBatch() {
  for (const auto &[access, value] : firstResults_) guesses_[access] = value;
}

void Results::beginRun(std::span<const Reduced> variables) {
  starts_.clear();
  for (const Reduced &variable : variables) starts_.push_back(valueOf(variable));
}

Results::Partial &Results::partialOf(std::size_t number, std::span<const Reduced> variables,
                                     std::size_t reduction) {
  std::vector<Partial> &partials = partials_[number];
  // All at once, since `targets_` points into them.
  while (partials.size() < variables.size()) {
    const Access &access = *variables[partials.size()].access;
    Value start = starts_[partials.size()];
    if (needsIdentity(access.rule)) storeIdentity(access.rule, access.type, start.data());
    partials.push_back({start, {start, start, start}});
  }
  return partials[reduction];
}

void Results::beginChunk(std::size_t number, const Batch::Part &part, Run chunk,
                         std::span<const Reduced> variables) {
  const std::size_t place = chunk.begin < part.tiled.begin ? 0 : chunk.begin < part.tiled.end ? 1 : 2;
  targets_.clear();
  for (std::size_t k = 0; k < variables.size(); ++k) {
    Value &value = partialOf(number, variables, k).parts[place];
    std::memcpy(bytesAt(variables[k].address), value.data(), variables[k].access->width);
    targets_.push_back(part.owned.holds(chunk.begin) ? &value : nullptr);
  }
}

void Results::endChunk(std::span<const Reduced> variables) {
  for (std::size_t k = 0; k < variables.size(); ++k)
    if (targets_[k] != nullptr) *targets_[k] = valueOf(variables[k]);
}

bool Results::finish(std::size_t number, const Batch::Part &part, std::span<const Reduced> variables,
                     Communicator *comm) {
  /// For some neighbouring ranks.
  struct Report {
    Int first;
    Value value;
    Int holds;
  };
  bool holds = true;
  for (std::size_t k = 0; k < variables.size(); ++k) {
    const Access &access = *variables[k].access;
    const Partial &partial = partialOf(number, variables, k);
    // An extreme that is kept from step to step has started from a guess. To compare with a NaN is an invalid
    // operation.
    Report all{
        part.owned.begin, partial.start,
        (needsIdentity(access.rule) || sameValue(access.type, partial.start.data(), starts_[k].data())) &&
            !(access.takesNan && std::fetestexcept(FE_INVALID) != 0)};
    for (const Value &value : partial.parts) all.holds &= fold(access, all.value, value, partial.start);
    if (comm != nullptr)
      all = comm->reduce(all, [&](Report early, Report late) {
        if (late.first < early.first) std::swap(early, late);
        early.holds &= late.holds & fold(access, early.value, late.value, partial.start);
        return early;
      });
    Value result = starts_[k];
    holds &= fold(access, result, all.value, partial.start) && all.holds != 0;
    // Only terms that are all -0 keep a sum at -0, and the lanes of a vector start from +0.
    holds &= access.rule != Rule::Sum || !isZero(access, starts_[k], true) || !isZero(access, result, false);
    std::memcpy(bytesAt(variables[k].address), result.data(), access.width);
    firstResults_.try_emplace(&access, result);
  }
  return holds;
}

} // namespace hpdl::tiles
