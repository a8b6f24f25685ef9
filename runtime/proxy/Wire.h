// The letters of a proxied call.
#pragma once

#include "comm/Packing.h"
#include "io/Ending.h"

namespace hpdl::proxy {

/// Addresses on the calling rank.
struct Span {
  std::uintptr_t begin = 0, end = 0;
  std::size_t size() const { return end - begin; }
};

/// After it come the spans, each with its bytes; each argument's Argument and bytes; and the written Spans.
struct Request {
  enum Kind {
    /// Waits while another rank holds the server, and then holds it.
    InTurn,
    /// From replicated code: no iteration is running, whatever an ending has left behind.
    ForAll,
    /// The whole letter. The sender no longer holds the server.
    Release,
  } kind = Release;
  int function = 0, error = 0;
  int spans = 0, arguments = 0;
  /// Counts the sender's calls, so that it can tell the reply to one that an ending cut short.
  int ticket = 0;
};

struct Argument {
  int kind = 0;
  /// For a pointer, the span that it moves with.
  int span = -1;
};

/// After it come the result; the bytes of each written Span; and a descriptor and a text for each print.
struct Reply {
  int ticket = 0, error = 0;
  io::Ending ending;
  bool nullString = false;
};

} // namespace hpdl::proxy
