/// \file
/// A Normal, the log of a Gamma, and the logit of a Beta, for sums over the thousands of components
/// of a mixture. The logs of a point are taken once, and a log density is then linear in them.
#pragma once

#include <algorithm>
#include <concepts>

#include <conjugate/distributions/continuous/beta.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/detail/link.hpp>

namespace conjugate::detail {

/// Only what the link needs is set: `rest` is 1 − x under the logit, and else 1.
template <std::floating_point Real>
struct LinkPoint {
  Real x;
  Real rest = 1;
  Real log_x = 0;
  Real log_rest = 0;

  static LinkPoint at(Link link, Real u) noexcept {
    if (link == Link::logit) {
      return {std::exp(-softplus(-u)), std::exp(-softplus(u)), -softplus(-u), -softplus(u)};
    }
    return link == Link::log ? LinkPoint{std::exp(std::min(u, Real{700})), 1, u} : LinkPoint{u};
  }
};

/// Chernoff's bounds on log(X/a) for X ~ Gamma(a), which leave under e^−depth on each side.
template <std::floating_point Real>
Interval<Real> log_gamma_bounds(Real shape, Real depth) noexcept {
  const Real reach = std::sqrt(2 * depth / shape) + depth / shape;
  return {-reach, std::log1p(reach)};
}

/// Above this shape, the terms of the linear form would cancel.
inline constexpr double largest_linear_shape = 1e4;

/// The distribution of the coordinate u. `bounds` leave under e^−depth on each side, and
/// `mean_log_slope` is E log dx/du.
template <class D>
class OnLinkScale {};

template <class D>
concept HasLinkScale =
    requires { OnLinkScale<D>::link; } && std::same_as<RealOf<D>, Wide<RealOf<D>>>;

template <std::floating_point Real>
class OnLinkScale<Normal<Real>> {
 public:
  static constexpr Link link = Link::identity;

  explicit OnLinkScale(const Normal<Real>& d)
      : mean_{d.mean()}, stddev_{d.stddev()}, log_peak_{d.log_pdf(d.mean())} {}

  [[nodiscard]] Real log_pdf(const LinkPoint<Real>& point) const noexcept {
    const Real score = (point.x - mean_) / stddev_;
    return log_peak_ - score * score / 2;
  }

  [[nodiscard]] Interval<Real> bounds(Real depth) const noexcept {
    return {mean_ - std::sqrt(2 * depth) * stddev_, mean_ + std::sqrt(2 * depth) * stddev_};
  }

  [[nodiscard]] static Real mean_log_slope() noexcept { return 0; }

 private:
  Real mean_;
  Real stddev_;
  Real log_peak_;
};

template <std::floating_point Real>
class OnLinkScale<Gamma<Real>> {
 public:
  static constexpr Link link = Link::log;

  explicit OnLinkScale(const Gamma<Real>& d)
      : log_{d.shape()},
        rate_{d.rate()},
        mode_{log_ratio(d.shape(), d.rate())},
        log_peak_{log_.log_peak()} {}

  [[nodiscard]] Real log_pdf(const LinkPoint<Real>& point) const noexcept {
    if (log_.a() > largest_linear_shape && point.x > 0) {
      return log_peak_ - log_.drop(log_.at_product(rate_, point.x));
    }
    return log_peak_ + log_.a() * (point.log_x - mode_ + 1) - rate_ * point.x;
  }

  [[nodiscard]] Tail<Real> tail(const LinkPoint<Real>& point) const {
    return Tails{Gamma<Real>::name, log_}.at(log_.at_product(rate_, point.x));
  }

  [[nodiscard]] Interval<Real> bounds(Real depth) const noexcept {
    const auto [lower, upper] = log_gamma_bounds(log_.a(), depth);
    return {mode_ + lower, mode_ + upper};
  }

  [[nodiscard]] Real mean_log_slope() const {
    return Gamma<Real>{log_.a(), Rate{rate_}}.mean_log();
  }
  [[nodiscard]] Real log_peak() const noexcept { return log_peak_; }

  /// Closer to an end of the support than about 1/`rate`, the tail there is a power.
  [[nodiscard]] Real rate() const noexcept { return rate_; }
  [[nodiscard]] Real power_at(Side /*end*/) const noexcept { return log_.a(); }

 private:
  LogGammaDistribution<Real> log_;
  Real rate_;
  Real mode_;
  Real log_peak_;
};

template <std::floating_point Real>
class OnLinkScale<Beta<Real>> {
 public:
  static constexpr Link link = Link::logit;

  explicit OnLinkScale(const Beta<Real>& d)
      : logit_{d.alpha(), d.beta()},
        log_mean_{-log1p_ratio(d.beta(), d.alpha())},
        log_rest_{-log1p_ratio(d.alpha(), d.beta())},
        log_peak_{logit_.log_peak()} {}

  [[nodiscard]] Real log_pdf(const LinkPoint<Real>& point) const noexcept {
    if (logit_.greatest_shape() > largest_linear_shape && std::min(point.x, point.rest) > 0) {
      return log_peak_ - logit_.drop(logit_.at_odds(point.x, point.rest));
    }
    return log_peak_ + logit_.a() * (point.log_x - log_mean_) +
           logit_.b() * (point.log_rest - log_rest_);
  }

  [[nodiscard]] Tail<Real> tail(const LinkPoint<Real>& point) const {
    return Tails{Beta<Real>::name, logit_}.at(logit_.at_odds(point.x, point.rest));
  }

  /// The logit is the difference of the logs of two Gammas.
  [[nodiscard]] Interval<Real> bounds(Real depth) const noexcept {
    const Interval<Real> first = log_gamma_bounds(logit_.a(), depth);
    const Interval<Real> second = log_gamma_bounds(logit_.b(), depth);
    const Real mode = log_mean_ - log_rest_;
    return {mode + first.lower - second.upper, mode + first.upper - second.lower};
  }

  [[nodiscard]] Real mean_log_slope() const {
    return beta_mean_log(logit_.a(), logit_.b()) + beta_mean_log(logit_.b(), logit_.a());
  }

  [[nodiscard]] Real log_peak() const noexcept { return log_peak_; }
  [[nodiscard]] Real rate() const noexcept { return 1 + logit_.a() + logit_.b(); }

  [[nodiscard]] Real power_at(Side end) const noexcept {
    return end == Side::lower ? logit_.a() : logit_.b();
  }

 private:
  LogitBetaDistribution<Real> logit_;
  Real log_mean_;
  Real log_rest_;  // of 1 − the mean
  Real log_peak_;
};

}  // namespace conjugate::detail
