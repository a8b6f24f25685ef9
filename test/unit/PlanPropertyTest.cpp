// Random sequences of layouts, loops and plain code, played on every rank and on a plain array.
#include "PlayedJob.h"

#include <random>

namespace hpdl::test {
namespace {

using std::to_string;

constexpr int arrayCount = 3;
const std::string pointers = "pointer a0\npointer a1\npointer a2\n";

/// A subscript below `n`, as a footprint gives it and as the code computes it.
struct Subscript {
  std::string text;
  std::function<Int(Int)> of;
};

class RandomProgram {
public:
  explicit RandomProgram(unsigned seed)
      : random_(seed), job_(pickOf({2, 3, 4, 6, 7, 12})), rows_(pick(2, 26)), columns_(pick(2, 14)) {
    for (int k = 0; k < arrayCount; ++k) {
      const bool onStack = pick(0, 2) == 0;
      job_.allocate(rows_ * columns_, onStack ? Storage::Stack : Storage::Heap);
      serial_.allocate(rows_ * columns_, Storage::Heap, onStack ? unset : 0);
    }
  }

  void run() {
    for (int step = 0; step < 14 && !testing::Test::HasFailure(); ++step) {
      const int target = static_cast<int>(pick(0, arrayCount - 1));
      switch (pick(0, 9)) {
      case 0:
      case 1: decompose(target); break;
      case 2: plain(target, pick(0, rows_ * columns_ - 1), pick(1, 30)); break;
      case 3: histogram(target); break;
      case 4:
      case 5: copies(); break;
      default: loop(target);
      }
    }
    for (int k = 0; k < arrayCount; ++k) plain(k, 0, rows_ * columns_);
  }

private:
  /// In the serial run, an element that was never written.
  static constexpr Int unset = -1;

  Int pick(Int low, Int high) { return low + static_cast<Int>(random_() % (high - low + 1)); }
  int pickOf(std::initializer_list<int> choices) { return choices.begin()[random_() % choices.size()]; }

  void play(const std::string &text, Counts counts = {1, 1, 1}, const PlayedJob::Body &body = {}) {
    log_ += text + "--\n";
    EXPECT_EQ(job_.run(text, PlayedJob::firstArrays(arrayCount), counts, body), "");
    EXPECT_FALSE(testing::Test::HasFailure()) << log_;
    for (Int t = 0; t < counts[0] && body; ++t)
      for (Int u = 0; u < counts[1]; ++u) body(serial_, t, u);
  }

  std::string format() {
    const std::array<std::string, 5> formats{"block", "block", "whole", "whole",
                                             "cyclic " + to_string(pick(1, 3))};
    return formats[pick(0, 4)];
  }

  void decompose(int array) {
    const Int skipped = pick(0, 3) == 0 ? pick(0, rows_ - 1) : 0;
    const std::string outer = format(), inner = format();
    play("decompose 1 f\n" + pointers + "spread at a" + to_string(array) + ", " +
         to_string(8 * columns_ * skipped) + "\naxis ?, " + to_string(8 * columns_) + " " + outer +
         "\naxis " + to_string(columns_) + ", 8 " + inner + "\n");
  }

  void plain(int array, Int first, Int length) {
    play("plain 1 f\n" + pointers + "write 8 at a" + to_string(array) + ", 8*range(" + to_string(first) +
         ", " + to_string(first + length - 1) + ", 1)\n");
    for (Int k = first; k < std::min(first + length, rows_ * columns_); ++k)
      for (PlayedRank &rank : job_.ranks)
        ASSERT_TRUE(serial_[array][k] == unset || rank[array][k] == serial_[array][k])
            << array << ' ' << k << '\n'
            << log_;
    serial_[array][first] = 5;
    for (PlayedRank &rank : job_.ranks) rank[array][first] = 5;
  }

  /// Plain code that copies a few strips or fills them, with their elements interleaved, and looks at one.
  void copies() {
    struct Strip {
      Int from, to, source, target, stride;
    };
    const Int size = rows_ * columns_, count = pick(1, rows_), looked = pick(0, size - 1);
    const bool looks = pick(0, 2) == 0;
    std::vector<Strip> strips(pick(1, 4));
    std::string text =
        "plain 1 f\n" + pointers + (looks ? "read 8 at a0, " + to_string(8 * looked) + "\n" : "");
    for (Strip &strip : strips) {
      const Int stride = pick(0, 1) == 0 ? 1 : columns_, last = size - 1 - stride * (count - 1);
      strip = {pick(-1, arrayCount - 1), pick(0, arrayCount - 1), pick(0, last), pick(0, last), stride};
      const auto place = [&](Int array, Int first) {
        return " 8 at a" + to_string(array) + ", " + to_string(8 * first) + " + " + to_string(8 * stride) +
               "*range(0, " + to_string(count - 1) + ", 1) must";
      };
      if (strip.from >= 0) text += "read" + place(strip.from, strip.source) + " copied\n";
      text += "write" + place(strip.to, strip.target) + "\n";
      for (Int k = 0; k < count && strip.from >= 0; ++k)
        if (serial_[strip.from][strip.source + k * stride] == unset) return;
    }
    play(text);
    for (Int k = 0; k < count; ++k)
      for (const auto &[from, to, source, target, stride] : strips) {
        const auto copy = [&](PlayedRank &rank) {
          rank[to][target + k * stride] = from < 0 ? k % 7 : rank[from][source + k * stride];
        };
        copy(serial_);
        std::ranges::for_each(job_.ranks, copy);
        for (PlayedRank &rank : job_.ranks)
          ASSERT_TRUE(!looks || serial_[0][looked] == unset || rank[0][looked] == serial_[0][looked]) << log_;
      }
  }

