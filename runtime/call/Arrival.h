// The other side of a call that travels: copies of its arguments, on which the function can run.
#pragma once

#include "call/Function.h"

#include <memory>
#include <string>
#include <vector>

namespace hpdl::call {

class Arrival {
public:
  /// `arguments` is from Parcel::pack.
  Arrival(const Function &function, std::string_view arguments);

  void run() { function_.serve(addresses_.data()); }
  /// The result and the written sections, for Parcel::unpack.
  std::string results() const;

  /// The bytes of the result as the function returned it.
  std::string_view result() const { return {static_cast<char *>(addresses_.back()), function_.resultSize}; }
  /// Each argument that is a handle, after its position.
  const std::vector<std::pair<int, void *>> &handles() const { return handles_; }

private:
  /// Its address leaves this remainder by the most alignment.
  char *copyOf(std::string_view bytes, std::size_t remainder = 0);

  const Function &function_;
  std::vector<std::unique_ptr<char[]>> copies_;
  /// Of each argument, and then of the result.
  std::vector<void *> addresses_;
  std::vector<std::string_view> written_;
  std::vector<std::pair<int, void *>> handles_;
};

} // namespace hpdl::call
