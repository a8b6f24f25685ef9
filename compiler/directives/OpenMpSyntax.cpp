#include "directives/OpenMpSyntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hpdlc {
namespace {

using enum OpenMpSyntax::Trait;

struct Name {
  llvm::StringRef words;
  unsigned traits;
};

/// Of two that start alike, the longer comes first. Those with no traits do nothing on one thread.
constexpr Name names[] = {{"target enter data", 0},
                          {"target exit data", 0},
                          {"target update", 0},
                          {"target data", Governs},
                          {"target", Governs | Target},
                          {"teams", Governs | Team},
                          {"parallel", Governs | Team},
                          {"distribute", Governs | Worksharing},
                          {"for", Governs | Worksharing},
                          {"loop", Governs | Worksharing},
                          {"taskloop", Governs | Worksharing | Task},
                          {"simd", Governs | Simd},
                          {"sections", Governs | Sections},
                          {"section", Section},
                          {"single", Governs},
                          {"master", Governs},
                          {"masked", Governs},
                          {"scope", Governs},
                          {"taskgroup", Governs},
                          {"task", Governs | Task},
                          {"critical", Governs | Exclusive},
                          {"atomic", Governs | Exclusive},
                          {"ordered", Governs | Exclusive},
                          {"flush", Flush},
                          {"barrier", 0},
                          {"taskwait", 0},
                          {"taskyield", 0},
                          {"threadprivate", 0},
                          {"cancellation point", 0},
                          {"cancel", 0},
                          {"begin declare target", 0},
                          {"declare target", 0},
                          {"end declare target", 0},
                          {"declare reduction", Inert},
                          {"declare", Inert},
                          {"begin", Inert},
                          {"end", Inert},
                          {"requires", Inert},
                          {"assumes", Inert},
                          {"allocate", Inert},
                          {"nothing", Inert},
                          {"unroll", Inert}};

/// The names that a combined directive may go on with.
constexpr llvm::StringRef laterNames[] = {"teams", "distribute", "parallel", "for",      "loop",
                                          "simd",  "sections",   "master",   "taskloop", "masked"};

/// The lowering knows what each of these means. Most mean nothing on one thread.
constexpr llvm::StringRef knownClauses =
    "private firstprivate lastprivate linear reduction collapse schedule ordered if shared default nowait "
    "num_threads proc_bind copyin copyprivate order safelen simdlen aligned nontemporal dist_schedule "
    "num_teams thread_limit map defaultmap device is_device_ptr has_device_addr use_device_ptr "
    "use_device_addr depend untied mergeable final priority grainsize num_tasks nogroup in_reduction "
    "task_reduction affinity bind allocate";

int nesting(llvm::StringRef word) {
  return word == "(" || word == "[" || word == "{" ? 1 : word == ")" || word == "]" || word == "}" ? -1 : 0;
}

} // namespace

std::string joined(llvm::ArrayRef<std::string> words) { return llvm::join(words, " "); }

std::vector<Spellings> OpenMpClause::split(llvm::StringRef separator) const {
  std::vector<Spellings> parts(1);
  int depth = 0, questions = 0;
  for (const std::string &word : words) {
    depth += nesting(word);
    if (depth == 0 && questions == 0 && word == separator)
      parts.emplace_back();
    else
      parts.back().push_back(word);
    if (depth == 0) questions += (word == "?") - (word == ":" && questions > 0);
  }
  return parts;
}

std::vector<Spellings> OpenMpClause::items() const {
  const std::vector<Spellings> parts = split(":");
  // These two have their step or alignment after the list.
  return OpenMpClause{"", name == "linear" || name == "aligned" ? parts.front() : parts.back()}.split(",");
}

std::string OpenMpClause::modifier() const {
  const std::vector<Spellings> parts = split(":");
  return parts.size() < 2 ? "" : joined(OpenMpClause{"", parts[0]}.split(",").back());
}

std::string OpenMpClause::text() const { return name + (words.empty() ? "" : "(" + joined(words) + ")"); }

OpenMpSyntax::OpenMpSyntax(llvm::ArrayRef<std::string> words) {
  do {
    const std::string rest = joined(words.take_front(3)) + " ";
    const Name *row =
        llvm::find_if(names, [&](const Name &one) { return rest.starts_with(one.words.str() + " "); });
    if (row == std::end(names)) {
      unknown = name = words.empty() ? "" : words[0];
      traits = Unknown;
      return;
    }
    name += (name.empty() ? "" : " ") + row->words.str();
    traits |= row->traits;
    words = words.drop_front(row->words.count(' ') + 1);
  } while (is(Governs) && !is(Exclusive) && !words.empty() && llvm::is_contained(laterNames, words[0]));

  for (size_t i = 0; i < words.size();) {
    if (words[i] == ",") ++i;
    if (i == words.size()) break;
    OpenMpClause &clause = clauses.emplace_back();
    if (words[i] != "(") clause.name = words[i++];
    if (i < words.size() && words[i] == "(")
      for (int depth = nesting(words[i++]); i < words.size() && depth > 0; i++) {
        depth += nesting(words[i]);
        if (depth > 0) clause.words.push_back(words[i]);
      }
    if (is(Governs) && !is(Exclusive) && unknown.empty() &&
        !llvm::is_contained(llvm::split(knownClauses, ' '), clause.name))
      unknown = clause.name;
  }
  // With these, `ordered` stands alone, and only marks a place in a doacross loop.
  if (name == "ordered" && (find("depend") || find("doacross"))) traits = Flush;
  if (!unknown.empty()) traits |= Unknown;
}

const OpenMpClause *OpenMpSyntax::find(llvm::StringRef clause) const {
  const auto found = llvm::find_if(clauses, [&](const OpenMpClause &one) { return one.name == clause; });
  return found == clauses.end() ? nullptr : &*found;
}

std::string OpenMpSyntax::textWithout(llvm::ArrayRef<llvm::StringRef> omitted) const {
  std::string text = "omp " + name;
  for (const OpenMpClause &clause : clauses)
    if (!llvm::is_contained(omitted, clause.name)) text += " " + clause.text();
  return text;
}

} // namespace hpdlc
