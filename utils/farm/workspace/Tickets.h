// What people do with tickets, from a command line or from the monitor.
#pragma once

#include "ticket/Records.h"
#include "workspace/Workspace.h"

namespace hpdl::farm {

struct Ticket {
  std::string state, label, problem, result, log;
  /// All that it has printed, for a ticket from a command line.
  ticket::Outcome outcome;

  bool isOver() const { return state != "queued" && state != "running"; }
};

/// The call will start in this process's folder. `worker` may be empty. Returns the ticket's id.
Int submit(Database &database, const std::string &worker, const std::string &function,
           const Words &arguments);
/// Whether a live worker would take such a ticket.
bool isServed(Database &database, const std::string &worker, const std::string &function);

/// Throws if there is none.
Ticket findTicket(Database &database, Int id);

/// These act on one ticket, and throw if its state does not allow that; or without an id on all that it
/// allows. They return how many.
Int retry(Database &database, std::optional<Int> id);
Int cancel(Database &database, std::optional<Int> id);

} // namespace hpdl::farm
