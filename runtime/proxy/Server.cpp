#include "proxy/Server.h"

#include "execute/Program.h"
#include "hpdl/proxy.h"
#include "io/Diversion.h"
#include "proxy/Wire.h"

#include <cerrno>
#include <climits>
#include <csetjmp>
#include <cxxabi.h>
#include <deque>
#include <memory>
#include <set>

namespace hpdl::proxy {
namespace {

/// A copy of a caller's bytes, aligned as they were.
class Copy {
public:
  Copy(std::uintptr_t origin, std::string_view bytes)
      : origin_(origin), room_(new char[bytes.size() + most]) {
    start_ = room_.get() + (origin - reinterpret_cast<std::uintptr_t>(room_.get())) % most;
    std::memcpy(start_, bytes.data(), bytes.size());
  }

  /// A pointer may lie outside the sections that it leads to.
  char *at(std::uintptr_t address) const {
    return reinterpret_cast<char *>(reinterpret_cast<std::uintptr_t>(start_) + (address - origin_));
  }

private:
  static constexpr std::size_t most = 64;
  std::uintptr_t origin_;
  std::unique_ptr<char[]> room_;
  char *start_;
};

class Call final : io::Diversion {
public:
  Call(std::string_view letter, std::set<void *> &handles)
      : in_(letter), request_(in_.get<Request>()), function_(functions()[request_.function]),
        handles_(handles) {}

  std::string answer() {
    for (int k = 0; k < request_.spans; k++) {
      const auto origin = in_.get<std::uintptr_t>();
      spans_.emplace_back(origin, in_.getBytes());
    }
    for (int k = 0; k < request_.arguments; k++) readArgument();
    char *result = addValue(std::string(function_.resultSize, '\0'));
    run();

    std::string_view value(result, function_.resultSize);
    if (function_.resultKind == HPDL_HANDLE) handles_.insert(Reader(value).get<void *>());
    if (function_.resultKind == HPDL_STRING) {
      const char *text = Reader(value).get<const char *>();
      reply_.nullString = text == nullptr;
      value = text ? text : "";
    }
    Writer out;
    out.put(reply_);
    out.putBytes(value);
    while (!in_.atEnd()) {
      const Copy &copy = spans_[in_.get<int>()];
      const auto written = in_.get<Span>();
      out.putBytes({copy.at(written.begin), written.size()});
    }
    out.bytes += printed_.bytes;
    checkSize(function_, out.bytes.size());
    return std::move(out.bytes);
  }

private:
  char *addValue(std::string_view bytes) {
    char *value = values_.emplace_back(0, bytes).at(0);
    addresses_.push_back(value);
    return value;
  }

  void readArgument() {
    const auto argument = in_.get<Argument>();
    const std::string_view bytes = in_.getBytes();
    char *value = addValue(bytes);
    if (argument.span >= 0) {
      const char *moved = spans_[argument.span].at(Reader(bytes).get<std::uintptr_t>());
      std::memcpy(value, static_cast<const void *>(&moved), sizeof moved);
    }
    if (argument.kind == HPDL_HANDLE && !handles_.contains(Reader(bytes).get<void *>()))
      fail(function_, "got a pointer that no proxied function has returned, as argument " +
                          std::to_string(addresses_.size()) + "; name its data in 'reads' or 'writes'");
  }

  void run() {
    reply_.ticket = request_.ticket;
    io::diversion = this;
    errno = request_.error;
    try {
      // As `exit` does, the jump leaves the function's objects alive.
      if (setjmp(exited_) == 0) function_.serve(addresses_.data());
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
  std::set<void *> &handles_;
  std::vector<Copy> spans_, values_;
  std::vector<void *> addresses_;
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
