#include "driver/PragmaScan.h"

#include "Config.h"
#include "driver/Process.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <set>

namespace hpdlc {
namespace {

using llvm::StringRef;

std::string joinContinuedLines(StringRef text) {
  std::string joined;
  joined.reserve(text.size());
  for (size_t slash = text.find('\\'); slash != StringRef::npos; slash = text.find('\\')) {
    StringRef rest = text.substr(slash + 1).ltrim(" \t\r");
    const bool continues = rest.consume_front("\n");
    joined += text.take_front(continues ? slash : slash + 1);
    text = continues ? rest : text.substr(slash + 1);
  }
  return joined += text;
}

StringRef skipBlanks(StringRef text) {
  for (text = text.ltrim(" \t\f\v"); text.starts_with("/*"); text = text.ltrim(" \t\f\v"))
    text = text.substr(2).split("*/").second;
  return text;
}

bool consumeWord(StringRef &text, StringRef word) {
  if (!text.starts_with_insensitive(word)) return false;
  const StringRef rest = text.substr(word.size());
  if (!rest.empty() && (llvm::isAlnum(rest[0]) || rest[0] == '_')) return false;
  text = skipBlanks(rest);
  return true;
}

/// `directive` is what follows the '#'.
bool isPragma(StringRef directive, StringRef tool) {
  directive = skipBlanks(directive);
  return consumeWord(directive, "pragma") && consumeWord(directive, tool);
}

/// As a whole word: a comment about hpdlc, or a call of hpdl_open, cannot become a pragma.
bool mentions(StringRef text, StringRef tool) {
  for (const char first : {tool[0], llvm::toUpper(tool[0])})
    for (size_t at = text.find(first); at != StringRef::npos; at = text.find(first, at + 1))
      if (StringRef rest = text.substr(at); consumeWord(rest, tool)) return true;
  return false;
}

/// Many words end in "omp", and <omp.h> is no pragma.
bool mentionsOpenMp(StringRef text) {
  for (size_t at = text.find("omp"); at != StringRef::npos; at = text.find("omp", at + 1))
    if (StringRef rest = text.substr(at);
        (at == 0 || !llvm::isAlnum(text[at - 1])) && consumeWord(rest, "omp") && !rest.starts_with(".h"))
      return true;
  return false;
}

/// Whether only blanks and comments may stand between the start of a line and the end of `before`.
bool mayStartLine(StringRef before) {
  before = before.rtrim(" \t\f\v");
  return before.empty() || before.back() == '\n' || before.back() == '\r' || before.ends_with("*/") ||
         before == "\xEF\xBB\xBF";
}

/// The system's compiler searches the folders that we expect. A wrapper or a private toolchain may add
/// others.
bool searchesUsualFolders(const CommandLine &command) {
  if (!command.options({Role::Relocate, Role::Toolchain}).empty()) return false;
  const bool hasLauncher = command.compiler.size() == 2 && command.compiler[0] == "ccache";
  if (command.compiler.size() > 1 && !hasLauncher) return false;
  llvm::SmallString<128> path;
  if (llvm::sys::fs::real_path(findProgram(command.compiler.back()), path)) return false;
  return path.starts_with("/usr/bin/") || path.starts_with("/usr/lib/llvm-");
}

Words searchFolders(const CommandLine &command) {
  Words folders = {"/usr/local/include", "/usr/include", "/usr/include/" HPDL_MULTIARCH};
  for (const Argument &option : command.options({Role::IncludeFolder})) folders.push_back(option.value);
  for (const char *variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    if (const char *list = std::getenv(variable))
      for (StringRef folder : llvm::split(list, ':')) folders.push_back(folder.empty() ? "." : folder.str());
  return folders;
}

class Scanner {
public:
  explicit Scanner(const CommandLine &command)
      : folders(searchFolders(command)), withOpenMp(command.has("--hpdl-openmp")) {}

  void doubt() { scan.pragmas = std::max(scan.pragmas, Pragmas::Unknown); }
  void consider(StringRef text) {
    if (mentions(text, "hpdl") || (withOpenMp && mentionsOpenMp(text))) doubt();
  }
  void add(std::string path) { waiting.push_back(std::move(path)); }

  /// A name that is in none of the folders is the compiler's own header, or is meant for another system.
  void include(StringRef name) {
    if (llvm::sys::path::is_absolute(name)) return add(name.str());
    if (!searched.insert(name).second) return;
    for (const std::string &folder : folders) add(folder + "/" + name.str());
  }

  Scan finish() {
    while (!waiting.empty()) {
      const std::string path = std::move(waiting.back());
      waiting.pop_back();
      scanFile(path);
    }
    return std::move(scan);
  }

private:
  void scanFile(const std::string &path) {
    llvm::sys::fs::file_status status;
    if (llvm::sys::fs::status(path, status) || !llvm::sys::fs::is_regular_file(status)) return;
    // Through a link, one file can have two folders, and its quoted includes two meanings.
    const StringRef parent = llvm::sys::path::parent_path(path);
    const std::string folder = parent.empty() ? "." : parent.str();
    llvm::sys::fs::UniqueID folderId{};
    if (llvm::sys::fs::getUniqueID(folder, folderId)) return doubt();
    const auto [known, added] = seen.try_emplace({status.getUniqueID(), folderId}, path);
    if (!added) {
      if (scan.files.contains(known->second)) scan.files.emplace(path, scan.files[known->second]);
      return;
    }
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer) return doubt();
    const std::string joined = joinContinuedLines((*buffer)->getBuffer());
    scan.files[path] = (*buffer)->getBuffer();
    consider(joined);
    const StringRef text = joined;
    for (StringRef hash : {"#", "%:", "?\?="})
      for (size_t at = text.find(hash[0]); at != StringRef::npos; at = text.find(hash[0], at + 1))
        if (text.substr(at).starts_with(hash) && mayStartLine(text.take_front(at)))
          scanDirective(skipBlanks(text.substr(at + hash.size())), folder);
  }

  void scanDirective(StringRef text, const std::string &folder) {
    if (isPragma(text, "hpdl") || (withOpenMp && isPragma(text, "omp") && !isSystemPath(folder)))
      scan.pragmas = Pragmas::Likely;
    if (!consumeWord(text, "include") && !consumeWord(text, "include_next") && !consumeWord(text, "import"))
      return;
    const bool quoted = text.starts_with('"');
    if (!quoted && !text.starts_with('<')) {
      // Either a macro names the file, or this is prose in a comment, as in glibc's <limits.h>.
      if (text.starts_with('\'')) return;
      doubt();
      scan.hasComputedIncludes |= !isSystemPath(folder);
      return;
    }
    const StringRef name = text.substr(1).split(quoted ? '"' : '>').first;
    if (quoted) add(folder + "/" + name.str());
    include(name);
  }

  Words folders, waiting;
  llvm::StringSet<> searched;
  std::map<std::pair<llvm::sys::fs::UniqueID, llvm::sys::fs::UniqueID>, std::string> seen;
  bool withOpenMp;
  Scan scan;
};

} // namespace

bool isSystemPath(std::string_view path) {
  static constexpr std::string_view folders[] = {
      "/usr/include", "/usr/local/include", "/usr/lib", "/usr/local/lib", "/lib/", "/lib64/"};
  return llvm::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); });
}

