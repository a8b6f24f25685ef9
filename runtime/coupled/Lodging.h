// Puts the arguments of each call into rooms, and takes those back afterwards.
#pragma once

#include "coupled/Frame.h"
#include "coupled/Rooms.h"

#include <set>

namespace hpdl::coupled {

/// A served program has one. All of it is collective, and needs data to be open.
class Lodging {
public:
  Lodging();

  /// At the start of each request. `addresses` is as the request has it.
  void vacate(std::span<const Address> addresses);
  /// Finds room for the outline's spans and the cargo's buffers, and unpacks the cargo. Returns the stretches
  /// that have yet to arrive.
  Bulk furnish(int function, Outline outline, const Cargo &cargo);
  /// Before the program's code runs again. What this request has not furnished is out of date from now on.
  void sealRest();
  /// These are the caller's, whether or not the function has allocated them.
  void handOver(const std::vector<Buffer> &buffers);

  const Frame &frame() const { return frame_; }
  /// The address of each argument, and then of the result.
  std::vector<void *> arguments() const;

private:
  /// Bytes of the caller's that the function must not free, and where to put the address of their copy.
  struct Wish {
    Run origin;
    Address *start;
  };

  void lodge(const std::vector<Wish> &wishes, const std::string &name);
  std::vector<Address> lodgeAll(const Cargo &cargo);
  void checkRelease(Address start) const;
  void checkAccess(Address address) const;

  Rooms idle_;
  /// By function, for its last call.
  std::map<int, Usage> usages_;

  int function_ = 0;
  /// Whether the code that runs next may keep a pointer, or use one that was kept.
  bool keeps_ = false;
  Frame frame_;
  /// Without those of written containers, which are the function's until it returns.
  std::vector<Room> rooms_;
  std::vector<Buffer> handedOver_;
  /// Where those of written containers start that earlier calls have exposed.
  std::set<Address> exposed_;
};

} // namespace hpdl::coupled
