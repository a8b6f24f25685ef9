// The tables that a farm shares, and a connection to them that outlasts restarts of the database.
#pragma once

#include "sql/Database.h"

#include <functional>
#include <optional>

namespace hpdl::farm {

/// Thrown where waiting for the database has been given up.
struct OutOfReach : Failure {
  using Failure::Failure;
};

class Workspace {
public:
  /// Leaves a workspace that is there as it is, but for the lease if one is given.
  static void create(const Address &address, std::optional<Milliseconds> lease);
  /// Throws if it cannot be used now.
  explicit Workspace(Address address);

  const Address &address() const { return address_; }
  /// A worker that shows no sign of life for so long loses its tickets.
  Milliseconds lease() const { return lease_; }
  /// How often it shows one.
  Milliseconds beat() const { return lease_ / 10; }

  /// These hold for later connections too.
  void listen(Bell bell);
  void relax();

  /// The connection, which is made again if it was lost.
  Database &database();
  Database *operator->() { return &database(); }

  /// Gets the time for which the database has been unavailable, and the reason. Returns whether to go on.
  std::function<bool(Milliseconds, const std::string &)> isPatient;

  /// Repeats `attempt` until the database lets it succeed. So it must be harmless after it has succeeded.
  void persist(const std::function<void()> &attempt);

private:
  const Address address_;
  std::unique_ptr<Database> database_;
  Milliseconds lease_{};
  std::optional<Bell> bell_;
  bool isRelaxed_ = false;
};

} // namespace hpdl::farm
