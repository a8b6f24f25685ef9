#include "io/Formats.h"

#include "io/Descriptors.h"
#include "platform/StreamBuffer.h"

#include <algorithm>
#include <iostream>

namespace hpdl::io {

template <class Char> void Formats::add(std::basic_ios<Char> &stream, bool isStandard) {
  if (stream.rdbuf() == nullptr) return;
  const std::optional<int> fd = platform::descriptorBehind(stream.rdbuf());
  if (!fd && isStandard) redirected_ = true;
  const int id = isStandard || !fd ? 0 : descriptor(*fd).id;
  if (!isStandard && (id == 0 || descriptor(*fd).kind == Descriptor::Abandoned)) return;
  Entry &entry = entries_.emplace_back(&stream, std::is_same_v<Char, wchar_t>, id);
  entry.format = entry.present();
  entry.state = stream.rdstate();
}

void Formats::record() {
  entries_.clear();
  redirected_ = false;
  for (std::ios *stream : std::initializer_list<std::ios *>{&std::cin, &std::cout, &std::cerr, &std::clog})
    add(*stream, true);
  for (std::wios *stream :
       std::initializer_list<std::wios *>{&std::wcin, &std::wcout, &std::wcerr, &std::wclog})
    add(*stream, true);
  platform::forEachIostream([this](std::ios_base &stream) {
    if (auto *narrow = dynamic_cast<std::ios *>(&stream))
      add(*narrow, false);
    else if (auto *wide = dynamic_cast<std::wios *>(&stream))
      add(*wide, false);
  });
}

bool Formats::Entry::isAlive() const { return id == 0 || (numberOf(id) >= 0 && platform::isListed(*stream)); }

Formats::Format Formats::Entry::present() const {
  return with([](auto &ios) { return Format{ios.flags(), ios.precision(), ios.width(), ios.fill()}; });
}

void Formats::Entry::set(Format wanted, std::ios::iostate wantedState) const {
  with([&]<class Char>(std::basic_ios<Char> &ios) {
    ios.flags(wanted.flags);
    ios.precision(wanted.precision);
    ios.width(wanted.width);
    ios.fill(static_cast<Char>(wanted.fill));
    try {
      ios.clear(wantedState);
    } catch (const std::ios::failure &) { // NOLINT(bugprone-empty-catch): the state is set before the throw.
    }
  });
}

bool Formats::anyWidthIsPending() const {
  return std::ranges::any_of(entries_, [](const Entry &entry) { return entry.format.width != 0; });
}

bool Formats::anyChanged() const {
  return std::ranges::any_of(
      entries_, [](const Entry &entry) { return entry.isAlive() && entry.present() != entry.format; });
}

void Formats::write(Writer &out) const {
  for (const Entry &entry : entries_) {
    out.put(entry.isAlive());
    if (!entry.isAlive()) continue;
    out.put(entry.present());
    out.put(entry.with([](auto &ios) { return ios.rdstate(); }));
  }
}

void Formats::read(Reader &in) const {
  for (const Entry &entry : entries_) {
    if (!in.get<bool>()) continue;
    const auto format = in.get<Format>();
    entry.set(format, in.get<std::ios::iostate>());
  }
}

void Formats::restore() const {
  for (const Entry &entry : entries_)
    if (entry.isAlive()) entry.set(entry.format, entry.state);
}

} // namespace hpdl::io
