#include "driver/LinkStep.h"

#include "basic/Reasons.h"
#include "driver/Check.h"
#include "driver/Failure.h"
#include "driver/Installation.h"
#include "driver/LinkedSymbols.h"
#include "driver/Translator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <list>

namespace hpdlc {
namespace {

using Outcome = Translation::Outcome;

/// A source on the command line, or an object with an embedded source.
struct Unit {
  /// The command that compiles it, and its source there.
  const CommandLine *command;
  const Argument *source;
  LinkInputs::Object *object = nullptr;
  bool hasDirectives = false;
  /// Once this is false, the unit is used as it is on its own, and the others cannot see into it.
  bool isSeen = true;
  TranslateRequest request;
  Generated generated;
  std::string messages;
};

class Step {
public:
  Step(const CommandLine &command, Scratch &scratch)
      : command_(command), scratch_(scratch), inputs_(command, scratch) {}

  LinkStep run(const std::vector<const Argument *> &sources, const std::function<std::string()> &trace) {
    LinkStep result;
    for (const Argument *source : sources) {
      const bool wanted =
          needsTranslation(command_, *source, scanSource(command_, source->value).pragmas, scratch_);
      units_.push_back({&command_, source, nullptr, wanted, !source->language.ends_with("cpp-output")});
    }
    if (inputs_.hasDirectives() || llvm::any_of(units_, std::mem_fn(&Unit::hasDirectives))) {
      const std::string traced = inputs_.hasArchives() ? trace() : "";
      inputs_.chooseMembers(traced);
      for (Unit &unit : units_) unit.request = requestFor(command_, *unit.source, scratch_);
      hasStrangers_ =
          inputs_.hasStrangers || command_.has("-shared") ||
          llvm::count_if(command_.arguments, std::mem_fn(&Argument::isSource)) > std::ssize(sources);
      for (LinkInputs::Object &object : inputs_.objects) addObject(object);
      settleWarnings();
      while (!translate() || learnsOfUnseenCode([&] { return traced.empty() ? trace() : traced; }) ||
             !recompile()) {
      }
      report();
    }
    if (command_.has("--hpdl-serve") && !serves()) throw Failure(Cause(Reason::ServesNothing).text());
    for (const Unit &unit : units_) {
      if (!unit.object) result.generated[unit.source] = unit.generated;
      if (unit.command->has("--hpdl-openmp") && !command_.hasOpenMp()) result.added = {"-fopenmp"};
    }
    result.replaced = inputs_.replacements();
    result.depfile = inputs_.depfile();
    return result;
  }

private:
  void addObject(LinkInputs::Object &object) {
    hasStrangers_ |= !object.source;
    inputs_.hidesErrorHandler |= !object.source && object.mayHaveErrorHandler;
    if (!object.source) return;
    const EmbeddedSource &embedded = *object.source;
    const CommandLine &original =
        commands_.emplace_back(restoreCommandLine(embedded.compiler, embedded.arguments));
    Unit &unit =
        units_.emplace_back(Unit{&original, &original.arguments.back(), &object, !embedded.digest.empty()});
    unit.isSeen = !embedded.files.empty() && hasCurrentHeaders(embedded) &&
                  llvm::sys::fs::can_execute(embedded.compiler[0]);
    TranslateRequest &request = unit.request;
    if (unit.isSeen) request = requestFor(original, *unit.source, scratch_);
    request.folder = embedded.folder;
    request.files = embedded.files;
    for (const auto &[path, hash] : embedded.hashes) request.installed.push_back(normalPath(path));
    // Nothing is said twice.
    const bool hasDeferred =
        llvm::any_of(embedded.verdicts, [](const Verdict &one) { return !one.deferred.empty(); });
    request.explain = original.has("--hpdl-explain") ? hasDeferred : command_.has("--hpdl-explain");
    request.printEffects = command_.has("--hpdl-effects");
    const bool linkDecides = command_.last({"-w", "-Wno-hpdl-serial", "-Werror=hpdl-serial"});
    request.serialLoops = serialSeverity(linkDecides ? command_ : original);
  }

  void settleWarnings() {
    Words warned;
    for (const LinkInputs::Object &object : inputs_.objects)
      for (const Verdict &verdict : object.source ? object.source->verdicts : std::vector<Verdict>())
        if (!verdict.reason.empty() && verdict.deferred.empty()) warned.push_back(verdict.place);
    for (Unit &unit : units_)
      if (unit.object) unit.request.warned = warned;
  }

