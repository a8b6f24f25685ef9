// The path that this rank has taken through the program, and how ranks find out that their paths differ.
#pragma once

#include <mpi.h>

namespace hpdl::world {

/// `notes` is a communicator for nothing else.
void startComparingSteps(MPI_Comm notes);
/// Collective. Leaves no message in flight.
void stopComparingSteps();

/// For a rank that has waited for long. Ends the job if a neighbour's path differs from its own.
void compareSteps();

/// The communicator of World.h's collectives, which never meet the messages of a plan.
MPI_Comm collectiveCommunicator();
MPI_Comm mailCommunicator();
MPI_Comm heraldCommunicator();

} // namespace hpdl::world
