/// \file
/// The kernel of every normal model of vectors and regressions, with its constant:
///
///     det(2πΣ)^(−n/2) exp(−½ tr Σ⁻¹ (Y − XB)′(Y − XB))
///
/// Each model is a form, which names its conjugate prior, and converts that to and from square-root
/// information. Its `fit(posterior)` is an `ExpectedFit`, which refers to the posterior.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/distributions/multivariate/multivariate_normal_inverse_gamma.hpp>
#include <conjugate/distributions/multivariate/normal_inverse_wishart.hpp>
#include <conjugate/distributions/multivariate/normal_wishart.hpp>
#include <conjugate/kernels/detail/expected_fit.hpp>
#include <conjugate/kernels/detail/linear_fit.hpp>
#include <conjugate/kernels/detail/reciprocal.hpp>
#include <conjugate/kernels/detail/regression_statistic.hpp>
#include <conjugate/kernels/detail/square_root_information.hpp>
#include <conjugate/kernels/detail/vector_columns.hpp>

namespace conjugate::detail {

template <std::floating_point Real, class Form>
class LinearKernel : public RegressionStatistic<Real, Form::inputs, Form::outputs, Form::kind> {
  using Information = SquareRootInformation<Real, Form::inputs, Form::outputs>;

  template <class Prior>
  using InformationOf = decltype(std::declval<const Form&>().template information<Real>(
      std::declval<const Prior&>()));

 public:
  /// The kernel of no data, 1.
  explicit LinearKernel(Form form = {}, std::int64_t outputs = Form::outputs)
      : LinearKernel::RegressionStatistic{Form::inputs, outputs}, form_{form} {}

  template <class Prior, class = InformationOf<Prior>>
  [[nodiscard]] Prior posterior(const Prior& prior) const {
    const auto information = form_.template information<Real>(prior).updated("update", *this);
    return this->count() == 0 ? prior
                              : Prior{Form::template distribution<RealOf<Prior>>(information)};
  }

  /// The same from its predictive cache, in O(d²).
  template <class Prior>
  [[nodiscard]] Prior posterior(const Prior& prior, const InformationOf<Prior>& cache) const {
    return this->count() == 0 ? prior : Prior{Form::template distribution<RealOf<Prior>>(cache)};
  }

  template <class Prior, class = InformationOf<Prior>>
  [[nodiscard]] Real log_evidence(const Prior& prior) const {
    const auto before = form_.template information<Real>(prior);
    const auto after = before.updated("log_evidence", *this);
    return this->count() == 0 ? 0 : after.log_evidence_since(before);
  }

  template <class Prior>
  [[nodiscard]] InformationOf<Prior> predictive_cache(const Prior& prior) const {
    return form_.template information<Real>(prior).updated("Model", *this);
  }

  template <std::floating_point P, int N, class = InformationOf<NormalInverseWishart<P, N>>>
  [[nodiscard]] static std::optional<VectorColumns<LinearKernel>> predictive_columns(
      const NormalInverseWishart<P, N>& prior) {
    return VectorColumns<LinearKernel>::of(prior);
  }

  template <class Prior>
    requires requires(const Prior& prior) { Form::prior_size(prior); }
  [[nodiscard]] Real prior_weight(const Prior& prior) const {
    const auto size = static_cast<Real>(Form::prior_size(prior));
    return size / (size + this->count());
  }

  template <class Posterior, class = InformationOf<Posterior>>
  [[nodiscard]] Real expected_log(const Posterior& posterior) const {
    return form_.template fit<Real>(posterior).of(*this);
  }

  template <class Posterior, ManyRows Table, class = InformationOf<Posterior>>
  [[nodiscard]] std::optional<Real> expected_log(const Posterior& posterior,
                                                 const Table& table) const {
    return form_.template fit<Real>(posterior).of(*this, table);
  }

  /// The kernel times a prior that is flat in the coefficients, as a distribution.
  [[nodiscard]] auto normalized(std::string_view context, NoisePrior prior = Form::flat) const {
    if constexpr (Form::knows_noise) {
      const auto unit =
          least_squares_fit<Form::inputs, 1>(context, *this).template as_normal<Real>();
      return decltype(unit){unit.mean(), DistributionAccess::factor(unit).scaled(form_.variance)};
    } else if constexpr (Form::flat == NoisePrior::flat_in_precision) {
      return Form::template distribution<Real>(
                 improper_posterior<Information>(context, *this, prior))
          .inverse();
    } else {
      return Form::template distribution<Real>(
          improper_posterior<Information>(context, *this, prior));
    }
  }

  [[nodiscard]] static ImproperPredictive improper_predictive_cache(
      NoisePrior prior = Form::flat) noexcept
    requires(!Form::knows_noise)
  {
    return {prior};
  }

