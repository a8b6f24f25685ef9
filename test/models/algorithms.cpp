// RUN: %calls %s %t
// FLAGS: -std=c++20
#include <algorithm>
#include <execution>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "arrays.h"

using namespace std;

static void spread() { spread_arrays(); }
static Hash checksum() { return hash_arrays(); }

#define ALL(row) row, row + N
#define BACK(row) reverse_iterator(row + N), reverse_iterator(row + 0)
#define HALF(row) row, row + N / 2

static bool small(double value) { return value < 20; }
static bool positive(double value) { return value > 0; }
static double twice(double value) { return 2 * value; }
static double seven() { return 7; }
static bool lighter(int a, int b) { return a != b && e[0][a] < e[0][b]; }
static double weighted(const vector<double> &values) {
  double sum = 0;
  for (size_t c = 0; c < values.size(); c++) sum += (c + 1) * values[c];
  return sum;
}

struct Base { double first; };
struct Derived : Base { double second; };
struct Pair { int key, other; };
struct Partial {
  double assigned, kept;
  void operator=(double value) { assigned = value; }
};
struct Keeper {
  const double *kept;
  void operator()(double) {}
};
struct Sink {
  using iterator_category = output_iterator_tag;
  using value_type = void;
  using difference_type = long;
  using pointer = void;
  using reference = void;
  double sum = 0;
  Sink &operator*() { return *this; }
  Sink &operator++() { return *this; }
  void operator=(double value) { sum += value; }
};

#ifdef CALLS
! peek((long)E)

// One range that is read.
`accumulate|reduce`(`ALL(E)|BACK(E)`, 0.0)
reduce(`ALL(E)|execution::seq, ALL(E)`)
`all_of|any_of|none_of|count_if|is_partitioned`(ALL(E), `small|positive`)
count(ALL(E), U[40])
`find|lower_bound|upper_bound`(ALL(O), 30.0) - O
*find(`ALL(D)|BACK(D)`, number(i + 3, 40)) = 99;
`find_if|find_if_not|partition_point`(ALL(O), small) - O
*`min_element|max_element|adjacent_find|is_sorted_until|is_heap_until`(ALL(D)) = 99;
*minmax_element(ALL(D)).second = 99;
equal_range(ALL(O), 30.0).second - O
binary_search(ALL(O), 30.0)
`is_sorted|is_heap`(`ALL(O)|BACK(O)`)
search_n(ALL(O), 2, 30.0) - O

// Two.
`inner_product|transform_reduce`(ALL(E), `O|reverse_iterator(O + N)`, 0.0)
transform_reduce(ALL(E), 0.0, plus(), twice)
`equal|is_permutation`(ALL(E), `U|ALL(U)`)
mismatch(ALL(E), `U|ALL(U)`).second - U
`search|find_end|find_first_of`(ALL(E), U + 40, U + 44) - E
search(ALL(E), default_searcher(U + 40, U + 44)) - E
lexicographical_compare(HALF(E), ALL(U))
includes(ALL(O), O + 40, O + 50)

// In place.
`fill|iota|uninitialized_fill`(`ALL(D)|D + 5, D + 50|BACK(D)`, 3.0);
fill(execution::seq, HALF(D), E[0]);
fill((Partial *)D, (Partial *)D + N / 2, 3.0);
*`fill_n|uninitialized_fill_n`(D + 5, 50, E[0]) = 99;
fill_n(execution::seq, D, 50, 3.0);
generate(HALF(D), seven);
generate_n(D, 50, [&] { return E[0]; });
for_each(ALL(D), [&](double &value) { value += E[0]; });
for_each_n(D, 50, [](auto &value) { value *= 2; });
`sort|stable_sort|reverse|make_heap|push_heap|pop_heap|sort_heap|next_permutation|prev_permutation`(ALL(D));
sort(`BACK(D)|ALL(D), greater()|execution::seq, ALL(D)`);
minstd_rand engine(i + 1); shuffle(ALL(D), engine);
replace(ALL(D), number(i + 3, 40), E[0]);
replace_if(ALL(D), small, E[0]);
std::remove(ALL(D), number(i + 3, 40)) - D
`remove_if|partition|stable_partition`(ALL(D), small) - D
unique(ALL(D)) - D
`rotate|nth_element|partial_sort|inplace_merge`(D, D + 40, D + N);
`shift_left|shift_right`(ALL(D), 5) - D
swap_ranges(D, D + 40, D + 50) - D

