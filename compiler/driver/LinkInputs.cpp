#include "driver/LinkInputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace hpdlc {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

Words linkerWordsOf(const Argument &argument) {
  if (argument.role == Role::Library) return {"-l" + argument.value};
  if (argument.name == "-L") return {"-L" + argument.value};
  if (argument.name == "-Xlinker" || (argument.role == Role::Input && !argument.isSource()))
    return {argument.value};
  Words words;
  if (StringRef list = argument.name; list.consume_front("-Wl,"))
    for (const StringRef word : llvm::split(list, ',')) words.push_back(word.str());
  return words;
}

/// GNU ld prints `(ARCHIVE)MEMBER`, and the others `ARCHIVE(MEMBER)`. A thin archive's member has its own
/// path.
bool namesMember(StringRef line, const std::string &archive, const std::string &name,
                 const std::string &path) {
  line.consume_front("trace: ");
  if (!line.contains(llvm::sys::path::filename(name))) return false;
  if (StringRef rest = line; rest.consume_front("(") && rest.consume_back(")" + name))
    return fs::equivalent(rest, archive);
  if (StringRef rest = line; rest.consume_back("(" + name + ")")) return fs::equivalent(rest, archive);
  return !path.empty() && fs::equivalent(line, path);
}

/// GSL itself has the variable that holds the handler. A BLAS or a LAPACK has a `xerbla` of its own, which
/// only prints, and is known by routines that few programs call.
bool namesErrorHandler(StringRef contents) {
  const auto names = [&](const std::string &symbol) { return contents.contains(symbol + '\0'); };
  const bool isLinearAlgebra = llvm::identify_magic(contents) != llvm::file_magic::elf_relocatable &&
                               (names("zhpr2_") || names("cblas_zhpr2") || names("LAPACKE_zhptrd"));
  return (names("gsl_set_error_handler") && !names("gsl_error_handler")) ||
         (!isLinearAlgebra && (names("xerbla_") || names("_xerbla")));
}

} // namespace

LinkInputs::LinkInputs(const CommandLine &command, Scratch &scratch) : scratch_(scratch) {
  for (const Argument &argument : command.arguments)
    for (const std::string &text : linkerWordsOf(argument)) words_.push_back({&argument, text});
  for (const Word &word : words_)
    if (word.text.starts_with("-L")) folders_.push_back(word.text.substr(2));
  if (const char *list = std::getenv("LIBRARY_PATH"))
    for (const StringRef folder : llvm::split(list, ':')) folders_.push_back(folder.str());
  folders_.emplace_back("/usr/local/lib");

  StringRef previous;
  for (Word &word : words_) {
    StringRef text = word.text;
    if (text.consume_front("--wrap=") || text.consume_front("-wrap=") || previous == "--wrap" ||
        previous == "-wrap")
      wrapped.push_back(text.str());
    else if (text.consume_front("--dependency-file=") || text.consume_front("-dependency-file=") ||
             previous.ends_with("-dependency-file"))
      depfile_ = text;
    else if (text.consume_front("-l"))
      consider(word, findLibrary(text));
    else if (text.starts_with("@"))
      hasStrangers = true;
    else if (!text.starts_with("-") && !previous.contains("-script") && !previous.ends_with("-Map") &&
             !previous.ends_with("-soname"))
      consider(word, word.text);
    previous = word.text;
  }
}

/// The linker may prefer a shared library beside it, which its trace then shows.
std::string LinkInputs::findLibrary(StringRef name) const {
  const bool isExact = name.consume_front(":");
  for (const std::string &folder : folders_)
    for (const char *suffix : {".a", ".so"})
      if (std::string path = folder + "/" + (isExact ? name.str() : "lib" + name.str() + suffix);
          fs::exists(path))
        return path;
  return "";
}

LinkInputs::Object &LinkInputs::add(const std::string &path, StringRef contents) {
  Object &object = objects.emplace_back(Object{path, extractSource(contents)});
  object.mayHaveErrorHandler = namesErrorHandler(contents);
  hasDirectives_ |= object.source && (!object.source->digest.empty() || !object.source->verdicts.empty());
  return object;
}

