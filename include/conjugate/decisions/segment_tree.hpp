/// \file
/// Segmentations that share their beginnings. Each is known by the link of its last segment.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace conjugate::detail {

class SegmentTree {
 public:
  /// The segment that starts with the first observation.
  static constexpr std::size_t root = 0;

  std::size_t add(std::int64_t start, std::size_t before) {
    links_.push_back({start, before});
    return links_.size() - 1;
  }

  /// Where each segment but the first starts.
  [[nodiscard]] std::vector<std::int64_t> changes(std::size_t last) const {
    std::vector<std::int64_t> starts;
    for (; last != root; last = links_[last].before) {
      starts.push_back(links_[last].start);
    }
    std::ranges::reverse(starts);
    return starts;
  }

  /// Once the tree has doubled, it drops the links that no live one leads to, and renumbers those.
  void collect(std::vector<std::size_t>& live) {
    if (links_.size() < 2 * kept_ + 1024) {
      return;
    }
    std::vector<std::size_t> places(links_.size(), root);
    for (std::size_t link : live) {
      for (; link != root && places[link] == root; link = links_[link].before) {
        places[link] = link;
      }
    }
    kept_ = 1;
    for (std::size_t link = 1; link < links_.size(); ++link) {
      if (places[link] != root) {
        links_[kept_] = {links_[link].start, places[links_[link].before]};
        places[link] = kept_++;
      }
    }
    links_.resize(kept_);
    for (std::size_t& link : live) {
      link = places[link];
    }
  }

 private:
  struct Link {
    std::int64_t start;
    std::size_t before;
  };

  std::vector<Link> links_{{0, root}};
  std::size_t kept_ = 1;
};

}  // namespace conjugate::detail