  /// With `distinct`, no two indices below `n` give the same value.
  Subscript subscript(const std::string &index, Int n, bool distinct) {
    const Int c = pick(1, 3);
    const std::string size = to_string(n), last = to_string(n - 1), offset = to_string(c);
    switch (pick(0, distinct ? 5 : 9)) {
    case 0: return {last + " - " + index, [=](Int i) { return n - 1 - i; }};
    case 1: return {"mod(" + index + " + " + offset + ", " + size + ")", [=](Int i) { return (i + c) % n; }};
    case 2:
      return {"select(eq(" + index + ", 0), " + last + ", " + index + " - 1)",
              [=](Int i) { return i == 0 ? n - 1 : i - 1; }};
    case 3: return {pick(0, 1) == 0 ? "?" : "umod(?, " + size + ")", [=](Int i) { return (n - i + c) % n; }};
    case 6: return {"max(" + index + " - " + offset + ", 0)", [=](Int i) { return std::max<Int>(i - c, 0); }};
    case 7: return {"div(" + index + " + 1, 2)", [](Int i) { return (i + 1) / 2; }};
    case 8: return {"1", [](Int) { return 1; }};
    default: return {index, [](Int i) { return i; }};
    }
  }

  std::string scheduleLine() {
    const std::array<std::string, 2> lines{"schedule static\n",
                                           "schedule cyclic " + to_string(pick(1, 4)) + "\n"};
    return pick(0, 3) == 0 ? lines[pick(0, 1)] : "";
  }

  std::string offsetOf(const Subscript &row, const Subscript &column) const {
    return "8*(" + to_string(columns_) + "*(" + row.text + ") + (" + column.text + "))";
  }

  void loop(int target) {
    const int source = static_cast<int>((target + pick(1, 2)) % arrayCount);
    const bool byColumns = pick(0, 2) == 0, collapsed = pick(0, 3) == 0, conditional = pick(0, 1) == 0,
               down = pick(0, 3) == 0;
    const Int outer = byColumns ? columns_ : rows_, inner = byColumns ? rows_ : columns_;
    const Int low = pick(0, 1), stride = pickOf({1, 1, 1, 2, 3}), count = (outer - 1 - low) / stride + 1;
    const Int from = down ? outer - 1 : low, step = down ? -stride : stride, firstInner = pick(0, 1);
    const std::string row = byColumns ? "j" : "i", column = byColumns ? "i" : "j";
    const Subscript toRow = subscript(row, rows_, true), toColumn = subscript(column, columns_, true);
    const Subscript fromRow = subscript(row, rows_, false), fromColumn = subscript(column, columns_, false);

    std::string text = "independent 1 f\n" + pointers + "index i from " + to_string(from) + " step " +
                       to_string(step) + "\n";
    text += collapsed ? "index j from " + to_string(firstInner) + " step 1\n"
                      : "let j = range(" + to_string(firstInner) + ", " + to_string(inner - 1) + ", 1)\n";
    text += scheduleLine() + "read 8 at a" + to_string(source) + ", " + offsetOf(fromRow, fromColumn) + "\n";
    text += "write 8 at a" + to_string(target) + ", " + offsetOf(toRow, toColumn) +
            (conditional ? "\n" : " must\n");

    // Small values often equal what a rank already has there.
    const std::vector<Int> sources = serial_.arrays[source];
    play(text, {count, collapsed ? inner - firstInner : 1, 1}, [&](PlayedRank &rank, Int t, Int u) {
      for (Int j = firstInner + u; j < (collapsed ? firstInner + u + 1 : inner); ++j) {
        const Int i = from + step * t, r = byColumns ? j : i, c = byColumns ? i : j;
        const Int at = fromRow.of(r) * columns_ + fromColumn.of(c);
        const Int value = sources[at] == unset ? 1 : rank[source][at];
        ASSERT_TRUE(sources[at] == unset || value == sources[at]) << "element " << at << '\n' << log_;
        if (!conditional || (value + r + c) % 3 != 0)
          rank[target][toRow.of(r) * columns_ + toColumn.of(c)] = (3 * value + r + 2 * c) % 11;
      }
    });
  }

  void histogram(int target) {
    const Subscript row = subscript("i", rows_, false);
    const Subscript column{"range(0, " + to_string(columns_ - 1) + ", 1)", {}};
    const std::vector<Int> before = serial_.arrays[target];
    play("independent 1 f\n" + pointers + "index i from 0 step 1\n" + scheduleLine() + "update sum i64 at a" +
             to_string(target) + ", " + offsetOf(row, column) + "\n",
         {rows_, 1, 1}, [&](PlayedRank &rank, Int i, Int) {
           if (const Int at = row.of(i) * columns_ + i / 5 % columns_; before[at] != unset)
             rank[target][at] += i + 1;
         });
  }

  std::mt19937 random_;
  PlayedJob job_;
  PlayedRank serial_;
  Int rows_, columns_;
  std::string log_;
};

TEST(RandomPlans, RandomProgramsMatchAPlainArray) {
  for (unsigned seed = 0; seed < 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + to_string(seed));
    RandomProgram(seed).run();
  }
}

} // namespace
} // namespace hpdl::test