void LinkInputs::consider(Word &word, const std::string &path) {
  if (!fs::is_regular_file(path) || llvm::sys::path::filename(path).starts_with("libhpdl")) return;
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  const StringRef contents = buffer ? (*buffer)->getBuffer() : "";
  if (!contents.starts_with(llvm::object::ArchiveMagic) &&
      !contents.starts_with(llvm::object::ThinArchiveMagic)) {
    if (!isSystemPath(path)) word.objects = {&add(path, contents)};
    return;
  }
  const std::string key = normalPath(path);
  if (archives_.contains(key)) return void(word.archive = key);
  std::vector<Member> members;
  bool hasSource = false;
  llvm::Error error = llvm::Error::success();
  const llvm::object::Archive archive(**buffer, error);
  if (!error)
    for (const auto &child : archive.children(error)) {
      const StringRef bytes = llvm::expectedToOptional(child.getBuffer()).value_or("");
      const std::optional<EmbeddedSource> source = extractSource(bytes);
      hasSource |= source.has_value();
      hasDirectives_ |= source && !source->digest.empty();
      members.push_back({llvm::expectedToOptional(child.getName()).value_or("").str(),
                         archive.isThin() ? llvm::expectedToOptional(child.getFullName()).value_or("") : "",
                         bytes.str()});
    }
  if (llvm::errorToBool(std::move(error)) || !hasSource) {
    hasStrangers |= !isSystemPath(path);
    hidesErrorHandler |= !isSystemPath(path) && namesErrorHandler(contents);
    return;
  }
  archives_[word.archive = key] = std::move(members);
}

void LinkInputs::chooseMembers(StringRef trace) {
  for (const auto &[archive, members] : archives_) {
    std::vector<const Member *> taken;
    for (const StringRef line : llvm::split(trace, '\n'))
      for (const Member &member : members)
        if (!llvm::is_contained(taken, &member) && namesMember(line, archive, member.name, member.path)) {
          taken.push_back(&member);
          break;
        }
    // The trace does not say which of two members with one name it means.
    const bool isAmbiguous = llvm::any_of(members, [&](const Member &member) {
      return !llvm::is_contained(taken, &member) &&
             llvm::any_of(taken, [&](const Member *other) { return other->name == member.name; });
    });
    hasStrangers |= isAmbiguous || taken.empty();
    if (isAmbiguous) continue;
    Word &first = *llvm::find_if(words_, [&](const Word &word) { return word.archive == archive; });
    for (const Member *member : taken)
      first.objects.push_back(&add(
          scratch_.write(llvm::sys::path::filename(member->name).str(), member->contents), member->contents));
  }
}

bool LinkInputs::namesLibraries() const {
  return llvm::any_of(words_, [](const Word &word) {
    return word.text.starts_with("-l") ? word.text != "-lm" : word.objects.empty() && fs::exists(word.text);
  });
}

Replacements LinkInputs::replacements() const {
  // An archive with a new member gives way to the members that the linker took from it.
  const auto changes = [&](const Word &word) {
    return llvm::any_of(words_, [&](const Word &other) {
      return (&other == &word || (!word.archive.empty() && other.archive == word.archive)) &&
             llvm::any_of(other.objects, [](const Object *object) { return !object->replacement.empty(); });
    });
  };
  Replacements replaced;
  for (const Word &word : words_)
    if (changes(word)) replaced[word.argument];
  for (const Word &word : words_) {
    if (!replaced.contains(word.argument)) continue;
    Words &words = replaced[word.argument];
    if (!changes(word)) append(words, {"-Xlinker", word.text});
    for (const Object *object : changes(word) ? word.objects : std::vector<const Object *>())
      append(words, {"-Xlinker", object->replacement.empty() ? object->path : object->replacement});
  }
  return replaced;
}

LinkDepfile LinkInputs::depfile() const {
  LinkDepfile file{depfile_, {}};
  for (const Word &word : words_)
    for (const Object *object : word.objects) {
      const bool isMember = !word.archive.empty();
      if (isMember) file.originals[object->path] = word.archive;
      if (!object->replacement.empty())
        file.originals[object->replacement] = isMember ? word.archive : object->path;
    }
  return file;
}

} // namespace hpdlc
