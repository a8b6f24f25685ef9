#include "translate/ParsedUnit.h"

#include "basic/Diagnostics.h"
#include "basic/Identity.h"
#include "basic/Reasons.h"
#include "directives/Markers.h"
#include "rewrite/Output.h"
#include "translate/Complaints.h"
#include "translate/Confirmations.h"
#include "translate/Impersonation.h"
#include "translate/RemoteTypes.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Parse/Parser.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace hpdlc {
namespace {

using Outcome = Translation::Outcome;

/// A note may be about another unit than its warning, so units can share the text that they write to.
class Messages : public llvm::raw_ostream {
public:
  Messages() : raw_ostream(true) {}
  std::shared_ptr<std::string> text = std::make_shared<std::string>();

private:
  void write_impl(const char *bytes, size_t size) override { text->append(bytes, size); }
  uint64_t current_pos() const override { return text->size(); }
};

std::vector<const char *> commandLine(const TranslateRequest &request) {
  std::vector<const char *> arguments = {"clang", "-fsyntax-only"};
  // OpenMP's nodes would hide loops from the analysis. The driver defines its macro.
  for (const std::string &flag : request.parserFlags)
    if (!flag.starts_with("-fopenmp") && flag != "-fno-openmp") arguments.push_back(flag.c_str());
  // The second flag also lifts the errors for old C that GCC accepts.
  arguments.insert(arguments.end(), {"-w", "-Wno-everything", request.source.c_str()});
  return arguments;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystemFor(const TranslateRequest &request) {
  if (!request.isCompiled()) return llvm::vfs::getRealFileSystem();
  const auto copies = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto &[path, text] : request.files)
    copies->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(copies);
  return both;
}

} // namespace

class ParsedUnit::Action : public clang::ASTFrontendAction {
public:
  explicit Action(ParsedUnit &unit) : unit_(unit) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance & /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<clang::ASTConsumer>();
  }
  void ExecuteAction() override { unit_.parse(getCompilerInstance()); }

  ParsedUnit &unit_;
};

struct ParsedUnit::Frontend {
  explicit Frontend(ParsedUnit &unit) : action(unit) {}

  Messages messages;
  std::optional<Complaints> printer;
  clang::CompilerInstance compiler;
  Action action;
  bool begun = false;
};

ParsedUnit::ParsedUnit(const TranslateRequest &request, Lessons lessons, bool evenPlain)
    : request_(request), lessons_(std::move(lessons)), evenPlain_(evenPlain),
      frontend_(std::make_unique<Frontend>(*this)) {}

ParsedUnit::~ParsedUnit() {
  if (frontend_->begun) frontend_->action.EndSourceFile();
}

clang::ASTContext &ParsedUnit::context() const { return frontend_->compiler.getASTContext(); }

std::string ParsedUnit::takeMessages() { return std::exchange(*frontend_->messages.text, ""); }

void ParsedUnit::reportWith(ParsedUnit &other) {
  const std::string mine = takeMessages();
  frontend_->messages.text = other.frontend_->messages.text;
  frontend_->messages << mine;
}

Translation unreadable(const std::string &place, const std::string &reason) {
  return {Outcome::Unreadable, place + "\n" + reason};
}

/// A header that was not there when the unit was compiled, or that the driver did not find, may have changed.
bool ParsedUnit::readsOnlyKnownFiles(const clang::SourceManager &files) const {
  return !request_.isCompiled() || llvm::all_of(source.inclusions, [&](const Inclusion &inclusion) {
    if (inclusion.entered.isInvalid() ||
        files.isInSystemHeader(files.getLocForStartOfFile(inclusion.entered)))
      return true;
    const std::string path = absolutePath(*inclusion.file, request_);
    return request_.files.contains(path) || llvm::is_contained(request_.installed, path);
  });
}

/// The first thing in the file that changes the meaning of code for the real compiler, and that Clang
/// ignores.
static llvm::StringRef ignoredByClang(const Source &source, const TranslateRequest &request) {
  // By now, a `-D` is a word of its own.
  for (llvm::StringRef flag : request.parserFlags)
    if (flag.consume_front("HPDL_UNFOLLOWED=")) return flag;
  const auto ordersBytes = [](llvm::StringRef word) { return word.trim('_') == "scalar_storage_order"; };
  for (const auto &[index, token] : llvm::enumerate(source.tokens)) {
    if (token.is(clang::tok::kw___PRETTY_FUNCTION__) && index >= 2 &&
        source.tokens[index - 1 - source.tokens[index - 1].is(clang::tok::l_paren)].is(clang::tok::kw_sizeof))
      return "sizeof __PRETTY_FUNCTION__";
    if (token.isNot(clang::tok::identifier)) continue;
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (ordersBytes(name)) return "scalar_storage_order";
    if (name.trim('_') == "optimize" && index + 2 < source.tokens.size())
      if (const clang::Token &options = source.tokens[index + 2];
          options.is(clang::tok::string_literal) && options.getLiteralData() &&
          llvm::StringRef(options.getLiteralData(), options.getLength()).contains("wrapv"))
        return "optimize(\"wrapv\")";
    if (name == "omp" && index > 0 && source.tokens[index - 1].is(clang::tok::l_square) &&
        source.tokens[index + 1].is(clang::tok::coloncolon))
      return "[[omp::";
  }
  for (const auto &[index, pragma] : source.pragmas) {
    if (llvm::any_of(pragma.words, ordersBytes)) return "scalar_storage_order";
    if (llvm::is_contained(pragma.openMp, "declare") && llvm::is_contained(pragma.openMp, "variant"))
      return "declare variant";
  }
  return "";
}

