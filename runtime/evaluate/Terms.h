// Questions about the form of a footprint's expressions.
#pragma once

#include "base/Ir.h"

namespace hpdl {

/// Whether the test holds for some part of the expression, other than the place that an integer is loaded
/// from.
bool hasTerm(const Footprint &footprint, Expr expr, const auto &test) {
  if (expr == noExpr) return false;
  const Node &node = footprint.nodes[expr];
  return test(node) ||
         (node.op != Op::Load && (hasTerm(footprint, node.a, test) || hasTerm(footprint, node.b, test) ||
                                  hasTerm(footprint, node.c, test)));
}

/// Whether the expression takes different values from a table of integers.
inline bool loadsIndex(const Footprint &footprint, Expr expr) {
  return hasTerm(footprint, expr, [](const Node &node) { return node.op == Op::Load && node.sources != 0; });
}

/// Whether each iteration takes its own. A table of pivots is the same for all.
inline bool loadsByIteration(const Footprint &footprint, Expr expr) {
  return hasTerm(footprint, expr, [](const Node &node) { return node.op == Op::Load && node.loops != 0; });
}

/// Whether the length of each iteration's row enters it.
inline bool measuresRows(const Footprint &footprint, Expr expr) {
  return hasTerm(footprint, expr,
                 [](const Node &node) { return node.op == Op::Distance && node.loops != 0; });
}

} // namespace hpdl
