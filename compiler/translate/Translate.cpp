#include "translate/Translate.h"

#include "basic/Diagnostics.h"
#include "basic/Reasons.h"
#include "directives/Markers.h"
#include "directives/Records.h"
#include "rewrite/Rewrite.h"
#include "sites/Facts.h"
#include "translate/Complaints.h"
#include "translate/Impersonation.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpdlc {
namespace {

/// What one reading of the file gives. Its messages are held back until it is known to be the last.
struct Attempt {
  Source source;
  Translation translation;
  std::string messages;
  /// Regions that this or an earlier attempt found to leak: see Records::leakingRegions.
  std::map<size_t, std::string> leaks;
  /// Otherwise the program's files see that they are being read by Clang.
  bool impersonates = true;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(const TranslateRequest &request, Attempt &attempt, Complaints &printer)
      : request(request), attempt(attempt), printer(printer) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance & /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    clang::DiagnosticsEngine &engine = compiler.getDiagnostics();
    compiler.createSema(clang::TU_Complete, nullptr);
    // The parser brings the handlers of pragmas such as `pack`, so it has to exist while the file is read.
    clang::Parser parser(preprocessor, compiler.getSema(), false);
    if (attempt.impersonates) impersonateRealCompiler(preprocessor);
    {
      // Those handlers, and the one for comments, may have Sema report something, which needs a context.
      const llvm::SaveAndRestore<clang::DeclContext *> context(
          compiler.getSema().CurContext, compiler.getASTContext().getTranslationUnitDecl());
      preprocess(preprocessor, attempt.source);
    }
    if (!attempt.source.hasDirectives()) {
      attempt.translation.outcome = Translation::Outcome::NoPragmas;
      return;
    }

    std::set<size_t> dropped;
    for (const auto &[index, name] : attempt.leaks) dropped.insert(index);
    const std::vector<clang::Token> stream = insertMarkers(attempt.source, dropped, preprocessor);
    if (engine.hasErrorOccurred()) return;
    preprocessor.EnterTokenStream(stream, true, false);
    parse(parser);
    printer.reportMisplaced(engine);
    if (printer.areOnlyConversions()) engine.Reset(true);

    const Records records(attempt.source, compiler.getASTContext());
    attempt.leaks.insert(records.leakingRegions().begin(), records.leakingRegions().end());
    if (engine.hasErrorOccurred() || attempt.leaks.size() > dropped.size() ||
        !printer.areContained(records, compiler.getSourceManager()))
      return;
    for (const auto &[index, name] : attempt.leaks)
      reportSerial(engine, request.serialLoops, attempt.source.pragmaAt(index)->syntax->record.location,
                   Cause(Reason::NameOutlivesSingle, name).text());

    const Facts facts = analyse(compiler.getASTContext(), records, request);
    attempt.translation.effects = facts.effects;
    if (engine.hasErrorOccurred()) return;
    attempt.translation.text = rewrite(facts, records, attempt.source, compiler.getASTContext(), request);
    if (!engine.hasErrorOccurred()) attempt.translation.outcome = Translation::Outcome::Translated;
  }

  static void parse(clang::Parser &parser) {
    parser.Initialize();
    clang::Parser::DeclGroupPtrTy group;
    clang::Sema::ModuleImportState state{};
    for (bool done = parser.ParseFirstTopLevelDecl(group, state); !done;)
      done = parser.ParseTopLevelDecl(group, state);
  }

  const TranslateRequest &request;
  Attempt &attempt;
  Complaints &printer;
};

std::vector<const char *> commandLine(const TranslateRequest &request) {
  std::vector<const char *> arguments = {"clang", "-fsyntax-only"};
  bool openMP = false, defined = false;
  for (const std::string &flag : request.parserFlags) {
    const llvm::StringRef name(flag);
    defined |= name.starts_with("-D_OPENMP");
    if (name == "-fopenmp" || name.starts_with("-fopenmp=") || name == "-fno-openmp")
      openMP = name != "-fno-openmp";
    else if (name != "-fopenmp-simd")
      arguments.push_back(flag.c_str());
  }
  // OpenMP's nodes would hide loops from the analysis, so only its macro is kept, with GCC's value.
  if (openMP && !defined) arguments.push_back("-D_OPENMP=201511");
  // The second flag also lifts the errors for old C that GCC accepts.
  arguments.insert(arguments.end(), {"-w", "-Wno-everything", request.source.c_str()});
  return arguments;
}

Translation unreadable(const std::string &place, const Cause &cause) {
  return {Translation::Outcome::Unreadable, place + "\n" + cause.text()};
}

void run(const TranslateRequest &request, Attempt &attempt) {
  llvm::raw_string_ostream messages(attempt.messages);
  const auto driverOptions = llvm::makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  clang::TextDiagnosticPrinter driverPrinter(messages, driverOptions.get());
  driverPrinter.setPrefix("hpdlc");
  clang::CreateInvocationOptions options;
  options.Diags = clang::CompilerInstance::createDiagnostics(driverOptions.get(), &driverPrinter, false);
  options.RecoverOnError = true;
  const std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(commandLine(request), options);
  if (!invocation) return;
  invocation->getDependencyOutputOpts() = {};

  messages.enable_colors(invocation->getDiagnosticOpts().ShowColors);
  Complaints printer(messages, &invocation->getDiagnosticOpts(), attempt.source);
  clang::CompilerInstance compiler;
  compiler.setInvocation(invocation);
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(llvm::nulls());
  Action action(request, attempt, printer);
  compiler.ExecuteAction(action);
  if (attempt.translation.outcome == Translation::Outcome::Failed && printer.getNumErrors() == 0 &&
      !printer.first.empty())
    attempt.translation = unreadable(printer.place.empty() ? request.source : printer.place,
                                     {Reason::ClangCannotRead, printer.first});
  if (driverPrinter.getNumErrors() > 0 && attempt.translation.outcome == Translation::Outcome::Translated)
    attempt.translation = {};
}

Translation translateInAttempts(const TranslateRequest &request) {
  std::map<size_t, std::string> leaks;
  for (bool impersonates = true;;) {
    Attempt attempt;
    attempt.leaks = leaks;
    attempt.impersonates = impersonates;
    run(request, attempt);
    const Translation::Outcome outcome = attempt.translation.outcome;
    if (attempt.leaks.size() > leaks.size()) {
      leaks = std::move(attempt.leaks);
    } else if (outcome == Translation::Outcome::Unreadable && std::exchange(impersonates, false)) {
      leaks.clear();
    } else {
      if (outcome == Translation::Outcome::Translated || outcome == Translation::Outcome::Failed)
        attempt.translation.messages = attempt.messages;
      return std::move(attempt.translation);
    }
  }
}

} // namespace

Translation translate(const TranslateRequest &request) {
  // The interpreter recurses as deeply as expressions and calls are nested.
  constexpr unsigned stackBytes = 512 << 20;
  Translation translation = unreadable(request.source, Reason::TranslatorFails);
  llvm::CrashRecoveryContext().RunSafelyOnThread([&] { translation = translateInAttempts(request); },
                                                 stackBytes);
  return translation;
}

} // namespace hpdlc
