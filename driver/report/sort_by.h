#ifndef DRIVER_REPORT_SORT_BY_H_
#define DRIVER_REPORT_SORT_BY_H_

#include <map>
#include <vector>

namespace vplan {

// Sorts by `key`, and keeps the order of equal items. std::stable_sort would, but in libstdc++ 12
// it draws a warning from clang.
template <typename T, typename Key>
void SortBy(std::vector<T>& items, Key key) {
  std::multimap<std::invoke_result_t<Key, const T&>, size_t> order;
  for (size_t i = 0; i < items.size(); ++i) order.emplace(key(items[i]), i);
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const auto& [value, index] : order) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

}  // namespace vplan

#endif  // DRIVER_REPORT_SORT_BY_H_
