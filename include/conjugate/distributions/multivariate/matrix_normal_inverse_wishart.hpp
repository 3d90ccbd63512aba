/// \file
/// MatrixNormalInverseWishart(M, covariance V, InverseWishart(ν, Ψ)): a distribution on the
/// coefficients B and the noise covariance Σ of a regression with several outputs. B has a row for
/// each input and a column for each output. Given Σ it is normal about M, with
/// Cov(Bᵢₖ, Bⱼₗ) = Vᵢⱼ Σₖₗ.
///
/// With one output it is a MultivariateNormalInverseGamma, and with one constant input a
/// NormalInverseWishart. Both take their mathematics from here.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/distributions/detail/linear_predictor.hpp>
#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/distributions/multivariate/multivariate_student_t.hpp>
#include <conjugate/distributions/multivariate/wishart.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Inputs = Eigen::Dynamic,
          int Outputs = Eigen::Dynamic>
class MatrixNormalInverseWishart {
  using Wide = detail::Wide<Real>;
  using Factor = detail::PositiveDefinite<Wide, Inputs>;
  using Gap = detail::Matrix<Wide, Inputs, Outputs>;
  using Access = detail::DistributionAccess;

 public:
  static constexpr std::string_view name = "MatrixNormalInverseWishart";
  static constexpr int inputs_at_compile_time = Inputs;
  static constexpr int outputs_at_compile_time = Outputs;
  using real_type = Real;
  using matrix_type = Eigen::Matrix<Real, Inputs, Outputs>;

  struct value_type {
    matrix_type coefficients;
    Eigen::Matrix<Real, Outputs, Outputs> covariance;
  };

  template <detail::MatrixLike Location, detail::SpreadOrFactor Given,
            std::floating_point NoiseReal, int Size>
  MatrixNormalInverseWishart(const Location& location, const Given& covariance,
                             const InverseWishart<NoiseReal, Size>& noise)
      : covariance_{detail::require_positive_definite<Wide, Inputs>(name, covariance)},
        noise_{noise},
        location_{detail::require_matrix<detail::Matrix<Real, Inputs, Outputs>>(
            name, "location entry", location, covariance_->size(), noise_.size())} {}

  template <std::floating_point OtherReal, int OtherInputs, int OtherOutputs>
  explicit MatrixNormalInverseWishart(
      const MatrixNormalInverseWishart<OtherReal, OtherInputs, OtherOutputs>& other)
      : MatrixNormalInverseWishart{other.location(), Access::factor(other),
                                   other.covariance_marginal()} {}

  [[nodiscard]] std::int64_t inputs() const { return location_->rows(); }
  [[nodiscard]] std::int64_t outputs() const { return location_->cols(); }
  [[nodiscard]] const detail::Matrix<Real, Inputs, Outputs>& location() const& {
    return *location_;
  }
  [[nodiscard]] matrix_type location() const&& { return *location_; }

  /// V.
  [[nodiscard]] Eigen::Matrix<Real, Inputs, Inputs> row_covariance() const {
    return covariance_->matrix().template cast<Real>();
  }

  [[nodiscard]] Fields<Field<"location", detail::Matrix<Real, Inputs, Outputs>>,
                       Field<"row_covariance", Factor>,
                       Field<"covariance", InverseWishart<Real, Outputs>>>
  fields() const {
    return {*location_, *covariance_, noise_};
  }

  [[nodiscard]] const InverseWishart<Real, Outputs>& covariance_marginal() const& noexcept {
    return noise_;
  }
  [[nodiscard]] InverseWishart<Real, Outputs> covariance_marginal() const&& { return noise_; }

  /// The distribution of the coefficients of one output.
  template <std::integral Index>
  [[nodiscard]] MultivariateStudentT<Real, Inputs> coefficient_marginal(Index output) const {
    const std::int64_t k = detail::require_index(name, output, outputs());
    return {student_dof(), location_->col(k),
            covariance_->scaled(Access::factor(noise_).diagonal(k) / student_dof())};
  }

  /// The distribution of B′x: the mean of the outputs at a row x of inputs.
  template <detail::VectorLike Row>
  [[nodiscard]] MultivariateStudentT<Real, Outputs> mean_at(Row&& row) const {
    return student_at(detail::read_vector<Wide, Inputs>(name, row, inputs()), 0);
  }

  /// The distribution of the outputs themselves, noise included.
  template <detail::VectorLike Row>
  [[nodiscard]] MultivariateStudentT<Real, Outputs> outcome_at(Row&& row) const {
    return student_at(detail::read_vector<Wide, Inputs>(name, row, inputs()), 1);
  }

  template <detail::MatrixLike Coefficients, detail::MatrixLike Noise>
  [[nodiscard]] Real log_pdf(const Coefficients& coefficients, const Noise& covariance) const {
    const Gap gap =
        detail::require_matrix<Gap>(name, "coefficient", coefficients, inputs(), outputs()) -
        centre();
    const auto noise = detail::read_positive_definite<Wide, Outputs>(name, covariance, outputs());
    if (!noise) {
      return -detail::plus_infinity<Real>();
    }
    return static_cast<Real>(Access::log_density(noise_, *noise) -
                             (log_volume(noise->log_determinant()) + distance(gap, *noise)) / 2);
  }

