#include "models/AlgorithmTable.h"

#include "models/NameList.h"

namespace hpdlc {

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

std::optional<std::size_t> inputsOfAlgorithm(llvm::StringRef name) {
  static constexpr std::pair<llvm::StringRef, std::size_t> algorithms[] = {
      {"search search_n mismatch equal lexicographical_compare includes find_end find_first_of "
       "is_permutation is_sorted_until is_partitioned partition_point is_heap is_heap_until "
       "transform_reduce inner_product",
       SIZE_MAX},
      {"merge set_union set_intersection set_difference set_symmetric_difference", 4},
      {"copy_backward move_backward partial_sort_copy partition_copy sample transform_inclusive_scan"
       " transform_exclusive_scan uninitialized_copy uninitialized_move",
       2},
      {"uninitialized_fill uninitialized_fill_n shift_left shift_right", 0},
  };
  for (const auto &[names, inputs] : algorithms)
    if (listed(names, name)) return inputs;
  for (std::size_t iterators = 1; iterators <= 4; iterators++)
    if (const auto roles = findAlgorithm(name, iterators); !roles.empty())
      return roles[0] == IteratorRole::Input
                 ? llvm::count_if(roles, [](IteratorRole role) { return role != IteratorRole::Output; })
                 : 0;
  return std::nullopt;
}

} // namespace hpdlc