void ParsedUnit::parse(clang::CompilerInstance &compiler) {
  clang::Preprocessor &preprocessor = compiler.getPreprocessor();
  clang::DiagnosticsEngine &engine = compiler.getDiagnostics();
  Complaints &printer = *frontend_->printer;
  compiler.createSema(clang::TU_Complete, nullptr);
  // The parser brings the handlers of pragmas such as `pack`, so it has to exist while the file is read.
  clang::Parser parser(preprocessor, compiler.getSema(), false);
  if (lessons_.impersonates) impersonateRealCompiler(preprocessor);
  {
    // Those handlers, and the one for comments, may have Sema report something, which needs a context.
    const llvm::SaveAndRestore<clang::DeclContext *> outermost(compiler.getSema().CurContext,
                                                               context().getTranslationUnitDecl());
    preprocess(preprocessor, source, request_.openMp != TranslateRequest::OpenMp::Foreign);
  }
  const OpenMpLowering lowering = lowerOpenMp(source, preprocessor, lessons_.openMp,
                                              request_.openMp == TranslateRequest::OpenMp::Threads);
  if (!source.hasDirectives() && !evenPlain_) {
    translation.outcome = Outcome::Unchanged;
    return;
  }
  if (!readsOnlyKnownFiles(compiler.getSourceManager())) {
    printer.first = "it includes a file that may have changed";
    return;
  }
  if (const llvm::StringRef culprit = ignoredByClang(source, request_); !culprit.empty()) {
    printer.first = "it uses '" + culprit.str() + "'";
    return;
  }
  source.makeIndices();

  const Lessons before = lessons_;
  std::set<size_t> dropped;
  for (const auto &[index, name] : lessons_.leaks) dropped.insert(index);
  const std::vector<clang::Token> stream = insertMarkers(source, dropped, preprocessor);
  if (engine.hasErrorOccurred()) return;
  preprocessor.EnterTokenStream(stream, true, false);
  parser.Initialize();
  clang::Parser::DeclGroupPtrTy group;
  clang::Sema::ModuleImportState state{};
  for (bool done = parser.ParseFirstTopLevelDecl(group, state); !done;)
    done = parser.ParseTopLevelDecl(group, state);
  printer.reportMisplaced(engine);
  if (printer.areOnlyConversions()) engine.Reset(true);

  auto found = std::make_unique<Records>(source, context());
  reviewOpenMp(lowering, source, found->functions(), lessons_.openMp);
  // Leaks are known by their tokens, which another lowering numbers anew.
  if (lessons_.openMp != before.openMp) return lessons_.leaks.clear();
  lessons_.leaks.insert(found->leakingRegions().begin(), found->leakingRegions().end());
  if (engine.hasErrorOccurred() || lessons_ != before ||
      !printer.areContained(*found, compiler.getSourceManager()))
    return;

  completeRemoteTypes(*found, compiler.getSema());
  if (const auto culprit = findDisputed(source, context());
      culprit && !preprocessor.isMacroDefined(std::string(realPrefix) + "__clang__")) {
    printer.first = "it uses " + *culprit;
    return;
  }
  confirmations = confirmationsFor(source, context(), preprocessor);

  const auto fallBack = [&](clang::SourceLocation location, bool isLoop, const Cause &cause) {
    translation.verdicts.push_back({placeText(location, compiler.getSourceManager()), isLoop, cause.text()});
    if (!request_.isCompiled())
      reportSerial(engine, request_.serialLoops, location,
                   (isLoop ? "this loop runs serially: " : "") + cause.text());
  };
  for (const auto &[index, name] : lessons_.leaks)
    fallBack(source.pragmaAt(index)->syntax->record.location, false, {Reason::NameOutlivesSingle, name});
  for (const auto &[location, culprit] : lowering.kept)
    fallBack(location, true, {Reason::KeptOpenMp, culprit});
  records = std::move(found);
}

void ParsedUnit::run() {
  Messages &messages = frontend_->messages;
  clang::CompilerInstance &compiler = frontend_->compiler;
  if (!readOptions(compiler, commandLine(request_), messages)) return;
  compiler.getDependencyOutputOpts() = {};
  compiler.getFileSystemOpts().WorkingDir = request_.folder;

  messages.enable_colors(compiler.getDiagnosticOpts().ShowColors);
  Complaints &printer = frontend_->printer.emplace(messages, compiler.getDiagnosticOpts(), source);
  connect(compiler, printer, fileSystemFor(request_));
  frontend_->begun = compiler.createTarget() &&
                     frontend_->action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs[0]);
  if (frontend_->begun) llvm::consumeError(frontend_->action.Execute());
  if (!records && translation.outcome == Outcome::Failed && printer.getNumErrors() == 0 &&
      !printer.first.empty())
    translation = unreadable(printer.place.empty() ? request_.source : printer.place,
                             Cause(Reason::ClangCannotRead, printer.first).text());
}

std::unique_ptr<ParsedUnit> ParsedUnit::read(const TranslateRequest &request, bool evenPlain) {
  for (Lessons lessons;;) {
    std::unique_ptr<ParsedUnit> unit(new ParsedUnit(request, lessons, evenPlain));
    unit->run();
    if (unit->lessons_ != lessons)
      lessons = unit->lessons_;
    else if (unit->translation.outcome == Outcome::Unreadable && lessons.impersonates &&
             unit->source.hasDirectives())
      lessons = {.impersonates = false};
    else
      return unit;
  }
}

} // namespace hpdlc
