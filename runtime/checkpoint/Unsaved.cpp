#include "checkpoint/Unsaved.h"

#include "io/Places.h"
#include "platform/Generators.h"
#include "platform/StreamBuffer.h"

#include <csignal>
#include <iostream>

namespace hpdl::checkpoint {
namespace {

std::intptr_t numberOf(const auto *pointer) { return reinterpret_cast<std::intptr_t>(pointer); }

/// As the program sees it.
std::intptr_t handlerOf(int signal) {
  const ContextScope scope(Context::Replicated);
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return reinterpret_cast<std::intptr_t>(action.sa_handler);
}

} // namespace

Unsaved::Unsaved(const OpenFiles &open) {
  for (const auto &[folder, place] : io::placesInFolders())
    parts_[{"the place in the list of a folder that stays open", numberOf(folder)}] = std::to_string(place);
  for (const auto &[stream, place] : io::placesInMemoryStreams())
    parts_[{"the state of a stream in memory that stays open", numberOf(stream)}] = std::to_string(place);
  for (const auto &[name, holder] : open.holders())
    parts_[{"the way in which " + name + " is open", 0}] += holder;
  parts_[{"the table that 'random' uses", 0}] = std::to_string(numberOf(platform::randomTable()));
  // The runtime starts to use the other two when it needs them.
  for (int signal = 1; signal <= SIGSYS; signal++)
    if (signal != SIGSEGV && signal != SIGURG)
      parts_[{"the handler of a signal", signal}] = std::to_string(handlerOf(signal));
  for (const std::ostream *stream : {&std::cout, &std::cerr, &std::clog}) add(*stream);
  platform::forEachIostream([this](const std::ios_base &stream) {
    if (const auto *narrow = dynamic_cast<const std::ios *>(&stream)) add(*narrow);
    if (const auto *wide = dynamic_cast<const std::wios *>(&stream)) add(*wide);
  });
}

template <class Char> void Unsaved::add(const std::basic_ios<Char> &stream) {
  parts_[{"the buffer or the locale of a C++ stream", numberOf(&stream)}] =
      std::to_string(numberOf(stream.rdbuf())) + stream.getloc().name();
}

std::string Unsaved::changeSince(const Unsaved &earlier) const {
  for (const auto &[key, value] : parts_)
    if (const auto then = earlier.parts_.find(key); then != earlier.parts_.end() && then->second != value)
      return key.first;
  return "";
}

} // namespace hpdl::checkpoint
