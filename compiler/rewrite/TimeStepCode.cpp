#include "rewrite/TimeStepCode.h"

#include "rewrite/Text.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/xxhash.h>

namespace hpdlc {

void rewriteTimeLoop(const TimeLoop &loop, TokenRange condition, const Workbench &bench) {
  CallSite call;
  call.line = bench.context.getSourceManager().getPresumedLineNumber(loop.condition->getBeginLoc());
  call.number = ++bench.counter;
  for (const FootprintArgument &value : loop.cells.arguments)
    if (value.kind == FootprintArgument::Copy) call.copies.push_back(value.expression);

  const clang::PresumedLoc place =
      bench.context.getSourceManager().getPresumedLoc(loop.condition->getBeginLoc());
  const std::string id =
      std::to_string(llvm::xxh3_64bits(format("{0}:{1}:{2}", place.getFilename(), call.line, call.number)) >>
                     1) +
      "L";
  for (const clang::Stmt *branch : loop.cuts) {
    TokenRange range = statementRange(*branch, bench.edits);
    range.first = bench.edits.source.includeForeignPragmas(range.first);
    bench.edits.wrap(range, Edits::Lifetime, "{ if (hpdl_time_cut(" + id + ")) { continue; } ", " }");
  }

  const std::string more = call.name("more");
  Blocks blocks(false);
  blocks.open();
  for (size_t i = 0; i < call.copies.size(); i++)
    blocks.declare("__typeof__(" + call.copies[i] + ") " + call.temporary(i) + " = " + call.copies[i] + ";");
  blocks.open("if (hpdl_time_step(" + id + ", " + more + ", HPDL_OPTIMISED," +
              bench.calls.arguments(loop.cells, call) + "))");
  for (size_t i = 0; i < call.copies.size(); i++)
    blocks.run(call.copies[i] + " = " + call.temporary(i) + ";");
  blocks.run(more + " = 1;");
  blocks.closeTo(0);
  bench.edits.wrap(condition, Edits::Construct, "__extension__ ({ int " + more + " = (",
                   ") ? 1 : 0; HPDL_BEGIN_COPIES\n" + onOneLineNumber(blocks.take()) + "\nHPDL_END_COPIES " +
                       more + "; })");
}

} // namespace hpdlc