  [[nodiscard]] typename Form::template Point<Real> peak(std::string_view context) const {
    if constexpr (Form::knows_noise) {
      return least_squares_fit<Form::inputs, 1>(context, *this).coefficients();
    } else {
      const auto fit =
          improper_posterior<Information>(context, *this, NoisePrior::flat_in_precision);
      return Form::template point<Real>(fit.coefficients(), fit.scale().matrix() / this->count());
    }
  }

 private:
  [[no_unique_address]] Form form_;
};

template <int Inputs, int Outputs, RowKind Kind>
struct LinearForm {
  static constexpr int inputs = Inputs;
  static constexpr int outputs = Outputs;
  static constexpr RowKind kind = Kind;
  static constexpr NoisePrior flat = NoisePrior::flat;
  static constexpr bool knows_noise = false;
};

/// Regression with several outputs.
template <int Inputs, int Outputs>
struct MatrixRegressionForm : LinearForm<Inputs, Outputs, RowKind::regression> {
  template <class Real>
  using Point = typename MatrixNormalInverseWishart<Real, Inputs, Outputs>::value_type;

  template <class Real, class P, int I, int O>
  static SquareRootInformation<Real, I, O> information(
      const MatrixNormalInverseWishart<P, I, O>& prior) {
    return SquareRootInformation<Real, I, O>{prior};
  }

  /// The misfit is ν r′Ψ⁻¹r + d x′Vx, for the residuals r.
  template <class Real, class P, int I, int O>
  static auto fit(const MatrixNormalInverseWishart<P, I, O>& posterior) {
    const InverseWishart<P, O>& noise = posterior.covariance_marginal();
    return expected_fit<Real>(posterior.inputs(), posterior.outputs(), noise.mean_log_determinant(),
                              [&]<int Size>(const DoubleDoubleVector<Real, Size>& row) -> Real {
                                return static_cast<Real>(noise.dof()) *
                                           squared_distance(row, posterior.location(),
                                                            DistributionAccess::factor(noise)) +
                                       static_cast<Real>(posterior.outputs()) *
                                           leverage_of(row, DistributionAccess::factor(posterior),
                                                       1);
                              });
  }

  template <class P, class Real, int I, int O>
  static MatrixNormalInverseWishart<P, I, O> distribution(
      const SquareRootInformation<Real, I, O>& information) {
    return information.template as_matrix_normal<P>();
  }

  template <class Real>
  static Point<Real> point(const Matrix<Real, Inputs, Outputs>& coefficients,
                           const Matrix<Real, Outputs>& noise) {
    return {coefficients, noise};
  }
};

/// Regression with one output.
template <int Size>
struct RegressionForm : LinearForm<Size, 1, RowKind::regression> {
  template <class Real>
  using Point = typename MultivariateNormalInverseGamma<Real, Size>::value_type;

  template <class Real, class P, int N>
  static SquareRootInformation<Real, N, 1> information(
      const MultivariateNormalInverseGamma<P, N>& prior) {
    return SquareRootInformation<Real, N, 1>{DistributionAccess::general(prior)};
  }

  /// The misfit is r² a/b + x′Vx.
  template <class Real, class P, int N>
  static auto fit(const MultivariateNormalInverseGamma<P, N>& posterior) {
    return expected_fit<Real>(posterior.size(), 1, posterior.variance_marginal().mean_log(),
                              [&]<int Length>(const DoubleDoubleVector<Real, Length>& row) -> Real {
                                const auto r = residual_of<Real>(row, posterior.location(), 0);
                                return r / static_cast<Real>(posterior.scale()) * r *
                                           static_cast<Real>(posterior.shape()) +
                                       leverage_of(row, DistributionAccess::factor(posterior), 1);
                              });
  }

  template <class P, class Real, int N>
  static MultivariateNormalInverseGamma<P, N> distribution(
      const SquareRootInformation<Real, N, 1>& information) {
    return MultivariateNormalInverseGamma<P, N>{information.template as_matrix_normal<P>()};
  }

  template <class Real>
  static Point<Real> point(const Vector<Real, Size>& coefficients, const Matrix<Real, 1>& noise) {
    return {coefficients, noise(0, 0)};
  }
};

/// Regression whose noise has a known variance. Jeffreys' prior is then the flat one.
template <std::floating_point Real, int Size>
struct CoefficientForm : LinearForm<Size, 1, RowKind::regression> {
  static constexpr bool knows_noise = true;
  template <class>
  using Point = Eigen::Matrix<Real, Size, 1>;

  Real variance;

  template <class, class P, int N>
  [[nodiscard]] SquareRootInformation<Real, N, 1> information(
      const MultivariateNormal<P, N>& prior) const {
    return {prior, variance};
  }

