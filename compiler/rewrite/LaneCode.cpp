#include "rewrite/LaneCode.h"

#include "rewrite/Text.h"
#include "rewrite/ThreadPragmas.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {

/// It would not be with `__LINE__`, or with a directive of the preprocessor in it.
static bool isSameElsewhere(TokenRange range, const SourceManager &files, const Source &source) {
  for (size_t i = range.first; i <= range.last; i++)
    if (source.pragmaAt(i) ||
        files.isWrittenInScratchSpace(files.getSpellingLoc(source.tokens[i].getLocation())))
      return false;
  const SourceLocation first = source.tokens[range.first].getLocation(),
                       last = source.tokens[range.last].getLocation();
  return first.isFileID() && last.isFileID() && files.isWrittenInSameFile(first, last) &&
         !files.getBufferData(files.getFileID(first))
              .slice(files.getFileOffset(first), files.getFileOffset(last))
              .contains('#');
}

/// The words of an OpenMP pragma are open to the program's macros.
static std::string withoutMacros(std::string pragma, const ASTContext &context) {
  for (const char *word : {"simd", "private", "reduction", "max"})
    if (context.Idents.get(word).hadMacroDefinition())
      pragma = format("\n#pragma push_macro(\"{0}\")\n#undef {0}\n{1}\n#pragma pop_macro(\"{0}\")\n", word,
                      pragma);
  return pragma;
}

bool copyIntoLanes(const Lanes &lanes, const std::string &allowed, const ASTContext &context, Edits &edits) {
  const TokenRange range = statementRange(*lanes.loop, edits);
  if (edits.source.pragmaAt(range.first - 1) ||
      !isSameElsewhere(range, context.getSourceManager(), edits.source) || wouldWakePragmas(edits.source))
    return false;
  std::vector<size_t> calls;
  calls.reserve(lanes.calls.size());
  for (const SourceLocation call : lanes.calls) calls.push_back(edits.indexOf(call));
  std::vector<std::string> conditions = {allowed};
  llvm::append_range(conditions, lanes.conditions);
  edits.wrap(range, Edits::Header,
             format("{{ if ({0}) {{ {1} {2} } else {{ ", llvm::join(conditions, " && "),
                    withoutMacros("HPDL_IN_LANES(" + lanes.clauses.substr(1) + ")", context),
                    edits.copy(range, calls, "hpdl_fmax")),
             " } }");
  return true;
}

} // namespace hpdlc
