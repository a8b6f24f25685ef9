// The letters of a proxied call.
#pragma once

#include "comm/Packing.h"
#include "io/Ending.h"

namespace hpdl::proxy {

/// After it come the bytes from Parcel::pack.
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
  /// Counts the sender's calls, so that it can tell the reply to one that an ending cut short.
  int ticket = 0;
};

/// After it come the bytes from Arrival::results, and a descriptor and a text for each print.
struct Reply {
  int ticket = 0, error = 0;
  io::Ending ending;
};

} // namespace hpdl::proxy
