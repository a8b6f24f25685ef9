#include "translate/Complaints.h"

#include "basic/Diagnostics.h"
#include "basic/Types.h"

#include <clang/Basic/DiagnosticSema.h>

using namespace clang;

namespace hpdlc {

bool Complaints::isInDirective(const Diagnostic &diagnostic) const {
  if (diagnostic.getLocation().isInvalid()) return false;
  const SourceManager &files = diagnostic.getSourceManager();
  const SourceLocation at = files.getExpansionLoc(diagnostic.getLocation());
  // The directive's own end is known only once it has been read without error.
  return llvm::any_of(source_.pragmas, [&](const auto &entry) {
    const Pragma &pragma = entry.second;
    if (!pragma.isHpdl || !pragma.syntax) return false;
    if (const auto &origin = pragma.syntax->record.openMp; origin && !origin->asserted) return false;
    const SourceLocation start = files.getExpansionLoc(pragma.introducer);
    return files.getFileID(start) == files.getFileID(at) && start <= at &&
           at <= files.getExpansionRange(pragma.syntax->record.end).getEnd();
  });
}

void Complaints::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) {
  if (misplaced_) return;
  const bool byClang = diagnostic.getID() < diag::DIAG_UPPER_LIMIT;
  if (level != DiagnosticsEngine::Note) hidden_ = false;
  if (level >= DiagnosticsEngine::Error && byClang) {
    const Pragma *pragma = source_.pragmaAt(source_.indices.lookup(diagnostic.getLocation()));
    if (onlyConversions_ && pragma && pragma->syntax &&
        pragma->syntax->record.location == diagnostic.getLocation()) {
      misplaced_ = &*pragma->syntax;
      return;
    }
    // After a complaint, an error in a directive may only follow from it.
    hidden_ = !onlyConversions_ || !isInDirective(diagnostic);
  }
  if (!hidden_) return TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  if (level == DiagnosticsEngine::Note) return;
  onlyConversions_ &= llvm::is_contained<unsigned>({diag::err_init_conversion_failed,
                                                    diag::err_typecheck_convert_incompatible,
                                                    diag::err_ovl_no_viable_function_in_call},
                                                   diagnostic.getID());
  places_.push_back(diagnostic.getLocation());
  if (!first.empty()) return;
  SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  first = text.str();
  if (places_[0].isValid())
    place = diagnostic.getSourceManager()
                .getExpansionLoc(places_[0])
                .printToString(diagnostic.getSourceManager());
}

void Complaints::reportMisplaced(DiagnosticsEngine &engine) {
  const Syntax *syntax = std::exchange(misplaced_, nullptr);
  if (!syntax) return;
  engine.Reset(true);
  reportError(engine, syntax->record.location,
              "'" + syntax->name + "' must stand among the statements of a function");
}

static void findFaulty(const Stmt *code, std::vector<SourceRange> &ranges) {

  if (!code || isa<Expr>(code)) return;
  const auto *declarations = dyn_cast<DeclStmt>(code);
  if (declarations && llvm::any_of(code->children(), isFaulty) &&
      llvm::none_of(declarations->decls(), std::mem_fn(&Decl::isInvalidDecl)))
    ranges.push_back(code->getSourceRange());
  for (const Stmt *child : code->children()) {
    if (isa<CompoundStmt>(code) && isFaulty(child)) ranges.push_back(child->getSourceRange());
    findFaulty(child, ranges);
  }
}

bool Complaints::areContained(const Records &records, const SourceManager &files) const {
  if (places_.empty()) return true;
  std::vector<SourceRange> faulty;
  for (const FunctionDecl *function : records.functions())
    if (!function->isInvalidDecl() && !function->isTemplated()) findFaulty(function->getBody(), faulty);
  return llvm::all_of(places_, [&](SourceLocation at) {
    return llvm::any_of(
        faulty, [&](SourceRange range) { return files.isPointWithin(at, range.getBegin(), range.getEnd()); });
  });
}

} // namespace hpdlc
