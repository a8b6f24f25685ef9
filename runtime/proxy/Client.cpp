// The caller's side of a proxied call.
#include "call/Parcel.h"
#include "execute/Program.h"
#include "hpdl/proxy.h"
#include "io/CoveredCall.h"
#include "io/Exits.h"
#include "proxy/ProxyExecutor.h"
#include "proxy/Server.h"
#include "proxy/Wire.h"

#include <cstdio>

namespace hpdl::proxy {
namespace {

using call::Parcel;

std::string ask(const Parcel &parcel, Request request) {
  static int tickets = 0;
  request.ticket = ++tickets;
  Writer out;
  out.put(request);
  out.putBytes(parcel.pack());
  std::string letter = std::move(out.bytes);
  checkSize(functions()[request.function], letter.size());
  letter = service().ask(std::move(letter));
  while (Reader(letter).get<Reply>().ticket != request.ticket) letter = service().nextReply();
  return letter;
}

std::string askOutsideConstructs(const Parcel &parcel, Request request) {
  request.kind = Request::ForAll;
  service().open();
  std::string letter = ask(parcel, request);
  service().close();
  return letter;
}

std::string exchange(io::Role role, const Parcel &parcel, Request request) {
  const Function &function = functions()[request.function];
  if (role == io::Role::Replicated) {
    program().comm.step(function.place);
    return program().comm.fromRoot(program().comm.isRoot() ? askOutsideConstructs(parcel, request) : "");
  }
  if (isInConstruct()) {
    holdServer();
    request.kind = Request::InTurn;
    return ask(parcel, request);
  }
  // Rank 0 could not answer while the program's own MPI calls run.
  if (!io::isRoot())
    fail(function, "is called by rank " + std::to_string(program().comm.rank()) +
                       " in 'local'; call it on rank 0, and send the results");
  return askOutsideConstructs(parcel, request);
}

} // namespace
} // namespace hpdl::proxy

using namespace hpdl;

int hpdl_proxy_add(void (*serve)(void **), const char *name, const char *file, int line, int result_kind,
                   long result_size) {
  if (program().comm.size() == 1) return 0;
  // What the function prints must not meet, in one buffer, what rank 0's own iteration is printing.
  if (proxy::functions().empty()) std::setvbuf(stdout, nullptr, _IONBF, 0);
  const ContextScope scope(Context::Runtime);
  proxy::functions().push_back(
      {serve, name, {file, line}, result_kind, static_cast<std::size_t>(result_size)});
  return static_cast<int>(proxy::functions().size()) - 1;
}

int hpdl_proxy_is_direct() {
  return program().comm.size() == 1 || context() == Context::Alone || context() == Context::Runtime;
}

void *hpdl_proxy_call(int function, const hpdl_part *parts) {
  using namespace hpdl::proxy;
  KeepErrno error;
  const io::Role role = io::role();
  if (context() == Context::OtherThread)
    fail(functions()[function],
         "is called by a thread that this construct has started; call it from the first thread");
  const Parcel parcel(parts);
  std::string letter;
  {
    const ContextScope scope(Context::Runtime);
    letter = exchange(role, parcel, {.function = function, .error = error.value});
  }
  Reader in(letter);
  const auto reply = in.get<Reply>();
  void *result = parcel.unpack(functions()[function], in.getBytes());
  while (!in.atEnd()) {
    std::FILE *stream = in.get<int>() == 1 ? stdout : stderr;
    const std::string_view text = in.getBytes();
    std::fwrite(text.data(), 1, text.size(), stream);
  }
  if (reply.ending.kind != io::Ending::None) io::carryOutEnding(reply.ending);
  error.value = reply.error;
  return result;
}
