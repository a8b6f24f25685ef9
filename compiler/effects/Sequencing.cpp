#include "effects/Sequencing.h"

#include "effects/Machine.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace hpdlc {

static bool hasNoOrder(const Expr *expression) {
  if (const auto *binary = dyn_cast<BinaryOperator>(expression))
    return !binary->isLogicalOp() && !binary->isCommaOp();
  return isa<CallExpr, CXXConstructExpr, ArraySubscriptExpr>(expression);
}

/// Stands for every cell at the base.
static Cell anyCellAt(Sym base) { return {base, INT64_MIN}; }

void Sequencing::note(const State &state, Sym address, bool changes) {
  const Sym base = address.base();
  if (!current || base == 0 || !base.invariant()) return;
  const auto offset = address.offset().constant();
  if (offset ? base.kind() == Sym::Variable || state.entries.contains({base, *offset}) : changes)
    uses.push_back({offset ? Cell{base, *offset} : anyCellAt(base), changes});
}

Operand::Operand(Machine &m, const Expr *expression)
    : m_(m), expression_(expression), outer_(std::exchange(m.sequencing.current, this)),
      depth_(m.frames.size()), firstUse_(m.sequencing.uses.size()),
      hasNoOrder_(!m.systemCall && hasNoOrder(expression)) {
  if (isUnsequenced()) outer_->forgetContended();
}

Operand::~Operand() {
  std::vector<Sequencing::Use> &uses = m_.sequencing.uses;
  if (parts_.size() > 1) findContention();
  if (isUnsequenced()) {
    outer_->forgetContended();
    if (uses.size() > firstUse_) outer_->parts_.emplace_back(firstUse_, uses.size());
  }
  m_.sequencing.current = outer_;
  if (!outer_) uses.clear();
}

void Operand::forgetContended() const {
  const auto cells = m_.sequencing.contended.find(expression_);
  if (cells == m_.sequencing.contended.end()) return;
  for (const Cell &cell : cells->second)
    if (cell.base.kind() == Sym::Variable) {
      m_.state.clobber(cell.base, {});
    } else if (cell.base == heap()) {
      m_.store.notePointersIn(heap());
    } else if (const auto entry = m_.state.entries.find(cell); entry != m_.state.entries.end()) {
      Sym &value = entry->second.value.sym;
      value = value.base() == 0 ? Sym::unknown(value) : Sym::unknownPointer();
    }
}

void Operand::findContention() {
  Sequencing &all = m_.sequencing;
  std::map<Cell, std::set<std::size_t>> changers;
  for (const auto &[first, end] : parts_)
    for (std::size_t k = first; k < end; k++)
      if (all.uses[k].changes) changers[all.uses[k].cell].insert(first);
  if (changers.empty()) return;
  for (const auto &[first, end] : parts_)
    for (std::size_t k = first; k < end; k++) {
      const Cell &used = all.uses[k].cell;
      if (used.offset == anyCellAt(used.base).offset) continue;
      for (const Cell &cell : {used, anyCellAt(used.base)})
        if (const auto parts = changers.find(cell);
            parts != changers.end() && parts->second.size() > parts->second.count(first))
          all.grown |= all.contended[expression_].insert(used).second;
    }
}

} // namespace hpdlc
