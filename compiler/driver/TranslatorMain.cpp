// hpdl-translate SOURCE OUTPUT ignore|warning|error explain|quiet effects|quiet PARSER-FLAG...
// The driver's way to call translate(). A source without pragmas succeeds and leaves no output. One that
// cannot be read gives status 2, and the output says why.
#include "translate/Translate.h"

#include <clang/Driver/Options.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>

namespace {

/// The driver passes whole families of flags, such as -m*, of which some are GCC's alone.
bool clangAccepts(const llvm::opt::Arg &flag) {
  using namespace clang::driver::options;
  const llvm::opt::Option &option = flag.getOption();
  if (option.matches(OPT_UNKNOWN) || option.hasFlag(Unsupported)) return false;
  // Only these sanitizers show in the source, as macros.
  if (option.matches(OPT_fsanitize_EQ) || option.matches(OPT_fno_sanitize_EQ))
    return llvm::all_of(flag.getValues(), [](llvm::StringRef name) {
      return llvm::is_contained({"address", "thread", "memory", "undefined", "leak", "all"}, name);
    });
  if (!flag.getSpelling().starts_with("-m")) return true;
  return llvm::any_of(std::array{OPT_march_EQ, OPT_m32, OPT_m64, OPT_m_x86_Features_Group},
                      [&](ID id) { return option.matches(id); });
}

std::vector<std::string> acceptedFlags(llvm::ArrayRef<const char *> words) {
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList flags = clang::driver::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, llvm::opt::Visibility(clang::driver::options::ClangOption));
  llvm::opt::ArgStringList kept;
  for (const llvm::opt::Arg *flag : flags)
    if (clangAccepts(*flag)) flag->render(flags, kept);
  return {kept.begin(), kept.end()};
}

} // namespace

int main(int argc, char **argv) {
  const llvm::InitLLVM llvmSetUp(argc, argv);
  llvm::setBugReportMsg("The hpdl translator crashed. This is a fault in hpdlc, not in your program.\n");
  const llvm::ExitOnError exitOnError("hpdlc: error: ");
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char *> words(argv + 1, argv + argc);
  exitOnError(
      llvm::cl::ExpansionContext(allocator, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words));
  if (words.size() < 5) exitOnError(llvm::createStringError("hpdl-translate is for hpdlc to run"));

  using Severity = hpdlc::TranslateRequest::Severity;
  hpdlc::TranslateRequest request;
  request.source = words[0];
  request.serialLoops = llvm::StringSwitch<Severity>(words[2])
                            .Case("ignore", Severity::Ignore)
                            .Case("error", Severity::Error)
                            .Default(Severity::Warning);
  request.explain = llvm::StringRef(words[3]) == "explain";
  request.printEffects = llvm::StringRef(words[4]) == "effects";
  request.parserFlags = acceptedFlags(llvm::ArrayRef(words).drop_front(5));

  // To see where the translator crashes, run it with HPDL_TRANSLATOR_BACKTRACE set.
  if (!std::getenv("HPDL_TRANSLATOR_BACKTRACE")) llvm::CrashRecoveryContext::Enable();
  using Outcome = hpdlc::Translation::Outcome;
  const hpdlc::Translation translation = hpdlc::translate(request);
  llvm::errs() << translation.effects << translation.messages;
  if (translation.outcome == Outcome::Translated || translation.outcome == Outcome::Unreadable)
    exitOnError(llvm::writeToOutput(words[1], [&](llvm::raw_ostream &stream) {
      stream << translation.text;
      return llvm::Error::success();
    }));
  // After a crash, LLVM's static objects point into a stack that is gone, so they must not be destroyed.
  std::_Exit(translation.outcome == Outcome::Unreadable ? 2 : translation.outcome == Outcome::Failed);
}
