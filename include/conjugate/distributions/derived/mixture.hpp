/// \file
/// Mixture(components, weights): the density Σ wₖ fₖ(x). It has whichever members its components
/// have, and they may be a user's own.
#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <numbers>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/random/variates.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>
#include <conjugate/distributions/detail/mixture/many_components.hpp>
#include <conjugate/distributions/detail/mixture/mixture_quantile.hpp>
#include <conjugate/distributions/detail/mixture/mixture_weights.hpp>
#include <conjugate/distributions/detail/stored.hpp>

namespace conjugate {
namespace detail {

template <class D>
concept HasScalarMoments = requires(const D& d) {
  { d.mean() } -> std::floating_point;
  { d.variance() } -> std::floating_point;
};

template <class D>
concept HasCovariance = requires(const D& d) { d.covariance() + d.mean() * d.mean().transpose(); };

}  // namespace detail

template <std::copyable D>
class Mixture {
 public:
  static constexpr std::string_view name = "Mixture";
  using component_type = D;
  using real_type = detail::RealOf<D>;
  using value_type = typename detail::ValueOf<D>::type;

  /// The weights are scaled to add up to 1. Some may be 0.
  template <NumberRange Weights = std::initializer_list<real_type>>
  Mixture(std::vector<D> components, Weights&& weights)
      : Mixture{Shares::from_weights(name, "weight", weights), std::move(components)} {}

  /// With equal weights.
  explicit Mixture(const std::vector<D>& components)
      : Mixture{components, std::vector<int>(components.size(), 1)} {}

  /// From the logs of the weights, which may be of any size, or −∞.
  template <NumberRange Logs = std::initializer_list<real_type>>
  [[nodiscard]] static Mixture from_log_weights(std::vector<D> components, Logs&& log_weights) {
    return Mixture{Shares::from_logs(name, "log weight", log_weights), std::move(components)};
  }

  [[nodiscard]] const std::vector<D>& components() const& { return *components_; }
  [[nodiscard]] std::vector<D> components() const&& { return *components_; }
  [[nodiscard]] const std::vector<real_type>& weights() const& { return shares_->values; }
  [[nodiscard]] std::vector<real_type> weights() const&& { return shares_->values; }

  /// A weight that has underflowed to 0 is still finite here, so later data can restore it.
  [[nodiscard]] const std::vector<real_type>& log_weights() const& { return shares_->logs; }
  [[nodiscard]] std::vector<real_type> log_weights() const&& { return shares_->logs; }

  [[nodiscard]] Fields<Field<"components", std::vector<D>>,
                       Field<"weights", std::vector<real_type>>,
                       Field<"log_weights", std::vector<real_type>>,
                       HiddenField<"left_out_tails", detail::LeftOutTails>>
  fields() const {
    return {*components_, weights(), log_weights(), tails_};
  }

  /// The mixture of f(component), with the same weights.
  template <std::invocable<const D&> Function,
            class Image = std::remove_cvref_t<std::invoke_result_t<Function&, const D&>>>
  [[nodiscard]] Mixture<Image> map(Function f) const {
    std::vector<Image> images;
    images.reserve(components_->size());
    for (const D& component : components()) {
      images.push_back(std::invoke(f, component));
    }
    return Mixture<Image>{shares_->template as<detail::RealOf<Image>>(), std::move(images)}
        .with_left_out_tails(tails_.transformed());
  }

  /// \cond
  [[nodiscard]] detail::LeftOutTails left_out_tails() const noexcept { return tails_; }

  [[nodiscard]] Mixture with_left_out_tails(detail::LeftOutTails tails) && {
    tails_ = tails;
    return std::move(*this);
  }
  /// \endcond

  template <std::integral Index, std::same_as<D> Same = D>
  [[nodiscard]] auto marginal(Index i) const
      -> Mixture<decltype(std::declval<const Same&>().marginal(i))> {
    return map([i](const D& d) -> decltype(d.marginal(i)) { return d.marginal(i); });
  }

