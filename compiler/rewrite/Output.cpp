#include "rewrite/Output.h"

#include "basic/Diagnostics.h"
#include "basic/Identity.h"
#include "rewrite/Text.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace hpdlc {
namespace {

using clang::FileID;
using clang::SourceLocation;
using clang::Token;
namespace tok = clang::tok;
namespace path = llvm::sys::path;

constexpr llvm::StringLiteral byteOrderMark = "\xEF\xBB\xBF";

/// The argument of an `#include` that finds this file from any folder.
std::string absoluteHeaderName(llvm::StringRef name) {
  llvm::SmallString<128> full;
  if (path::is_relative(name) && !llvm::sys::fs::current_path(full)) full += "/./";
  full += name;
  return (full.str().contains('"') ? "<" + full + ">" : "\"" + full + "\"").str();
}

class Joiner {
public:
  Joiner(const Source &source, const Changes &changes, const TranslateRequest &request,
         const clang::SourceManager &files, const clang::LangOptions &language)
      : source(source), splices(changes.splices), analysed(changes.analysed), request(request), files(files),
        language(language) {
    for (const Inclusion &inclusion : source.inclusions) {
      inclusions[inclusion.hash] = &inclusion;
      if (inclusion.entered.isValid() && request.files.contains(absolutePath(*inclusion.file, request)))
        splices[inclusion.entered];
    }
    while (addIncluders()) {
    }
  }

  /// What `-include` stands for.
  std::string writeForced() {
    std::string text;
    for (const Inclusion &inclusion : source.inclusions)
      if (isForced(inclusion) && inclusion.file) text += include(inclusion, "", true).value_or("") + "\n";
    return text;
  }

  std::string write(FileID file, const std::string &name) {
    std::vector<Splice> list = splices[file];
    scan(file, name, list);
    std::multimap<unsigned, const Splice *> inOrder;
    for (const Splice &splice : list) inOrder.emplace(splice.begin, &splice);

    const llvm::StringRef buffer = files.getBufferData(file);
    std::string text = "#line 1 " + stringLiteral(name) + "\n";
    size_t done = buffer.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
    for (const Splice &splice : llvm::make_pointee_range(llvm::make_second_range(inOrder))) {
      // A directive among the arguments of a macro has gone with the invocation.
      if (splice.begin < done) continue;
      text += buffer.slice(done, splice.begin);
      text += splice.text;
      done = splice.end;
      if (llvm::StringRef(splice.text).contains('\n'))
        text += resume(file, name, splice.end);
      else
        text.append(files.getLineNumber(file, splice.end) - files.getLineNumber(file, splice.begin), '\n');
    }
    // The second line break ends a last line that has a backslash.
    return text + buffer.substr(done).str() + "\n\n";
  }

private:
  bool isForced(const Inclusion &inclusion) const {
    return !files.getFileEntryRefForID(files.getFileID(inclusion.hash));
  }

  /// Whether a header of this name could be one of which the request has a copy, and the disk perhaps
  /// another.
  bool mayBeCopied(llvm::StringRef name) const {
    while (name.consume_front("../") || name.consume_front("./")) {
    }
    return llvm::any_of(request.files,
                        [&](const auto &file) { return file.first.ends_with("/" + name.str()); });
  }

  /// Whether the file that this names is in the text already, or is put there now.
  bool isInlined(const Inclusion &inclusion) const {
    if (inclusion.entered.isValid()) return splices.contains(inclusion.entered);
    return inclusion.file && llvm::any_of(splices, [&](const auto &entry) {
             return files.getFileEntryRefForID(entry.first) == inclusion.file;
           });
  }

  bool addIncluders() {
    const size_t before = splices.size();
    for (const Inclusion &inclusion : source.inclusions) {
      if (!isInlined(inclusion) || !splices.try_emplace(files.getFileID(inclusion.hash)).second) continue;
      if (isForced(inclusion) && !request.isCompiled())
        reportError(files.getDiagnostics(), {},
                    "'" + inclusion.name +
                        "' has directives, so it must be included by '#include', not '-include'");
    }
    return splices.size() > before;
  }

