#include "translate/Translate.h"

#include "basic/Reasons.h"
#include "rewrite/CheckpointCode.h"
#include "rewrite/Rewrite.h"
#include "translate/ParsedUnit.h"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Parallel.h>

namespace hpdlc {
namespace {

using Outcome = Translation::Outcome;

/// Returns false if it crashes. Both Clang and the interpreter recurse as deeply as code is nested.
bool runSafely(llvm::function_ref<void()> work) {
  constexpr unsigned stackBytes = 512 << 20;
  return llvm::CrashRecoveryContext().RunSafelyOnThread(work, stackBytes);
}

Translation failure(const TranslateRequest &request) {
  return unreadable(request.source, Cause(Reason::TranslatorFails).text());
}

/// One interpreter works on the code of all units, so they have to lay out types alike.
bool fitTogether(const clang::ASTContext &a, const clang::ASTContext &b) {
  return a.getLangOpts().PackStruct == b.getLangOpts().PackStruct &&
         a.getTypeSize(a.VoidPtrTy) == b.getTypeSize(b.VoidPtrTy);
}

/// All ASTs are in memory at once. With the tokens, they take about four times what their nodes do.
constexpr std::size_t mostBytesOfNodes = std::size_t{1} << 30;

std::vector<std::unique_ptr<ParsedUnit>> readAll(const ProgramRequest &request) {
  std::vector<std::unique_ptr<ParsedUnit>> units(request.units.size());
  // In batches, so that which units are left out does not depend on timing.
  constexpr std::size_t batch = 16;
  std::size_t bytes = 0;
  for (std::size_t first = 0; first < units.size() && bytes < mostBytesOfNodes; first += batch) {
    const std::size_t end = std::min(first + batch, units.size());
    llvm::parallelFor(first, end, [&](std::size_t k) {
      runSafely([&] { units[k] = ParsedUnit::read(request.units[k], units.size() > 1); });
    });
    for (std::size_t k = first; k < end; k++)
      if (units[k] && units[k]->records) bytes += units[k]->context().getASTAllocatedMemory();
  }
  return units;
}

void translateTogether(llvm::ArrayRef<ParsedUnit *> units, llvm::ArrayRef<UnitToAnalyse> parsed,
                       const ProgramRequest &request) {
  const std::vector<Facts> facts = analyse(parsed, request);
  Exports exports;
  std::vector<Changes> changes(units.size());
  std::vector<SourceOfUnit> sources;
  for (const auto &[unit, one] : llvm::zip(units, parsed))
    sources.push_back({one.request.source, &unit->source, &one.context.getSourceManager()});
  for (const auto &[unit, one, own, changed] : llvm::zip(units, parsed, facts, changes)) {
    unit->translation.effects = own.effects;
    llvm::append_range(unit->translation.verdicts, own.verdicts);
    if (!one.context.getDiagnostics().hasErrorOccurred())
      changed = rewrite(own, *unit->records, unit->source, one.context, one.request, exports);
  }
  for (const auto &[unit, one, changed] : llvm::zip(units, parsed, changes)) {
    Translation &translation = unit->translation;
    changed.epilogue += defineExports(exports, one.context);
    if (!changed.prologue.empty() && !request.awaitsLink)
      changed.epilogue += checkpointEpilogue(unit->source, sources, !request.closed);
    translation.digest = changed.digest();
    if (!translation.digest.empty())
      translation.text = joinFiles(changed, unit->source, one.request, one.context.getSourceManager(),
                                   one.context.getLangOpts()) +
                         unit->confirmations;
    if (!one.context.getDiagnostics().hasErrorOccurred())
      translation.outcome = translation.digest.empty() ? Outcome::Unchanged : Outcome::Translated;
  }
}

} // namespace

std::vector<Translation> translate(const ProgramRequest &request) {
  std::vector<std::unique_ptr<ParsedUnit>> units = readAll(request);
  std::vector<ParsedUnit *> readable;
  std::vector<UnitToAnalyse> parsed;
  std::vector<Translation> translations;
  for (const auto &[unit, one] : llvm::zip(units, request.units)) {
    translations.push_back(unit && !unit->records ? unit->translation : failure(one));
    if (unit && !unit->records && unit->translation.outcome == Outcome::Failed)
      translations.back().messages = unit->takeMessages();
    if (!unit || !unit->records || (!parsed.empty() && !fitTogether(parsed[0].context, unit->context())))
      continue;
    readable.push_back(unit.get());
    parsed.push_back({unit->context(), *unit->records, one});
    unit->reportWith(*readable[0]);
  }
  if (!readable.empty() && runSafely([&] { translateTogether(readable, parsed, request); })) {
    readable[0]->translation.messages = readable[0]->takeMessages();
    for (const auto &[unit, translation] : llvm::zip(units, translations))
      if (llvm::is_contained(readable, unit.get())) translation = std::move(unit->translation);
  }
  // The process is about to end, and after a crash they may be in any state.
  llvm::BuryPointer(std::make_unique<decltype(units)>(std::move(units)));
  return translations;
}

} // namespace hpdlc
