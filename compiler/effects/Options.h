// The few points on which the meaning of code depends on who runs it.
#pragma once

namespace hpdlc {

struct Options {
  /// Statements such as `s += e` become updates, and not a read and a write.
  bool findsUpdates = false;
  /// So does a Search. Generated code has to help with that.
  bool findsSearches = false;
  /// Otherwise, calls to functions with directives are only counted.
  bool entersDirectiveFunctions = true;
  /// Swapping or moving an outer vector moves its pointers. That holds only where every rank does it.
  bool followsMoves = false;
  /// A string or vector that is resized becomes one access, and its elements the code's own memory.
  bool resizesTravel = false;
  /// The code may own memory from one run to the next: what only `single` blocks allocate.
  bool onRankZero = false;
  /// A pointer that has been overwritten still counts as coming from where it is stored.
  bool keepsPointerOrigins = false;
  /// Clauses describe the calls that only the link could show, so those are not followed.
  bool staysInFile = false;
  /// A static variable's initialiser is ordinary code, since every rank comes to it at the same time.
  bool initialisesStatics = false;
  /// The runtime will look at what is behind a stream that is printed to, so that needs no closed data.
  bool checksStreams = false;

  static Options replicated() {
    return {.entersDirectiveFunctions = false, .followsMoves = true, .initialisesStatics = true};
  }
  static Options iteration() { return {.findsUpdates = true, .resizesTravel = true}; }
};

} // namespace hpdlc
