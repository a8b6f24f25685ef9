#include "rewrite/LaneCode.h"

#include "rewrite/Text.h"
#include "rewrite/ThreadPragmas.h"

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

bool copyIntoLanes(const Lanes &lanes, const std::string &allowed, const SourceManager &files, Edits &edits) {
  const TokenRange range = statementRange(*lanes.loop, edits);
  if (edits.source.pragmaAt(range.first - 1) || !isSameElsewhere(range, files, edits.source) ||
      wouldWakePragmas(edits.source))
    return false;
  std::vector<size_t> calls;
  calls.reserve(lanes.calls.size());
  for (const SourceLocation call : lanes.calls) calls.push_back(edits.indexOf(call));
  std::vector<std::string> conditions = {allowed};
  llvm::append_range(conditions, lanes.conditions);
  edits.wrap(range, Edits::Header,
             format("{{ if ({0}) {{ HPDL_IN_LANES({1}) {2} } else {{ ", llvm::join(conditions, " && "),
                    lanes.clauses.substr(1), edits.copy(range, calls, "hpdl_fmax")),
             " } }");
  return true;
}

} // namespace hpdlc
