#include "driver/EmbeddedSource.h"

#include "Config.h"
#include "basic/Packing.h"
#include "driver/Failure.h"
#include "driver/Preprocess.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace hpdlc {
namespace {

// The trailer is HEAD PADDING PACKED HASH SIZE MAGIC. The head makes it a block of LLVM's bitstream format,
// with a number that means nothing, which is what the reader of an object from `clang -flto` skips.
constexpr llvm::StringLiteral magic = "hpdl source 1 " HPDL_VERSION;
constexpr std::uint32_t unknownBlock = 1 | 100 << 2 | 2 << 10;
constexpr size_t tailBytes = 16 + magic.size();

std::optional<std::string> contentsOf(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

std::string hashText(llvm::StringRef text) { return llvm::utohexstr(llvm::xxh3_64bits(text)); }

bool isInstalledHeader(const CommandLine &command, const std::string &path) {
  return isSystemPath(path) ||
         llvm::any_of(command.options({Role::IncludeFolder}), [&](const Argument &folder) {
           return (folder.name == "-isystem" || folder.name == "-idirafter") &&
                  folder.value.starts_with('/') && path.starts_with(folder.value + "/");
         });
}

bool canCompileAgain(const CommandLine &command, const Argument &source) {
  const auto isForced = [](const Argument &option) { return option.role == Role::IncludeFile; };
  return command.last({"-c", "--compile"}) &&
         !command.last({"-S", "--assemble", "-fsyntax-only", "--analyze"}) &&
         !command.last({"--hpdl-no-embed", "-imacros", "-###"}) && !source.language.ends_with("cpp-output") &&
         command.options({Role::SideFile, Role::Toolchain}).empty() &&
         llvm::none_of(command.forwarded, isForced);
}

/// A user who maps a folder's name away wants an object that does not depend on it. So the link reads such
/// files under a stand-in for the folder, which the same option then maps.
void hideMappedFolders(EmbeddedSource &embedded) {
  CommandLine command = restoreCommandLine(embedded.compiler, embedded.arguments);
  std::vector<std::pair<std::string, std::string>> standIns;
  for (Argument &map : llvm::reverse(command.arguments)) {
    const auto [from, to] = llvm::StringRef(map.value).rsplit('=');
    if (map.name != "-ffile-prefix-map=" || !from.starts_with('/') || from.size() == 1) continue;
    std::string standIn = "/mapped-" + std::to_string(standIns.size()) + (from.ends_with('/') ? "/" : "");
    map.words = {map.name + standIn + "=" + to.str()};
    standIns.emplace_back(from, std::move(standIn));
  }
  const auto hidden = [&](const std::string &path) {
    for (const auto &[from, standIn] : standIns)
      if (path.starts_with(from)) return standIn + path.substr(from.size());
    return path;
  };
  for (Argument &argument : command.arguments)
    if (argument.role == Role::Input)
      argument.words = {hidden(argument.value)};
    else if (argument.role == Role::IncludeFolder || argument.role == Role::IncludeFile)
      argument.words = {argument.name, hidden(argument.value)};
  embedded.arguments = command.wordsWithout({});
  embedded.folder = hidden(embedded.folder);
  for (auto &[path, text] : std::exchange(embedded.files, {})) embedded.files[hidden(path)] = std::move(text);
  for (Verdict &verdict : embedded.verdicts) verdict.place = hidden(verdict.place);
}

std::string objectOf(const CommandLine &command, const Argument &source) {
  if (const Argument *output = command.last({"-o", "--output"})) return output->value;
  return llvm::sys::path::stem(source.value).str() + ".o";
}

} // namespace

std::string normalPath(const std::string &path) {
  llvm::SmallString<128> full(absolute(path));
  llvm::sys::path::remove_dots(full, true);
  return full.str().str();
}

std::optional<EmbeddedSource> collectSource(const CommandLine &command, const Argument &source,
                                            const Scan &scan, Scratch &scratch) {
  if (!canCompileAgain(command, source) || !scan.files.contains(source.value)) return std::nullopt;
  using enum Role;
  EmbeddedSource embedded = {normalPath("."), command.compiler,
                             command.wordsWithout({Input, Library, Output, Language, Stage, Depfile})};
  embedded.compiler[0] = absolute(findProgram(embedded.compiler[0]));
  append(embedded.arguments, {"-x", source.language, source.value});

  std::map<std::string, std::string> computed;
  if (scan.hasComputedIncludes)
    for (const std::string &path : preprocess(command, source.language, source.value, scratch).files)
      if (const std::optional<std::string> text = contentsOf(path)) computed[path] = *text;
  for (const auto *files : {&scan.files, &std::as_const(computed)})
    for (const auto &[path, text] : *files)
      if (path != source.value && isInstalledHeader(command, path)) embedded.hashes[path] = hashText(text);
      // Through a symbolic link, `a/../b` need not be `b`.
      else if (embedded.files.try_emplace(normalPath(path), text).first->second != text)
        return std::nullopt;
  return embedded;
}

void embed(EmbeddedSource &embedded, const CommandLine &command, const Argument &source) {
  const std::string object = objectOf(command, source);
  if (object == "-" || !llvm::sys::fs::is_regular_file(object)) return;
  if (llvm::any_of(embedded.files, [](const auto &file) { return contentsOf(file.first) != file.second; }))
    embedded.files.clear();
  hideMappedFolders(embedded);
  const std::string code = readFile(object), packed = pack(embedded);
  // A new file takes the object's place, since a compiler cache may have a link to the old one.
  llvm::Error error = llvm::writeToOutput(object, [&](llvm::raw_ostream &stream) {
    const size_t size = llvm::alignTo(packed.size() + tailBytes, 4);
    llvm::support::endian::Writer numbers(stream, llvm::endianness::little);
    stream << code;
    numbers.write<std::uint32_t>({unknownBlock, static_cast<std::uint32_t>(size / 4)});
    stream.write_zeros(size - packed.size() - tailBytes) << packed;
    numbers.write<std::uint64_t>({llvm::xxh3_64bits(packed), packed.size()});
    stream << magic;
    return llvm::Error::success();
  });
  if (error) throw Failure(llvm::toString(std::move(error)));
}

std::optional<EmbeddedSource> extractSource(llvm::StringRef object) {
  if (object.size() < tailBytes || !object.ends_with(magic)) return std::nullopt;
  const char *tail = object.end() - tailBytes;
  const llvm::StringRef packed =
      object.drop_back(tailBytes).take_back(llvm::support::endian::read64le(tail + 8));
  if (llvm::xxh3_64bits(packed) != llvm::support::endian::read64le(tail)) return std::nullopt;
  return unpack<EmbeddedSource>(packed);
}

bool hasCurrentHeaders(const EmbeddedSource &embedded) {
  static std::map<std::string, std::string> current;
  return llvm::all_of(embedded.hashes, [](const auto &file) {
    const auto [entry, added] = current.try_emplace(file.first);
    if (added) entry->second = hashText(contentsOf(file.first).value_or(""));
    return entry->second == file.second;
  });
}

} // namespace hpdlc