  /// Brings the text back to the line and column of `offset`.
  std::string resume(FileID file, const std::string &name, unsigned offset) const {
    const llvm::StringRef buffer = files.getBufferData(file);
    const clang::PresumedLoc place = files.getPresumedLoc(files.getComposedLoc(file, offset));
    const std::string shown = stringLiteral(place.getFileID() == file ? name : place.getFilename());
    const bool atEnd = buffer.substr(offset).take_until([](char c) { return c == '\n'; }).trim().empty();
    std::string directive = "\n#line " + std::to_string(place.getLine() + atEnd) + " " + shown;
    if (atEnd) return directive;
    std::string padding = buffer.slice(offset - (place.getColumn() - 1), offset).str();
    std::replace_if(padding.begin(), padding.end(), [](char c) { return c != '\t'; }, ' ');
    return directive + "\n" + padding;
  }

  /// What GCC calls a header that it finds beside its includer.
  std::optional<std::string> besideIncluder(llvm::StringRef includer, llvm::StringRef header) const {
    std::string name = (includer.drop_back(path::filename(includer).size()) + header).str();
    if (path::is_absolute(header) || !files.getFileManager().getOptionalFileRef(name)) return std::nullopt;
    return name;
  }

  std::string spell(const Token &token) const { return clang::Lexer::getSpelling(token, files, language); }

  Splice replacing(const Token &first, const Token &last, std::string text) const {
    return {files.getFileOffset(first.getLocation()), files.getFileOffset(last.getEndLoc()), std::move(text)};
  }

  static bool encloses(llvm::ArrayRef<clang::SourceRange> ranges, SourceLocation location) {
    return llvm::any_of(ranges,
                        [&](auto range) { return range.getBegin() < location && location < range.getEnd(); });
  }

  std::optional<std::string> include(const Inclusion &inclusion, const std::string &includer, bool next) {
    if (!inclusion.file) return std::nullopt;
    const auto beside = inclusion.angled || next ? std::nullopt : besideIncluder(includer, inclusion.name);
    const std::string name = beside.value_or(inclusion.file->getName().str());
    if (isInlined(inclusion) && inclusion.entered.isInvalid()) return "";
    if (isInlined(inclusion))
      return "HPDL_BEGIN_HEADER\n" + write(inclusion.entered, name) + "HPDL_END_HEADER";
    if (beside || next) return "#include " + absoluteHeaderName(name);
    return std::nullopt;
  }

  /// Adapts a preprocessing directive to its new place. It may be in a branch that only the real compiler
  /// takes.
  void directive(llvm::ArrayRef<Token> line, const std::string &name, std::vector<Splice> &list) {
    std::vector<std::string> words;
    for (const Token &token : line) words.push_back(spell(token));
    words.resize(words.size() + 3);
    const auto replaceLine = [&](const std::string &text) {
      list.push_back(replacing(line.front(), line.back(), text));
    };

    if (const Inclusion *inclusion = inclusions.lookup(line[0].getLocation())) {
      if (const auto text = include(*inclusion, name, words[1] == "include_next")) replaceLine(*text);
      return;
    }
    if (words[1] == "pragma" && (words[2] == "once" || words[3] == "system_header")) replaceLine("");
    for (size_t i = 2; i < line.size(); i++) {
      if (i == 2 ? words[1] != "include" : words[i - 2] != "__has_include") continue;
      size_t last = i;
      std::string header = words[i];
      while (line[i].is(tok::less) && last + 1 < line.size() && line[last].isNot(tok::greater))
        header += words[++last];
      if (!line[i].isOneOf(tok::string_literal, tok::less) || header.size() < 2) continue;
      header = header.substr(1, header.size() - 2);
      if (mayBeCopied(header) && i == 2) return replaceLine("#error the translator has not read this header");
      if (mayBeCopied(header))
        list.push_back(replacing(line[i], line[last], "<hpdl/generated.h>"));
      else if (const auto beside = last == i ? besideIncluder(name, header) : std::nullopt)
        list.push_back(replacing(line[i], line[i], absoluteHeaderName(*beside)));
    }
  }

