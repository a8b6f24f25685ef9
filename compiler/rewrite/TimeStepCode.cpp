#include "rewrite/TimeStepCode.h"

#include "rewrite/Text.h"

#include <clang/Basic/SourceManager.h>

namespace hpdlc {

void rewriteTimeLoop(const TimeLoop &loop, TokenRange condition, const Workbench &bench) {
  CallSite call;
  call.line = bench.context.getSourceManager().getPresumedLineNumber(loop.condition->getBeginLoc());
  call.number = ++bench.counter;
  for (const FootprintArgument &value : loop.cells.arguments)
    if (value.kind == FootprintArgument::Copy) call.copies.push_back(value.expression);

  const std::string more = call.name("more");
  Blocks blocks(false);
  blocks.open();
  for (size_t i = 0; i < call.copies.size(); i++)
    blocks.declare("__typeof__(" + call.copies[i] + ") " + call.temporary(i) + " = " + call.copies[i] + ";");
  blocks.open("if (hpdl_time_step(" + more + "," + bench.calls.arguments(loop.cells, call) + "))");
  for (size_t i = 0; i < call.copies.size(); i++)
    blocks.run(call.copies[i] + " = " + call.temporary(i) + ";");
  blocks.run(more + " = 1;");
  blocks.closeTo(0);
  bench.edits.wrap(condition, Edits::Construct, "__extension__ ({ int " + more + " = (",
                   ") ? 1 : 0; HPDL_BEGIN_COPIES\n" + onOneLineNumber(blocks.take()) + "\nHPDL_END_COPIES " +
                       more + "; })");
}

} // namespace hpdlc
