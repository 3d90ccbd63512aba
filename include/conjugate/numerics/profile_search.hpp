/// \file
/// The highest point of an evidence along the size of its prior, with the rest of the prior at its
/// best for each size. The curve may have several peaks, and is nearly flat towards large sizes,
/// where heights cannot be told apart. So the search scans every size, and goes by the slope.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include <conjugate/core/compensated.hpp>
#include <conjugate/numerics/roots.hpp>

namespace conjugate::detail {

/// A sum of terms that may cancel.
template <std::floating_point Real>
class Slope {
 public:
  void add(Real term) noexcept {
    sum_ += term;
    absolute_ += magnitude(term);
  }

  [[nodiscard]] Real value() const noexcept { return sum_.value(); }

  /// 0 if rounding could have decided it.
  [[nodiscard]] int sign() const noexcept {
    if (magnitude(value()) <= 1024 * epsilon<Real> * absolute_) {
      return 0;
    }
    return value() > 0 ? 1 : -1;
  }

 private:
  Compensated<Real> sum_;
  Real absolute_ = 0;
};

/// Whether the best size is finite, tends to infinity, or tends to 0.
enum class Optimum : std::uint8_t { inside, pooled, apart };

template <std::floating_point Real>
struct BestSize {
  Real log_size;
  Optimum kind;
};

/// The log sizes between which the data has structure, and how finely to scan them.
template <std::floating_point Real>
struct SizeRange {
  Real lowest;
  Real highest;
  std::int64_t groups = 0;

  /// They go on to 1e11 times beyond each end, which stands for the limit. Many groups smooth the
  /// curve, and make each step dear.
  [[nodiscard]] std::vector<Real> nodes() const {
    const Real step = groups > 10'000 ? 2 : Real{0.5};
    const Real limit = std::log(Real{1e11});
    std::vector<Real> nodes{lowest - limit, lowest - 14, lowest - 7};
    for (int i = 0; nodes.back() < highest + 2; ++i) {
      nodes.push_back(lowest - 4 + step * static_cast<Real>(i));
    }
    nodes.insert(nodes.end(), {highest + 6, highest + 10, highest + 16, highest + limit});
    return nodes;
  }
};

/// The size of a prior that is as precise as all the data, and the part due to the largest group.
template <std::floating_point Real>
struct DataSize {
  Real total;
  Real largest;
};

/// A profile has `range()`, and `slope(u)` and `height(u)` at a log size u.
template <class Profile, std::floating_point Real = typename Profile::real_type>
BestSize<Real> best_size(Profile& profile) {
  const std::vector<Real> nodes = profile.range().nodes();
  const auto fall = [&](Real u) -> Real { return -profile.slope(u).value(); };
  std::vector<BestSize<Real>> peaks;
  int last_sign = 0;
  Real last_node = 0;
  for (const Real u : nodes) {
    const int sign = profile.slope(u).sign();
    if (sign < 0 && last_sign == 0) {
      peaks.push_back({nodes.front(), Optimum::apart});
    } else if (sign < 0 && last_sign > 0) {
      // The root is not wanted to its last digits, which rounding hides anyway.
      peaks.push_back({RootFinder<Real>{fall, 64}.between(last_node, u).place(), Optimum::inside});
    }
    if (sign != 0) {
      last_sign = sign;
      last_node = u;
    }
  }
  if (last_sign >= 0) {
    peaks.push_back({nodes.back(), Optimum::pooled});
  }
  BestSize<Real> best = peaks.back();
  peaks.pop_back();
  Real best_height = peaks.empty() ? 0 : profile.height(best.log_size).value();
  for (const BestSize<Real>& peak : peaks) {
    if (const Real height = profile.height(peak.log_size).value(); height > best_height) {
      best = peak;
      best_height = height;
    }
  }
  return best;
}

/// `best_size`, kept from the two limits, in which a prior claims more than any data can show. The
/// result is continuous in the place of the peak. A profile also has `data_size(u)`, an optional,
/// and `may_level_off`: whether a peak may be barely above the height at size 0.
template <class Profile, std::floating_point Real = typename Profile::real_type>
BestSize<Real> supported_size(Profile& profile) {
  BestSize<Real> best = best_size(profile);
  if (best.kind == Optimum::apart || (Profile::may_level_off && best.kind == Optimum::inside)) {
    // A fall of ½ in the log evidence is one standard error.
    const std::vector<Real> nodes = profile.range().nodes();
    const Compensated<Real> peak = profile.height(best.log_size);
    if (const Real fall = Real{0.5} - (peak - profile.height(nodes.front())).value(); fall > 0) {
      const auto excess = [&](Real u) -> Real { return (peak - profile.height(u)).value() - fall; };
      best = {RootFinder<Real>{excess, 64}.between(best.log_size, nodes.back()).place(),
              Optimum::apart};
    }
  }
  const std::optional<DataSize<Real>> data = profile.data_size(best.log_size);
  if (!data || (best.kind != Optimum::pooled && best.log_size <= std::log(data->total))) {
    return best;
  }
  // Towards the limit it leaves room for a group's own data, which its posterior adds again.
  const Real pooling =
      best.kind == Optimum::pooled ? 1 : -std::expm1(std::log(data->total) - best.log_size);
  return {std::log(data->total - pooling * std::min(data->largest, data->total / 2)),
          Optimum::pooled};
}

}  // namespace conjugate::detail
