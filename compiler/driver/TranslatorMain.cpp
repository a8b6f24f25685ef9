// hpdl-translate REQUEST RESULT
// The driver's way to call translate(). The files hold a packed ProgramRequest, and the packed Translations.
#include "basic/Packing.h"
#include "translate/Translate.h"

#include <llvm/Config/llvm-config.h>
#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
namespace driver = clang;
#else
#include <clang/Driver/Options.h>
namespace driver = clang::driver;
#endif

#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>

namespace {

/// The driver passes whole families of flags, such as -m*, of which some are GCC's alone.
bool clangAccepts(const llvm::opt::Arg &flag) {
  using namespace driver::options;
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

std::vector<std::string> acceptedFlags(llvm::ArrayRef<std::string> given) {
  std::vector<const char *> words;
  for (const std::string &word : given) words.push_back(word.c_str());
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList flags = driver::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, llvm::opt::Visibility(driver::options::ClangOption));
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
  if (argc != 3) exitOnError(llvm::createStringError("hpdl-translate is for hpdlc to run"));
  const auto bytes = exitOnError(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(argv[1])));
  std::optional<hpdlc::ProgramRequest> request = hpdlc::unpack<hpdlc::ProgramRequest>(bytes->getBuffer());
  if (!request) exitOnError(llvm::createStringError("hpdl-translate cannot read its request"));
  for (hpdlc::TranslateRequest &unit : request->units) unit.parserFlags = acceptedFlags(unit.parserFlags);

  // To see where the translator crashes, run it with HPDL_TRANSLATOR_BACKTRACE set.
  if (!std::getenv("HPDL_TRANSLATOR_BACKTRACE")) llvm::CrashRecoveryContext::Enable();
  std::vector<hpdlc::Translation> translations = hpdlc::translate(*request);
  exitOnError(llvm::writeToOutput(argv[2], [&](llvm::raw_ostream &stream) {
    stream << hpdlc::pack(translations);
    return llvm::Error::success();
  }));
  // After a crash, LLVM's static objects point into a stack that is gone, so they must not be destroyed.
  std::_Exit(0);
}
