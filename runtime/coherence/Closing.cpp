#include "coherence/Closing.h"

#include "memory/Pages.h"
#include "platform/Process.h"

namespace hpdl {
namespace {

/// Each protected run splits a mapping, and a process may have only so many.
constexpr std::size_t mostRuns = 8;
/// Any system has room for this many runs in all.
constexpr Int fewRuns = 256;
/// Code that probes a few points pays a page for each. After that, each fault fetches twice as much.
constexpr int singlePages = 4;

/// The pages that hold these bytes, as offsets in the block.
Run pagesOver(const Block &block, Run bytes) {
  const Int page = memory::pageSize();
  return {bytes.begin - floorMod(block.start + bytes.begin, page),
          bytes.end + floorMod(-block.start - bytes.end, page)};
}

void divideStale(Array &array) {
  if (array.closing.state == array.state) return;
  const Run allowed = protectable(array);
  Region pages;
  for (Run run : array.state->stale.runs(memory::pageSize()))
    pages.append(pagesOver(array.block, run) & allowed);
  if (pages.runs().size() > mostRuns) pages = Region(pages.hull());
  array.closing = {array.state, pages, array.state->stale - pages};
}

void guard(Array &array, const Region &pages) {
  if (array.guarded == pages) return;
  const Region fewer = array.guarded - pages, more = pages - array.guarded;
  for (Run run : fewer.runs()) memory::unprotect(bytesAt(array.block.start + run.begin), run.size());
  for (Run run : more.runs()) memory::protect(bytesAt(array.block.start + run.begin), run.size());
  array.guarded = pages;
}

/// Moves bytes between protected pages through buffers, so that no other thread sees a page half filled.
Int exchangeUnseen(Communicator &comm, const Transfers &transfers, observe::Name name) {
  std::map<int, std::vector<std::byte>> out, in;
  Transfers staged;
  for (const auto &[peer, parts] : transfers.sends) {
    std::vector<std::byte> &buffer = out[peer];
    for (const Part &part : parts)
      for (Run run : part.region.runs()) {
        buffer.resize(buffer.size() + run.size());
        memory::peek(bytesAt(part.start + run.begin), &buffer[buffer.size() - run.size()], run.size());
      }
    staged.send(peer, addressOf(buffer.data()), Region(Run{0, std::ssize(buffer)}));
  }
  for (const auto &[peer, parts] : transfers.receives) {
    std::vector<std::byte> &buffer = in[peer];
    for (const Part &part : parts) buffer.resize(buffer.size() + part.region.bytes());
    staged.receive(peer, addressOf(buffer.data()), Region(Run{0, std::ssize(buffer)}));
  }
  const Int received = Exchange(comm, staged, [&](Address) { return name; }).run();
  for (const auto &[peer, parts] : transfers.receives) {
    const std::byte *from = in[peer].data();
    for (const Part &part : parts)
      for (Run run : part.region.runs()) {
        memory::poke(from, bytesAt(part.start + run.begin), run.size());
        from += run.size();
      }
  }
  return received;
}

} // namespace

Run protectable(const Array &array) {
  const Block &block = array.block;
  if (!memory::canProtect()) return {};
  if (array.ownPages) return pagesOver(block, {0, block.size});
  if (block.storage != Storage::Static && block.slot == 0) return {};
  const Int page = memory::pageSize();
  return {floorMod(-block.start, page), block.size - floorMod(block.start + block.size, page)};
}

bool Closing::reserveRuns(Int runs) {
  if (runs_ + runs > fewRuns && runLimit_ == 0) {
    // A run splits a mapping in three, and the program and MPI need mappings too.
    arrays_.comm().step({"the protection of spread data"});
    runLimit_ = std::max(fewRuns, -arrays_.comm().largest(-platform::spareMappings()) * 2 / 5);
  }
  if (runs_ + runs > std::max(fewRuns, runLimit_)) return false;
  runs_ += runs;
  return true;
}

void Closing::guardAllBut(const Assumptions &reached) {
  Int runs = 0;
  for (Array *array : arrays_.spread()) {
    if (reached.reaches(array->block) || !array->guarded.empty()) continue;
    divideStale(*array);
    runs += std::ssize(array->closing.pages.runs());
    if (runs > fewRuns) return;
    guard(*array, array->closing.pages);
  }
}

bool Closing::isGuardedAndStale(Address address) {
  const Array *array = arrays_.recorded(address);
  if (array == nullptr) return false;
  const Run byte{address - array->block.start, address - array->block.start + 1};
  return array->guarded.overlaps(byte) && array->state->stale.overlaps(byte);
}

void Closing::close(Place place) {
  if (!std::exchange(open_, false) || !arrays_.anySpread()) return;
  ++closings_;
  runs_ = 0;
  std::optional<observe::Span> span;
  if (observe::active()) span.emplace(observe::siteAt(place, observe::SiteKind::Close));
  std::vector<std::pair<Array *, Region>> eager;
  for (Array *array : arrays_.spread()) {
    divideStale(*array);
    if (!reserveRuns(std::ssize(array->closing.pages.runs())))
      array->closing = {nullptr, {}, array->state->stale};
    if (array->closing.rest.empty()) continue;
    if (array->guarded.overlaps(array->closing.rest)) array->unprotect();
    eager.emplace_back(array, array->closing.rest);
  }
  const std::vector<Array *> spread = arrays_.spread();
  if (!eager.empty()) {
    const observe::Site &site = observe::siteAt(place, observe::SiteKind::Close);
    observe::tell(&observe::Observer::entered, site);
    arrays_.gather(eager, site);
  }
  for (Array *array : spread) guard(*array, array->closing.pages);
}

void Closing::fillPages(Array &array, Run pages, const observe::Site &site) {
  const bool splits = (array.guarded - Region(pages)).runs().size() > array.guarded.runs().size();
  if (splits && !reserveRuns(1)) pages = pages.joined({array.guarded.hull().begin, pages.end});
  State state = *array.state;
  Transfers transfers;
  gather(array.block, state, Region(pages), arrays_.ranks(), transfers);
  const Region left = state.stale.empty() ? Region() : array.guarded - Region(pages);
  const bool watched = !array.guarded.empty() && memory::programHasThreads();
  if (!watched) guard(array, left);
  observe::tell(&observe::Observer::received, site,
                watched ? exchangeUnseen(arrays_.comm(), transfers, array.name)
                        : arrays_.exchange(transfers).run());
  guard(array, left);
  arrays_.setState(array, arrays_.intern(std::move(state)));
}

void Closing::makeCurrent(Array &array, Run bytes, Place place) {
  if (open_) array.unprotect();
  const Run pages = open_ ? bytes : pagesOver(array.block, bytes);
  if (open_ ? !array.state->stale.overlaps(bytes) : !array.guarded.overlaps(bytes)) return;
  const observe::Site &site = observe::siteAt(place, observe::SiteKind::Call);
  observe::tell(&observe::Observer::entered, site);
  const observe::Span span(site);
  arrays_.comm().step(place, bytes.begin);
  fillPages(array, pages, site);
}

bool Closing::faulted(Address address, Place place) {
  const Address page = address - floorMod(address, memory::pageSize());
  Array *array = arrays_.recorded(page);
  if (array == nullptr) return false;
  const Int offset = page - array->block.start;
  if (!array->guarded.overlaps(Run{offset, offset + 1})) {
    // Another thread may have been served first. Then the access succeeds at its second try.
    [[gnu::tls_model("initial-exec")]] static thread_local std::pair<Address, Int> excused;
    return std::exchange(excused, {address, closings_}) != std::pair{address, closings_};
  }
  if (open_)
    array->unprotect();
  else
    fetchPage(address, place);
  return true;
}

void Closing::fetchPage(Address address, Place place) {
  const Address page = address - floorMod(address, memory::pageSize());
  Array *array = arrays_.recorded(page);
  const Int offset = page - array->block.start;
  const observe::Site &site = observe::siteAt(place, observe::SiteKind::Fault);
  observe::tell(&observe::Observer::entered, site);
  const observe::Span span(site);
  arrays_.comm().step({"an access to spread data"});
  const std::array<Int, 2> mine{array->spreadOrder, offset};
  if (arrays_.comm().allHave(mine)) {
    const int doublings = std::clamp(array->faults.extend(closings_) - singlePages, 0, 40);
    const Int size = memory::pageSize() << doublings,
              first = offset - floorMod(floorDiv(offset, memory::pageSize()), Int{1} << doublings) *
                                   memory::pageSize();
    fillPages(*array, {first, first + size}, site);
  } else {
    // Threads, or a copy whose direction depends on addresses.
    for (Array *spread : arrays_.spread())
      fillPages(*spread, pagesOver(spread->block, {0, spread->block.size}), site);
  }
}

} // namespace hpdl
