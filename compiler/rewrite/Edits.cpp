#include "rewrite/Edits.h"

#include "rewrite/Text.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

namespace hpdlc {

void Edits::wrap(TokenRange range, Layer layer, const std::string &open, const std::string &close) {
  const auto isOutside = [&](const Wrapper &other) {
    return std::tuple(other.range.first, range.last, other.layer) <=
           std::tuple(range.first, other.range.last, layer);
  };
  const std::string indent = indentOf(range.first);
  if (!open.empty()) {
    const bool atMargin = files.getExpansionColumnNumber(source.tokens[range.first].getLocation()) == 1;
    std::vector<Wrapper> &list = changes[range.first].before;
    list.insert(llvm::find_if_not(list, isOutside),
                {range, layer, (atMargin ? indent : "") + indented(open, indent)});
  }
  if (!close.empty()) {
    // Several lines count as the line that opened them, so that a breakpoint on the next line stops after
    // them.
    const unsigned line = files.getPresumedLineNumber(source.tokens[range.first].getLocation());
    const std::string text = llvm::StringRef(close).contains('\n')
                                 ? "\n#line " + std::to_string(line) + indented('\n' + close, indent)
                                 : close;
    std::vector<Wrapper> &list = changes[range.last].after;
    list.insert(llvm::find_if(list, isOutside), {range, layer, text});
  }
}

void Edits::replace(TokenRange range, const std::string &text) {
  for (size_t i = range.first; i <= range.last; i++) changes[i].replacement = i == range.first ? text : "";
}

std::string Edits::indentOf(size_t index) const {
  while (source.pragmaAt(index)) index++;
  const clang::SourceLocation location = files.getExpansionLoc(source.tokens[index].getLocation());
  const unsigned column = files.getExpansionColumnNumber(location) - 1;
  const llvm::StringRef line(files.getCharacterData(location) - column, column);
  return line.take_front(line.find_first_not_of(" \t")).str();
}

Edits::Unit Edits::unitOf(size_t index) const {
  const auto startOf = [&](size_t i) { return files.getExpansionLoc(source.tokens[i].getLocation()); };
  const auto [file, begin] = files.getDecomposedLoc(startOf(index));
  Unit unit = {{index, index}, file, begin, begin};
  while (unit.tokens.first > 0 && startOf(unit.tokens.first - 1) == startOf(index)) unit.tokens.first--;
  while (unit.tokens.last + 1 < source.tokens.size() && startOf(unit.tokens.last + 1) == startOf(index))
    unit.tokens.last++;
  // Generated tokens may follow one of the file's own.
  if (const clang::Token &first = source.tokens[unit.tokens.first]; first.getLocation().isFileID()) {
    unit.end += first.getLength();
    return unit;
  }
  const clang::SourceLocation last =
      files.getExpansionRange(source.tokens[unit.tokens.last].getLocation()).getEnd();
  unit.end = files.getFileOffset(last) + clang::Lexer::MeasureTokenLength(last, files, language);
  return unit;
}

std::string Edits::spell(size_t index) const {
  if (const Pragma *pragma = source.pragmaAt(index)) return "\n#pragma " + pragma->text + "\n";
  // GCC and Clang give these different values, so the real compiler gets to expand those in a macro's body.
  clang::SourceLocation location = source.tokens[index].getLocation();
  while (files.isMacroArgExpansion(location)) location = files.getImmediateSpellingLoc(location);
  if (location.isMacroID() && files.getImmediateExpansionRange(location).getBegin().isMacroID()) {
    const llvm::StringRef macro = clang::Lexer::getImmediateMacroName(location, files, language);
    if (macro == "__LINE__" || macro == "__FILE__") return macro.str();
  }
  return clang::Lexer::getSpelling(source.tokens[index], files, language);
}

/// A macro that names itself was expanded once, and must not be expanded again by the real compiler.
std::pair<std::string, std::string> Edits::hideMacros(TokenRange range) const {
  std::set<std::string> names;
  for (size_t i = range.first; i <= range.last; i++)
    if (source.tokens[i].isExpandDisabled()) names.insert(spell(i));
  std::string hide, restore;
  for (const std::string &name : names) {
    hide += llvm::formatv("\n#pragma push_macro(\"{0}\")\n#undef {0}", name);
    restore += llvm::formatv("\n#pragma pop_macro(\"{0}\")\n", name);
  }
  return {hide, restore};
}

Edits::Rendering Edits::render(const Unit &unit, TokenRange part, const Changes &changes,
                               bool inPlace) const {
  Rendering result;
  const unsigned line = files.getPresumedLineNumber(files.getComposedLoc(unit.file, unit.begin));
  const auto keepingLine = [&](const std::string &text) {
    return inPlace && llvm::StringRef(text).contains('\n') ? text + "\n#line " + std::to_string(line) + "\n"
                                                           : text;
  };
  std::string expanded;
  bool asWritten = part.first == unit.tokens.first && part.last == unit.tokens.last;
  // A copy is indented, which would break a token that is continued on the next line.
  asWritten &= inPlace || !files.getBufferData(unit.file).slice(unit.begin, unit.end).contains('\n');
  for (size_t i = part.first; i <= part.last; i++) {
    static const Change none;
    const auto found = changes.find(i);
    const Change &change = found == changes.end() ? none : found->second;
    // What wraps an expression goes where the expression goes; what wraps a statement stays.
    const auto join = [&](const std::vector<Wrapper> &wrappers) {
      std::string text;
      for (const Wrapper &wrapper : wrappers)
        if (wrapper.layer == Expression ? !change.replacement : inPlace) text += wrapper.text;
      return text;
    };
    std::string open = join(change.before), close = join(change.after);
    if (i == part.first) std::swap(result.before, open);
    if (i == part.last) std::swap(result.after, close);
    asWritten &= !change.replacement && open.empty() && close.empty() && !source.generated.contains(i);
    open += change.replacement ? *change.replacement : spell(i);
    open += close;
    if (!expanded.empty() && !open.empty()) expanded += ' ';
    expanded += i == part.last ? open : keepingLine(open);
  }
  if (asWritten) return result;
  const auto [hide, restore] = hideMacros(part);
  if (!expanded.empty()) result.before = keepingLine(inPlace ? result.before + hide : result.before);
  result.tokens = inPlace && !expanded.empty() ? expanded + restore : expanded;
  return result;
}

std::string Edits::copy(TokenRange range, const std::vector<size_t> &renamed, const std::string &name) const {
  Changes local(changes.lower_bound(range.first), changes.upper_bound(range.last));
  for (const size_t index : renamed) local[index].replacement = name;
  std::string text;
  unsigned previousEnd = 0;
  for (size_t i = range.first; i <= range.last;) {
    const Unit unit = unitOf(i);
    const Rendering rendering = render(unit, {i, std::min(unit.tokens.last, range.last)}, local, false);
    if (i > range.first && unit.begin != previousEnd) text += ' ';
    text += rendering.before;
    text += rendering.tokens.value_or(files.getBufferData(unit.file).slice(unit.begin, unit.end).str());
    text += rendering.after;
    previousEnd = unit.end;
    i = unit.tokens.last + 1;
  }
  return text;
}

Splices Edits::splices() const {
  Splices result;
  for (auto change = changes.begin(); change != changes.end();) {
    const Unit unit = unitOf(change->first);
    change = changes.upper_bound(unit.tokens.last);
    const auto [before, tokens, after] = render(unit, unit.tokens, changes, true);
    std::vector<Splice> &list = result[unit.file];
    const auto add = [&](unsigned begin, unsigned end, const std::string &text) {
      // What is removed takes the blanks before it along.
      const llvm::StringRef gap =
          list.empty() ? "\n" : files.getBufferData(unit.file).slice(list.back().end, begin);
      if (text.empty() && gap.trim(" \t").empty())
        list.back().end = end;
      else
        list.push_back({begin, end, text});
    };
    // A pragma that stays needs a line to itself.
    const char *lineBreak = source.pragmaAt(unit.tokens.first) ? "\n" : "";
    if (tokens) add(unit.begin, unit.end, (llvm::Twine(before) + *tokens + after).str());
    if (!tokens && !before.empty()) add(unit.begin, unit.begin, before + lineBreak);
    if (!tokens && !after.empty()) add(unit.end, unit.end, lineBreak + after);
  }
  return result;
}

} // namespace hpdlc
