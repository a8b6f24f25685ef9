// The other side of a call that travels: copies of its arguments, on which the function can run.
#pragma once

#include "call/Function.h"
#include "comm/Packing.h"
#include "memory/PassingPages.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace hpdl::call {

class Arrival {
public:
  /// Where the data lies that the arguments point to. Only blocks of the heap can be spread.
  enum class Storage { Heap, PassingPages };
  /// `arguments` is from Parcel::pack.
  Arrival(const Function &function, std::string_view arguments, Storage storage = Storage::Heap);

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
  std::vector<char *> copySpans(Reader &in, Storage storage);

  const Function &function_;
  std::optional<memory::PassingPages> pages_;
  std::vector<std::unique_ptr<char[]>> copies_;
  /// Of each argument, and then of the result.
  std::vector<void *> addresses_;
  std::vector<std::string_view> written_;
  std::vector<std::pair<int, void *>> handles_;
};

} // namespace hpdl::call