  /// Returns false if a unit has dropped out too late for the others to know, so that they have to start
  /// again.
  bool translate() {
    ProgramRequest request = {.closed = !hasStrangers_,
                              .wrapped = inputs_.wrapped,
                              .serves = command_.has("--hpdl-serve"),
                              .linked = linked_,
                              .unseenVariables = unseenVariables_};
    std::vector<Unit *> seen;
    for (Unit &unit : units_) {
      unit.messages.clear();
      inputs_.hidesErrorHandler |= !unit.isSeen && unit.object && unit.object->mayHaveErrorHandler;
    }
    // If memory runs short, it is the last that are left out.
    for (const bool withDirectives : {true, false})
      for (Unit &unit : units_) {
        request.closed &= unit.isSeen;
        if (!unit.isSeen || unit.hasDirectives != withDirectives) continue;
        seen.push_back(&unit);
        request.units.push_back(unit.request);
        if (inputs_.hidesErrorHandler) request.units.back().parserFlags.emplace_back("-DHPDL_UNSEEN_HANDLER");
      }
    if (llvm::none_of(seen, std::mem_fn(&Unit::hasDirectives))) {
      for (Unit *unit : seen) unit->isSeen = false;
      return true;
    }
    const std::vector<Translation> translations = runTranslator(std::move(request), scratch_);
    bool settled = true, failed = false;
    for (const auto &[unit, translation] : llvm::zip(seen, translations)) {
      unit->messages = translation.effects + translation.messages;
      unit->generated = store(translation, *unit->source, scratch_);
      if (translation.outcome == Outcome::Failed && unit->hasDirectives)
        failed = true;
      else if (translation.outcome == Outcome::Unreadable)
        unit->isSeen = false;
      else if (translation.outcome == Outcome::Failed || hasMissedCode(*unit))
        settled = unit->isSeen = false;
    }
    if (!settled || !failed) return settled;
    for (const Unit *unit : seen) llvm::errs() << unit->messages;
    throw Stop{1};
  }

  static bool hasChanged(const Unit &unit) {
    return unit.isSeen && unit.object && unit.generated.digest != unit.object->source->digest;
  }

  /// The generated source has the headers that -include names.
  static CommandLine commandForGenerated(const Unit &unit) {
    CommandLine command = *unit.command;
    if (unit.object)
      std::erase_if(command.arguments,
                    [](const Argument &option) { return option.role == Role::IncludeFile; });
    return command;
  }

  bool hasMissedCode(const Unit &unit) {
    const bool isNew = unit.object ? hasChanged(unit) : unit.hasDirectives || !unit.generated.path.empty();
    return isNew && !missedPragmas(commandForGenerated(unit), *unit.source, unit.generated, scratch_).empty();
  }

  /// Returns false if an object cannot be compiled again.
  bool recompile() {
    std::vector<Job> jobs;
    std::vector<Unit *> changed;
    for (Unit &unit : units_) {
      if (unit.object) unit.object->replacement.clear();
      if (!hasChanged(unit)) continue;
      const CommandLine command = commandForGenerated(unit);
      unit.object->replacement = scratch_.path(llvm::sys::path::stem(unit.object->path).str() + ".o");
      Words words = command.compiler;
      append(words, command.wordsWithout({Role::Input, Role::Own}));
      append(words, flagsForGenerated(command, *unit.source, unit.generated));
      if (!llvm::sys::fs::is_directory(unit.request.folder))
        words.push_back("-fdebug-prefix-map=" + normalPath(".") + "=" +
                        mappedName(command, unit.request.folder));
      append(words, includeFlags());
      append(words, instrumentationFlags(command, scratch_));
      // The first compilation gave the warnings.
      append(words, {"-w", "-c", unit.generated.path, "-o", unit.object->replacement});
      jobs.push_back({words, unit.request.folder, {"", "", scratch_.path("errors")}});
      changed.push_back(&unit);
    }
    const std::vector<int> statuses = runAll(jobs, scratch_);
    for (const auto &[unit, status] : llvm::zip(changed, statuses)) unit->isSeen = status == 0;
    return llvm::all_of(changed, std::mem_fn(&Unit::isSeen));
  }

