#include "models/AlgorithmTable.h"

#include <llvm/ADT/StringExtras.h>

namespace hpdlc {

bool listed(llvm::StringRef names, llvm::StringRef name) {
  return llvm::is_contained(llvm::split(names, ' '), name);
}

llvm::ArrayRef<IteratorRole> findAlgorithm(llvm::StringRef name, std::size_t iterators) {
  using enum IteratorRole;
  static const std::vector<std::pair<llvm::StringRef, std::vector<IteratorRole>>> algorithms = {
      {"accumulate reduce all_of any_of none_of count count_if find find_if find_if_not min_element "
       "max_element minmax_element lower_bound upper_bound equal_range binary_search is_sorted "
       "adjacent_find",
       {Input, End}},
      {"inner_product transform_reduce equal", {Input, End, SecondInput}},
      {"fill iota generate for_each sort stable_sort reverse shuffle replace replace_if remove remove_if"
       " unique partition stable_partition make_heap push_heap pop_heap sort_heap next_permutation "
       "prev_permutation",
       {InPlace, End}},
      {"rotate nth_element partial_sort inplace_merge", {InPlace, Middle, End}},
      {"copy copy_if move reverse_copy partial_sum inclusive_scan exclusive_scan adjacent_difference "
       "transform remove_copy remove_copy_if replace_copy replace_copy_if unique_copy",
       {Input, End, Output}},
      {"transform", {Input, End, SecondInput, Output}},
      {"swap_ranges", {InPlace, End, Output}},
      {"rotate_copy", {Input, Middle, End, Output}},
      {"fill_n generate_n for_each_n", {InPlace}},
      {"copy_n", {Input, Output}},
  };
  for (const auto &[names, roles] : algorithms)
    if (roles.size() == iterators && listed(names, name)) return roles;
  return {};
}

std::size_t inputsOfAlgorithm(llvm::StringRef name) {
  if (listed("search search_n mismatch equal lexicographical_compare includes find_end find_first_of "
             "is_permutation is_sorted_until is_partitioned partition_point is_heap merge set_union "
             "set_intersection set_difference set_symmetric_difference",
             name))
    return 4;
  return listed("copy_backward partial_sort_copy partition_copy sample", name) ? 2 : 0;
}

} // namespace hpdlc
