// A `local` block is a construct with one iteration for each rank.
#include "hpdl/local.h"

#include "base/Hooks.h"
#include "execute/Program.h"
#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "local/Messages.h"
#include "local/Ownership.h"

#include <cstdio>
#include <thread>

namespace hpdl::local {
namespace {

/// How long a rank that ends the program waits for those that may be waiting for it inside MPI.
constexpr std::chrono::seconds patience{5};

struct Block {
  Block(Arrays &arrays, const observe::Site &site)
      : place(site.place), ownership(arrays, site), messages(arrays.comm(), place) {}

  Place place;
  Ownership ownership;
  Messages messages;
};
/// It is not destroyed if the program ends inside it.
Block *block = nullptr;

class Ranks final : public messages::Job {
public:
  int size() override { return program().comm.size(); }

  int rank() override {
    current();
    return program().comm.rank();
  }

  void send(const messages::Envelope &envelope) override {
    const Inside inside;
    current().messages.send(envelope);
  }

  messages::Envelope receive(int from, int tag) override {
    const Inside inside;
    return current().messages.receive(from, tag);
  }

  long owned(const void *first, long count, long elementSize, const long *&bounds) override {
    const Inside inside;
    const std::vector<long> &found = current().ownership.owned(addressOf(first), count, elementSize);
    bounds = found.data();
    return std::ssize(found) / 2;
  }

  void fail(const char *message) override { hpdl::fail(current().place, message); }

private:
  struct Inside {
    KeepErrno error;
    ContextScope scope{Context::Runtime};
  };

  static Block &current() {
    if (block == nullptr)
      hpdl::fail(program().place(), "<hpdl/hpdl.hpp> is used outside '#pragma hpdl local', where all ranks "
                                    "must compute the same values");
    return *block;
  }
};

void abandon(io::Ending ending) {
  block->messages.abandon();
  std::thread([ending, place = block->place] {
    setContext(Context::Runtime);
    std::this_thread::sleep_for(patience);
    if (!io::inConstruct()) return;
    std::fprintf(stderr, "%s:%d: hpdl: rank %d has ended the program, and another rank cannot be stopped\n",
                 place.file, place.line, program().comm.rank());
    program().comm.abort(ending.kind == io::Ending::Signal ? 128 + ending.code : ending.code);
  }).detach();
}

} // namespace
} // namespace hpdl::local

using namespace hpdl;

int hpdl_local_begin(const char *file, int line) {
  if (program().comm.size() == 1) {
    hooks::provideMpi();
    return 0;
  }
  if (context() != Context::Replicated || program().inSerialConstruct()) return 0;
  {
    const RuntimeCall call;
    call->site = &observe::siteAt({file, line}, observe::SiteKind::Local);
    observe::tell(&observe::Observer::entered, *call->site);
    call->span.emplace(*call->site);
    program().comm.step(call->place());
    call->closing.open();
    local::block = new local::Block(call->arrays, *call->site);
    io::beginEffects(call->place(), io::Runners::Ranks);
    io::setEndingTask(local::abandon);
    io::beginChunk(program().comm.rank(), 1);
  }
  setContext(Context::Apart);
  return 1;
}

void hpdl_local_end(const int *began) {
  if (*began == 0) return;
  const KeepErrno error;
  setContext(Context::Runtime);
  local::block->messages.finish();
  io::endEffects();
  {
    const RuntimeCall call;
    local::block->ownership.finish();
    delete std::exchange(local::block, nullptr);
    call->span.reset();
    call->closing.close(call->place());
  }
  setContext(Context::Replicated);
}

messages::Job *hpdl_job() {
  static local::Ranks ranks;
  const Context now = context();
  if (program().comm.size() == 1 || now == Context::Alone || now == Context::Runtime) return nullptr;
  const bool replicated = now == Context::Replicated && !program().inSerialConstruct();
  return replicated || local::block != nullptr ? &ranks : nullptr;
}
