// Diagnostics of hpdlc's own, in Clang's style.
#pragma once

#include "basic/Request.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/SourceManager.h>

namespace hpdlc {

/// FILE:LINE:COLUMN, as the user's editor has it.
inline std::string placeText(clang::SourceLocation location, const clang::SourceManager &files) {
  return files.getExpansionLoc(location).printToString(files);
}

inline clang::DiagnosticBuilder reportError(clang::DiagnosticsEngine &engine, clang::SourceLocation location,
                                            const std::string &message) {
  clang::DiagnosticBuilder report =
      engine.Report(location, engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"));
  report << message;
  return report;
}

inline void reportSerial(clang::DiagnosticsEngine &engine, TranslateRequest::Severity severity,
                         clang::SourceLocation location, const std::string &message) {
  if (severity == TranslateRequest::Severity::Ignore) return;
  const auto level = severity == TranslateRequest::Severity::Error ? clang::DiagnosticsEngine::Error
                                                                   : clang::DiagnosticsEngine::Warning;
  engine.Report(location, engine.getCustomDiagID(level, "%0 [-Whpdl-serial]")) << message;
}

} // namespace hpdlc
