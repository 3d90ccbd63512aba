/// \file
/// Viterbi's back pointers. The most probable segmentation with a change at t is the same up to t,
/// whatever follows. So a segmentation is known by its last change, and beginnings are shared.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/restoring.hpp>

namespace conjugate::detail {

template <std::integral Time>
class Segmentations {
 public:
  struct Change {
    Time at;
    Time previous;  // 0 if this change is the first

    [[nodiscard]] Fields<Field<"at", Time>, Field<"previous", Time>> fields() const {
      return {at, previous};
    }
  };

  Segmentations() = default;

  /// Of saved changes, it keeps those that lead to the runs.
  Segmentations(std::vector<Change> changes, const std::vector<Time>& starts)
      : changes_{std::move(changes)} {
    for (std::size_t i = 0; i < changes_.size(); ++i) {
      require_saved(changes_[i].at > std::max(changes_[i].previous, i > 0 ? changes_[i - 1].at : 0),
                    "changes", "rise, and each follow its previous one");
    }
    changes_ = leading_to(starts);
  }

  /// After this, one `add` cannot fail. Once the list has doubled, only the runs' changes stay.
  void reserve_step(const std::vector<Time>& starts) {
    if (changes_.size() >= 2 * kept_ + 1024) {
      changes_ = leading_to(starts);
      kept_ = changes_.size();
    }
    make_room(changes_, changes_.size() + 1);
  }

  void add(Change change) { changes_.push_back(change); }

  /// The changes of the segmentation whose last segment has this start.
  [[nodiscard]] std::vector<Time> ending_at(Time start) const {
    std::vector<Time> changes;
    for (; start != 0; start = changes_[place_of(start)].previous) {
      changes.push_back(start);
    }
    std::ranges::reverse(changes);
    return changes;
  }

  /// The changes of several segmentations, each once.
  [[nodiscard]] std::vector<Change> leading_to(const std::vector<Time>& starts) const {
    std::vector<Change> kept(changes_.size());
    for (Time start : starts) {
      while (start != 0) {
        const std::size_t i = place_of(start);
        start = std::exchange(kept[i], changes_[i]).at == 0 ? changes_[i].previous : 0;
      }
    }
    std::erase_if(kept, [](Change change) -> bool { return change.at == 0; });
    return kept;
  }

 private:
  [[nodiscard]] std::size_t place_of(Time at) const {
    const auto found = std::ranges::lower_bound(changes_, at, {}, &Change::at);
    require_saved(found != changes_.end() && found->at == at, "changes",
                  "lead from each run back to 0");
    return static_cast<std::size_t>(found - changes_.begin());
  }

  std::vector<Change> changes_;  // in the order of time
  std::size_t kept_ = 0;
};

}  // namespace conjugate::detail
