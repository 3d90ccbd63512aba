// The reference tables, the vector loops and the checks on input. It is built with -ffast-math, for
// other processors, and against other releases of Boost and Eigen.

#include <iostream>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "detail/instruction_sets.hpp"
#include "expect.hpp"
#include "reference/evaluate.hpp"

using namespace conjugate;

namespace {

/// `std::isinf` is always false under -ffast-math.
bool is_infinite(double x) { return std::to_string(x).ends_with("inf"); }

template <class Call>
bool refused(Call call) {
  try {
    static_cast<void>(call());
  } catch (const std::domain_error&) {
    return true;
  }
  return false;
}

void check_validation() {
  for (const char* const text : {"nan", "inf", "-inf"}) {
    const double bad = std::stod(text);
    EXPECT(refused([&] { return Beta{bad, 1}; }));
    EXPECT(refused([&] { return Normal{bad, Variance{1}}; }));
    EXPECT(refused([&] { return Bernoulli{bad}; }));
    EXPECT(refused([&] { return Beta{1, 1}.quantile(bad); }));
    EXPECT(refused([&] { return update(Beta{1, 1}, bad); }));
    EXPECT(refused([&] { return update(Dirichlet{1, 1}, bad); }));
    EXPECT(refused([&] { return update(Gamma{1, Rate{1}}, Lifetime{.time = bad}); }));
    EXPECT(refused([&] { return update(Gamma{1, Rate{1}}, Events{.count = 1, .exposure = bad}); }));
    EXPECT(refused([&] { return summarize(likelihood::Normal{}, bad); }));
    Eigen::MatrixXd table = Eigen::MatrixXd::Identity(300, 2);
    table(1, 1) = bad;
    EXPECT(refused([&] { return summarize(likelihood::MultivariateNormal{}, table); }));
    EXPECT(refused(
        [&] { return summarize(likelihood::Linear{}, RegressionData{table, table.col(0)}); }));
    EXPECT(refused([&] { return Wishart{3, Scale{table.topRows(2)}}; }));
    EXPECT(refused([&] { summarize(likelihood::Normal{}).add(1, Weight{bad}); }));
  }
  EXPECT(refused([] { return Normal{0, Variance{1}}.log_pdf(std::stod("nan")); }));

  for (const std::size_t size : {1U, 1024U}) {
    const std::vector halves(size, 2.5);
    EXPECT(refused([&] { return update(Gamma{2, Rate{1}}, likelihood::Poisson{}, halves); }));
  }
#if defined(__SIZEOF_INT128__) && !defined(__STRICT_ANSI__)
  const auto huge = (__int128_t{1} << 64U) + 3;
  EXPECT(refused([&] { return update(Gamma{2, Rate{1}}, likelihood::Poisson{}, huge); }));
  EXPECT(refused([&] { return update(Dirichlet{1, 1, 1, 1}, huge); }));
  EXPECT(refused([&] { return Trials{.successes = 1, .trials = huge}; }));
  EXPECT(Poisson{3}.pdf(huge) == 0 && Binomial{9, 0.5}.cdf(huge) == 1);
#endif
  std::vector<double> batch(300, 0.1);
  batch[7] = 2147483647;
  batch[8] = 1.1;
  auto numbers = summarize(likelihood::Normal{}, batch);
  auto rows = summarize(likelihood::MultivariateNormal{},
                        Eigen::MatrixXd{Eigen::MatrixXd::Map(batch.data(), 300, 1)});
  numbers.remove(batch[7]);
  rows.remove(std::array{batch[7]});
  EXPECT(vector_checks::agree(numbers.kernel().squares(), 298.0 / 299));
  EXPECT(std::abs(mle(rows).covariance()(0, 0) * 299 * 299 / 298 - 1) < 1e-9);
  auto summary = summarize(likelihood::Normal{}, std::vector{1.0, 2.0, 3.0, 1e9});
  summary.remove(1e9);
  EXPECT(vector_checks::agree(summary.kernel().squares(), 2));
}

/// Supports and densities reach infinity, which -ffast-math assumes away.
void check_infinities() {
  EXPECT(is_infinite(Gamma{2, Rate{1}}.log_pdf(-1)) && is_infinite(Lomax{1, Scale{1}}.mean()));
  EXPECT(Gamma{2, Rate{1}}.pdf(-1) == 0 && Poisson{2}.pdf(0.5) == 0);
  const ConjugatePrior shape{family::GammaKnownRate{Rate{1}}, 1,
                             0};  // 1/Γ, whose integral is the Fransén–Robinson constant
  EXPECT(vector_checks::agree(shape.log_normalizer(), std::log(2.8077702420285194)));
  EXPECT(vector_checks::agree(hdi(Normal{0, Variance{1}}, 0.95).upper, 1.959963984540054));
  EXPECT(vector_checks::agree(expectation(Gamma{2, Rate{1}}, [](double x) { return x * x; }), 6));
  EXPECT(vector_checks::agree(kl_divergence(Exponential{Rate{1}}, Gamma{2, Rate{1}}),
                              std::numbers::egamma));
}

/// These keep impossible events as −∞, and have vector loops of their own.
void check_decisions() {
  using vector_checks::agree;
  const Mixture prior{std::vector{Beta{0.5, 3}, Beta{2, 2}}, {1, 0}};
  EXPECT(agree(update(prior, true).mean(), 1.0 / 3));
  EXPECT(agree(difference(Beta{2, 1}, Beta{1, 2}).sf(0), 5.0 / 6));
  EXPECT(agree(quotient(Normal{0, StdDev{1}}, Normal{0, StdDev{1}}).cdf(1), 0.75));
  EXPECT(agree(prob_best({Beta{1, 1}, Beta{2, 1}, Beta{3, 1}})[2], 0.5));
  const network::Network net{{"A", {"x", "y"}, {}, {1, 0}}};
  EXPECT(is_infinite(net.log_probability({{"A", "y"}})) && net.query("A").at("x") == 1);
}

}  // namespace

int main() try {
  check_validation();
  check_infinities();
  check_decisions();
  std::string faults =
      vector_checks::check_summaries<double>() + vector_checks::check_summaries<int>() +
      vector_checks::check_densities() + vector_checks::check_all_draws() +
      vector_checks::check_mapped_numbers() + vector_checks::check_records() +
      vector_checks::check_all_weighted_batches() + vector_checks::check_sums_of_logs<double>() +
      vector_checks::check_tables() + vector_checks::check_all_runs();
  for (const std::string table :
       {"accuracy.tsv", "hard_cases.tsv", "tails.tsv", "evidence.tsv", "catalogue.tsv"}) {
    for (const Row& row : read_table(CONJUGATE_SOURCE_DIR "/tests/reference/" + table)) {
      const double error = row.error(evaluate<double>(row));
      faults += detail::is_finite(error) && error <= 1e-12 ? "" : row.text + "\n";
    }
  }
  std::cerr << faults;
  return faults.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
