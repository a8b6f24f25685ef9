// What coupled programs send each other, besides the bytes of large arrays.
#pragma once

#include "evaluate/Memory.h"
#include "io/Ending.h"
#include "ticket/Encoding.h"

namespace hpdl::coupled {

using ticket::decode, ticket::encode;

/// The elements of a vector or a string.
struct Buffer {
  /// A parameter's own container is given to the function.
  enum Use { Read, Written, Given };

  Int length = 0;
  /// In bytes, and 0 if it has no block of its own. The address is that of the sender's rank 0.
  Int capacity = 0;
  Address address = 0;
  /// Of the argument's name.
  Int name = 0;
  Use use = Read;
  auto fields() { return std::tie(length, capacity, address, name, use); }
};

/// The memory that a call's arguments lead to. It consists of spans, each of which the served program gives a
/// block of its own.
struct Outline {
  struct Place {
    /// For a pointer that is null, and for one that leads into no span.
    static constexpr Int null = -1, nowhere = -2;
    Int span = null, offset = 0;
    bool operator==(const Place &) const = default;
    auto fields() { return std::tie(span, offset); }
  };
  struct Span {
    /// Pointers may lead to `lead` bytes before its start.
    Int size = 0, lead = 0;
    /// The size of a row, or 0 if every rank needs all of it.
    Int stride = 0;
    /// Of its name. The rows of a table have the same.
    Int name = 0;
    /// On the caller's rank 0. It is 0 for a parameter or the result, to which no pointer outlasts the call.
    Address address = 0;
    auto fields() { return std::tie(size, lead, stride, name, address); }
  };
  struct Pointer {
    Place at, target;
    /// It leads to a C string.
    bool isText = false;
    auto fields() { return std::tie(at, target, isText); }
  };
  /// A vector or a string that lies in a span, and not inside another vector.
  struct Container {
    Place at;
    std::string shape;
    bool isWritten = false;
    auto fields() { return std::tie(at, shape, isWritten); }
  };
  struct Section {
    Place at;
    Int size = 0;
    auto fields() { return std::tie(at, size); }
  };

  std::vector<std::string> names;
  std::vector<Span> spans;
  /// These three are sorted by place.
  std::vector<Pointer> pointers;
  std::vector<Container> containers;
  std::vector<Section> written;
  /// Each argument, and then the result.
  std::vector<Place> arguments;

  Buffer::Use useOf(const Container &container) const {
    if (container.isWritten) return Buffer::Written;
    return spans[container.at.span].address == 0 ? Buffer::Given : Buffer::Read;
  }
  auto fields() { return std::tie(names, spans, pointers, containers, written, arguments); }
};

/// The contents of an outline's memory, or of what may be written there.
struct Cargo {
  /// That of each container, and the stretches that are too small to be spread.
  std::vector<Buffer> buffers;
  std::string bytes;
  /// Where the other stretches are, on the sender's ranks.
  std::string homes;
  int ranks = 1;

  auto fields() { return std::tie(buffers, bytes, homes, ranks); }
};

/// One piece of the state of a process, by its place in the table of Settings.cpp.
struct Setting {
  int number = 0;
  std::string value;
  auto fields() { return std::tie(number, value); }
};

/// From the caller's rank 0 to a served program's.
struct Request {
  enum Kind {
    /// Run your constructors.
    Start,
    Call,
    /// Run your exit handlers, until only `marks` marks are left among them.
    Unwind,
    /// Exit, with the handlers that are left or without them.
    Exit,
    ImmediateExit
  } kind = Call;
  Int number = 0;
  int ranks = 1;
  /// If it is not, the caller has gone on, and takes no results.
  bool isAwaited = true;
  /// If there are fewer marks among the exit handlers, the served program adds one.
  int marks = 0;
  bool catches = false;
  std::vector<Setting> settings = {};
  /// See StreamCapture.
  std::vector<int> redirections = {};
  int error = 0;
  int function = 0;
  std::string resultShape = {};
  Outline outline = {};
  Cargo cargo = {};
  /// Where the caller has put the buffers of the last reply.
  std::vector<Address> addresses = {};

  auto fields() {
    return std::tie(kind, number, ranks, isAwaited, marks, catches, settings, redirections, error, function,
                    resultShape, outline, cargo, addresses);
  }
};

/// A pointer that the function has changed, or one in its result.
struct Repointing {
  Outline::Place at, target;
  /// With its zero, if the target is a C string of the served program's.
  std::string text = {};
  auto fields() { return std::tie(at, target, text); }
};

/// What all the caller's ranks learn from a request that they have awaited.
struct Reply {
  io::Ending::Kind ending = io::Ending::None;
  int status = 0;
  /// The served program takes no more requests.
  bool hasEnded = false;
  bool hasResults = false;
  Cargo cargo;
  std::vector<Repointing> repointings;
  /// See Thrown.h.
  std::string exception;
  std::vector<Setting> settings;
  std::vector<std::string> redirected;
  int error = 0, floatingPointFlags = 0;
  /// The catalogue, for Start; the profile, at the end.
  std::string text;

  auto fields() {
    return std::tie(ending, status, hasEnded, hasResults, cargo, repointings, exception, settings, redirected,
                    error, floatingPointFlags, text);
  }
};

struct Output {
  int fd = 0;
  std::string text;
  auto fields() { return std::tie(fd, text); }
};

inline void append(std::vector<Output> &all, int fd, std::string_view text) {
  if (all.empty() || all.back().fd != fd) all.push_back({fd, ""});
  all.back().text += text;
}

/// From a served program to the ranks of its caller. Only rank 0 gets output, a reply and reports of
/// progress.
struct Report {
  Int number = 0;
  bool isLast = false;
  io::Ending::Kind ending = io::Ending::None;
  int status = 0;
  std::vector<Output> output = {};
  std::string reply = {};

  auto fields() { return std::tie(number, isLast, ending, status, output, reply); }
};

/// The receiver of large stretches is ready for them, and says where they go.
struct Order {
  Int number = 0;
  int ranks = 1;
  std::string homes;

  auto fields() { return std::tie(number, ranks, homes); }
};

} // namespace hpdl::coupled