  [[nodiscard]] Real log_pdf(const value_type& point) const {
    return log_pdf(point.coefficients, point.covariance);
  }
  [[nodiscard]] Real pdf(const value_type& point) const { return std::exp(log_pdf(point)); }

  /// Throws where the InverseWishart's mean does.
  [[nodiscard]] value_type mean() const { return {*location_, noise_.mean()}; }

  /// The joint mode, whose covariance is below the marginal's mode.
  [[nodiscard]] value_type mode() const {
    return {*location_,
            noise_.scale() / (noise_.dof() + static_cast<Real>(inputs() + outputs() + 1))};
  }

  [[nodiscard]] Real entropy() const {
    const detail::BartlettDecomposition<Wide, Outputs> precision{noise_.dof(),
                                                                 Access::factor(noise_).inverse()};
    return noise_.entropy() + static_cast<Real>(static_cast<Wide>(location_->size()) +
                                                log_volume(-precision.mean_log_determinant())) /
                                  2;
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    detail::Variates source{generator};
    const detail::PositiveDefinite<Wide, Outputs> noise = Access::draw(noise_, source);
    Gap gap = centre();
    for (std::int64_t i = 0; i < inputs(); ++i) {
      gap.row(i) =
          noise.unwhiten(detail::normal_variates<Wide, Outputs>(source, outputs())).transpose();
    }
    for (std::int64_t k = 0; k < outputs(); ++k) {
      gap.col(k) = covariance_->unwhiten(gap.col(k));
    }
    return {(centre() + gap).template cast<Real>(), noise.matrix().template cast<Real>()};
  }

  /// KL(p ‖ q): that of the covariances, plus the average over p of that of the coefficients.
  friend Real kl_divergence(const MatrixNormalInverseWishart& p,
                            const MatrixNormalInverseWishart& q) {
    detail::require_same_size("kl_divergence", q.inputs(), p.inputs());
    const Real of_noise = kl_divergence(p.noise_, q.noise_);
    return of_noise +
           static_cast<Real>(static_cast<Wide>(p.outputs()) *
                                 detail::covariance_divergence(*p.covariance_, *q.covariance_) +
                             p.noise_.dof() / 2 *
                                 q.distance(p.centre() - q.centre(), Access::factor(p.noise_)));
  }

 private:
  friend Access;

  [[nodiscard]] const Factor& factor() const { return *covariance_; }
  [[nodiscard]] Gap centre() const { return location_->template cast<Wide>(); }
  [[nodiscard]] Wide student_dof() const { return noise_.dof() - static_cast<Wide>(outputs() - 1); }

  /// log det 2π(Σ ⊗ V), given log det Σ.
  [[nodiscard]] Wide log_volume(Wide log_noise) const {
    const auto p = static_cast<Wide>(inputs());
    return static_cast<Wide>(outputs()) *
               (p * detail::log_two_pi<Wide> + covariance_->log_determinant()) +
           p * log_noise;
  }

  /// tr(Σ⁻¹ G′ V⁻¹ G).
  [[nodiscard]] Wide distance(Gap gap, const detail::PositiveDefinite<Wide, Outputs>& noise) const {
    for (std::int64_t k = 0; k < outputs(); ++k) {
      gap.col(k) = covariance_->whiten(gap.col(k));
    }
    Wide sum = 0;
    for (std::int64_t i = 0; i < inputs(); ++i) {
      sum += noise.whiten(gap.row(i).transpose()).squaredNorm();
    }
    return sum;
  }

  [[nodiscard]] MultivariateStudentT<Real, Outputs> student_at(
      const detail::Vector<Wide, Inputs>& x, Wide noise_share) const {
    const detail::PositiveDefinite<Wide, Outputs>& noise = Access::factor(noise_);
    const Wide share =
        detail::predictor_variance(name, *covariance_, x, noise_share) / student_dof();
    const auto variance = [&](std::int64_t k) -> Wide { return share * noise.diagonal(k); };
    return {student_dof(), detail::predictor_mean(name, *location_, x, variance),
            noise.scaled(share)};
  }

  detail::Stored<Factor, MatrixNormalInverseWishart> covariance_;
  InverseWishart<Real, Outputs> noise_;
  detail::Stored<detail::Matrix<Real, Inputs, Outputs>, MatrixNormalInverseWishart> location_;
};

template <detail::MatrixLike Location, MatrixSpread Given, std::floating_point NoiseReal, int Size>
MatrixNormalInverseWishart(Location, Given, InverseWishart<NoiseReal, Size>)
    -> MatrixNormalInverseWishart<detail::DeducedEntry<Location, Given, NoiseReal>,
                                  detail::fixed_size(Location::RowsAtCompileTime,
                                                     detail::size_of<typename Given::value_type>),
                                  detail::fixed_size(Location::ColsAtCompileTime, Size)>;

}  // namespace conjugate
