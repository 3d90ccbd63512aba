/// \file
/// What the library answers for a row of a reference table.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/table.hpp"

template <class Make>
long double evaluate_scalar(const Row& row, Make make) {
  const auto d = make(row.parameters);
  const std::string& function = row.function;
  if (function == "entropy") {
    return d.entropy();
  }
  if constexpr (requires { prob_greater(d, d); }) {
    if (function == "prob_greater") {
      return prob_greater(d, make(row.argument));
    }
    if (function == "kl") {
      return kl_divergence(d, make(row.argument));
    }
    if (function == "hdi_lower" || function == "hdi_upper") {
      const auto [lower, upper] = hdi(d, row.argument.at(0));
      return function == "hdi_lower" ? lower : upper;
    }
  }
  const double x = row.argument.at(0);
  if (function == "log_pdf") {
    return d.log_pdf(x);
  }
  if (function == "cdf" || function == "sf") {
    return function == "cdf" ? d.cdf(x) : d.sf(x);
  }
  if (function == "log_cdf" || function == "log_sf") {
    return function == "log_cdf" ? d.log_cdf(x) : d.log_sf(x);
  }
  if (function == "quantile" || function == "upper_quantile") {
    return static_cast<long double>(function == "quantile" ? d.quantile(x) : d.upper_quantile(x));
  }
  throw std::runtime_error("unknown function in " + row.text);
}

inline std::optional<long double> evaluate_catalogue(const Row& row) {
  using namespace conjugate;
  using P = const std::vector<double>&;
  std::optional<long double> result;
  const auto distribution = [&](const char* subject, auto make) {
    if (row.subject == subject) {
      result = evaluate_scalar(row, make);
    }
  };
  distribution("weibull", [](P p) { return Weibull{p[0], Scale{p[1]}}; });
  distribution("burr", [](P p) { return Burr{p[0], p[1], Scale{p[2]}}; });
  distribution("beta_prime", [](P p) { return BetaPrime{p[0], p[1], Scale{p[2]}}; });
  distribution("pareto", [](P p) { return Pareto{p[0], Scale{p[1]}}; });
  distribution("power_function", [](P p) { return PowerFunction{p[0], Scale{p[1]}}; });
  distribution("log_lomax", [](P p) { return LogLomax{Lomax{p[0], Scale{p[1]}}, Scale{p[2]}}; });
  distribution("inverse_log_lomax",
               [](P p) { return InverseLogLomax{Lomax{p[0], Scale{p[1]}}, Scale{p[2]}}; });
  distribution("half_normal", [](P p) { return HalfNormal{Variance{p[0]}}; });
  distribution("half_student_t", [](P p) { return HalfStudentT{p[0], Scale{p[1]}}; });
  distribution("laplace", [](P p) { return Laplace{p[0], Rate{p[1]}}; });
  distribution("double_lomax", [](P p) { return DoubleLomax{p[0], p[1], Scale{p[2]}}; });
  distribution("log_normal", [](P p) { return LogNormal{p[0], Variance{p[1]}}; });
  distribution("log_student_t", [](P p) { return LogStudentT{p[0], p[1], Scale{p[2]}}; });
  distribution("von_mises", [](P p) { return VonMises{p[0], p[1]}; });
  distribution("compound_von_mises",
               [](P p) { return CompoundVonMises{VonMises{p[0], p[1]}, p[2]}; });
  distribution("negative_binomial", [](P p) { return NegativeBinomial{p[0], p[1]}; });
  distribution("beta_negative_binomial",
               [](P p) { return BetaNegativeBinomial{p[0], p[1], p[2]}; });
  distribution("hypergeometric", [](P p) { return Hypergeometric{p[0], p[1], p[2]}; });
  return result;
}

/// In three dimensions. A symmetric matrix is its upper triangle, and comes last.
inline std::optional<long double> evaluate_matrices(const Row& row) {
  using namespace conjugate;
  using Table =
      Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  const std::span<const double> p = row.parameters;
  const std::span<const double> x = row.argument;
  const auto square = [](std::span<const double> all) {
    const std::span<const double> u = all.last(6);
    return Eigen::MatrixXd{{u[0], u[1], u[2]}, {u[1], u[3], u[4]}, {u[2], u[4], u[5]}};
  };
  const auto mean = [&] { return p.last(9).first(3); };
  if (row.subject == "dirichlet_negative_multinomial") {
    return DirichletNegativeMultinomial{p[0], p.subspan(1)}.log_pdf(x);
  }
  if (row.subject == "multivariate_normal") {
    return MultivariateNormal{mean(), Covariance{square(p)}}.log_pdf(x);
  }
  if (row.subject == "multivariate_student_t") {
    return MultivariateStudentT{p[0], mean(), Scale{square(p)}}.log_pdf(x);
  }
  if (row.subject == "wishart") {
    return Wishart{p[0], Scale{square(p)}}.log_pdf(square(x));
  }
  if (row.subject == "inverse_wishart") {
    return InverseWishart{p[0], Scale{square(p)}}.log_pdf(square(x));
  }
  if (row.subject == "normal_inverse_wishart") {
    return log_evidence(NormalInverseWishart{mean(), p[0], InverseWishart{p[1], Scale{square(p)}}},
                        Table{x.data(), std::ssize(x) / 3, 3});
  }
  if (row.subject == "regression") {
    const Table rows{x.data(), std::ssize(x) / 4, 4};
    return log_evidence(MultivariateNormalInverseGamma{mean(), Covariance{square(p)},
                                                       InverseGamma{p[0], Scale{p[1]}}},
                        RegressionData{rows.leftCols(3), rows.col(3)});
  }
  return std::nullopt;
}

