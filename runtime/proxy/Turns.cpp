#include "proxy/Turns.h"

#include "hpdl/proxy.h"
#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "proxy/Server.h"
#include "proxy/Wire.h"

#include <utility>

namespace hpdl::proxy {
namespace {

bool inConstruct = false, holding = false;
std::optional<long> runningLoop;
long chunkEnd = 0;

} // namespace

void beginConstruct(std::optional<long> loop) {
  if (functions().empty()) return;
  inConstruct = true;
  runningLoop = loop;
  chunkEnd = 0;
  io::setEndingTask([](io::Ending) { endTurn(); });
  service().open();
}

void endConstruct() {
  if (!std::exchange(inConstruct, false)) return;
  runningLoop.reset();
  service().close();
}

bool isInConstruct() { return inConstruct; }

void narrow(hpdl_loop &loop) {
  if (runningLoop) chunkEnd = std::exchange(loop.end[0], loop.begin[0] + 1);
}

bool advance(hpdl_loop &loop) {
  endTurn();
  if (!runningLoop || loop.end[0] >= chunkEnd) return false;
  loop.begin[0] = loop.end[0]++;
  return true;
}

void takeTurn() { holding = true; }

void endTurn() {
  if (!std::exchange(holding, false)) return;
  Writer out;
  out.put(Request{});
  service().tell(std::move(out.bytes));
}

} // namespace hpdl::proxy

void hpdl_proxy_done(long loop) {
  using namespace hpdl;
  if (context() != Context::Apart || proxy::runningLoop != loop) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  proxy::endTurn();
}
