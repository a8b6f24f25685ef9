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

void Sequencing::note(const State &state, Sym address, bool changes) {
  if (!current) return;
  const Sym base = address.base();
  const auto offset =
      base.kind() == Sym::Local || base.kind() == Sym::Variable ? address.offset().constant() : std::nullopt;
  if (offset && (base.kind() == Sym::Variable || state.entries.contains({base, *offset})))
    uses.push_back({{base, *offset}, changes});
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
    } else if (const auto entry = m_.state.entries.find(cell); entry != m_.state.entries.end()) {
      Sym &value = entry->second.value.sym;
      value = value.base() + Sym::unknown(value);
    }
}

void Operand::findContention() {
  Sequencing &all = m_.sequencing;
  std::map<Cell, std::size_t> changers;
  for (const auto &[first, end] : parts_)
    for (std::size_t k = first; k < end; k++)
      if (all.uses[k].changes) changers.emplace(all.uses[k].cell, first);
  if (changers.empty()) return;
  for (const auto &[first, end] : parts_)
    for (std::size_t k = first; k < end; k++)
      if (const auto changer = changers.find(all.uses[k].cell);
          changer != changers.end() && changer->second != first)
        all.grown |= all.contended[expression_].insert(changer->first).second;
}

} // namespace hpdlc
