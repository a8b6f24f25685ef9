#include "loop/Names.h"

#include "loop/Program.h"

namespace hpdl {
namespace {

/// The variable or member that a pointer starts from. The compiler numbers its abbreviations, as in `a.1`.
std::string_view variableOf(const Footprint &footprint, Expr pointer) {
  for (; pointer != noExpr; pointer = footprint.nodes[pointer].a) {
    const auto known = footprint.names.find(pointer);
    if (known == footprint.names.end()) continue;
    const std::string_view name = known->second;
    const std::size_t last = name.find_last_not_of("0123456789");
    return name[last] == '.' ? name.substr(0, last) : name;
  }
  return "?";
}

} // namespace

observe::Name nameAt(Address address) {
  const Visit visit;
  const Array *array = visit->arrays.recorded(address);
  return array == nullptr ? observe::Name() : array->name;
}

void Premises::reached(const Block &block, Expr pointer) {
  if (!observe::active()) return;
  if (const auto at = slotAt_.find(block.start); at != slotAt_.end() && slots_[at->second].pointer == noExpr)
    slots_[at->second].pointer = pointer;
}

void Premises::findNames(const Footprint &footprint) {
  std::map<Expr, const std::string *> texts;
  std::map<const std::string *, Int> sizes;
  for (Slot &slot : slots_) {
    if (slot.pointer == noExpr) continue;
    const std::string *&text = texts[slot.pointer];
    if (text == nullptr) text = observe::intern(variableOf(footprint, slot.pointer));
    slot.name.text = text;
    sizes[text] += slot.block.size;
  }
  for (Slot &slot : slots_) slot.name.size = sizes[slot.name.text];
  giveNames();
}

void Premises::giveNames() const {
  for (const Slot &slot : slots_)
    if (slot.name.text != nullptr) slot.array->name = slot.name;
}

observe::Name nameOfMerged(std::span<const Merge> merges) {
  std::map<std::string_view, Int> sizes;
  for (const Merge &merge : merges)
    if (const observe::Name name = nameAt(merge.start); name.text != nullptr) sizes[*name.text] = name.size;
  std::string list;
  Int total = 0;
  for (const auto &[text, size] : sizes) {
    list.append(list.empty() ? "" : ", ").append(text);
    total += size;
  }
  return list.empty() ? observe::Name() : observe::Name{observe::intern(list), total, true};
}

} // namespace hpdl
