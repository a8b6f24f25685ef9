// Start-up, and what generated code calls.
#include "coupled/Coupled.h"

#include "base/Hooks.h"
#include "coupled/Caller.h"
#include "coupled/Catalogue.h"
#include "coupled/Handover.h"
#include "coupled/Server.h"
#include "execute/Program.h"
#include "hpdl/coupled.h"
#include "platform/Objects.h"
#include "platform/Process.h"
#include "ticket/Files.h"

namespace hpdl::coupled {
namespace {

bool isSet(const char *variable) {
  const char *value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

void refuseWhatCannotBeCoupled(Features features) {
  const std::pair<bool, const char *> rows[] = {
      {features.usesMpi, "call MPI themselves, since MPI_COMM_WORLD holds the ranks of all of them"},
      {features.keepsCheckpoints, "keep checkpoints, which would lack the state of the served functions"},
      {isSet("HPDL_FARM"), "use a farm; unset HPDL_FARM"},
      {isSet("HPDL_TRACE"), "write a trace; unset HPDL_TRACE, and use HPDL_PROFILE"}};
  for (const auto &[applies, action] : rows)
    if (bridge->unite(applies) != 0) {
      if (bridge->isRoot()) fail({}, std::string("coupled programs cannot ") + action);
      bridge->barrier();
    }
}

/// A launcher may give a variable to one program only.
void shareProfileSetting() {
  constexpr const char *variable = "HPDL_PROFILE";
  bool isWanted = isSet(variable);
  bridge->broadcast(std::as_writable_bytes(std::span(&isWanted, 1)), callerSide()[0]);
  // A served program writes no file of its own.
  if (identity() != 0) setenv(variable, isWanted ? "served" : "", 1);
}

} // namespace

std::uint64_t identity() {
  static const std::uint64_t own =
      platform::programNames("hpdl_coupled_serve") ? hashOf(ticket::hashOfFile("/proc/self/exe")) | 1U : 0;
  return own;
}

void start(Features features) {
  refuseWhatCannotBeCoupled(features);
  if (callerSide().empty()) return;
  shareProfileSetting();
  catalogue().program = platform::invocationName();
  if (identity() == 0)
    caller::start();
  else
    server::start();
}

void continueAlone(const std::string &action, bool endsMpi) {
  caller::continueAlone(endsMpi);
  server::continueAlone(action, endsMpi);
}

void dismissServers() { caller::dismissServers(); }

void leaveCaller() { server::leaveCaller(); }

} // namespace hpdl::coupled

using namespace hpdl;
using namespace hpdl::coupled;

int hpdl_coupled_add(void (*serve)(void **), const char *name, const char *file, int line,
                     const char *signature, const char *text, const char *traits) {
  const ContextScope scope(Context::Runtime);
  catalogue().program = platform::invocationName();
  catalogue().functions.push_back({serve, name, file, line, signature, text, {traits}});
  const int number = static_cast<int>(catalogue().functions.size()) - 1;
  if (serve == nullptr) caller::noteFunction(number);
  return number;
}

void hpdl_coupled_program(const char *traits, const char *state) {
  {
    const ContextScope scope(Context::Runtime);
    // A shared library adds its own.
    catalogue().traits.words += std::string(" ") + traits;
    catalogue().state += std::string(" ") + state;
  }
  if (catalogue().functions.back().serve != nullptr) server::awaitStart();
}

int hpdl_coupled_serve() { server::serve(); }

void hpdl_coupled_finalised() { server::reachLastMark(); }

void hpdl_coupled_begin(int function) {
  const KeepErrno error;
  const Context from = context();
  const ContextScope scope(Context::Runtime);
  caller::beginCall(function, from);
}

void hpdl_coupled_argument(const char *name, const volatile void *address, long size, const char *shape) {
  const RuntimeCall call;
  const Address start = addressOf(address);
  caller::arguments().add({name, false, 0, {start, start + size}, 0, size, shape});
}

void hpdl_coupled_fetch(const volatile void *address, long size) {
  hooks::makeCurrent(const_cast<const void *>(address), size);
}

void hpdl_coupled_section(const char *name, int kind, const volatile void *pointer,
                          const volatile void *begin, const volatile void *end, long stride, long size,
                          const char *shape) {
  const RuntimeCall call;
  caller::arguments().add({name,
                           kind == HPDL_WRITES,
                           addressOf(pointer),
                           {addressOf(begin), addressOf(end)},
                           stride,
                           size,
                           shape});
}

void *hpdl_coupled_call(long result_size, const char *result_shape) {
  return caller::finishCall(result_size, result_shape);
}
