#include "proxy/Server.h"

#include "call/Arrival.h"
#include "execute/Program.h"
#include "hpdl/proxy.h"
#include "io/Diversion.h"
#include "proxy/Wire.h"

#include <atomic>
#include <cerrno>
#include <climits>
#include <csetjmp>
#include <cxxabi.h>
#include <deque>
#include <set>

namespace hpdl::proxy {
namespace {

/// It is running, or has run last.
std::atomic<const Function *> latest = nullptr;

void reportKeptPointer() {
  const ContextScope scope(Context::Runtime);
  fail(*latest,
       "or later code uses a pointer that was kept from an earlier proxied call, whose arguments were "
       "copies; keep the data, and not the pointer");
}

class Call final : io::Diversion {
public:
  Call(std::string_view letter, std::set<void *> &handles)
      : in_(letter), request_(in_.get<Request>()), function_(functions()[request_.function]),
        arrival_(function_, in_.getBytes(), call::Arrival::Storage::PassingPages), handles_(handles) {}

  std::string answer() {
    for (const auto &[position, handle] : arrival_.handles())
      if (!handles_.contains(handle))
        fail(function_, "got a pointer that no proxied function has returned, as argument " +
                            std::to_string(position + 1) + "; name its data in 'reads' or 'writes'");
    run();
    if (function_.resultKind == HPDL_HANDLE) handles_.insert(Reader(arrival_.result()).get<void *>());
    Writer out;
    out.put(reply_);
    out.putBytes(arrival_.results());
    out.bytes += printed_.bytes;
    checkSize(function_, out.bytes.size());
    return std::move(out.bytes);
  }

private:
  void run() {
    reply_.ticket = request_.ticket;
    latest = &function_;
    memory::PassingPages::reportUse = reportKeptPointer;
    io::diversion = this;
    errno = request_.error;
    try {
      // As `exit` does, the jump leaves the function's objects alive.
      if (setjmp(exited_) == 0) arrival_.run();
    } catch (const abi::__forced_unwind &) {
      throw;
    } catch (const std::exception &error) {
      failOnException(std::string(" (") + error.what() + ")");
    } catch (...) {
      failOnException("");
    }
    reply_.error = errno;
    io::diversion = nullptr;
  }

  [[noreturn]] void failOnException(const std::string &what) const {
    fail(function_, "threw an exception" + what + ", which cannot reach its caller; return a status instead");
  }

  void print(int fd, std::string_view text) override {
    printed_.put(fd);
    printed_.putBytes(text);
  }

  void leave(io::Ending ending) override {
    reply_.ending = ending;
    std::longjmp(exited_, 1);
  }

  Reader in_;
  const Request request_;
  const Function &function_;
  call::Arrival arrival_;
  std::set<void *> &handles_;
  Reply reply_;
  Writer printed_;
  std::jmp_buf exited_{};
};

/// Takes calls in the order of their arrival, but keeps those of one iteration together.
class Queue {
public:
  void operator()(Letter letter) {
    const Request::Kind kind = Reader(letter.bytes).get<Request>().kind;
    if (kind == Request::ForAll) waiting_.clear();
    if (kind == Request::ForAll || (kind == Request::Release && letter.from == holder_)) holder_ = nobody;
    if (kind == Request::ForAll || (kind == Request::InTurn && letter.from == holder_))
      answer(letter);
    else if (kind == Request::InTurn)
      waiting_.push_back(std::move(letter));
    if (holder_ != nobody || waiting_.empty()) return;
    holder_ = waiting_.front().from;
    answer(waiting_.front());
    waiting_.pop_front();
  }

private:
  void answer(const Letter &letter) { service().reply(letter.from, Call(letter.bytes, handles_).answer()); }

  static constexpr int nobody = -1;
  int holder_ = nobody;
  std::deque<Letter> waiting_;
  std::set<void *> handles_{nullptr};
};

} // namespace

std::vector<Function> &functions() {
  static auto *const all = new std::vector<Function>;
  return *all;
}

Service &service() {
  static auto *const one = new Service(program().comm, Channel::ProxyCalls, Channel::ProxyResults, Queue());
  return *one;
}

void fail(const Function &function, const std::string &problem) {
  io::diversion = nullptr;
  hpdl::fail(function.place, "'" + std::string(function.name) + "' " + problem);
}

void checkSize(const Function &function, std::size_t bytes) {
  if (bytes > INT_MAX) fail(function, "would move 2 GiB or more in one call; ask for the data in pieces");
}

} // namespace hpdl::proxy