  template <class... Point>
    requires requires(const D& d, const Point&... x) { d.log_pdf(x...); }
  [[nodiscard]] real_type log_pdf(const Point&... x) const {
    return log_average([&](const D& d) -> Wide { return d.log_pdf(x...); });
  }

  template <class... Point>
    requires requires(const D& d, const Point&... x) { d.log_pdf(x...); }
  [[nodiscard]] real_type pdf(const Point&... x) const {
    return std::exp(log_pdf(x...));
  }

  [[nodiscard]] Interval<value_type> support() const
    requires ScalarDistribution<D>
  {
    return detail::span_of(*this, [](const D& d) -> Interval<value_type> { return d.support(); });
  }

  template <Number T>
    requires requires(const D& d, T x) { d.cdf(x); }
  [[nodiscard]] real_type cdf(T x) const {
    return average([x](const D& d) -> Wide { return d.cdf(x); });
  }

  template <Number T>
    requires ScalarDistribution<D>
  [[nodiscard]] real_type sf(T x) const {
    return average([x](const D& d) -> Wide { return d.sf(x); });
  }

  template <Number T>
    requires ScalarDistribution<D>
  [[nodiscard]] real_type log_cdf(T x) const {
    const real_type own = log_average([x](const D& d) -> Wide { return d.log_cdf(x); });
    return own < -std::numbers::ln2_v<real_type> ? own : std::log1p(0 - sf(x));
  }

  template <Number T>
    requires ScalarDistribution<D>
  [[nodiscard]] real_type log_sf(T x) const {
    const real_type own = log_average([x](const D& d) -> Wide { return d.log_sf(x); });
    return own < -std::numbers::ln2_v<real_type> ? own : std::log1p(0 - cdf(x));
  }

  template <Number T>
    requires requires(const D& d, real_type p) { d.cdf(d.quantile(p)); }
  [[nodiscard]] value_type quantile(T p) const {
    return detail::mixture_quantile<detail::Side::lower>(
        *this, detail::require_probability<Wide>(name, "p", p));
  }

  template <Number T>
    requires ScalarDistribution<D>
  [[nodiscard]] value_type upper_quantile(T p) const {
    return detail::mixture_quantile<detail::Side::upper>(
        *this, detail::require_probability<Wide>(name, "p", p));
  }

  [[nodiscard]] real_type mean() const
    requires detail::HasScalarMoments<D>
  {
    const real_type sum = moment("mean", [](const D& d) -> Wide { return d.mean(); });
    return detail::checked_moment(name, "mean", tails_.mean, sum);
  }

  /// The mean of the variances, plus the variance of the means.
  [[nodiscard]] real_type variance() const
    requires detail::HasScalarMoments<D>
  {
    const Wide centre = average([](const D& d) -> Wide { return d.mean(); });
    if (!detail::is_finite(centre)) {
      return detail::plus_infinity<real_type>();
    }
    const real_type sum = moment("variance", [centre](const D& d) -> Wide {
      return d.variance() + (d.mean() - centre) * (d.mean() - centre);
    });
    return detail::checked_moment(name, "variance", tails_.variance, sum);
  }

  [[nodiscard]] real_type stddev() const
    requires detail::HasScalarMoments<D>
  {
    return std::sqrt(variance());
  }

  [[nodiscard]] auto mean() const
    requires detail::HasCovariance<D>
  {
    return average_matrix([](const D& d) -> decltype(d.mean()) { return d.mean(); });
  }

  [[nodiscard]] auto covariance() const
    requires detail::HasCovariance<D>
  {
    return average_matrix(
        [centre = mean()](const D& d) -> std::remove_cvref_t<decltype(d.covariance())> {
          return d.covariance() + (d.mean() - centre) * (d.mean() - centre).transpose();
        });
  }

  /// The global mode; the lowest, if there are several.
  [[nodiscard]] value_type mode() const
    requires ScalarDistribution<D>
  {
    return detail::highest_mode(*this);
  }

