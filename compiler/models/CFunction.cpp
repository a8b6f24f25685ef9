#include "models/CFunction.h"

#include "basic/Types.h"
#include "models/NameList.h"

#include <llvm/ADT/StringMap.h>

using namespace clang;

namespace hpdlc {

namespace {

class Table {
public:
  explicit Table(std::vector<CFunction> rows) : rows_(std::move(rows)) {
    for (const CFunction &row : rows_)
      for (const std::string &name : expandNames(row.names))
        HPDLC_ASSERT(byName_.try_emplace(name, &row).second);
  }
  const CFunction *find(StringRef name) const { return byName_.lookup(name); }

private:
  std::vector<CFunction> rows_;
  llvm::StringMap<const CFunction *> byName_;
};

/// A size must be an integer, and there must be a parameter for each use.
bool fits(const CFunction &row, const FunctionDecl &function) {
  // The compiler's generic functions, such as __builtin_isnan, declare no parameters.
  if (function.getNumParams() == 0) return function.getBuiltinID() || row.uses.size() == 1;
  const auto isSize = [&](int position) {
    return position < 0 || (position < static_cast<int>(function.getNumParams()) &&
                            function.getParamDecl(position)->getType()->isIntegerType());
  };
  return llvm::all_of(row.uses, [&](const Use &use) { return isSize(use.size) && isSize(use.count); });
}

} // namespace

bool isCFunction(const FunctionDecl &function) {
  // In C++, <string.h> declares overloads that name the C function by a label.
  return !isa<CXXMethodDecl>(function) &&
         (function.isExternC() || function.getBuiltinID() || function.hasAttr<AsmLabelAttr>() ||
          !function.getASTContext().getLangOpts().CPlusPlus);
}

const CFunction *findCFunction(const FunctionDecl &function) {
  if (!isCFunction(function)) return nullptr;
  StringRef name = nameOf(&function);
  name.consume_front("__builtin_");
  static const Table system(systemFunctions());
  const CFunction *row = isSystem(&function) ? system.find(name) : nullptr;
  // These names have a library's prefix, so it does not matter where that is installed.
  if (!row && !function.hasBody()) {
    static const Table libraries(libraryFunctions());
    row = libraries.find(name);
  }
  return row && fits(*row, function) ? row : nullptr;
}

} // namespace hpdlc
