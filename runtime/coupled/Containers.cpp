#include "coupled/Containers.h"

#include "execute/Program.h"

#include <charconv>

namespace hpdl::coupled {
namespace {

struct Vector {
  Address begin, end, capacity;
};
static_assert(sizeof(Vector) == sizeof(std::vector<char>) && sizeof(std::string) == 32);

Vector &vectorAt(Address address) { return *reinterpret_cast<Vector *>(bytesAt(address)); }

Int takeNumber(std::string_view &text) {
  Int number = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
  return number;
}

std::vector<Member> takeShape(std::string_view &text) {
  std::vector<Member> members;
  while (!text.empty() && text[0] != ')') {
    Member &member = members.emplace_back(static_cast<Member::Kind>(text[0]));
    text.remove_prefix(1);
    member.offset = takeNumber(text);
    const std::string_view rest = text;
    if (member.kind == Member::Vector) {
      text.remove_prefix(1);
      member.elementSize = takeNumber(text);
      text.remove_prefix(1);
      member.inner = takeShape(text);
      text.remove_prefix(1);
    }
    member.shape = std::string{member.kind, '0'}.append(rest.substr(0, rest.size() - text.size()));
  }
  return members;
}

/// Frees what the elements from `first` on hold.
void emptyElements(const Vector &vector, const Member &member, Address first) {
  if (member.inner.empty()) return;
  if (Array *array = program().arrays.recorded(vector.begin)) array->unprotect();
  for (Address element = first; element < vector.end; element += member.elementSize)
    for (const Member &inner : member.inner) resize(element + inner.offset, inner, {});
}

/// A short string has its letters in the object itself, in the place of a long one's capacity.
constexpr Int shortLetters = 16;

} // namespace

const std::vector<Member> &membersOf(std::string_view shape) {
  static auto &known = *new std::map<std::string, std::vector<Member>, std::less<>>;
  if (const auto found = known.find(shape); found != known.end()) return found->second;
  std::string_view text = shape;
  return known[std::string(shape)] = takeShape(text);
}

Address elementsOf(Address container) { return vectorAt(container).begin; }

Int lengthOf(Address container, const Member &member) {
  const Vector &words = vectorAt(container);
  return member.kind == Member::String ? words.end : (words.end - words.begin) / member.elementSize;
}

Int capacityOf(Address container, const Member &member) {
  const Vector &words = vectorAt(container);
  if (member.kind != Member::String) return words.capacity - words.begin;
  return words.begin == 0 || words.begin == container + shortLetters ? 0 : words.capacity + 1;
}

void resize(Address container, const Member &member, const Buffer &buffer) {
  const Vector old = vectorAt(container);
  const Int capacity = capacityOf(container, member), bytes = buffer.length * member.elementSize;
  const bool stays = capacity == buffer.capacity;
  emptyElements(old, member, stays ? old.begin + bytes : old.begin);
  Address block = old.begin;
  if (!stays) {
    // As the program would, so that all ranks have the block at one address.
    const ContextScope scope(Context::Replicated);
    if (capacity > 0) ::operator delete(bytesAt(old.begin));
    block = buffer.capacity == 0 ? 0 : addressOf(::operator new(buffer.capacity));
  }
  for (Address element = stays ? old.end : block; !member.inner.empty() && element < block + bytes;
       element += member.elementSize)
    for (const Member &inner : member.inner) std::memset(bytesAt(element + inner.offset), 0, inner.size());
  setBuffer(container, member, buffer, block);
}

void setBuffer(Address container, const Member &member, const Buffer &buffer, Address block) {
  const bool isString = member.kind == Member::String, isShort = isString && buffer.capacity == 0;
  const Vector words =
      isString ? Vector{isShort ? container + shortLetters : block, buffer.length, buffer.capacity - 1}
               : Vector{block, block + buffer.length * member.elementSize, block + buffer.capacity};
  // A write to a table of rows, even of the same values, would cost the plans that have scanned it.
  const std::size_t size = isShort ? shortLetters : sizeof words;
  if (std::memcmp(bytesAt(container), &words, size) != 0) std::memcpy(bytesAt(container), &words, size);
  if (!isString) return;
  if (Array *array = program().arrays.recorded(words.begin)) array->unprotect();
  *bytesAt(words.begin + buffer.length) = {};
}

} // namespace hpdl::coupled