// From one range to another.
*`copy|std::move|reverse_copy|partial_sum|inclusive_scan|adjacent_difference|uninitialized_copy|uninitialized_move`(HALF(E), D) = 99;
copy(`BACK(E), D|ALL(E), reverse_iterator(D + N)|execution::seq, ALL(E), D|move_iterator(E + 0), move_iterator(E + N), D`);
*`copy_backward|move_backward`(HALF(E), D + 60) = 99;
*copy_n(E, 50, D) = 99;
exclusive_scan(ALL(E), D, 1.0);
transform_inclusive_scan(ALL(E), D, plus(), twice);
transform_exclusive_scan(ALL(E), D, 1.0, plus(), twice);
`copy_if|remove_copy_if`(ALL(E), D, small) - D
remove_copy(ALL(O), D, 30.0) - D
replace_copy(ALL(O), D, 30.0, E[0]);
replace_copy_if(ALL(E), D, small, O[0]);
unique_copy(ALL(O), D) - D
rotate_copy(E, E + 40, E + N, D);
transform(`HALF(E), D, twice|ALL(D), D, twice|ALL(E), O, D, plus()|ALL(D), E, D, minus()`);
*`merge|set_union|set_intersection|set_difference|set_symmetric_difference`(O, O + 40, O + 30, O + 70, D) = 99;
partial_sort_copy(ALL(E), HALF(D)) - D
~ *partition_copy(E, E + 40, D, D + 50, small).second = 99;
minstd_rand engine(i + 1); sample(ALL(E), D, 20, engine) - D
vector<double> own; `copy(ALL(E)|merge(ALL(O), ALL(O)`, back_inserter(own)); weighted(own)
transform(ALL(E), O, Sink(), plus()).sum

// What the functions that they call back are given.
transform(ALL(L), D, [&](int c) { return E[c]; });
*`min_element|max_element`(ALL(L), lighter)
lower_bound(ALL(L), 90, lighter) - L
sort(ALL(K), lighter);
accumulate(ALL(L), 90, [&](int last, int c) { return (int)E[last] + c; })
partial_sum(ALL(L), K, [&](int last, int c) { return (int)E[last] + c; });
for_each((Derived *)D, (Derived *)D + N / 2, [](Base &base) { base.first = 99; });
for_each(ALL(E), Keeper{O}).kept[0]
accumulate(ALL(E), Keeper{O}, [](Keeper keeper, double) { return keeper; }).kept[0]
~ Keeper keeper{O}; for_each(ALL(E), ref(keeper));
vector<Keeper> keepers(1); keepers[0].kept = new double(5); Keeper key{E}; binary_search(keepers.begin(), keepers.end(), key, [](const Keeper &a, const Keeper &b) { return *a.kept * *b.kept < 0; })

// The algorithms of std::ranges.
ranges::`count_if|all_of`(`E|ALL(E)|span(E)|span(E + 3, 70)`, positive)
ranges::`max|min`(E)
*ranges::`max_element|min_element`(`D|span(D + 3, 70)`) = 99;
ranges::`sort|reverse|unique`(`D|span(D + 3, 70)`);
ranges::fill(`D|ALL(D)|span(D + 3, 70)`, E[0]);
ranges::rotate(D, D + 40);
ranges::for_each(D, [](double &value) { value++; });
~ *ranges::`copy|reverse_copy`(span(E, 50), D).out = 99;
ranges::`copy_n(E, 50, D)|fill_n(D, 50, 3.0)|copy_if(E, D, small)|transform(E, D, twice)`;
~ ranges::`transform(E, O, D, plus())|merge(span(O, 40), span(O + 30, 40), D)|swap_ranges(span(D, 40), span(D + 50, 40))`;
~ ranges::equal(E, U)
ranges::count_if(L, [&](int c) { return E[c] > 20; }, [](int c) { return c + 40; })
ranges::sort(span((Pair *)K, N / 2), lighter, &Pair::key);
ranges::sort(K, {}, [&](int c) { return E[c]; });
~ ranges::for_each(span((Pair *)K, N / 2), [](int &key) { key++; }, &Pair::key);
#endif
