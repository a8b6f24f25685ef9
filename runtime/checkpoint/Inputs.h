// What the program learns from outside. A resumed run repeats the code before the loop, which must learn the
// same: clocks and random numbers are replayed, and the rest is compared.
#pragma once

#include "checkpoint/Outputs.h"
#include "io/CoveredCall.h"

namespace hpdl::checkpoint {

class Inputs {
public:
  /// `units` has a line for each source file, or is null.
  Inputs(Communicator &comm, const Outputs &outputs, const char *units);

  /// On any rank.
  void opening(const std::string &name, int flags);
  // On rank 0.
  void haveRead(int fd, io::Bytes bytes);
  void haveReading(std::string_view call, io::Bytes result, std::initializer_list<io::Bytes> outputs);
  void haveLearnt(std::string_view name, std::string_view value);

  /// Until `loopBegins`, the readings are those of this run.
  void replay(const Prelude &earlier, bool isInsisting);
  /// The name of a source file or an input file that is not as it was; empty if there is none.
  std::string changedSource(const Prelude &earlier) const;
  std::string changedFile(const Prelude &earlier) const;

  void loopBegins(std::map<std::string, Digest> values);
  /// After that. Empty if the loop starts from the same values.
  std::string changedValue(const Prelude &earlier) const;
  /// Collective. It is complete on rank 0.
  const Prelude &prelude();

private:
  std::string changedOrigin(const Prelude &earlier) const;

  Communicator &comm_;
  const Outputs &outputs_;
  /// As it is now, and as it was when the loop began.
  Prelude now_, atLoop_;
  std::map<std::string, std::string> replayed_;
  /// For rank 0: the files that this rank has opened since the last save.
  std::map<std::string, std::string> news_;
  /// The size and time of each file that this run has opened.
  std::map<std::string, std::string> seen_;
};

} // namespace hpdl::checkpoint
