#include "coupled/Frame.h"

#include "coupled/Handover.h"
#include "evaluate/Scalar.h"
#include "execute/Program.h"
#include "memory/PageSupply.h"

namespace hpdl::coupled {
namespace {

/// Finds the stretches of a frame, in an order on which both programs agree.
class Walk {
public:
  /// It is given each container before its elements are looked at, with the one of the outline that holds it.
  using Visit = std::function<void(Address, const Member &, const Outline::Container &)>;

  Walk(const Frame &frame, Frame::Contents contents, const Visit &visit)
      : frame_(frame), outline_(frame.outline), visit_(visit), holes_(frame.starts.size()) {
    for (const Outline::Pointer &pointer : outline_.pointers) addHole(pointer.at, sizeof(Address));
    for (const Outline::Container &container : outline_.containers)
      addHole(container.at, membersOf(container.shape)[0].size());
    const bool all = contents == Frame::Contents::All;
    for (Int span = 0; all && span < std::ssize(outline_.spans); span++)
      addSection({{span, 0}, outline_.spans[span].size});
    if (!all)
      for (const Outline::Section &section : outline_.written) addSection(section);
    numberRows();
    for (const Outline::Container &container : outline_.containers) {
      if (!all && !container.isWritten) continue;
      name_ = outline_.spans[container.at.span].name;
      unprotect(frame.addressOf(container.at));
      addContainer(frame.addressOf(container.at), membersOf(container.shape)[0], container);
      numberRows();
    }
  }

  /// By address. Every rank gets these.
  std::vector<Run> small;
  Bulk bulk;

private:
  static void unprotect(Address address) {
    if (Array *array = program().arrays.recorded(address)) array->unprotect();
  }

  void addHole(Outline::Place at, Int size) { holes_[at.span].push_back({at.offset, at.offset + size}); }

  void add(Address start, Int size, Int stride, const void *table) {
    if (stride == 0 || size < smallestSpread) {
      if (size > 0) small.push_back({start, start + size});
      return;
    }
    rows_[table].push_back(bulk.size());
    bulk.push_back({.start = start, .size = size, .stride = stride, .name = name_});
  }

  void numberRows() {
    for (const auto &[table, rows] : rows_)
      for (Int row = 0; const std::size_t position : rows) {
        bulk[position].row = row++;
        bulk[position].rows = std::ssize(rows);
      }
    rows_.clear();
  }

  void addSection(const Outline::Section &section) {
    const Outline::Span &span = outline_.spans[section.at.span];
    const Address start = frame_.starts[section.at.span];
    const Run bytes{section.at.offset, section.at.offset + section.size};
    name_ = span.name;
    const std::vector<Run> &holes = holes_[section.at.span];
    if (holes.empty()) return add(start + bytes.begin, bytes.size(), span.stride, &outline_.names[span.name]);
    for (const Run run : (Region(bytes) - Region(holes)).runs())
      add(start + run.begin, run.size(), 0, nullptr);
  }

  void addContainer(Address address, const Member &member, const Outline::Container &outermost) {
    visit_(address, member, outermost);
    const Int length = lengthOf(address, member), size = member.elementSize;
    const Address first = elementsOf(address);
    if (member.inner.empty())
      return add(first, length * size, member.kind == Member::Vector ? size : 0, &member);
    unprotect(first);
    for (Address element = first; element < first + length * size; element += size) {
      Int plain = 0;
      for (const Member &inner : member.inner) {
        add(element + plain, inner.offset - plain, 0, nullptr);
        addContainer(element + inner.offset, inner, outermost);
        plain = inner.offset + inner.size();
      }
      add(element + plain, size - plain, 0, nullptr);
    }
  }

  const Frame &frame_;
  const Outline &outline_;
  const Visit &visit_;
  /// By span: the bytes of pointers and containers, which each program sets for itself.
  std::vector<std::vector<Run>> holes_;
  /// Positions in `bulk`, for each table.
  std::map<const void *, std::vector<std::size_t>> rows_;
  Int name_ = 0;
};

} // namespace

Address Frame::pointerTo(Outline::Place target) const {
  if (target.span >= 0) return addressOf(target);
  return target.span == Outline::Place::null ? 0 : hpdl::addressOf(memory::nowhere());
}

std::optional<Outline::Place> Frame::placeOf(Address pointer) const {
  if (pointer == 0) return Outline::Place{};
  for (const Outline::Pointer &one : outline.pointers)
    if (one.target.span >= 0 && addressOf(one.target) == pointer) return one.target;
  for (Int span = 0; span < std::ssize(starts); span++)
    if (pointer >= starts[span] && pointer <= starts[span] + outline.spans[span].size)
      return Outline::Place{span, pointer - starts[span]};
  return std::nullopt;
}

Cargo Frame::pack(Contents contents, Bulk &bulk) const {
  Cargo cargo;
  const Walk::Visit visit = [&](Address container, const Member &member,
                                const Outline::Container &outermost) {
    cargo.buffers.push_back({lengthOf(container, member), capacityOf(container, member),
                             elementsOf(container), outline.spans[outermost.at.span].name,
                             outline.useOf(outermost)});
  };
  Walk walk(*this, contents, visit);
  fetch(walk.small);
  for (const Run run : walk.small)
    cargo.bytes.append(reinterpret_cast<char *>(bytesAt(run.begin)), run.size());
  bulk = std::move(walk.bulk);
  cargo.homes = offer(bulk);
  cargo.ranks = program().comm.size();
  return cargo;
}

Bulk Frame::unpack(Contents contents, const Cargo &cargo, const Fit &fit) const {
  auto buffer = cargo.buffers.begin();
  const Walk::Visit visit = [&](Address container, const Member &member, const Outline::Container &) {
    fit(container, member, *buffer++);
  };
  Walk walk(*this, contents, visit);
  overwrite(walk.small);
  const char *from = cargo.bytes.data();
  for (const Run run : walk.small) {
    // An array in read-only memory may be named by a clause, and left alone by this call.
    if (std::memcmp(bytesAt(run.begin), from, run.size()) != 0)
      std::memcpy(bytesAt(run.begin), from, run.size());
    from += run.size();
  }
  return std::move(walk.bulk);
}

const std::string *Frame::findOverlap() const {
  if (outline.containers.empty()) return nullptr;
  std::vector<Run> written, spans;
  written.reserve(outline.written.size());
  spans.reserve(starts.size());
  for (const Outline::Section &section : outline.written)
    written.push_back({addressOf(section.at), addressOf(section.at) + section.size});
  for (std::size_t k = 0; k < starts.size(); k++)
    spans.push_back({starts[k], starts[k] + outline.spans[k].size});
  const Region all(std::move(spans)), changed(std::move(written));
  const std::function<bool(Address, const Member &, const Region &)> meets = [&](Address address,
                                                                                 const Member &member,
                                                                                 const Region &others) {
    const Address first = elementsOf(address), end = first + lengthOf(address, member) * member.elementSize;
    // A short string lies in the object itself.
    if (first == end || Run{address, address + member.size()}.holds(first)) return false;
    if (others.overlaps(Run{first, end})) return true;
    for (Address element = first; !member.inner.empty() && element < end; element += member.elementSize)
      for (const Member &inner : member.inner)
        if (meets(element + inner.offset, inner, others)) return true;
    return false;
  };
  for (const Outline::Container &container : outline.containers)
    if (meets(addressOf(container.at), membersOf(container.shape)[0], container.isWritten ? all : changed))
      return &outline.names[outline.spans[container.at.span].name];
  return nullptr;
}

} // namespace hpdl::coupled
