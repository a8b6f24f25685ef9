#include "driver/CommandLine.h"

#include "driver/Failure.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

namespace hpdlc {
namespace {

Words expandResponseFiles(int argc, char **argv) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char *> words(argv + 1, argv + argc);
  llvm::cl::ExpansionContext context(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(words)) throw Failure(llvm::toString(std::move(error)));
  return {words.begin(), words.end()};
}

std::vector<Argument> classify(const Words &words) {
  std::vector<Argument> arguments;
  for (size_t i = 0; i < words.size(); i++) {
    const std::string &word = words[i];
    Argument argument;
    argument.words = {word};
    if (word == "-" || !word.starts_with('-')) {
      argument.role = Role::Input;
      argument.value = word;
    } else if (const Option *option = findOption(word)) {
      argument.role = option->role;
      argument.name = option->name;
      argument.value = word.substr(option->name.size());
      const bool takesNext =
          argument.value.empty() && (option->arity == Arity::Separate || option->arity == Arity::Either);
      if (takesNext && ++i == words.size()) throw Failure("missing argument to '" + word + "'");
      if (takesNext)
        argument.words.push_back(argument.value = words[i]);
      else if (word.starts_with("--") && argument.value.starts_with('='))
        argument.value.erase(0, 1);
    } else {
      argument.name = word;
    }
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

const char *languageBySuffix(llvm::StringRef path, bool isCxx) {
  const llvm::StringRef suffix = llvm::sys::path::extension(path);
  if (llvm::is_contained({".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}, suffix)) return "c++";
  if (llvm::is_contained({".hh", ".H", ".hp", ".hxx", ".hpp", ".HPP", ".h++", ".tcc"}, suffix))
    return "c++-header";
  return llvm::StringSwitch<const char *>(suffix)
      .Case(".c", isCxx ? "c++" : "c")
      .Case(".i", isCxx ? "c++-cpp-output" : "cpp-output")
      .Case(".ii", "c++-cpp-output")
      .Case(".h", isCxx ? "c++-header" : "c-header")
      .Default("");
}

void assignLanguages(CommandLine &command) {
  std::string chosen = "none";
  for (Argument &argument : command.arguments) {
    if (argument.role == Role::Language) chosen = argument.value;
    if (argument.role != Role::Input) continue;
    argument.language = chosen == "none" ? languageBySuffix(argument.value, command.isCxx) : chosen;
  }
}

std::vector<Argument> unwrapForwarded(std::vector<Argument> &arguments) {
  Words words;
  for (Argument &argument : arguments) {
    if (argument.role != Role::Forward) continue;
    llvm::SmallVector<llvm::StringRef> parts;
    if (argument.name == "-Wp,")
      llvm::StringRef(argument.value).split(parts, ',');
    else
      parts.push_back(argument.value);
    if (argument.name == "-Wp," && (parts[0] == "-MD" || parts[0] == "-MMD")) argument.role = Role::Depfile;
    // Given straight to the preprocessor, these two take the file as their value.
    if (argument.role == Role::Depfile && parts.size() > 1) parts.insert(parts.begin() + 1, "-MF");
    words.insert(words.end(), parts.begin(), parts.end());
  }
  return classify(words);
}

Words chooseCompiler(const CommandLine &command) {
  std::string text = command.isCxx ? "c++" : "cc";
  const char *variable = std::getenv(command.isCxx ? "HPDL_CXX" : "HPDL_CC");
  if (variable && *variable) text = variable;
  if (const Argument *argument = command.last({"--hpdl-cc"})) text = argument->value;
  if (llvm::sys::fs::can_execute(text)) return {text}; // Its path may have spaces.
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  if (words.empty()) throw Failure("the name of the underlying compiler is empty");
  return {words.begin(), words.end()};
}

void checkOwnOptions(const CommandLine &command) {
  if (const Argument *unknown = command.last({"--hpdl-"}))
    throw Failure("unknown option '" + unknown->words[0] +
                  "'; there are --hpdl-check, --hpdl-effects, --hpdl-emit, --hpdl-explain, --hpdl-no-embed, "
                  "--hpdl-openmp, --hpdl-serve and --hpdl-cc=COMPILER");
}

/// The underlying compiler always gets -fopenmp, for its macro, its library and the constructs that are left
/// to it. The user's own -fopenmp asks for threads.
Words flagsForOpenMp(const CommandLine &command) {
  Words flags = {"-fopenmp"};
  if (command.hasOpenMp()) flags.clear();
  if (llvm::none_of(command.arguments, [](const Argument &input) {
        return input.language == "c" || input.language == "c++" || input.isHeader();
      }))
    return flags;
  append(flags, {command.hasOpenMp() ? "-DHPDL_THREADS=1" : "-DHPDL_THREADS=0", "-include", "hpdl/openmp.h"});
  // The output may be compiled as a source, and then gets that header again.
  if (command.has(Role::Preprocess)) flags.emplace_back("-Dhpdl_openmp_start=hpdl_openmp_start_preprocessed");
  for (const std::string routine :
       {"get_thread_num", "get_num_threads", "get_max_threads", "set_num_threads", "get_num_procs",
        "in_parallel", "get_level", "get_team_size", "get_ancestor_thread_num"})
    flags.push_back(("-Domp_" + routine).append("=hpdl_omp_").append(routine));
  return flags;
}

} // namespace

bool Argument::isSource() const {
  return language == "c" || language == "c++" || language == "cpp-output" || language == "c++-cpp-output";
}

bool CommandLine::has(Role role) const {
  return llvm::any_of(arguments, [&](const Argument &argument) { return argument.role == role; });
}

bool CommandLine::hasOpenMp() const {
  const auto found = llvm::find_if(llvm::reverse(arguments), [](const Argument &argument) {
    return (argument.name == "-fopenmp" || argument.name == "-fno-openmp") &&
           !argument.value.starts_with('-');
  });
  return found != arguments.rend() && found->name == "-fopenmp";
}

Words CommandLine::wordsWithout(std::initializer_list<Role> roles) const {
  Words words;
  for (const Argument &argument : arguments)
    if (!llvm::is_contained(roles, argument.role)) append(words, argument.words);
  return words;
}

const Argument *CommandLine::last(std::initializer_list<std::string_view> names) const {
  for (const Argument &argument : llvm::reverse(arguments))
    if (llvm::is_contained(names, argument.name)) return &argument;
  return nullptr;
}

std::vector<Argument> CommandLine::options(std::initializer_list<Role> roles) const {
  std::vector<Argument> found;
  for (const Argument &argument : llvm::concat<const Argument>(arguments, forwarded))
    if (llvm::is_contained(roles, argument.role)) found.push_back(argument);
  return found;
}

CommandLine readCommandLine(int argc, char **argv) {
  CommandLine command;
  command.isCxx = llvm::sys::path::filename(argv[0]).contains("++");
  command.arguments = classify(expandResponseFiles(argc, argv));
  // The translator and the generated code both look for this.
  if (command.has("--hpdl-check")) command.arguments.push_back(classify({"-DHPDL_CHECK"})[0]);
  command.forwarded = unwrapForwarded(command.arguments);
  assignLanguages(command);
  if (command.has("--hpdl-openmp")) llvm::append_range(command.arguments, classify(flagsForOpenMp(command)));
  checkOwnOptions(command);
  command.compiler = chooseCompiler(command);
  return command;
}

CommandLine restoreCommandLine(const Words &compiler, const Words &words) {
  CommandLine command{.compiler = compiler, .arguments = classify(words)};
  command.forwarded = unwrapForwarded(command.arguments);
  assignLanguages(command);
  return command;
}

} // namespace hpdlc
