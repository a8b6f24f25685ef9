// Runs hpdl-translate. TranslatorMain.cpp is the other end.
#pragma once

#include "basic/Request.h"
#include "driver/Process.h"

namespace hpdlc {

TranslateRequest::Severity serialSeverity(const CommandLine &command);
/// Prints a [-Whpdl-serial] of the driver's own. Returns false if that is an error.
bool reportSerial(TranslateRequest::Severity severity, const std::string &place, const std::string &message);

TranslateRequest requestFor(const CommandLine &command, const Argument &source, Scratch &scratch);

/// One for each unit. It prints nothing of theirs.
std::vector<Translation> runTranslator(ProgramRequest request, Scratch &scratch);

} // namespace hpdlc
