// The order in which operands are evaluated is the real compiler's choice: GCC takes arguments from the
// right. Where one operand changes a local that another uses, nothing is known of that local in any of them.
#pragma once

#include "symbolic/State.h"

#include <llvm/ADT/SmallVector.h>

namespace clang {
class Expr;
} // namespace clang

namespace hpdlc {

struct Machine;
class Operand;

struct Sequencing {
  struct Use {
    Cell cell;
    bool changes;
  };
  /// Of the code's own integers and pointers, so far.
  std::vector<Use> uses;
  /// What the operands of each expression contend for. That shows only once they have been run, so the
  /// interpreter starts again if this has `grown`.
  std::map<const clang::Expr *, std::set<Cell>> contended;
  bool grown = false;
  Operand *current = nullptr;

  void note(const State &state, Sym address, bool changes);
};

/// It lives while an expression is being evaluated.
class Operand {
public:
  Operand(Machine &m, const clang::Expr *expression);
  ~Operand();
  Operand(const Operand &) = delete;
  Operand &operator=(const Operand &) = delete;

private:
  bool isUnsequenced() const { return outer_ && outer_->hasNoOrder_ && outer_->depth_ == depth_; }
  void forgetContended() const;
  void findContention();

  Machine &m_;
  const clang::Expr *expression_;
  Operand *outer_;
  std::size_t depth_, firstUse_;
  bool hasNoOrder_;
  /// Where each of its own operands starts and ends among the uses.
  llvm::SmallVector<std::pair<std::size_t, std::size_t>, 2> parts_;
};

} // namespace hpdlc
