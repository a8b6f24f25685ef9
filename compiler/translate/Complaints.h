// Sorts diagnostics into those about directives, which are printed, and Clang's complaints about the code
// around them, on which the real compiler has the last word.
#pragma once

#include "directives/Records.h"
#include "translate/Instance.h"
#include <clang/Frontend/TextDiagnosticPrinter.h>

namespace hpdlc {

class Complaints : public clang::TextDiagnosticPrinter {
public:
  Complaints(llvm::raw_ostream &stream, clang::DiagnosticOptions &options, const Source &source)
      : TextDiagnosticPrinter(stream, forClang(options)), source_(source) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override;
  /// A syntax error in a marker means that the directive stands where no statement can. This says so, in
  /// place of the errors that follow from it.
  void reportMisplaced(clang::DiagnosticsEngine &engine);

  /// Whether Clang has only refused conversions, as it does between variable-length arrays in C++.
  bool areOnlyConversions() const { return onlyConversions_ && getNumErrors() == 0; }
  /// Whether each complaint lies in an initialiser or an expression statement that is still in the AST,
  /// marked as faulty. The analysis then takes that for code which it does not follow.
  bool areContained(const Records &records, const clang::SourceManager &files) const;

  /// The first complaint, and its place as FILE:LINE:COLUMN.
  std::string first, place;

private:
  bool isInDirective(const clang::Diagnostic &diagnostic) const;

  const Source &source_;
  const Syntax *misplaced_ = nullptr;
  std::vector<clang::SourceLocation> places_;
  bool onlyConversions_ = true, hidden_ = false;
};

} // namespace hpdlc
