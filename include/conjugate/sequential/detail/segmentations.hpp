/// \file
/// Segmentations that share their beginnings. Each is known by the link of its last segment.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/restoring.hpp>

namespace conjugate::detail {

template <std::integral Time, std::unsigned_integral Index>
class Segmentations {
  struct Link {
    Time start;
    Index before;

    [[nodiscard]] Fields<Field<"start", Time>, Field<"before", Index>> fields() const {
      return {start, before};
    }
  };

 public:
  /// The segment that starts with the first observation.
  static constexpr Index root = 0;

  /// After this, one `add` and one `collect` cannot fail.
  void reserve_step() {
    make_room(links_, links_.size() + 1);
    make_room(places_, links_.size() + 1);
  }

  Index add(Time start, Index before) {
    links_.push_back({start, before});
    return links_.size() - 1;
  }

  /// Where each segment but the first starts.
  [[nodiscard]] std::vector<Time> changes(Index last) const {
    std::vector<Time> starts;
    for (; last != root; last = links_[last].before) {
      starts.push_back(links_[last].start);
    }
    std::ranges::reverse(starts);
    return starts;
  }

  /// Once the tree has doubled, it drops the links that no live one leads to, and renumbers those.
  void collect(std::vector<Index>& live) {
    if (links_.size() < 2 * kept_ + 1024) {
      return;
    }
    places_.assign(links_.size(), root);
    for (Index link : live) {
      for (; link != root && places_[link] == root; link = links_[link].before) {
        places_[link] = link;
      }
    }
    kept_ = 1;
    for (Index link = 1; link < links_.size(); ++link) {
      if (places_[link] != root) {
        links_[kept_] = {links_[link].start, places_[links_[link].before]};
        places_[link] = kept_++;
      }
    }
    links_.resize(kept_);
    for (Index& link : live) {
      link = places_[link];
    }
    places_.clear();
  }

  [[nodiscard]] std::size_t size() const noexcept { return links_.size(); }

  [[nodiscard]] Fields<Field<"links", std::vector<Link>>> fields() const { return {links_}; }

  static Segmentations from_fields(std::vector<Link> links) {
    require_saved(!links.empty(), "links", "not be empty");
    for (Index link = 1; link < links.size(); ++link) {
      require_saved(
          links[link].before < link && links[links[link].before].start < links[link].start, "links",
          "each lead to an earlier one");
    }
    require_saved(links[root].start == 0 && links[root].before == root, "links", "start at 0");
    Segmentations tree;
    tree.links_ = std::move(links);
    return tree;
  }

 private:
  std::vector<Link> links_{{0, root}};
  Index kept_ = 1;
  std::vector<Index> places_;  // scratch for `collect`
};

}  // namespace conjugate::detail
