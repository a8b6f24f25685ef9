// What a runner's calls print. The text goes to two files in the scratch folder, where it outlasts a crash,
// and this notes the order.
#pragma once

#include "ticket/Records.h"

namespace hpdl::farm {

class Transcript {
public:
  /// Sends standard output and error to those files.
  explicit Transcript(const std::string &scratch);

  /// Before the call does this. Only an unbuffered write has a size, and a piece of output needs no notice.
  void before(ticket::Piece::Kind kind, std::size_t size);
  /// Moves all that has reached the files to the outcome, and begins anew.
  void moveTo(ticket::Outcome &outcome);

private:
  void add(ticket::Piece::Kind kind, std::size_t size);
  void catchUp();

  const std::string paths_[2];
  std::vector<ticket::Piece> pieces_;
  /// The bytes of each file that the pieces stand for.
  std::size_t covered_[2] = {};
};

} // namespace hpdl::farm
