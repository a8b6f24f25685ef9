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
  void examining(const std::string &name);
  void listing(const std::string &name);
  /// Only the first value under each name counts.
  void haveLearnt(std::string_view name, std::string_view value);
  // On rank 0.
  void haveRead(int fd, io::Bytes bytes);
  void haveReading(std::string_view call, io::Bytes result, std::initializer_list<io::Bytes> outputs);

  /// Until `loopBegins`, the readings are those of this run.
  void replay(const Prelude &earlier, bool isInsisting);
  /// The name of a source file or an input file that is not as it was; empty if there is none.
  std::string changedSource(const Prelude &earlier) const;
  std::string changedFile(const Prelude &earlier) const;

  /// Collective.
  void loopBegins(std::map<std::string, Digest> values);
  /// After that. Empty if the loop starts from the same values. `unhashed` names any that it reads besides.
  std::string changedValue(const Prelude &earlier, const std::string &unhashed) const;
  /// On rank 0: an origin that no later run can share, or nothing.
  const std::string &unrepeatable() const { return unrepeatable_; }
  /// Collective. It is complete on rank 0.
  const Prelude &prelude();

private:
  /// It is going to differ in any other run.
  void haveLearntOnce(std::string_view name) { haveLearnt(unrepeatable_ = name, uniqueWord()); }
  std::string changedOrigin(const Prelude &earlier) const;

  Communicator &comm_;
  const Outputs &outputs_;
  /// As it is now, and as it was when the loop began.
  Prelude now_, atLoop_;
  std::map<std::string, std::string> replayed_;
  std::string unrepeatable_;
  /// For rank 0: the files that this rank has opened since the last save.
  std::map<std::string, std::string> news_;
  /// The size and time of each file that this run has opened.
  std::map<std::string, std::string> seen_;
};

} // namespace hpdl::checkpoint
