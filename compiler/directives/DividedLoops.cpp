#include "directives/DividedLoops.h"

#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/StringMap.h>

namespace hpdlc {
namespace {

namespace tok = clang::tok;
using enum OpenMpSyntax::Trait;

/// What a value is computed from. A later one outweighs an earlier one.
enum class Basis { Other, TeamSize, Share, ThreadNumber };

class Search {
public:
  Search(const Source &source, const std::map<size_t, OpenMpSyntax> &constructs)
      : source_(source), constructs_(constructs) {
    bases_["hpdl_omp_get_num_threads"] = bases_["hpdl_omp_get_max_threads"] = Basis::TeamSize;
  }

  std::set<size_t> run() {
    std::set<size_t> loops;
    std::vector<size_t> blocks;
    for (size_t at = 0; at + 2 < source_.tokens.size(); at++) {
      const clang::Token &token = source_.tokens[at];
      if (token.is(tok::l_brace)) blocks.push_back(at);
      if (token.is(tok::r_brace) && !blocks.empty()) blocks.pop_back();
      if (at == end_) forgetNumbers();
      if (token.is(tok::identifier) && source_.tokens[at + 1].is(tok::equal) && !blocks.empty())
        assign(at, blocks.back());
      if (token.is(tok::unknown) && isOnOneThread(at)) {
        at = source_.endOfStatement(at + 1);
      } else if (token.is(tok::kw_for)) {
        const size_t header = source_.closerOf(at + 1);
        const bool divided = at < end_ && !source_.pragmaAt(at - 1) &&
                             basisOf({at, header}) >= Basis::Share &&
                             hasNoConstructs({at, source_.endOfStatement(at)});
        if (divided) loops.insert(at);
        at = divided ? source_.endOfStatement(at) : header;
      }
    }
    return loops;
  }

private:
  llvm::StringRef nameAt(size_t index) const {
    const clang::Token &token = source_.tokens[index];
    return token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : "";
  }

  /// Whether the pragma governs code that is divided already, or not at all.
  bool isOnOneThread(size_t index) const {
    const auto found = constructs_.find(index);
    if (found == constructs_.end()) return source_.pragmaAt(index) && source_.pragmaAt(index)->syntax;
    return found->second.is(Governs) && found->second.name != "parallel";
  }

  bool hasNoConstructs(TokenRange range) const {
    return std::all_of(constructs_.lower_bound(range.first), constructs_.upper_bound(range.last),
                       [](const auto &entry) { return entry.second.is(Exclusive); });
  }

  Basis basisOf(TokenRange range) const {
    Basis basis = Basis::Other;
    for (size_t at = range.first; at <= range.last; at++) {
      const Basis one =
          nameAt(at) == "hpdl_omp_get_thread_num" ? Basis::ThreadNumber : bases_.lookup(nameAt(at));
      const bool divides = one == Basis::TeamSize && source_.tokens[at - 1].is(tok::slash);
      basis = std::max(basis, divides ? Basis::Share : one);
    }
    return basis;
  }

  void assign(size_t name, size_t block) {
    size_t last = name + 1;
    while (last + 2 < source_.tokens.size() &&
           !source_.tokens[last + 1].isOneOf(tok::semi, tok::comma, tok::r_paren, tok::r_brace))
      last = source_.closerOf(last + 1);
    const Basis basis = basisOf({name + 1, last});
    if (basis > bases_.lookup(nameAt(name))) bases_[nameAt(name)] = basis;
    if (basis == Basis::ThreadNumber && name >= end_) end_ = source_.closerOf(block);
  }

  void forgetNumbers() {
    for (auto &[name, basis] : bases_)
      if (basis == Basis::ThreadNumber) basis = Basis::Other;
  }

  const Source &source_;
  const std::map<size_t, OpenMpSyntax> &constructs_;
  llvm::StringMap<Basis> bases_;
  /// Of the block in which a thread has asked for its number.
  size_t end_ = 0;
};

} // namespace

std::set<size_t> findDividedLoops(const Source &source, const std::map<size_t, OpenMpSyntax> &constructs) {
  return Search(source, constructs).run();
}

} // namespace hpdlc
