#include "rewrite/CheckpointCode.h"

#include "models/NameList.h"
#include "rewrite/Text.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace hpdlc {

using namespace clang;

void rewriteCheckpoint(const std::vector<const DirectiveSite *> &sites, const Stmt &loop, const Stmt &body,
                       const Workbench &bench) {
  const DirectiveSite &first = **llvm::find_if(sites, std::identity());
  CallSite call;

  call.line = bench.context.getSourceManager().getPresumedLineNumber(first.directive->location);
  call.number = ++bench.counter;
  for (const DirectiveSite *site : sites) {
    call.dispatched |= !site || site->footprint != first.footprint || site->saved != first.saved ||
                       site->every != first.every;
    if (!site) continue;
    for (const FootprintArgument &argument : site->footprint.arguments)
      if (argument.kind == FootprintArgument::Copy && !llvm::is_contained(call.copies, argument.expression))
        call.copies.push_back(argument.expression);
  }
  const std::string due = call.name("due"), active = call.name("saving");
  std::vector<std::string> tests(sites.size()), saves(sites.size());
  for (size_t i = 0; i < sites.size(); i++) {
    if (!sites[i]) continue;

    tests[i] = "(void)(" + due + " = hpdl_checkpoint_due(HPDL_INTEGER((" + sites[i]->every + "))))";

    saves[i] = "hpdl_checkpoint(" + bench.calls.savedState(*sites[i], call) + ")";
  }

  Blocks code(!bench.context.getLangOpts().CPlusPlus);
  const unsigned outer = code.open("if (" + active + ")");
  code.declare("int " + due + " = 1;");
  code.run(bench.dispatch.choose(tests, "(void)0") + ";");
  code.open("if (" + due + ")");
  for (const auto &[k, name] : llvm::enumerate(call.copies))
    code.declare("HPDL_TEMPORARY(" + name + ", " + call.temporary(k) + ");");
  for (const auto &[k, name] : llvm::enumerate(call.copies)) code.run(call.temporary(k) + " = " + name + ";");
  code.run(bench.dispatch.choose(saves, "hpdl_checkpoint(HPDL_NULL)") + ";");
  for (const auto &[k, name] : llvm::enumerate(call.copies)) code.run(name + " = " + call.temporary(k) + ";");
  code.closeTo(outer);

  Edits &edits = bench.edits;
  TokenRange whole = statementRange(loop, edits);
  whole.first = edits.source.includeForeignPragmas(whole.first);
  const std::string pragma = edits.source.pragmaAt(edits.indexOf(first.directive->location))->text;
  edits.wrap(whole, Edits::Construct, "{ HPDL_TIME_LOOP(" + active + "); ", " }");
  edits.wrap(statementRange(body, edits), Edits::Construct,
             "{ " + comment("#pragma " + pragma) + " HPDL_BEGIN_COPIES\n" + onOneLineNumber(code.take()) +
                 " HPDL_END_COPIES ",
             " }");
}

static bool hasCheckpoint(const Source &source) {
  return llvm::any_of(source.pragmas, [](const auto &entry) {
    return entry.second.syntax && entry.second.syntax->record.kind == Directive::Checkpoint;
  });
}

/// It covers what the user wrote, in headers and -D options too. Comments, directives and the system's
/// headers may change between a save and the run that resumes it.
static std::string hashOf(const Source &source, const SourceManager &files) {
  std::string text;
  for (const Token &token : source.tokens) {
    const SourceLocation place = files.getSpellingLoc(token.getLocation());
    if (token.isOneOf(tok::unknown, tok::eof) || files.isInSystemHeader(place) ||
        files.isWrittenInScratchSpace(place) || files.isWrittenInBuiltinFile(place))
      continue;
    text.append(files.getCharacterData(place), token.getLength()) += ' ';
  }
  return llvm::utohexstr(llvm::xxh3_64bits(text), true);
}

/// A word by which the user's code may learn something that differs from run to run, and that the runtime
/// does not hear of. Empty if there is none.
static StringRef unheardOrigin(const Source &source, const SourceManager &files) {
  static const std::vector<std::string> words = expandNames(
      "asm __asm __asm__ {__,_,__builtin_ia32_}rdtsc{,p} __builtin_read{cycle,steady}counter "
      "_rd{rand,seed}{16,32,64}_step "
      "__builtin_ia32_rdrand{16,32,64}_step __get_cpuid environ envp secure_getenv syscall {sched_,}getcpu "
      "get{tid,pgrp,sid,hostid,login,login_r} ftw nftw fts_open");
  // Many a `main` has this parameter, and no use for it.
  bool hasDeclaredEnvp = false;
  for (const Token &token : source.tokens) {
    if (token.isAnnotation() || token.isLiteral() || token.isOneOf(tok::unknown, tok::eof) ||
        files.isInSystemHeader(files.getExpansionLoc(token.getLocation())))
      continue;
    const StringRef word(files.getCharacterData(files.getSpellingLoc(token.getLocation())),
                         token.getLength());
    if (word == "envp" && !std::exchange(hasDeclaredEnvp, true)) continue;
    if (llvm::is_contained(words, word)) return word;
  }
  return "";
}

std::string checkpointPrologue(const Source &source, const SourceManager &files) {
  if (!hasCheckpoint(source)) return "";
  return "#include <hpdl/checkpoint.h>\nHPDL_CHECKPOINT_TEXT(hpdl_checkpoint_source, \"" +
         hashOf(source, files) + "\")\n";
}

std::string checkpointEpilogue(const Source &source, ArrayRef<SourceOfUnit> program, bool hasOtherCode) {
  if (!hasCheckpoint(source)) return "";
  std::string lines = hasOtherCode ? "? other code\n" : "";
  for (const auto &[name, other, files] : program)
    if (const StringRef word = unheardOrigin(*other, *files); !word.empty())
      lines += "! " + word.str() + " in " + llvm::sys::path::filename(name).str() + '\n';
  if (program.size() < 2 && lines.empty()) return "";
  for (const auto &[name, other, files] : program)
    lines += hashOf(*other, *files) + ' ' + llvm::sys::path::filename(name).str() + '\n';
  return "HPDL_CHECKPOINT_TEXT(hpdl_checkpoint_units, " + stringLiteral(lines) + ")\n";
}

} // namespace hpdlc
