// The served program's copies of its caller's memory. The same bytes of the caller get the same room in each
// call, and no others ever do. A room that the call at hand does not use is sealed. So a pointer that a
// function or a library has kept leads to the current values, or to a fault.
#pragma once

#include "evaluate/Memory.h"
#include "geometry/Layout.h"
#include "memory/PageSupply.h"

#include <list>
#include <map>

namespace hpdl::coupled {

/// One block, or the many rows of a table, which share their pages.
struct Room {
  /// What each block stands for, as addresses of the caller's rank 0; and where it starts here.
  std::vector<Run> origins;
  std::vector<Address> starts = {};
  /// Of the argument.
  std::string name = {};
  bool isFresh = false;
  /// Where it is from, unless it is on fresh pages.
  bool isFromNew = false;
  /// A function that may keep pointers has had it.
  bool isExposed = false;
  /// The pages of a table.
  memory::PageRun shared = {};
  /// While it is sealed: its protected pages, if it has any of its own, and what layouts its blocks had.
  Run sealed = {};
  std::vector<std::shared_ptr<const Layout>> layouts = {};
};

struct Usage {
  Int bytes = 0, blocks = 0;
  void add(const Room &room, Int sign = 1);
};

/// The rooms that no call is using. All of it is collective.
class Rooms {
public:
  enum class Use {
    Plain,
    /// The function may delete it, as it may the elements of a vector that it writes.
    Deletable,
    /// The same, and it is one of so many short ones that it is not worth a page.
    Crowded
  };
  /// The room that these bytes have had, or a new one. `keeps` says whether the function may keep pointers.
  Room take(std::vector<Run> origins, const std::string &name, Use use, bool keeps);
  void put(Room room);
  /// The same for the buffer of a written container.
  void putBuffer(Room room);
  /// Seals all of them. Those beyond `wanted`, and a little more, lose their pages and then their addresses.
  void seal(Usage wanted);

  /// Null unless a room has this address.
  const std::string *nameAt(Address address) const;
  /// Whether a fault at this address, which lies in no block, may be in a room that has been given up.
  bool mayHaveHeld(Address address) const;
  /// Null unless an exposed room cannot be sealed, so that the use of a kept pointer would not be noticed.
  const std::string *findUnguarded() const {
    return unguarded_.empty() ? nullptr : &unguarded_.begin()->second;
  }

private:
  /// The room that was used last comes last.
  struct Stage {
    std::list<Room> rooms;
    Usage usage;
  };

  void add(Stage &stage, Room room);
  /// By its first origin.
  Room remove(Run origin);
  /// Of a room whose origins the caller may still have.
  void giveUp(Room room);

  Stage open_, sealed_, emptied_;
  std::map<Run, std::pair<Stage *, std::list<Room>::iterator>> index_;
  /// Their names, by their first origin and where that lies here.
  std::map<std::pair<Run, Address>, std::string> unguarded_;
  /// All rooms that have been given up and were not fresh lie within this.
  Run buried_;
};

} // namespace hpdl::coupled