  void report() {
    bool failed = false;
    std::set<std::string> said;
    for (Unit &unit : units_) {
      llvm::errs() << unit.messages;
      if (unit.isSeen) continue;
      if (!unit.object) {
        unit.generated = unit.hasDirectives ? generate(command_, *unit.source, false, scratch_) : Generated();
        continue;
      }
      unit.generated.verdicts = unit.object->source->verdicts;
      for (const Verdict &verdict : unit.generated.verdicts) {
        if (verdict.deferred.empty() || !said.insert(verdict.place).second) continue;
        if (verdict.isError) llvm::errs() << verdict.place << ": error: " << verdict.deferred << "\n";
        failed |= verdict.isError || !reportSerial(unit.request.serialLoops, verdict.place, verdict.deferred);
      }
    }
    if (failed) throw Stop{1};
    if (command_.has("--hpdl-explain")) printTable();
  }

  static std::string textOf(const Unit &unit) {
    return unit.generated.path.empty() ? "" : readFile(unit.generated.path);
  }

  bool serves() const {
    return llvm::any_of(units_, [](const Unit &unit) {
      return llvm::StringRef(textOf(unit)).contains("hpdl_coupled_serve()");
    });
  }

  /// The translator takes a remote function that no unit defines for one that another program serves, and a
  /// coupled program lists its variables. For both it has to hear of the rest of the link, and start again.
  bool learnsOfUnseenCode(const std::function<std::string()> &trace) {
    Words wanted;
    std::set<std::string> seen;
    bool hasUnseen = hasStrangers_ || inputs_.namesLibraries();
    for (const Unit &unit : units_) {
      const std::string text = textOf(unit);
      for (const llvm::StringRef rest : llvm::drop_begin(llvm::split(text, "HPDL_SERVED_ELSEWHERE(\"")))
        wanted.push_back(rest.split('"').first.str());
      if (unit.isSeen) seen.insert(unit.object ? unit.object->path : unit.source->value);
      hasUnseen |= !unit.isSeen;
    }
    if (!hasUnseen || (wanted.empty() && !command_.has("--hpdl-serve")) || std::exchange(hasLearnt_, true))
      return false;
    const std::string traced = trace();
    LinkedSymbols symbols(traced, seen);
    for (const std::string &symbol : wanted)
      if (symbols.definitions.contains(symbol)) linked_.push_back(symbol);
    unseenVariables_ = std::move(symbols.variables);
    // The object of a source in another language is gone by now.
    for (const Argument &input : command_.options({Role::Input}))
      if (std::string name = llvm::sys::path::filename(input.value).str();
          !seen.contains(input.value) && !name.ends_with(".a") && traced.find(name) == std::string::npos) {
        std::ranges::replace(name, ' ', '_');
        unseenVariables_.push_back({"...", name});
      }
    return !linked_.empty() || !unseenVariables_.empty();
  }

  /// A loop in a template or a header counts once, and as shared only if it always is.
  void printTable() const {
    std::set<std::string> loops, serial;
    std::vector<const Verdict *> rows;
    size_t width = 0;
    for (const Unit &unit : units_)
      for (const Verdict &verdict : unit.generated.verdicts) {
        if (verdict.isLoop) loops.insert(verdict.place);
        if (!verdict.isLoop || verdict.reason.empty() || !serial.insert(verdict.place).second) continue;
        rows.push_back(&verdict);
        width = std::max(width, verdict.place.size());
      }
    llvm::errs() << "hpdlc: " << loops.size() - rows.size() << " of " << loops.size() << " loops are shared"
                 << (rows.empty() ? ".\n" : ". These are not:\n");
    for (const Verdict *row : rows)
      llvm::errs() << "  " << llvm::left_justify(row->place, width) << "  " << row->reason << "\n";
  }

  const CommandLine &command_;
  Scratch &scratch_;
  LinkInputs inputs_;
  std::list<CommandLine> commands_;
  std::vector<Unit> units_;
  bool hasStrangers_ = false, hasLearnt_ = false;
  Words linked_;
  std::vector<UnseenVariable> unseenVariables_;
};

} // namespace

LinkStep runLinkStep(const CommandLine &command, const std::vector<const Argument *> &sources,
                     const std::function<std::string()> &trace, Scratch &scratch) {
  return Step(command, scratch).run(sources, trace);
}

} // namespace hpdlc
