// A rank that waits for long tells its two neighbours on a ring what its last steps were. No timeout decides
// anything: only two different hashes for one step number end the job. If all ranks are stuck, one disagrees
// with the hindmost about that rank's step, and so two neighbours disagree about a step that both have taken.
#include "comm/WorldSteps.h"

#include "comm/Mpi.h"
#include "comm/World.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <list>
#include <sstream>
#include <utility>

namespace hpdl::world {
namespace {

struct Step {
  std::uint64_t hash = 0;
  Place place;
};

// The barrier keeps every rank within the others' history, and bounds the messages that queue up for a slow
// one.
constexpr std::int64_t barrierInterval = 2048, historyLength = 4 * barrierInterval;
std::int64_t sequence = 0;
std::uint64_t tagMask = 0;
Step history[historyLength];

Step &stepAt(std::int64_t number) { return history[number & (historyLength - 1)]; }

struct Note {
  static constexpr std::int64_t length = 12;
  /// The number of the last of `steps`; 0 in the note that says that no more will come.
  std::int64_t sequence = 0;
  struct {
    std::uint64_t hash;
    char place[152];
  } steps[length] = {};
};

struct Neighbour {
  int rank = 0;
  Note latest;
  bool finished = false;
};

struct SentNote {
  Note note;
  MPI_Request request = MPI_REQUEST_NULL;
};

MPI_Comm noteCommunicator = MPI_COMM_NULL;
/// A note to neighbours[side] has the tag `side`, which tells them apart when they are one rank.
Neighbour neighbours[2];
[[gnu::init_priority(101)]] std::list<SentNote> sentNotes;
std::int64_t lastTold = 0;

std::string describe(std::int64_t number) {
  auto text = [](Place place) { return std::string(place.file) + ':' + std::to_string(place.line); };
  Place place = stepAt(number).place;
  if (place.line) return text(place);
  for (std::int64_t earlier = number - 1; earlier > std::max<std::int64_t>(0, sequence - historyLength);
       earlier--)
    if (stepAt(earlier).place.line) return place.file + (" after " + text(stepAt(earlier).place));
  return *place.file ? place.file : "an access to spread data";
}

void tellNeighbours(const Note &note) {
  for (int side : {0, 1}) {
    SentNote &sent = sentNotes.emplace_back(note);
    MPI_Isend(&sent.note, sizeof note, MPI_BYTE, neighbours[side].rank, side, noteCommunicator,
              &sent.request);
  }
}

Note recentSteps() {
  Note note{sequence};
  for (std::int64_t back = 0; back < std::min(Note::length, sequence); back++) {
    auto &step = note.steps[Note::length - 1 - back];
    step.hash = stepAt(sequence - back).hash;
    std::string place = describe(sequence - back);
    // The end of a long path says most.
    std::size_t cut = place.size() - std::min(place.size(), sizeof step.place - 1);
    std::snprintf(step.place, sizeof step.place, "%s", place.c_str() + cut);
  }
  return note;
}

void receiveNote(int side) {
  MPI_Recv(&neighbours[side].latest, sizeof(Note), MPI_BYTE, neighbours[side].rank, 1 - side,
           noteCommunicator, MPI_STATUS_IGNORE);
  neighbours[side].finished = neighbours[side].latest.sequence == 0;
}

void judge(const Neighbour &other) {
  for (std::int64_t index = 0; index < Note::length; index++) {
    std::int64_t number = other.latest.sequence - (Note::length - 1 - index);
    if (number < 1 || number > sequence || number <= sequence - historyLength) continue;
    if (other.latest.steps[index].hash == stepAt(number).hash) continue;
    std::string mine = describe(number), theirs = other.latest.steps[index].place;
    std::ostringstream message;
    message << "the ranks took different paths: rank " << rank() << " reached " << mine << ", and rank "
            << other.rank << " reached " << theirs << (mine == theirs ? " with other values" : "")
            << ". Look for code that depends on an address, an uninitialised value or a thread's timing";
    fail(stepAt(number).place, message.str());
  }
}

} // namespace

void step(Place place, std::uint64_t digest) {
  if (noteCommunicator == MPI_COMM_NULL) return;
  std::uint64_t hash = stepAt(sequence).hash;
  for (std::uint64_t word : {static_cast<std::uint64_t>(place.line) + 1, digest}) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  stepAt(++sequence) = {hash, place};
  if (sequence % barrierInterval == 0) barrier();
}

int tag() { return static_cast<int>(stepAt(sequence).hash & tagMask); }

void startComparingSteps(MPI_Comm notes) {
  noteCommunicator = notes;
  neighbours[0].rank = (rank() + size() - 1) % size();
  neighbours[1].rank = (rank() + 1) % size();
  int *largestTag = nullptr, found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void *>(&largestTag), &found);
  tagMask = std::bit_floor(static_cast<std::uint64_t>(*largestTag) + 1) - 1;
}

void stopComparingSteps() {
  tellNeighbours({});
  for (int side : {0, 1})
    while (!neighbours[side].finished) receiveNote(side);
  for (SentNote &sent : sentNotes) MPI_Wait(&sent.request, MPI_STATUS_IGNORE);
  sentNotes.clear();
  noteCommunicator = MPI_COMM_NULL;
}

void compareSteps() {
  if (std::exchange(lastTold, sequence) != sequence) tellNeighbours(recentSteps());
  sentNotes.remove_if([](SentNote &sent) {
    int done = 0;
    MPI_Test(&sent.request, &done, MPI_STATUS_IGNORE);
    return done;
  });
  for (int side : {0, 1}) {
    int arrived = 0;
    MPI_Iprobe(neighbours[side].rank, 1 - side, noteCommunicator, &arrived, MPI_STATUS_IGNORE);
    if (arrived) receiveNote(side);
    judge(neighbours[side]);
  }
}

} // namespace hpdl::world