  /// The misfit is (r² + x′Vx)/variance.
  template <class, class P, int N>
  [[nodiscard]] auto fit(const MultivariateNormal<P, N>& posterior) const {
    return expected_fit<Real>(
        posterior.size(), 1, std::log(variance),
        [&posterior,
         noise = variance]<int Length>(const DoubleDoubleVector<Real, Length>& row) -> Real {
          const auto r = residual_of<Real>(row, posterior.mean(), 0);
          return (r * r + leverage_of(row, DistributionAccess::factor(posterior), noise)) / noise;
        });
  }

  template <class P, int N>
  static MultivariateNormal<P, N> distribution(
      const SquareRootInformation<Real, N, 1>& information) {
    return information.template as_normal<P>();
  }
};

/// Vectors with an unknown mean and covariance.
template <int Size>
struct VectorForm : LinearForm<1, Size, RowKind::vectors> {
  template <class Real>
  using Point = typename NormalInverseWishart<Real, Size>::value_type;

  template <class Real, class P, int N>
  static SquareRootInformation<Real, 1, N> information(const NormalInverseWishart<P, N>& prior) {
    return SquareRootInformation<Real, 1, N>{DistributionAccess::general(prior)};
  }

  /// The misfit is ν r′Ψ⁻¹r + d x²/κ.
  template <class Real, class P, int N>
  static auto fit(const NormalInverseWishart<P, N>& posterior) {
    InverseWishart<P, N> noise = posterior.covariance_marginal();
    const P log_determinant = noise.mean_log_determinant();
    return expected_fit<Real>(1, posterior.size(), log_determinant,
                              [&posterior, own = std::move(noise)]<int Length>(
                                  const DoubleDoubleVector<Real, Length>& row) -> Real {
                                return static_cast<Real>(own.dof()) *
                                           squared_distance(row, posterior.location().transpose(),
                                                            DistributionAccess::factor(own)) +
                                       static_cast<Real>(posterior.size()) * row.high[0] *
                                           row.high[0] / static_cast<Real>(posterior.kappa());
                              });
  }

  template <class P, class Real, int N>
  static NormalInverseWishart<P, N> distribution(
      const SquareRootInformation<Real, 1, N>& information) {
    return {information.coefficients(), information.first_pivot(),
            information.template as_inverse_wishart<P>()};
  }

  template <class Real>
  static Point<Real> point(const Matrix<Real, 1, Size>& mean, const Matrix<Real, Size>& noise) {
    return {mean.transpose(), noise};
  }

  template <class P, int N>
  static P prior_size(const NormalInverseWishart<P, N>& prior) noexcept {
    return prior.kappa();
  }
};

template <std::floating_point P, int N>
InverseWishart<P, N> for_kernel(const Wishart<P, N>& prior) {
  return prior.inverse();
}

template <std::floating_point P, int N>
Wishart<P, N> like(const Wishart<P, N>& /*prior*/, const InverseWishart<P, N>& posterior) {
  return posterior.inverse();
}

/// Vectors of known mean. Their parameter is the precision matrix.
template <int Size>
struct ScatterForm : LinearForm<0, Size, RowKind::vectors> {
  static constexpr NoisePrior flat = NoisePrior::flat_in_precision;
  template <class Real>
  using Point = Covariance<Eigen::Matrix<Real, Size, Size>>;

  template <class Real, class P, int N>
  static SquareRootInformation<Real, 0, N> information(const InverseWishart<P, N>& prior) {
    return SquareRootInformation<Real, 0, N>{prior};
  }

  /// The misfit is ν y′Ψ⁻¹y.
  template <class Real, class P, int N>
  static auto fit(const InverseWishart<P, N>& posterior) {
    return expected_fit<Real>(0, posterior.size(), posterior.mean_log_determinant(),
                              [&]<int Length>(const DoubleDoubleVector<Real, Length>& row) -> Real {
                                return static_cast<Real>(posterior.dof()) *
                                       squared_distance(row, Matrix<Real>{},
                                                        DistributionAccess::factor(posterior));
                              });
  }

  template <class P, class Real, int N>
  static InverseWishart<P, N> distribution(const SquareRootInformation<Real, 0, N>& information) {
    return information.template as_inverse_wishart<P>();
  }

  template <class Real>
  static Point<Real> point(const Matrix<Real, 0, Size>& /*none*/, const Matrix<Real, Size>& noise) {
    return Point<Real>{noise};
  }

  /// The posterior mean is (Ψ + S)/(ν − d − 1 + n). It throws if the prior has none.
  template <class P, int N>
  static Wide<P> prior_size(const InverseWishart<P, N>& prior) {
    static_cast<void>(prior.mean());
    return prior.dof() - static_cast<Wide<P>>(prior.size() + 1);
  }
};

}  // namespace conjugate::detail
