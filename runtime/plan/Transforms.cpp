#include "plan/Transforms.h"

#include "plan/Plan.h"

namespace hpdl {
namespace {

bool hasTransforms(const Footprint &footprint) {
  return std::ranges::find(footprint.nodes, Op::FftIn, &Node::op) != footprint.nodes.end();
}

/// The term of an offset that stands for the bytes of a transform, if any.
const Node *transformIn(const Footprint &footprint, Expr offset) {
  if (offset == noExpr) return nullptr;
  const Node &node = footprint.nodes[offset];
  if (node.op == Op::FftIn || node.op == Op::FftOut || node.op == Op::FftSpoilt) return &node;
  if (node.op != Op::Add && node.op != Op::Subtract) return nullptr;
  const Node *first = transformIn(footprint, node.a);
  return first != nullptr ? first : transformIn(footprint, node.b);
}

} // namespace

bool sharesTransform(Evaluator &evaluator, const Uses &uses, Store &store) {
  const Footprint &footprint = evaluator.footprint();
  const auto isShared = [&](Address handle) {
    const fftw::Plan *plan = store.fftPlan(handle);
    return plan != nullptr && plan->lines;
  };
  return hasTransforms(footprint) && std::ranges::any_of(uses.all(), [&](const Use &use) {
           const Node *term = transformIn(footprint, use.access->offset);
           const Block &block = uses.blocks()[use.block];
           return term != nullptr && term->op == Op::FftIn && maySpread(block) &&
                  store.state(block).stale.overlaps(use.pattern.region()) &&
                  std::ranges::any_of(evaluator.pointers(term->a).addresses, isShared);
         });
}

Region onlyTransformed(const Footprint &footprint, const Uses &uses) {
  if (!hasTransforms(footprint) || footprint.anything || footprint.effects || footprint.throws ||
      footprint.ordered || !uses.unplaced().empty())
    return {};
  Region transformed, touched;
  for (const Use &use : uses.all()) {
    const Block &block = uses.blocks()[use.block];
    if (block.storage == Storage::Unknown) return {};
    (transformIn(footprint, use.access->offset) != nullptr ? transformed : touched) |=
        Region(block.addresses());
  }
  return transformed - touched;
}

} // namespace hpdl
