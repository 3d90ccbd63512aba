/// \file
/// Maximises a profile marginal likelihood over the size (the concentration) of a prior, with the
/// other hyperparameters at their optimum for each size. The profile may be multimodal, and is
/// nearly flat at large sizes. So the search scans all sizes, and uses the sign of the derivative.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/support/double_double.hpp>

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
  DoubleDouble<Real> sum_;
  Real absolute_ = 0;
};

/// An interior maximum; the limit of complete pooling or of no pooling; or an average of two
/// maxima.
enum class Optimum : std::uint8_t { inside, pooled, apart, between };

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

  /// They go on to 1e11 times beyond each end, which stands for the limit. With many groups the
  /// profile is smoother and costs more, so the step is longer.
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

/// The maxima in increasing order of size, and the log size of the minimum after each but the last.
template <std::floating_point Real>
struct Peaks {
  std::vector<BestSize<Real>> places;
  std::vector<Real> valleys;
};

template <class Profile, std::floating_point Real = typename Profile::real_type>
Peaks<Real> find_peaks(Profile& profile) {
  const std::vector<Real> nodes = profile.range().nodes();
  Peaks<Real> peaks;
  int last_sign = 0;
  Real last_node = 0;
  for (const Real u : nodes) {
    const int sign = profile.slope(u).sign();
    if (sign < 0 && last_sign == 0) {
      peaks.places.push_back({nodes.front(), Optimum::apart});
    } else if (sign * last_sign < 0) {
      const auto rising = [&](Real v) -> Real {
        return static_cast<Real>(sign) * profile.slope(v).value();
      };
      // The root is not wanted to its last digits, which rounding hides anyway.
      const Real root = RootFinder<Real>{rising, 64}.between(last_node, u).place();
      if (sign < 0) {
        peaks.places.push_back({root, Optimum::inside});
      } else {
        peaks.valleys.push_back(root);
      }
    }
    if (sign != 0) {
      last_sign = sign;
      last_node = u;
    }
  }
  if (last_sign >= 0) {
    peaks.places.push_back({nodes.back(), Optimum::pooled});
  }
  return peaks;
}

/// A maximum, moved away from the two limits, at which the prior would be more precise than the
/// data can support. The result is continuous in the location of the maximum.
template <class Profile, std::floating_point Real>
BestSize<Real> supported(Profile& profile, BestSize<Real> peak) {
  if (peak.kind == Optimum::apart || (Profile::may_level_off && peak.kind == Optimum::inside)) {
    // A fall of ½ in the log evidence is one standard error.
    const std::vector<Real> nodes = profile.range().nodes();
    const DoubleDouble<Real> top = profile.height(peak.log_size);
    if (const Real fall = Real{0.5} - (top - profile.height(nodes.front())).value(); fall > 0) {
      const auto excess = [&](Real u) -> Real { return (top - profile.height(u)).value() - fall; };
      peak = {RootFinder<Real>{excess, 64}.between(peak.log_size, nodes.back()).place(),
              Optimum::apart};
    }
  }
  const std::optional<DataSize<Real>> data = profile.data_size(peak.log_size);
  if (!data || (peak.kind != Optimum::pooled && peak.log_size <= std::log(data->total))) {
    return peak;
  }
  // Towards the limit it leaves room for a group's own data, which its posterior adds again.
  const Real pooling =
      peak.kind == Optimum::pooled ? 1 : -std::expm1(std::log(data->total) - peak.log_size);
  return {std::log(data->total - pooling * std::min(data->largest, data->total / 2)),
          Optimum::pooled};
}

/// The global maximum. For continuity where another overtakes it, the two are averaged, with
/// weights equal to their heights above the minimum between them, or above the maximum less 1.
///
/// A profile has `range()`; `slope(u)`, `height(u)` and the optional `data_size(u)` at a log size
/// u; and `may_level_off`, which says whether a peak may be barely above the height at size 0.
template <class Profile, std::floating_point Real = typename Profile::real_type>
BestSize<Real> best_size(Profile& profile) {
  if constexpr (requires { profile.log_size_if_level(); }) {
    if (const std::optional<Real> log_size = profile.log_size_if_level()) {
      return {*log_size, Optimum::between};
    }
  }
  const Peaks<Real> peaks = find_peaks(profile);
  if (peaks.places.size() == 1) {
    return supported(profile, peaks.places[0]);
  }
  std::vector<std::pair<Real, std::size_t>> ranked;  // the height of each peak, and its index
  ranked.reserve(peaks.places.size());
  for (const BestSize<Real>& peak : peaks.places) {
    ranked.emplace_back(profile.height(peak.log_size).value(), ranked.size());
  }
  std::ranges::sort(ranked, std::greater{});
  const auto [top, first] = ranked[0];
  const auto [rival, second] = ranked[1];
  Real valley = rival;
  for (std::size_t i = std::min(first, second); i < std::max(first, second); ++i) {
    valley = std::min(valley, profile.height(peaks.valleys[i]).value());
  }
  const Real level = std::max(valley, top - 1);
  const BestSize<Real> best = supported(profile, peaks.places[first]);
  if (rival <= level) {
    return best;
  }
  const BestSize<Real> other = supported(profile, peaks.places[second]);
  const Real share = (rival - level) / ((rival - level) + (top - level));
  const bool pooled = best.kind == Optimum::pooled || other.kind == Optimum::pooled;
  return {std::lerp(best.log_size, other.log_size, share),
          pooled ? Optimum::pooled : Optimum::between};
}

}  // namespace conjugate::detail