template <class Real>
long double evaluate_composite(const Row& row) {
  using namespace conjugate;
  const std::vector<double>& p = row.parameters;
  const std::vector<double>& x = row.argument;
  if (row.subject == "dirichlet") {
    return row.function == "entropy" ? Dirichlet<Real>{p}.entropy() : Dirichlet<Real>{p}.log_pdf(x);
  }
  if (row.subject == "dirichlet_multinomial") {
    double trials = 0;
    for (const double count : x) {
      trials += count;
    }
    return DirichletMultinomial<Real>{trials, p}.log_pdf(x);
  }
  if (row.subject == "beta_bernoulli") {
    auto summary = summarize<Real>(likelihood::Bernoulli{});
    summary.add(true, Weight{x.at(0)});
    summary.add(false, Weight{x.at(1)});
    return log_evidence(Beta<Real>{p.at(0), p.at(1)}, summary);
  }
  if (row.subject == "gamma_events") {
    return log_evidence(Gamma<Real>{p.at(0), Rate{p.at(1)}},
                        Events{.count = x.at(0), .exposure = x.at(1)});
  }
  if (row.subject == "gamma_lifetimes") {
    return log_evidence(Gamma<Real>{p.at(0), Rate{p.at(1)}},
                        summarize<Real>(likelihood::Exponential{}, x.at(1)).scaled(x.at(0)));
  }
  const Moments group{x.at(0), x.at(1), SampleVariance{x.at(2)}};
  if (row.subject == "normal_moments") {
    return log_evidence(Normal<Real>{p.at(0), Variance{p.at(1)}},
                        likelihood::NormalKnownVariance{Variance{p.at(2)}}, group);
  }
  if (row.subject == "normal_inverse_gamma_moments") {
    return log_evidence(
        NormalInverseGamma<Real>{p.at(0), p.at(1), InverseGamma{p.at(2), Scale{p.at(3)}}}, group);
  }
  throw std::runtime_error("unknown subject in " + row.text);
}

template <class Real>
long double evaluate(const Row& row) {
  using namespace conjugate;
  using P = const std::vector<double>&;
  const std::string& subject = row.subject;
  if (subject == "beta") {
    return evaluate_scalar(row, [](P p) { return Beta<Real>{p[0], p[1]}; });
  }
  if (subject == "gamma") {
    return evaluate_scalar(row, [](P p) { return Gamma<Real>{p[0], Rate{p[1]}}; });
  }
  if (subject == "inverse_gamma") {
    return evaluate_scalar(row, [](P p) { return InverseGamma<Real>{p[0], Scale{p[1]}}; });
  }
  if (subject == "lomax") {
    return evaluate_scalar(row, [](P p) { return Lomax<Real>{p[0], Scale{p[1]}}; });
  }
  if (subject == "normal") {
    return evaluate_scalar(row, [](P p) { return Normal<Real>{p[0], Variance{p[1]}}; });
  }
  if (subject == "student_t") {
    return evaluate_scalar(row, [](P p) { return StudentT<Real>{p[0], p[1], Scale{p[2]}}; });
  }
  if (subject == "gamma_poisson") {
    return evaluate_scalar(row, [](P p) { return GammaPoisson<Real>{p[0], Rate{p[1]}}; });
  }
  if (subject == "beta_binomial") {
    return evaluate_scalar(row, [](P p) { return BetaBinomial<Real>{p[0], p[1], p[2]}; });
  }
  if (subject == "poisson") {
    return evaluate_scalar(row, [](P p) { return Poisson<Real>{p[0]}; });
  }
  if (subject == "binomial") {
    return evaluate_scalar(row, [](P p) { return Binomial<Real>{p[0], p[1]}; });
  }
  if (const auto result = evaluate_catalogue(row)) {
    return *result;
  }
  if (const auto result = evaluate_matrices(row)) {
    return *result;
  }
  return evaluate_composite<Real>(row);
}
