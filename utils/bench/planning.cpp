// Times one rank's planning in jobs of many sizes, with no MPI and no data. Each rank has the same rows.
#include "plan/Plan.h"

#include <chrono>
#include <cstdio>

using namespace hpdl;

namespace {

/// Two arrays that exist only as addresses.
class Imagined final : public Store {
public:
  explicit Imagined(Int bytes)
      : blocks{Block{Int{1} << 42, bytes, Storage::Heap}, Block{Int{2} << 42, bytes, Storage::Heap}} {
    for (const Block &block : blocks) states[block.start] = State::initial(block);
  }

  std::optional<Block> find(Address address) override {
    for (const Block &block : blocks)
      if (block.addresses().holds(address)) return block;
    return std::nullopt;
  }
  void fetch(const Block &, const Region &) override {}
  bool anySpreadIn(const Region & /*addresses*/) override { return false; }
  void fetchAllIn(const Region & /*addresses*/) override {}
  bool load(Address, void *, Int) override { return false; }
  const fftw::Plan *fftPlan(Address) override { return nullptr; }
  const State &state(const Block &block) override { return states.at(block.start); }

  std::array<Block, 2> blocks;
  std::map<Address, State> states;
};

constexpr Int rowsEach = 4;
constexpr const char *head =
    "independent 1 planning\npointer u\npointer v\nint n\nint rows\nindex i from 0 step 1\n";
constexpr const char *fill = "write 8 at u, 8*n*i + 8*range(0, n - 1, 1) must\n";
constexpr const char *result = "write 8 at v, 8*n*i + 8*range(0, n - 1, 1) must\n";

struct Kernel {
  const char *name, *reads;
  bool square;
};
constexpr Kernel kernels[] = {
    {"halo", "read 8 at u, 8*n*i + 8*n*range(-1, 1, 1) + 8*range(0, n - 1, 1)\n", false},
    {"transpose", "read 8 at u, 8*i + 8*n*range(0, n - 1, 1)\n", true},
    {"gather", "read 8 at u, 8*range(0, n*rows - 1, 1)\n", false},
};

void measure(const Kernel &kernel, int size) {
  const Int rows = rowsEach * size, columns = kernel.square ? rows : 256;
  Imagined store(8 * rows * columns);
  const std::array arguments{store.blocks[0].start, store.blocks[1].start, columns, rows};
  const auto plan = [&](const Footprint &footprint) {
    return planConstruct(footprint, arguments, {rows, 1, 1}, {size / 2, size}, store);
  };
  const Footprint filling = parseFootprint(std::string(head) + fill + result);
  for (const auto &[block, state] : plan(filling).changes) store.states[block.start] = state;

  const Footprint loop = parseFootprint(std::string(head) + kernel.reads + result);
  std::chrono::duration<double> best = std::chrono::hours(1), spent{};
  Plan planned;
  for (int tries = 0; tries < 100 && spent.count() < 0.2; ++tries) {
    const auto start = std::chrono::steady_clock::now();
    planned = plan(loop);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took);
    spent += took;
  }
  std::size_t runs = planned.before.weight() + planned.after.weight();
  for (const auto &[block, state] : planned.changes) runs += state.weight();
  Int bytes = 0;
  for (const auto &[peer, parts] : planned.before.sends)
    for (const auto &part : parts) bytes += part.region.bytes();
  std::printf("%s %d %.9f %zu %zu %ld\n", kernel.name, size, best.count(), runs,
              planned.before.receives.size(), bytes);
}

} // namespace

/// Prints the kernel, the ranks, the seconds, the runs of bytes in the plan and its states, the peers, and
/// the bytes sent.
int main() {
  for (const Kernel &kernel : kernels)
    for (int size = 16; size <= 65536; size *= 16) measure(kernel, size);
}
