#include "rewrite/ThreadPragmas.h"
#include "rewrite/Text.h"

using namespace clang;

namespace hpdlc {

bool wouldWakePragmas(const Source &source) {
  // These are the directives that GCC's manual lists under -fopenmp-simd.
  static constexpr StringRef woken[] = {"simd", "declare", "assume", "assumes", "ordered", "scan", "loop"};
  const auto wakes = [](const auto &entry) {
    return entry.second.isThreading() &&
           llvm::any_of(entry.second.words, [](StringRef word) { return llvm::is_contained(woken, word); });
  };
  return !source.isLowered && llvm::any_of(source.pragmas, wakes);
}

void startThreads(ArrayRef<const DirectiveSite *> sites, const DirectiveSite &model,
                  ArrayRef<TokenRange> headers, Edits &edits) {
  if (!llvm::all_of(sites, [&](const DirectiveSite *site) {
        return site && site->threads == model.threads && site->simd == model.simd &&
               site->fitsVectors == model.fitsVectors;
      }))
    return;
  const auto precede = [&](TokenRange header, const std::string &pragma) {
    const size_t keyword = header.first - 1;
    if (!edits.source.pragmaAt(keyword - 1) || edits.source.pragmaAt(keyword - 1)->isHpdl)
      edits.wrap({keyword, keyword}, Edits::Header, pragma, "");
  };
  if (!model.threads.empty()) {
    const OpenMpOrigin &origin = *model.directive->openMp;
    const std::string condition = origin.condition.empty() ? "" : origin.condition + " && ";
    precede(headers.front(), format("\n#pragma omp {0} num_threads({1}{2} > 1 ? hpdl_threads() : 1)\n",
                                    model.threads, condition, origin.asserted ? "2" : origin.size));
  }
  if (!model.simd.empty())
    precede(headers.back(), "\n#pragma omp " + model.simd + "\n");
  else if (model.fitsVectors && (model.threads.empty() || headers.size() > 1) &&
           !wouldWakePragmas(edits.source))
    precede(headers.back(), "HPDL_SIMD ");
}

} // namespace hpdlc