  [[nodiscard]] real_type entropy() const
    requires ScalarDistribution<D>
  {
    const real_type added = detail::checked_moment(name, "entropy", tails_.entropy,
                                                   static_cast<real_type>(tails_.added_entropy));
    if constexpr (detail::HasLinkScale<D>) {
      if (const std::optional<real_type> value = detail::entropy_of_many(*this)) {
        return *value + added;
      }
    }
    return detail::numerical_entropy(*this) + added;
  }

  template <RandomGenerator Generator>
    requires requires(const D& d, Generator& generator) { d.sample(generator); }
  value_type sample(Generator& generator) const {
    const double u = detail::Variates{generator}.uniform();
    return (*components_)[detail::index_at(weights(), u)].sample(generator);
  }

 private:
  friend detail::Restorer;
  template <std::copyable Other>
  friend class Mixture;
  friend detail::DistributionAccess;
  using Wide = detail::Wide<real_type>;
  using Shares = detail::Shares<real_type>;

  static Mixture from_fields(std::vector<D> components, std::vector<real_type> weights,
                             std::vector<real_type> log_weights, detail::LeftOutTails tails) {
    return Mixture{Shares::from_both(name, std::move(weights), std::move(log_weights)),
                   std::move(components)}
        .with_left_out_tails(tails);
  }

  Mixture(Shares shares, std::vector<D> components)
      : components_{std::move(components)}, shares_{std::move(shares)} {
    detail::check_size("the number of weights", std::ssize(shares_->values),
                       std::ssize(*components_))
        .require(name);
    if constexpr (!ScalarDistribution<D> && requires(const D& d) { d.size(); }) {
      for (const D& d : *components_) {
        detail::check_size("the size of a component", std::ssize(d), std::ssize((*components_)[0]))
            .require(name);
      }
    }
  }

  template <class Function>
  [[nodiscard]] real_type average(Function f) const {
    return defined(detail::component_average<Wide>(*this, f));
  }

  template <class Function>
  [[nodiscard]] real_type moment(std::string_view which, Function f) const {
    const D* const limit = detail::limit_of(*this);
    const Wide extreme = limit != nullptr ? f(*limit) : 0;
    return defined(detail::is_finite(extreme) ? detail::moment_average<Wide>(name, which, *this, f)
                                              : extreme);
  }

  static real_type defined(Wide mean) {
    detail::refuse_if(detail::is_nan(mean), name,
                      "the mean is undefined, as it diverges both to +inf and to -inf");
    return static_cast<real_type>(mean);
  }

  template <class Function>
  [[nodiscard]] real_type log_average(Function log_f) const {
    detail::LogSum<Wide> sum;
    detail::for_each_component(*this, [&](const D& d, Wide /*weight*/, Wide log_weight) -> void {
      sum.add(log_weight + log_f(d));
    });
    return static_cast<real_type>(sum.value());
  }

  template <class Function, class Matrix = std::remove_cvref_t<std::invoke_result_t<Function, D>>>
  [[nodiscard]] Matrix average_matrix(Function f) const {
    Matrix sum;
    bool first = true;
    detail::for_each_component(*this, [&](const D& d, real_type weight, Wide /*log*/) -> void {
      const Matrix term = weight * f(d);
      sum = std::exchange(first, false) ? term : Matrix{sum + term};
    });
    return sum;
  }

  [[nodiscard]] std::vector<real_type> breakpoints() const
    requires ContinuousDistribution<D>
  {
    std::vector<std::vector<real_type>> lists;
    detail::for_each_component(*this, [&](const D& d, Wide /*weight*/, Wide /*log*/) -> void {
      lists.push_back(detail::breakpoints_of(d));
    });
    return detail::merge_breakpoints(lists);
  }

  detail::Stored<std::vector<D>, Mixture> components_;
  detail::Stored<Shares, Mixture> shares_;
  detail::LeftOutTails tails_;
};

template <class D, class Weights>
Mixture(std::vector<D>, Weights&&) -> Mixture<D>;

template <class D>
Mixture(std::vector<D>, std::initializer_list<double>) -> Mixture<D>;

}  // namespace conjugate