Scan scanSource(const CommandLine &command, const std::string &source) {
  Scanner scanner(command);
  if (!searchesUsualFolders(command)) scanner.doubt();
  for (const Argument &option : command.options({Role::Parse})) scanner.consider(option.value);
  for (const Argument &option : command.options({Role::IncludeFile})) {
    scanner.add(option.value);
    scanner.include(option.value);
  }
  scanner.add(source);
  return scanner.finish();
}

Preprocessed readPreprocessed(std::string_view text, bool withOpenMp) {
  Preprocessed found;
  StringRef file;
  unsigned number = 1;
  bool isSystem = false;
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.ltrim();
    const auto place = [&] { return file.str() + ":" + std::to_string(number); };
    if (line.starts_with('#') && isPragma(line.substr(1), "hpdl"))
      found.pragmas.push_back(
          {place(),
           line.substr(line.find_insensitive("hpdl") + 4).ltrim().take_while(llvm::isAlpha).lower()});
    if (withOpenMp && line.starts_with('#') && isPragma(line.substr(1), "omp") &&
        !(isSystem && isSystemPath(file)))
      found.pragmas.push_back({place(), "omp"});
    number++;
    // A line marker: # NUMBER "FILE" FLAGS
    if (!line.consume_front("# ") || line.consumeInteger(10, number)) continue;
    const auto [name, flags] = line.split('"').second.rsplit('"');
    file = name;
    isSystem = flags.contains('3');
    if (!isSystem) found.files.insert(file.str());
  }
  return found;
}

} // namespace hpdlc
