/// \file
/// The `PredictiveColumns` of the normal kernels: W = Σw, S = Σw(x − m) and Q = Σw(x − m)², about
/// the prior's location m. The posterior needs Q − S²/(κ + W), which is at least Q κ/(κ + W). So
/// however far the data lies from m, no more digits cancel than a double-double can spare.
#pragma once

#include <cstddef>
#include <span>

#include <conjugate/core/observations.hpp>
#include <conjugate/core/predictive_columns.hpp>
#include <conjugate/kernels/detail/normal_statistic.hpp>

namespace conjugate::detail {

template <class K>
class NormalSumColumns {
  using Sum = DoubleDouble<double>;

 public:
  /// The prior has the given weight. `weights_are_counts` unless they are precisions.
  NormalSumColumns(double location, double prior_weight, double squares_unit,
                   bool weights_are_counts) noexcept
      : location_{location},
        prior_weight_{prior_weight},
        squares_unit_{squares_unit},
        weights_are_counts_{weights_are_counts} {}

  [[nodiscard]] static std::size_t size() noexcept { return 3; }

  template <class Add>
  [[nodiscard]] bool terms(const K& kernel, Add add) const {
    const auto [weight, sum, squares, error] = values_of(kernel.fields());
    const TripleDouble<double> shift = sum - weight.expanded() * location_;
    const TripleDouble<double> about = squares - (sum + shift) * location_;
    add({0, weight.exact(), weight_unit(), weight.rest.error_bound});
    add({1, shift.rounded()});
    add({2, about.value() < 0 ? 0 : about.rounded(), squares_unit_, about.error_bound + error});
    return true;
  }

  [[nodiscard]] K kernel(const ColumnView& sums) const {
    K result;
    if (const ExactSum<double> weight = ExactSum<double>::of(sums[0]); sums[0].high > 0) {
      const Sum least = sums[1] / sums[0] * sums[1];  // Q cannot be below this
      const Sum about = (sums[2] - least).high > 0 ? sums[2] : least;
      const TripleDouble<double> shift{sums[1].high, sums[1].low};
      const TripleDouble<double> sum = weight.expanded() * location_ + shift;
      const TripleDouble<double> squares =
          (sum + shift) * location_ +
          TripleDouble<double>{about.high, about.low, 0, 0x1p-100 * about.high};
      Restorer::resume(
          result, Pending<ExactSum<double>, TripleDouble<double>, TripleDouble<double>, double>{
                      {weight, sum, squares, column_step_error * squares_unit_}});
    }
    return result;
  }

  /// The centred squares Q − S²/W are not negative, and they are 0 for one value.
  [[nodiscard, gnu::flatten]] bool is_possible(const ColumnView& sums, double count,
                                               bool is_weighted) const noexcept {
    const Sum weight = sums[0];
    const Sum shift = sums[1];
    if (count == 0 || weight.high == 0) {
      return weight.high <= column_tolerance * weight_unit() &&
             sums[2].high + shift.high * shift.high / prior_weight_ <=
                 column_tolerance * squares_unit_;
    }
    const double scaled = (sums[2] * weight - shift * shift).high;  // W times the centred squares
    const bool is_single = count == 1 && !is_weighted;
    if (scaled >= 0 && !is_single) [[likely]] {
      return true;
    }
    const double misfit = shift.high * shift.high * (prior_weight_ / (prior_weight_ + weight.high));
    return magnitude(scaled) <= column_tolerance * (squares_unit_ * weight.high + misfit);
  }

 protected:
  [[nodiscard]] Sum deviation(double x) const noexcept { return Sum::sum(x, -location_); }
  [[nodiscard]] double prior_weight() const noexcept { return prior_weight_; }

  /// Values of total weight `weight`, whose weighted, centred squares a database has rounded.
  template <class Add>
  [[nodiscard]] bool group_terms(Sum weight, double mean, double squares, Add add) const {
    const Sum shift = deviation(mean) * weight;
    add({0, weight, weight_unit()});
    add({1, shift});
    add({2, shift * deviation(mean) + squares, squares_unit_, epsilon<double> * squares});
    return squares >= 0;
  }

 private:
  [[nodiscard]] double weight_unit() const noexcept {
    return weights_are_counts_ ? 1 : prior_weight_;
  }

  double location_;
  double prior_weight_;
  double squares_unit_;
  bool weights_are_counts_;
};

/// Under NormalInverseGamma(m, κ, a, b).
template <class K, template <class> class Factor>
class NormalColumns : public NormalSumColumns<K> {
 public:
  NormalColumns(double location, double kappa, double shape, double scale) noexcept
      : NormalSumColumns<K>{location, kappa, 2 * scale, true}, shape_{shape}, scale_{scale} {}

  using NormalSumColumns<K>::terms;

  template <Number T, class Add>
  [[nodiscard, gnu::always_inline]] bool terms(Factor<T> x, Add add) const {
    const DoubleDouble<double> gap = this->deviation(static_cast<double>(x.value));
    add({0, 1, 1});
    add({1, gap});
    add({2, gap * gap, 2 * scale_});
    return true;
  }

  template <class Add>
  [[nodiscard]] bool terms(const Moments& group, Add add) const {
    return this->group_terms(as_term(group.count()), static_cast<double>(group.mean()),
                             static_cast<double>(group.squares()), add);
  }

  template <Number T>
  [[nodiscard, gnu::always_inline]] bool add_log_predictive(Factor<T> x,
                                                            DoubleDouble<double> log_constant,
                                                            const ColumnView& sums,
                                                            std::span<double> out) const {
    const DoubleDouble<double> gap = this->deviation(static_cast<double>(x.value));
    return is_finite(gap.high) && magnitude(gap.high) < simd::greatest_moderate &&
           add_in_simd(simd::StudentPredictive{this->prior_weight(), shape_, scale_, gap},
                       log_constant.value(), sums, out);
  }

 private:
  double shape_;
  double scale_;
};

/// Under Normal(m, v). The squares enter only the marginal likelihood, so their unit is 1.
template <class K, template <class> class Factor>
class NormalMeanColumns : public NormalSumColumns<K> {
 public:
  NormalMeanColumns(double mean, double precision) noexcept
      : NormalSumColumns<K>{mean, precision, 1, false} {}

  using NormalSumColumns<K>::terms;

  template <Number T, class Add>
  [[nodiscard]] bool terms(Factor<T> x, Add add) const {
    const auto each = static_cast<double>(x.precision);
    return x.count >= 0 && this->group_terms(as_term(x.count) * each, static_cast<double>(x.mean),
                                             static_cast<double>(x.squares) * each, add);
  }

  template <Number T>
  [[nodiscard]] bool add_log_predictive(Factor<T> x, DoubleDouble<double> log_constant,
                                        const ColumnView& sums, std::span<double> out) const {
    const auto each = static_cast<double>(x.precision);
    const double precision = each * static_cast<double>(x.count);
    const double squares = each * static_cast<double>(x.squares);
    const DoubleDouble<double> gap = this->deviation(static_cast<double>(x.mean));
    return is_finite(precision + squares + gap.high) && squares >= 0 &&
           simd::are_moderate(each, precision, 1 + magnitude(gap.high)) &&
           add_in_simd(simd::NormalMeanPredictive{this->prior_weight(), precision, gap},
                       (log_constant += -squares / 2).value(), sums, out);
  }
};

}  // namespace conjugate::detail
