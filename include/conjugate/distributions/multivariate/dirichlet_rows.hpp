/// \file
/// DirichletRows(α): a distribution on the transition matrix of a Markov chain. Row i holds the
/// probabilities of the states that follow state i. The rows are independent, and each is
/// Dirichlet(row i of α).
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/distributions/detail/matrices.hpp>
#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class DirichletRows {
 public:
  static constexpr std::string_view name = "DirichletRows";
  using real_type = Real;
  using value_type = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

  /// From as many Dirichlets as each has categories.
  explicit DirichletRows(std::vector<Dirichlet<Real>> rows) : rows_{std::move(rows)} {
    detail::check_categories(size(), rows_->empty() ? 2 : rows_->front().size()).require(name);
    for (const Dirichlet<Real>& own : *rows_) {
      detail::check_categories(own.size(), size()).require(name);
    }
  }

  /// From a square matrix of pseudo-counts.
  template <detail::MatrixLike Alpha>
  explicit DirichletRows(const Alpha& alpha)
      : DirichletRows{rows_of(detail::require_matrix<detail::Matrix<Real>>(name, "alpha", alpha, -1,
                                                                           alpha.rows()))} {}

  template <std::floating_point Other>
  explicit DirichletRows(const DirichletRows<Other>& other) : DirichletRows{other.alpha()} {}

  /// The number of states.
  [[nodiscard]] std::int64_t size() const { return std::ssize(*rows_); }
  [[nodiscard]] Fields<Field<"rows", std::vector<Dirichlet<Real>>>> fields() const {
    return {*rows_};
  }

  template <std::integral Index>
  [[nodiscard]] const Dirichlet<Real>& row(Index from) const& {
    return (*rows_)[static_cast<std::size_t>(detail::require_index(name, from, size()))];
  }

  template <std::integral Index>
  [[nodiscard]] Dirichlet<Real> row(Index from) const&& {
    return row(from);
  }

  [[nodiscard]] value_type alpha() const {
    return stack([](const Dirichlet<Real>& own) -> Row { return own.alpha(); });
  }
  [[nodiscard]] value_type mean() const {
    return stack([](const Dirichlet<Real>& own) -> Row { return own.mean(); });
  }
  [[nodiscard]] value_type variance() const {
    return stack([](const Dirichlet<Real>& own) -> Row { return own.variance(); });
  }

  /// Throws where a row's mode does.
  [[nodiscard]] value_type mode() const {
    return stack([](const Dirichlet<Real>& own) -> Row { return own.mode(); });
  }

  template <detail::MatrixLike Point>
  [[nodiscard]] Real log_pdf(const Point& point) const {
    const auto matrix =
        detail::require_matrix<detail::Matrix<Real>>(name, "matrix entry", point, size(), size());
    detail::LogProduct<Real> sum;
    for (std::int64_t i = 0; i < size(); ++i) {
      sum += row(i).log_pdf(matrix.row(i));
    }
    return sum.value().high;
  }

  template <detail::MatrixLike Point>
  [[nodiscard]] Real pdf(const Point& point) const {
    return std::exp(log_pdf(point));
  }

  [[nodiscard]] Real entropy() const {
    Real sum = 0;
    for (const Dirichlet<Real>& own : *rows_) {
      sum += own.entropy();
    }
    return sum;
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return stack([&](const Dirichlet<Real>& own) -> Row { return own.sample(generator); });
  }

  /// KL(p ‖ q), over the same states.
  friend Real kl_divergence(const DirichletRows& p, const DirichletRows& q) {
    detail::require_same_size("kl_divergence", q.size(), p.size());
    Real sum = 0;
    for (std::int64_t i = 0; i < p.size(); ++i) {
      sum += kl_divergence(p.row(i), q.row(i));
    }
    return sum;
  }

 private:
  using Row = typename Dirichlet<Real>::value_type;

  static std::vector<Dirichlet<Real>> rows_of(const detail::Matrix<Real>& alpha) {
    std::vector<Dirichlet<Real>> rows;
    rows.reserve(static_cast<std::size_t>(alpha.rows()));
    for (std::int64_t i = 0; i < alpha.rows(); ++i) {
      rows.emplace_back(Row{alpha.row(i).transpose()});
    }
    return rows;
  }

  template <class Function>
  [[nodiscard]] value_type stack(Function f) const {
    value_type result(size(), size());
    for (std::int64_t i = 0; i < size(); ++i) {
      result.row(i) = f(row(i)).transpose();
    }
    return result;
  }

  detail::Stored<std::vector<Dirichlet<Real>>, DirichletRows> rows_;
};

template <detail::MatrixLike Alpha>
DirichletRows(Alpha) -> DirichletRows<detail::DeducedReal<detail::EntryOf<Alpha>>>;

}  // namespace conjugate
