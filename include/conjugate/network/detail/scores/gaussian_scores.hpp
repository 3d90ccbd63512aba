/// \file
/// The terms of the BGe score. With n rows, d variables and the posterior scale matrix R, a set S
/// of l variables has
///     T(S) = (l/2) log(κ/(κ + n)) − (nl/2) log(πt) + log Γ_l((n + ν)/2)/Γ_l(ν/2)
///            − ((n + ν)/2) log det(R_S/t),   where ν = α_w − d + l.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numbers>
#include <string_view>
#include <vector>

#include <conjugate/core/update.hpp>
#include <conjugate/likelihoods/multivariate/multivariate_normal.hpp>
#include <conjugate/network/bge.hpp>
#include <conjugate/network/detail/scores/set_scores.hpp>

namespace conjugate::network::detail {

template <std::same_as<BGe> Prior>
class GaussianScores {
  using Real = Prior::real_type;

 public:
  GaussianScores(std::string_view context, const Prior& prior, const BasicRealTable<Real>& table)
      : shared_{std::make_shared<const Shared>(shared_of(context, prior, table))} {}

  [[nodiscard]] const Names<>& variables() const noexcept { return shared_->variables; }
  [[nodiscard]] double scale() const noexcept { return shared_->score_scale; }
  [[nodiscard]] static std::size_t aggregation(std::size_t /*child*/) noexcept { return 1; }

  Score of(const Indices& set, std::size_t /*aggregation*/) {
    const Real exponent = (shared_->dof_of_none + static_cast<Real>(set.size())) / 2;
    return std::llround((shared_->constants[set.size()] - exponent * log_determinant(set)) *
                        scale());
  }

  std::vector<Score> extended(const Indices& set, std::size_t aggregation) {
    std::vector<Score> terms(variables().size() + 1);
    for (std::size_t y = 0; y < variables().size(); ++y) {
      terms[y] = contains(set, y) ? 0 : of(toggled(set, y), aggregation);
    }
    terms.back() = of(set, aggregation);
    return terms;
  }

 private:
  struct Shared {
    Names<> variables;
    PositiveDefinite<Real, Eigen::Dynamic> factor;  // of R/t
    Matrix<Real> matrix;                            // R/t
    Real dof_of_none;                               // n + α_w − d
    std::vector<Real> constants;                    // the rest of T, for each l
    double score_scale;
  };

  static Shared shared_of(std::string_view context, const Prior& prior,
                          const BasicRealTable<Real>& table) {
    const Names<> variables{context, "column", sorted(table.variables())};
    const Hyperparameters<Real> given{prior, variables, &table};
    require_default_scale_suits(context, prior, given.scale, table, variables);
    const auto rows = table.matrix(variables.list());
    const std::int64_t size = rows.cols();
    for (std::int64_t j = 0; j < size && rows.rows() > 1; ++j) {
      if (rows.col(j).minCoeff() == rows.col(j).maxCoeff()) {
        refuse(context, "the column ", in_quotes(variables[static_cast<std::size_t>(j)]),
               " does not vary, which makes arcs appear from nothing: leave it out");
      }
    }
    const NormalInverseWishart<Real> joint{
        given.location, given.kappa,
        InverseWishart<Real>{given.dof, Scale{given.scale * Matrix<Real>::Identity(size, size)}}};
    const auto factor = DistributionAccess::factor(update(joint, rows).covariance_marginal())
                            .uninverted()
                            .scaled(1 / given.scale);

    const auto n = static_cast<Real>(rows.rows());
    const Real prior_dof = given.dof - static_cast<Real>(size);
    std::vector<Real> constants{0};
    DoubleDouble<Real> sum;
    for (std::int64_t l = 1; l <= size; ++l) {
      sum +=
          log_rising_factorial<Real>((prior_dof + static_cast<Real>(l)) / 2, n / 2) -
          (std::log1p(n / given.kappa) + n * std::log(std::numbers::pi_v<Real> * given.scale)) / 2;
      constants.push_back(sum.value());
    }
    return {variables,     factor,    factor.matrix(),
            n + prior_dof, constants, score_scale((n + given.dof) * static_cast<Real>(size))};
  }

  /// Where the submatrix would lose four digits, its factor is made from the columns of the whole
  /// factor instead.
  Real log_determinant(const Indices& set) {
    const std::int64_t size = std::ssize(set);
    const auto member = [&](std::int64_t j) -> std::int64_t {
      return static_cast<std::int64_t>(set[static_cast<std::size_t>(j)]);
    };
    part_.resize(size, size);
    floors_.resize(size);
    for (std::int64_t j = 0; j < size; ++j) {
      for (std::int64_t k = j; k < size; ++k) {
        part_(j, k) = shared_->matrix(member(j), member(k));
      }
      floors_[j] = part_(j, j) / 10'000;
    }
    if (factorize(part_, floors_) < size) {
      UpdatableLdlt<Real, Eigen::Dynamic> precise{size};
      DoubleDoubleVector<Real, Eigen::Dynamic> row{size};
      for (std::int64_t i = member(size - 1); i >= 0; --i) {
        for (std::int64_t j = 0; j < size; ++j) {
          row.set(j, member(j) == i ? 1 : shared_->factor.factor()(i, member(j)));
        }
        precise.add(row, shared_->factor.pivot(i));
      }
      part_.diagonal() = precise.pivots().high;
    }
    Real sum = 0;
    for (std::int64_t j = 0; j < size; ++j) {
      sum += std::log(part_(j, j));
    }
    return sum;
  }

  std::shared_ptr<const Shared> shared_;
  SquareByRows<Real, Eigen::Dynamic> part_;
  Vector<Real> floors_;
};

}  // namespace conjugate::network::detail
