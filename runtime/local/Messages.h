// The messages of one `local` block. All of this runs in Context::Runtime.
#pragma once

#include "comm/Communicator.h"
#include "hpdl/job.hpp"

#include <list>
#include <string>
#include <vector>

namespace hpdl::local {

/// Each rank's last letter says that it has left the block. So a wait that nothing can end is an error, and
/// no message is left for a later block.
class Messages {
public:
  Messages(Communicator &comm, Place place);

  void send(const messages::Envelope &envelope);
  messages::Envelope receive(int from, int tag);
  /// This rank is ending the program, so the others must not wait for it.
  void abandon();
  /// Collective.
  void finish();

private:
  struct Message {
    int from = 0, tag = 0;
    std::string type, bytes;
  };

  /// Reads the letters that have arrived.
  void collect();

  Communicator &comm_;
  Place place_;
  std::list<Message> unread_;
  /// By sender: a long message that is still arriving, and whether the sender has left.
  std::vector<Message> partial_;
  std::vector<bool> left_;
  bool abandoned_ = false;
  Message last_;
};

} // namespace hpdl::local
