// What a program, its workers and the workspace tell each other. docs/internals/farm.md has the whole path of
// a call.
#pragma once

#include "ticket/Encoding.h"

namespace hpdl::ticket {

/// Of these records and of the workspace's tables. Any change to either needs a new one, but for fields
/// that are added at the end of a stored record.
constexpr int formatVersion = 1;

/// Both databases hold up to a gigabyte in a row.
constexpr std::size_t mostBytes = std::size_t{400} << 20;

/// Tells a program to serve calls in place of running `main`. Its value is the worker's scratch folder.
constexpr const char *runnerVariable = "HPDL_FARM_RUNNER";
/// In that folder.
constexpr const char *socketFile = "socket", *outputFile = "output", *errorsFile = "errors";
/// A rank other than 0 cannot reach the worker. It hands a call back by ending with a line that has this
/// text, and then the reason.
constexpr std::string_view handsBack = "the call is handed back: ";

/// What a call has learnt of a file.
struct Input {
  enum Aspect { Type, Size, Status, Contents } aspect = Type;
  std::string path;
  /// It is unchanged if either is. `stamp` is empty if the file might change and keep it, and `hash` if none
  /// was taken.
  std::string stamp, hash;
  auto fields() { return std::tie(aspect, path, stamp, hash); }
};

struct Inputs {
  /// If false, the call has asked who or where its program is, so no later run may use it.
  bool areAll = false;
  std::vector<Input> files;
  /// What libraries have asked the environment for, each as `describeVariable` gives it.
  std::vector<std::string> variables;
  auto fields() { return std::tie(areAll, files, variables); }
};

/// What a call has done to a file. It is carried out when the call's result counts.
struct Change {
  /// Write keeps the file that is there, with its links. Replace puts a new one in its place.
  enum Kind { Write, Replace, Append, MakeFolder, Remove } kind = Write;
  std::string path, bytes;
  unsigned mode = 0;
  auto fields() { return std::tie(kind, path, bytes, mode); }
};

/// A step in what a call has printed.
struct Piece {
  /// The next bytes of its output or its errors, through stdio; of its output, past stdio; and an `fflush`.
  enum Kind { Output, Errors, Unbuffered, Flush } kind = Output;
  std::size_t size = 0;
  auto fields() { return std::tie(kind, size); }
};

struct Outcome {
  /// After HandedBack, the program makes the call itself; `problem` says why. So it does after Unrecordable,
  /// which means that the call has to act directly. Crashed has only the output.
  enum Kind { Returned, Exited, HandedBack, Crashed, Unrecordable } kind = Crashed;
  std::string problem;
  /// Of `exit`.
  int status = 0;
  /// From Arrival::results; and the result for people.
  std::string results, text;
  std::string output, errors;
  /// errno, the floating-point exceptions, and the formats of the standard streams.
  int error = 0, exceptions = 0;
  std::string formats;
  std::vector<Change> changes;
  std::vector<Piece> pieces;
  /// It has called `fflush(NULL)`.
  bool flushesAll = false;
  /// What `lgamma` has left in `signgam`, or 0.
  int signOfGamma = 0;
  auto fields() {
    return std::tie(kind, problem, status, results, text, output, errors, error, exceptions, formats, changes,
                    pieces, flushesAll, signOfGamma);
  }

  /// Gives `print` the kind and the text of each piece.
  template <class Print> void forEachPiece(Print print) const {
    std::string_view rest[] = {output, errors};
    for (const Piece &piece : pieces) {
      std::string_view &text = rest[piece.kind == Piece::Errors];
      print(piece.kind, text.substr(0, piece.size));
      text.remove_prefix(std::min(piece.size, text.size()));
    }
    print(Piece::Output, rest[0]);
    print(Piece::Errors, rest[1]);
  }
};

/// All that a call is given besides its arguments. Many tickets share one.
struct Surroundings {
  std::string folder;
  unsigned mask = 0;
  /// The rest is empty for a ticket from a command line.
  std::string floatingPoint, locale, formats;
  /// NAME=VALUE, or only the name of one that is not set.
  std::vector<std::string> environment;
  std::vector<std::string> globals;
  /// An io::Identity, and how far the program's steady clocks are ahead of the time of day. These differ from
  /// run to run, and so are no part of a call's key.
  std::string identity;
  std::vector<std::int64_t> clocks;
  auto fields() {
    return std::tie(folder, mask, floatingPoint, locale, formats, environment, globals, identity, clocks);
  }
};

/// The `arguments` of a ticket.
struct Arguments {
  /// From a program: the function's number in that build, and Parcel::pack's bytes.
  int function = -1;
  std::string packed;
  /// From a command line.
  std::vector<std::string> words;
  auto fields() { return std::tie(function, packed, words); }
};

// A runner sends a Greeting to its worker, and then a Report for each Job.

struct Greeting {
  int version = formatVersion;
  std::string build;
  int ranks = 1;
  std::vector<std::string> functions;
  auto fields() { return std::tie(version, build, ranks, functions); }
};

struct Job {
  std::string function, arguments;
  /// Empty if they are those of the job before.
  std::string surroundings;
  /// It is never going to be run again, and so may act directly.
  bool isDirect = false;
  auto fields() { return std::tie(function, arguments, surroundings, isDirect); }
};

struct Report {
  Outcome outcome;
  Inputs inputs;
  /// The runner is about to end.
  bool isLast = false;
  auto fields() { return std::tie(outcome, inputs, isLast); }
};

// A program's agent sends a Reply when it has opened the workspace, and then one for each Request that needs
// it.

struct Request {
  enum Kind {
    /// A call that is due. If it was not foreseen and `mayRehearse`, it is put out and the reply is
    /// Unforeseen.
    Call,
    /// For the outcome of that one.
    Await,
    /// A rehearsal expects this call. There is no reply.
    Foresee,
    /// A rehearsal needs the outcome of a call that an earlier one has foreseen.
    Peek,
    /// The rehearsal for the calls at `position` is over. There is no reply.
    Rehearsed,
    /// No call that has been foreseen will come now. There is no reply.
    LoopEnded,
    /// The program is ending of its own accord, so no later run is to use its tickets. There is no reply.
    Finished,
    /// No call that has been foreseen at `position` will come now. There is no reply.
    Withdraw,
  } kind = Call;
  /// How many calls its iteration has made before it.
  int position = 0;
  bool mayRehearse = false;
  /// Equal calls have equal keys.
  std::string key, function, label, arguments;
  /// The hash; and the bytes, unless they are those of the last request with this `slot`.
  int slot = 0;
  std::string surroundingsKey, surroundings;
  auto fields() {
    return std::tie(kind, position, mayRehearse, key, function, label, arguments, slot, surroundingsKey,
                    surroundings);
  }
};

struct Reply {
  /// With Absent, no outcome can be used, and `text` may say why. With Failure, `text` is the message.
  enum Kind { Ready, Unforeseen, Absent, Failure } kind = Absent;
  std::string outcome, text;
  /// Those of the call's inputs, which only the program can check.
  std::vector<std::string> variables;
  auto fields() { return std::tie(kind, outcome, text, variables); }
};

} // namespace hpdl::ticket
