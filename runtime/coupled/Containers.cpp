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
    for (const Member &inner : member.inner) resize(element + inner.offset, inner, 0, true);
}

void resizeString(Address address, Int length, bool exactly) {
  auto *text = reinterpret_cast<std::string *>(bytesAt(address));
  if (elementsOf(address) == 0) new (text) std::string;
  if (Array *array = program().arrays.recorded(elementsOf(address))) array->unprotect();
  const ContextScope scope(Context::Replicated);
  if (exactly && length == 0) std::string().swap(*text);
  text->resize(length);
}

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

void resize(Address container, const Member &member, Int length, bool exactly) {
  if (member.kind == Member::String) return resizeString(container, length, exactly);
  Vector &vector = vectorAt(container);
  const Int bytes = length * member.elementSize, room = vector.capacity - vector.begin;
  if (exactly ? bytes == room : bytes <= room) {
    emptyElements(vector, member, vector.begin + bytes);
  } else {
    emptyElements(vector, member, vector.begin);
    // As the program would, so that all ranks have the block at one address.
    const ContextScope scope(Context::Replicated);
    ::operator delete(bytesAt(vector.begin));
    vector.begin = vector.end = bytes == 0 ? 0 : addressOf(::operator new(bytes));
    vector.capacity = vector.begin + bytes;
  }
  for (Address element = vector.end; !member.inner.empty() && element < vector.begin + bytes;
       element += member.elementSize)
    for (const Member &inner : member.inner) std::memset(bytesAt(element + inner.offset), 0, inner.size());
  vector.end = vector.begin + bytes;
}

} // namespace hpdl::coupled
