// The caller's side of a proxied call.
#include "execute/Program.h"
#include "hpdl/proxy.h"
#include "io/CoveredCall.h"
#include "io/Exits.h"
#include "proxy/ProxyExecutor.h"
#include "proxy/Server.h"
#include "proxy/Wire.h"

#include <algorithm>
#include <cstdio>
#include <set>

namespace hpdl::proxy {
namespace {

char *bytesOf(std::uintptr_t address) { return reinterpret_cast<char *>(address); }

Span spanOf(const hpdl_part &part) {
  const auto begin = reinterpret_cast<std::uintptr_t>(part.hpdl_begin);
  return {begin, std::max(begin, reinterpret_cast<std::uintptr_t>(part.hpdl_end))};
}

std::string_view textOf(Span span) { return {bytesOf(span.begin), span.size()}; }

/// What one call reads and writes in the caller's memory.
class Parcel {
public:
  /// In replicated code it is collective, since the data may be spread.
  explicit Parcel(const hpdl_part *part) {
    for (; part->hpdl_kind < HPDL_READS; part++) {
      Parameter &parameter = parameters_.emplace_back(part->hpdl_kind, spanOf(*part));
      if (parameter.kind != HPDL_STRING && parameter.kind != HPDL_BUFFER) continue;
      parameter.target = Reader(textOf(parameter.value)).get<std::uintptr_t>();
      if (parameter.kind == HPDL_STRING && parameter.target != 0)
        reach(parameter, {parameter.target, parameter.target + std::strlen(bytesOf(parameter.target)) + 1});
    }
    for (; part->hpdl_kind != HPDL_LAST_PART; part++) {
      Parameter &parameter = parameters_[part->hpdl_parameter];
      const Span section = spanOf(*part);
      if (parameter.target == 0 || section.size() == 0) continue;
      reach(parameter, section);
      if (part->hpdl_kind == HPDL_WRITES) written_.push_back(section);
    }
    for (const Parameter &parameter : parameters_)
      io::fetch(bytesOf(parameter.reached.begin), parameter.reached.size());
    joinSpans();
  }

  std::string pack(Request request) const {
    request.spans = static_cast<int>(spans_.size());
    request.arguments = static_cast<int>(parameters_.size());
    Writer out;
    out.put(request);
    for (const Span span : spans_) {
      out.put(span.begin);
      out.putBytes(textOf(span));
    }
    for (const Parameter &parameter : parameters_) {
      out.put(Argument{parameter.kind, spanAround(parameter.reached)});
      out.putBytes(textOf(parameter.value));
    }
    for (const Span section : written_) {
      out.put(spanAround(section));
      out.put(section);
    }
    return std::move(out.bytes);
  }

  void unpack(Reader &in) const {
    for (const Span section : written_) {
      // An array in read-only memory may be named by a clause, and left alone by this call.
      const std::string_view bytes = in.getBytes();
      if (bytes != textOf(section)) bytes.copy(bytesOf(section.begin), bytes.size());
    }
  }

private:
  struct Parameter {
    int kind;
    Span value;
    std::uintptr_t target = 0;
    Span reached = {};
  };

  static void reach(Parameter &parameter, Span more) {
    Span &hull = parameter.reached;
    hull = hull.size() == 0 ? more : Span{std::min(hull.begin, more.begin), std::max(hull.end, more.end)};
  }

  /// Arguments that overlap here must overlap on rank 0.
  void joinSpans() {
    std::vector<Span> all;
    for (const Parameter &parameter : parameters_)
      if (parameter.reached.size() > 0) all.push_back(parameter.reached);
    std::ranges::sort(all, {}, &Span::begin);
    for (const Span span : all) {
      if (spans_.empty() || span.begin > spans_.back().end) spans_.push_back(span);
      spans_.back().end = std::max(spans_.back().end, span.end);
    }
  }

  int spanAround(Span inner) const {
    if (inner.size() == 0) return -1;
    return static_cast<int>(std::ranges::upper_bound(spans_, inner.begin, {}, &Span::begin) -
                            spans_.begin()) -
           1;
  }

  std::vector<Parameter> parameters_;
  std::vector<Span> spans_, written_;
};

std::string ask(const Parcel &parcel, Request request) {
  static int tickets = 0;
  request.ticket = ++tickets;
  std::string letter = parcel.pack(request);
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

void *keepResult(const Function &function, const Reply &reply, std::string_view bytes) {
  struct alignas(64) Line {
    char bytes[64];
  };
  const ContextScope scope(Context::Runtime);
  static auto *const strings = new std::set<std::string>;
  static auto *const room = new std::vector<Line>;
  static const char *text = nullptr;
  if (function.resultKind == HPDL_STRING) {
    text = reply.nullString ? nullptr : strings->emplace(bytes).first->c_str();
    return static_cast<void *>(&text);
  }
  room->resize(bytes.size() / sizeof(Line) + 1);
  return std::memcpy(room->data(), bytes.data(), bytes.size());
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
  void *result = keepResult(functions()[function], reply, in.getBytes());
  parcel.unpack(in);
  while (!in.atEnd()) {
    std::FILE *stream = in.get<int>() == 1 ? stdout : stderr;
    const std::string_view text = in.getBytes();
    std::fwrite(text.data(), 1, text.size(), stream);
  }
  if (reply.ending.kind != io::Ending::None) io::carryOutEnding(reply.ending);
  error.value = reply.error;
  return result;
}
