/// \file
/// Maximum likelihood for a mixture of Normals, Gammas or Betas, on weighted points of the line,
/// the log scale or the logit scale. EM crawls where components overlap, as these do, so it uses
/// Fisher scoring, damped as by Levenberg and Marquardt. Each new component splits an old one.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/estimation/detail/hierarchical_model.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class MixtureFit {
 public:
  /// Its log weight, the coordinate of its mean, and its log precision, shape or concentration.
  using Component = std::array<Real, 3>;

  /// There are two points or more, in order. It starts with one component.
  MixtureFit(Link link, std::vector<WeightedPoint<Real>> points)
      : link_{link}, points_{std::move(points)} {
    components_ = {matched(points_, 0)};
    maximize(components_, 200);
  }

  [[nodiscard]] const std::vector<Component>& components() const noexcept { return components_; }

  /// Tries each component split by place and by width, a fresh start from clusters, and a new
  /// component on a peak. It goes on with the best.
  void add_component() {
    std::vector<Component> best;
    Real highest = 0;
    const auto attempt = [&](std::vector<Component> trial) -> void {
      const Real height = trial.empty() ? highest : maximize(trial, trial.size() > 6 ? 4 : 12);
      if (best.empty() || height > highest) {
        highest = height;
        best = std::move(trial);
      }
    };
    for (std::size_t i = 0; i < 2 * components_.size(); ++i) {
      std::vector<Component> trial = components_;
      const auto [log_weight, u, v] = trial[i / 2];
      const Real shift = i % 2 == 0 ? Real{0.7} * std::min(width_of(trial[i / 2]), Real{3}) : 0;
      const Real half = log_weight - std::log(Real{2});
      trial[i / 2] = {half, u - shift, v + Real{0.6}};
      trial.push_back({half, u + shift, v + (i % 2 == 0 ? Real{0.6} : Real{-0.6})});
      attempt(std::move(trial));
    }
    attempt(clusters(best.size()));
    attempt(with_missed_peak());
    if (maximize(best, best.size() > 6 ? 100 : 300) <
        log_likelihood(components_, nullptr)) {  // equal halves are no worse
      best = components_;
      best[0][0] -= std::log(Real{2});
      best.push_back(best[0]);
    }
    components_ = std::move(best);
  }

 private:
  /// The gradient, and the sum of the outer products of the scores, by rows.
  struct Scores {
    std::vector<Real> gradient;
    std::vector<Real> information;
  };

  [[nodiscard]] Real width_of(const Component& c) const noexcept {
    return population_width(link_, c[1], link_ == Link::identity ? -c[2] / 2 : c[2]);
  }

  /// The component with the weight, the mean and about the width of a run of points.
  [[nodiscard]] Component matched(std::span<const WeightedPoint<Real>> run, Real least) const {
    const LinkScale<Real> scale{link_};
    Real total = 0;
    Real mean = 0;
    Real mirrored = 0;  // which keeps the digits of a mean near 1
    for (const auto [x, weight] : run) {
      total += weight;
      mean += weight * scale.offset(x);
      mirrored += link_ == Link::logit ? weight * scale.offset(-x) : 0;
    }
    const Real u = link_ == Link::logit && mirrored < mean ? -scale.coordinate(mirrored / total)
                                                           : scale.coordinate(mean / total);
    Real variance = 0;
    for (const auto [x, weight] : run) {
      variance += weight / total * (x - u) * (x - u);
    }
    const Real width = std::max(std::sqrt(variance), least);
    return {std::log(total), u, 2 * log_ratio(population_width(link_, u, Real{0}), width)};
  }

  /// Components for the runs between the widest gaps, or none if those make too few. A split would
  /// take too many steps to reach a cluster that is far away for its width.
  [[nodiscard]] std::vector<Component> clusters(std::size_t count) const {
    if (count > points_.size()) {
      return {};
    }
    std::vector<std::size_t> ends(points_.size() - 1);
    std::iota(ends.begin(), ends.end(), std::size_t{1});
    std::ranges::sort(ends, {}, [this](std::size_t i) -> std::pair<Real, std::size_t> {
      return {points_[i - 1].place - points_[i].place, i};
    });
    ends.resize(count - 1);
    ends.push_back(points_.size());
    std::ranges::sort(ends);
    std::vector<Component> components;
    std::size_t first = 0;
    for (const std::size_t end : ends) {
      const auto run = std::span(points_).subspan(first, end - first);
      const Component own = matched(run, least_width(run[run.size() / 2].place));
      if (!is_finite(own[2]) || own[2] > 600) {
        return {};
      }
      components.push_back(own);
      first = end;
    }
    return components;
  }

  /// The components, and one more for the run of points whose mass m most exceeds the mass e that
  /// they give it, by the deviance m log(m/e) − (m − e). No split finds a narrow peak on a slope.
  [[nodiscard]] std::vector<Component> with_missed_peak() const {
    const std::size_t count = points_.size();
    std::vector<Component> terms;
    for (const Component& c : components_) {
      evaluate(c, 0, terms);
    }
    std::vector<Real> densities(count);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      densities[i % count] += std::exp(terms[i][0]);
    }
    std::vector<Component> components;
    Real greatest = 0;
    for (std::size_t first = 0; first < count; ++first) {
      Real mass = 0;
      Real fitted = 0;
      for (std::size_t i = first + 1; i < count; ++i) {
        mass += (points_[i - 1].weight + points_[i].weight) / 2;
        fitted += (densities[i - 1] + densities[i]) / 2 * (points_[i].place - points_[i - 1].place);
        const Real excess = mass - fitted;
        const Real gain = excess > 0 ? mass * std::log(mass / (fitted + 1e-9 * mass)) - excess : 0;
        if (gain > greatest && i > first + 1) {
          greatest = gain;
          components = components_;
          components.push_back(matched(std::span(points_).subspan(first, i + 1 - first), 0));
          components.back()[0] = std::log(excess);
        }
      }
    }
    return components;
  }

  /// The log density of the coordinate at u.
  [[nodiscard]] Real log_peak(Real u, Real v) const {
    if (link_ == Link::logit) {
      return LogitBetaDistribution<Real>{std::exp(v - softplus(-u)), std::exp(v - softplus(u))}
          .log_peak();
    }
    return link_ == Link::log ? -log_gamma_remainder(std::exp(v)) : (v - log_two_pi<Real>) / 2;
  }

  /// For each point, the log density of a component with its weight, and its derivatives in u and
  /// v.
  void evaluate(const Component& c, Real log_total, std::vector<Component>& out) const {
    const auto [log_weight, u, v] = c;
    constexpr Real step = 1e-5;
    const Real peak = log_weight - log_total + log_peak(u, v);
    const Real by_u = (log_peak(u + step, v) - log_peak(u - step, v)) / (2 * step);
    const Real by_v = (log_peak(u, v + step) - log_peak(u, v - step)) / (2 * step);
    const Real size = std::exp(v);
    const Real sign = u > 0 ? -1 : 1;
    const Real share = std::exp(-softplus(magnitude(u)));
    for (const WeightedPoint<Real>& point : points_) {
      const Real gap = point.place - u;
      Real drop = gap * gap / 2;
      Real pull = gap;
      if (link_ == Link::log) {
        pull = std::expm1(std::min(gap, Real{300}));
        drop = pull - std::min(gap, Real{300});
      } else if (link_ == Link::logit) {
        pull = share * (1 - share) * gap;
        drop = logit_drop(share, sign * gap);
      }
      out.push_back({peak - size * drop, by_u + size * pull, by_v - size * drop});
    }
  }

  Real log_likelihood(const std::vector<Component>& components, Scores* scores) const {
    LogSum<Real> weights;
    for (const Component& c : components) {
      weights.add(c[0]);
    }
    std::vector<Component> terms;
    std::vector<Real> shares;
    for (const Component& c : components) {
      evaluate(c, weights.value(), terms);
      shares.push_back(std::exp(weights.log_share(c[0])));
    }
    const std::size_t size = 3 * components.size();
    std::vector<Real> score(size);
    Real sum = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      LogSum<Real> density;
      for (std::size_t k = 0; k < components.size(); ++k) {
        density.add(terms[k * points_.size() + i][0]);
      }
      const Real log_density = density.value();
      sum += points_[i].weight * log_density;
      for (std::size_t k = 0; scores != nullptr && k < components.size(); ++k) {
        const Component& term = terms[k * points_.size() + i];
        const Real responsibility = std::exp(term[0] - log_density);
        score[3 * k] = responsibility - shares[k];
        score[3 * k + 1] = responsibility * term[1];
        score[3 * k + 2] = responsibility * term[2];
      }
      for (std::size_t a = 0; scores != nullptr && a < size; ++a) {
        scores->gradient[a] += points_[i].weight * score[a];
        for (std::size_t b = 0; b <= a; ++b) {
          scores->information[a * size + b] += points_[i].weight * score[a] * score[b];
        }
      }
    }
    return sum;
  }

  /// Solves (information + damping × that of known labels) step = gradient, by Cholesky's method.
  [[nodiscard]] std::vector<Component> scoring_step(std::vector<Component> components,
                                                    Scores scores, Real damping) const {
    std::vector<Real>& step = scores.gradient;
    std::vector<Real>& factor = scores.information;
    const std::size_t size = step.size();
    for (std::size_t a = 0; a < size; ++a) {
      const Component& own = components[a / 3];
      const Real unit = a % 3 == 1 ? std::min(width_of(own), Real{3}) : 1;
      factor[a * size + a] += damping * std::exp(own[0]) / (unit * unit);
      for (std::size_t b = 0; b <= a; ++b) {
        Real& entry = factor[a * size + b];
        for (std::size_t c = 0; c < b; ++c) {
          entry -= factor[a * size + c] * factor[b * size + c];
        }
        entry = b < a ? entry / factor[b * size + b] : std::sqrt(std::max(entry, Real{1e-30}));
        step[a] = b < a ? step[a] - entry * step[b] : step[a] / entry;
      }
    }
    for (std::size_t a = size; a-- > 0;) {
      for (std::size_t b = a + 1; b < size; ++b) {
        step[a] -= factor[b * size + a] * step[b];
      }
      step[a] /= factor[a * size + a];
      components[a / 3][a % 3] += is_finite(step[a]) ? std::clamp<Real>(step[a], -2, 2) : 0;
    }
    LogSum<Real> total;
    for (const Component& c : components) {
      total.add(c[0]);
    }
    for (Component& c : components) {
      c[0] = std::max(total.log_share(c[0]), Real{-30});
    }
    widen(components);
    return components;
  }

  void widen(std::vector<Component>& components) const {
    for (Component& c : components) {
      const Real ratio = components.size() > 1 ? width_of(c) / least_width(c[1]) : 1;
      c[2] += 2 * std::log(std::min(ratio, Real{1}));
    }
  }

  /// The likelihood has no bound as a component closes on one point. So it stays as wide as the
  /// mean gap in the closest run of five points around u, and far wider than the rounding of u. The
  /// run's widest gap does not count, since it may lie between two clusters.
  [[nodiscard]] Real least_width(Real u) const {
    const auto next = std::ranges::lower_bound(points_, u, {}, &WeightedPoint<Real>::place);
    const std::size_t count = std::min<std::size_t>(4, points_.size() - 1);
    const auto i =
        std::clamp(static_cast<std::size_t>(next - points_.begin()), count, points_.size() - 1);
    Real least = points_.back().place - points_.front().place;
    for (std::size_t j = i; count > 1 && j < std::min(i + count, points_.size()); ++j) {
      Real widest = 0;
      Real rest = 0;
      for (std::size_t k = j - count; k < j; ++k) {
        const Real gap = points_[k + 1].place - points_[k].place;
        rest += std::min(gap, widest);
        widest = std::max(gap, widest);
      }
      least = std::min(least, rest / static_cast<Real>(count - 1));
    }
    return std::max(least, Real{1e-12} * magnitude(u));
  }

  Real maximize(std::vector<Component>& components, int steps) const {
    const std::size_t size = 3 * components.size();
    widen(components);
    Real damping = 0.1;
    Real height = 0;
    for (int step = 0; step < steps; ++step) {
      Scores scores{std::vector<Real>(size), std::vector<Real>(size * size)};
      height = log_likelihood(components, &scores);
      Real gain = 0;
      for (; !(gain > 0) && damping < 1e9; damping *= gain > 0 ? Real{0.25} : 6) {
        const std::vector<Component> trial =
            scoring_step(components, scores, damping + Real{1e-10});
        const Real reached = log_likelihood(trial, nullptr);
        if (is_finite(reached) && reached > height) {
          gain = reached - height;
          height = reached;
          components = trial;
        }
      }
      if (gain < Real{1e-13}) {
        break;
      }
    }
    return height;
  }

  Link link_;
  std::vector<WeightedPoint<Real>> points_;
  std::vector<Component> components_;
};

}  // namespace conjugate::detail
