#include "coupled/Catalogue.h"

#include "plan/Obstacle.h"

#include <algorithm>

namespace hpdl::coupled {

std::vector<std::string_view> wordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find(' '), text.size());
    if (end > 0) words.push_back(text.substr(0, end));
  }
  return words;
}

int Traits::count(std::string_view word) const {
  return static_cast<int>(std::ranges::count(wordsOf(words), word));
}

Catalogue &catalogue() {
  static Catalogue &own = *new Catalogue;
  return own;
}

Binding findServer(const Function &wanted, const std::vector<Catalogue> &servers) {
  Binding found;
  std::string other;
  for (int server = 0; server < std::ssize(servers); server++)
    for (int number = 0; number < std::ssize(servers[server].functions); number++) {
      const Function &function = servers[server].functions[number];
      if (function.name != wanted.name) continue;
      if (function.signature != wanted.signature) {
        other += "\n  " + function.place().text() + " (" + servers[server].program + "): " + function.text;
      } else if (found.server < 0) {
        found = {server, number, ""};
      } else {
        return {.problem = quote(wanted.name) + " is served by two programs, " +
                           servers[found.server].program + " and " + servers[server].program};
      }
    }
  if (found.server >= 0) return found;
  if (other.empty())
    return {.problem = "no program serves " + quote(wanted.name) +
                       "; build its definition with 'hpdlc --hpdl-serve' and start both programs, as in "
                       "'mpirun -np 2 " +
                       catalogue().program + " : -np 1 SERVER', or link the definition into this one"};
  return {.problem = "the declarations of " + quote(wanted.name) +
                     " differ, in their types, in the members of those or in their clauses:\n  " +
                     wanted.place().text() + " (" + catalogue().program + "): " + wanted.text + other};
}

} // namespace hpdl::coupled