  /// Whether the compilers may differ on this token of a condition. Clang has the real one's version macros.
  bool asksCompiler(const Token &token) const {
    const llvm::StringRef name = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    return name.starts_with("__") && name != "__cplusplus" &&
           !llvm::is_contained(identityMacros, std::string_view(name));
  }

  void scan(FileID file, const std::string &name, std::vector<Splice> &list) {
    clang::Lexer lexer(file, files.getBufferOrFake(file), files, language);
    Token token;
    lexer.LexFromRawLexer(token);
    // For each open `#if`, whether it or one around it asks the compiler.
    std::vector<bool> doubts{false};
    for (bool afterDirective = false; token.isNot(tok::eof);) {
      std::vector<Token> line;
      do {
        line.push_back(token);
        lexer.LexFromRawLexer(token);
      } while (token.isNot(tok::eof) && !token.isAtStartOfLine());
      const SourceLocation start = line[0].getLocation();
      const bool isDirective = line[0].is(tok::hash);
      const std::string word = isDirective && line.size() > 1 ? spell(line[1]) : "";
      if (word.starts_with("if")) doubts.push_back(doubts.back());
      if (word.starts_with("if") || word.starts_with("elif"))
        doubts.back() =
            doubts.back() || llvm::any_of(line, [&](const Token &one) { return asksCompiler(one); });
      if (word == "endif" && doubts.size() > 1) doubts.pop_back();
      // Sizes and layouts may follow from a branch outside functions. Headers have many that change nothing.
      const bool decides =
          doubts.back() && file == files.getMainFileID() && (!isDirective || word == "define");
      // Code that the analysis never saw would run on data that is not current.
      if (afterDirective && (decides || (!isDirective && encloses(analysed, start))) &&
          encloses(source.skipped, start))
        list.push_back({files.getFileOffset(start), files.getFileOffset(start),
                        isDirective ? "HPDL_UNSEEN_BRANCH\n" : "HPDL_UNSEEN_BRANCH "});
      if (isDirective) directive(line, name, list);
      afterDirective = isDirective;
    }
  }

  const Source &source;
  Splices splices;
  const std::vector<clang::SourceRange> &analysed;
  const TranslateRequest &request;
  const clang::SourceManager &files;
  const clang::LangOptions &language;
  llvm::DenseMap<SourceLocation, const Inclusion *> inclusions;
};

} // namespace

std::string Changes::digest() const {
  std::string all = prologue + epilogue;
  for (const auto &[file, list] : splices)
    for (const Splice &splice : list) all += format("\n{0} {1} ", splice.begin, splice.end) + splice.text;
  return all.empty() ? "" : llvm::utohexstr(llvm::xxh3_64bits(all));
}

std::string absolutePath(clang::FileEntryRef file, const TranslateRequest &request) {
  llvm::SmallString<128> full;
  path::append(full, path::is_absolute(file.getName()) ? "" : request.folder, file.getName());
  path::remove_dots(full, true);
  return full.str().str();
}

std::string joinFiles(const Changes &changes, const Source &source, const TranslateRequest &request,
                      const clang::SourceManager &files, const clang::LangOptions &language) {
  const FileID main = files.getMainFileID();
  Joiner joiner(source, changes, request, files, language);
  const std::string name = files.getFileEntryRefForID(main)->getName().str();
  return "#line 1 " + stringLiteral(name) + "\n#include <hpdl/generated.h>\n" +
         (request.isCompiled() ? joiner.writeForced() : "") + changes.prologue + joiner.write(main, name) +
         changes.epilogue;
}

} // namespace hpdlc
