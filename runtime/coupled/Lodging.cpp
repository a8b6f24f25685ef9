#include "coupled/Lodging.h"

#include "coupled/Containers.h"
#include "coupled/Handover.h"
#include "evaluate/Scalar.h"
#include "execute/Arrivals.h"
#include "execute/Program.h"

#include <malloc.h>

namespace hpdl::coupled {
namespace {

/// The blocks of all lodgings, with the names of their arguments.
std::map<Address, std::string> &blocks() {
  static auto &all = *new std::map<Address, std::string>;
  return all;
}

void checkRelease(const void *start) {
  if (const auto found = blocks().find(addressOf(start)); found != blocks().end())
    fail(program().place(), "a served function frees or reallocates '" + found->second +
                                "', which belongs to its caller; let the caller do that, or pass a vector");
}

std::span<const Outline::Container> containersIn(const Outline &outline, Int span) {
  return std::ranges::equal_range(outline.containers, span, {},
                                  [](const Outline::Container &one) { return one.at.span; });
}

bool isAlike(const Outline &a, const Outline &b, Int span) {
  return span < std::ssize(a.spans) && span < std::ssize(b.spans) &&
         a.spans[span].size == b.spans[span].size && a.spans[span].lead == b.spans[span].lead &&
         std::ranges::equal(
             containersIn(a, span), containersIn(b, span),
             [](const auto &x, const auto &y) { return x.at == y.at && x.shape == y.shape; });
}

void addElements(Address container, const Member &member, std::vector<Run> &runs) {
  const Address first = elementsOf(container), end = first + lengthOf(container, member) * member.elementSize;
  if (member.inner.empty() && end - first >= smallestSpread) runs.push_back({first, end});
  for (Address element = first; !member.inner.empty() && element < end; element += member.elementSize)
    for (const Member &inner : member.inner) addElements(element + inner.offset, inner, runs);
}

} // namespace

void Lodging::vacate(Int span) {
  for (const Outline::Container &container : containersIn(frame_.outline, span))
    resize(frame_.addressOf(container.at), membersOf(container.shape)[0], 0, true);
  const Address block = frame_.starts[span] - frame_.outline.spans[span].lead;
  blocks().erase(block);
  const ContextScope scope(Context::Replicated);
  std::free(bytesAt(block));
}

const Frame &Lodging::furnish(Outline outline) {
  for (Int span = 0; span < std::ssize(frame_.starts); span++) {
    if (Array *array = program().arrays.recorded(frame_.starts[span])) array->unprotect();
    if (!isAlike(frame_.outline, outline, span)) vacate(span);
  }
  frame_.starts.resize(outline.spans.size());
  for (Int span = 0; span < std::ssize(frame_.starts); span++) {
    if (isAlike(frame_.outline, outline, span)) continue;
    constexpr std::size_t alignment = 64;
    const Outline::Span &wanted = outline.spans[span];
    void *block = nullptr;
    {
      const ContextScope scope(Context::Replicated);
      block = memalign(alignment, wanted.lead + wanted.size);
    }
    if (block == nullptr)
      fail(program().place(), "there is no memory for '" + outline.names[wanted.name] + "'");
    blocks()[addressOf(block)] = outline.names[wanted.name];
    // The runtime hears of the end of a block that has a record.
    program().arrays.find(addressOf(block));
    arrivals::checkRelease = checkRelease;
    frame_.starts[span] = addressOf(block) + wanted.lead;
    for (const Outline::Container &container : containersIn(outline, span))
      std::memset(bytesAt(frame_.addressOf(container.at)), 0, membersOf(container.shape)[0].size());
  }
  frame_.outline = std::move(outline);
  // A write to a table of rows, even of the same values, would cost the plans that have scanned it.
  for (const Outline::Pointer &pointer : frame_.outline.pointers)
    if (std::byte *place = bytesAt(frame_.addressOf(pointer.at));
        loadAs<Address>(place) != frame_.pointerTo(pointer.target))
      storeAs(place, frame_.pointerTo(pointer.target));
  return frame_;
}

void Lodging::forgetContents() const {
  std::vector<Run> runs;
  runs.reserve(frame_.starts.size());
  for (std::size_t k = 0; k < frame_.starts.size(); k++)
    runs.push_back({frame_.starts[k], frame_.starts[k] + frame_.outline.spans[k].size});
  overwrite(runs);
  runs.clear();
  for (const Outline::Container &container : frame_.outline.containers)
    addElements(frame_.addressOf(container.at), membersOf(container.shape)[0], runs);
  overwrite(runs);
}

std::vector<void *> Lodging::arguments() const {
  std::vector<void *> addresses;
  addresses.reserve(frame_.outline.arguments.size());
  for (const Outline::Place place : frame_.outline.arguments)
    addresses.push_back(bytesAt(frame_.pointerTo(place)));
  return addresses;
}

} // namespace hpdl::coupled
