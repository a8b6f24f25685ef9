// Why the runtime does something the slow way.
#pragma once

#include <string>
#include <string_view>

namespace hpdl {

/// Each row has a name, and a text in which {} stands for a culprit.
#define HPDL_REASONS(ROW)                                                                                    \
  /* Every rank runs the whole of a loop, on closed data. */                                                 \
  ROW(WritesUnknownMemory, "it may write memory whose extent is not known")                                  \
  ROW(AltersOwnLoads, "it may change the pointers or bounds of its own accesses")                            \
  ROW(UnboundedAccess, "its accesses cannot be bounded")                                                     \
  ROW(UnboundedWrite, "{} has no bounds")                                                                    \
  ROW(UnplacedContainer, "{} cannot be placed")                                                              \
  ROW(AliasedContainer, "{} is also used by another name")                                                   \
  ROW(TooManyIterations, "it has so many iterations that some use what others write")                        \
  ROW(UnknownStep, "the step of {} is not known beforehand")                                                 \
  ROW(ReducedTwice, "{} is reduced in two ways")                                                             \
  ROW(UntraceableLastIndex, "{} cannot show which iteration set it")                                         \
  ROW(StrayCompanion, "{} does not go with a single extreme")                                                \
  ROW(UnsureLastValue, "{} may not be set by the last iteration")                                            \
  ROW(ClashingUpdates, "{} is updated in ways that cannot be combined")                                      \
  ROW(CrowdedUpdate, "{} has fewer elements than there are iterations that change it")                       \
  ROW(AliasedTemporary, "{} may lie in a temporary")                                                         \
  ROW(UnsharableStream, "a stream is in memory, or has a pending width or put-back input")                   \
  ROW(InexactPart, "a write is exact for the whole loop, but not for a part of it")                          \
  ROW(ReadByAll, "every iteration reads all that {} writes")                                                 \
  ROW(NotProved, "OpenMP would not divide it, and its iterations may depend on each other")                  \
  ROW(Unvouched, "iterations may meet in {}, which OpenMP allows in a thread's own memory or on one thread") \
  ROW(NotWorthSharing, "sharing it has cost more than it saved")                                             \
  ROW(UnknownDistance, "{} may meet another access, at a distance that is not known")                        \
  ROW(LongDistance, "{} reaches too far along another row for a pipeline")                                   \
  ROW(SpoiltRead, "{} is read before the inner loop, and its own row may write there")                       \
  ROW(ScanWithDependence, "its iterations depend on each other in more than its running totals")             \
  ROW(ScanInDoubt, "it has a running total, and a reduction whose order may turn out to matter")             \
  ROW(TrapHandler, "it has no directive, and the program handles traps or crashes")                          \
  ROW(CannotBeUndone, "it might have to be undone, but makes proxied calls or reallocates")                  \
  ROW(ResizesBeforeHandler, "it resizes containers, and an exception may leave it for a handler")            \
  /* The same, for the one run in which this was found, and which was undone. */                             \
  ROW(WrongGuess, "a write has left the rows that were guessed for it")                                      \
  /* The same, from the run on in which this was found, and which was undone. */                             \
  ROW(Collision, "iterations on different ranks change one element")                                         \
  ROW(FewChanges, "it changes so few elements that all its iterations may write the same ones")              \
  ROW(NotRestored, "its iterations leave values in a thread's own memory for later ones")                    \
  ROW(SharedContainer, "iterations or tasks on different ranks change one container")                        \
  ROW(OrderMatters, "a NaN, a signed zero or the range of its type makes the order of a reduction matter")   \
  ROW(HiddenTie, "an extreme stays at the limit of its type, which hides the iteration that set it")         \
  ROW(Exception, "an exception leaves it")                                                                   \
  ROW(UndeclaredAccess, "it touches spread data that it has not declared")                                   \
  ROW(SpreadArrayMoved, "it reallocates an array that is spread")                                            \
  ROW(EffectsInOrder, "its input or output needs the iterations in order")                                   \
  /* A time loop runs one step at a time. */                                                                 \
  ROW(UndeclaredStep, "a step runs code whose accesses are not declared")                                    \
  ROW(MovingScalar, "a step writes through a pointer that it changes")                                       \
  ROW(TooManySweeps, "a step runs too many loops")                                                           \
  ROW(UnboundedSweep, "nothing bounds some accesses")                                                        \
  ROW(OverlappingRows, "the rows of a table overlap, or are also used as one array")                         \
  ROW(NotPlainData, "{} is not in an array of plain data that can be spread")                                \
  ROW(LooksAtArray, "code between the loops looks at what they write")                                       \
  ROW(StepActs, "the next step or the one after it does something that cannot be repeated")                  \
  ROW(LastStep, "only one step is left")                                                                     \
  ROW(FitsInCache, "each rank's arrays fit in the cache already")                                            \
  ROW(TooManyRanks, "on so many ranks, to plan a batch would take longer than tiles save")                   \
  ROW(RowsExceedCache, "the rows that two steps reach do not fit in the cache, or are too many of a rank's") \
  ROW(NotRowBlocks, "the loops do not move up through blocks of rows together")                              \
  ROW(NoRoomToUndo, "steps that the program might not reach could not be undone")                            \
  ROW(WentTooFar, "a batch was undone, since the results of its reductions did not let it go on")

enum class Reason {
  None,
#define HPDL_ROW(name, text) name,
  HPDL_REASONS(HPDL_ROW)
#undef HPDL_ROW
};

struct Obstacle {
  Reason reason = Reason::None;
  /// As the text shows them, with any quotes.
  std::string culprit = {}, secondCulprit = {};

  explicit operator bool() const { return reason != Reason::None; }
  std::string_view name() const;
  std::string text() const;
};

inline std::string quote(const std::string &code) { return "'" + code + "'"; }

} // namespace hpdl
