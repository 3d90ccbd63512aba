/// \file
/// Compares the loops of each instruction set that this CPU has with scalar code. It needs no test
/// framework, so that cross-compiled programs can run it too.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <numbers>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

namespace vector_checks {

using namespace conjugate;
using detail::simd::InstructionSet;

inline std::vector<InstructionSet> available_sets() {
  std::vector<InstructionSet> sets;
  for (const auto set : {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    if (set <= detail::simd::best_instruction_set()) {
      sets.push_back(set);
    }
  }
  return sets;
}

/// Collects the first few disagreements, as text.
class Faults {
 public:
  void expect(bool holds, std::string_view what, InstructionSet set, std::size_t size) {
    if (!holds && text_.size() < 1000) {
      text_ += std::string{what} + " on set " + std::to_string(static_cast<int>(set)) +
               " at size " + std::to_string(size) + "\n";
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

inline bool agree(double a, double b) {
  return a == b || std::abs(a - b) <= 1e-13 * std::max(1.0, std::abs(b));
}

/// Every length of tail after the longest step of a loop, and some that span blocks.
inline std::vector<std::size_t> sizes(std::size_t longest_step = 520) {
  std::vector<std::size_t> all{4095, 4097, longest_step < 519 ? 519U : 20'011U};
  for (std::size_t size = 1; size <= longest_step; ++size) {
    all.push_back(size);
  }
  return all;
}

/// One size has a bad value put into every lane, and the others into the last.
inline std::size_t lanes_to_spoil(std::size_t size, std::size_t longest_step) {
  return std::min(size, size == 519 ? longest_step : 1);
}

/// Values come from `draw(rng)`, and `bad` are those that the likelihood refuses.
template <class T, class Prior, class L, class Draw>
std::string check_batches(const Prior& prior, const L& likelihood, Draw draw,
                          const std::vector<T>& bad, bool may_decline_removal = false,
                          std::size_t longest_step = 33) {
  using Statistic = SufficientStatistic<L>;
  const auto evidence = [&](const Statistic& statistic) {
    return log_evidence(prior, Summary{likelihood, statistic});
  };
  std::mt19937_64 rng{1};
  std::vector<T> pool;
  std::generate_n(std::back_inserter(pool), 20'100, [&] { return draw(rng); });
  Faults faults;
  for (const std::size_t size : sizes(longest_step)) {
    const std::span<T> values = std::span{pool}.subspan(rng() % 64, size);
    Statistic scalar{likelihood};
    for (const T x : values) {
      scalar.add(likelihood, x).require("scalar");
    }
    for (const InstructionSet set : available_sets()) {
      const auto accepts = [&](Statistic& statistic, Purpose purpose) {
        const auto batch = likelihood.batch(std::span<const T>{values}, {purpose, set});
        return batch && statistic.add_batch(likelihood, std::span<const T>{values}, *batch);
      };
      Statistic statistic{likelihood};
      faults.expect(accepts(statistic, Purpose::evidence) && statistic.count() == scalar.count() &&
                        agree(evidence(statistic), evidence(scalar)),
                    "a different summary", set, size);
      Statistic exact{likelihood};
      faults.expect(accepts(exact, Purpose::removal) ? exact.kernel() == scalar.kernel() &&
                                                           agree(evidence(exact), evidence(scalar))
                                                     : may_decline_removal,
                    "different exact sums", set, size);
      for (std::size_t lane = 0; lane < lanes_to_spoil(size, longest_step); ++lane) {
        T& place = values[size - 1 - lane];
        for (const T wrong : bad) {
          const T right = std::exchange(place, wrong);
          Statistic spoilt{likelihood};
          const auto purpose = lane % 2 == size % 2 ? Purpose::evidence : Purpose::removal;
          faults.expect(!accepts(spoilt, purpose), "a bad value let through", set, size);
          place = right;
        }
      }
    }
  }
  return faults.text();
}

/// Whole values from `bottom` to `top`. For removals, only counts that are spread far too widely
/// may go one at a time.
template <class T, class Prior, class L>
std::string check_summary(const Prior& prior, const L& likelihood, std::uint64_t top,
                          const std::vector<T>& bad, std::uint64_t bottom = 0) {
  const auto draw = [&](std::mt19937_64& rng) {
    return static_cast<T>(bottom + rng() % (top + 1 - bottom));
  };
  return check_batches(prior, likelihood, draw, bad, top > 1000, 520);
}

/// The points are draws, mixed with the edges of the support and points beyond it.
template <class T, class D>
std::string check_density(const D& d) {
  std::mt19937_64 rng{2};
  std::vector<T> pool(20'100);
  for (T& point : pool) {
    point = static_cast<T>(d.sample(rng));
  }
  for (const double odd : {0.0, 1.0, -1.0, 0.5, 15.0, 16.0, 1e9}) {
    pool[200 + rng() % 320] = static_cast<T>(odd);
  }
  std::vector<double> expected;
  for (const T point : pool) {
    expected.push_back(d.log_pdf(point));
  }
  Faults faults;
  for (const InstructionSet set : available_sets()) {
    for (const std::size_t size : sizes()) {
      const std::size_t start = rng() % 64;
      std::span<T> points = std::span{pool}.subspan(start, size);
      std::vector<double> out(size);
      detail::write_log_pdf(d, points, out, set);
      faults.expect(std::equal(out.begin(), out.end(), &expected[start], agree),
                    "a different density", set, size);
    }
    if constexpr (std::floating_point<T>) {
      for (std::size_t lane = 0; lane < 75; ++lane) {
        std::vector<T> points(pool.begin(), pool.begin() + 75);
        points[lane] = static_cast<T>(std::stod("nan"));
        try {
          detail::sum_log_pdf(d, points, set);
          faults.expect(false, "a NaN let through", set, lane);
        } catch (const std::domain_error& error) {
          faults.expect(std::string{error.what()}.find("point " + std::to_string(lane) + " is") !=
                            std::string::npos,
                        error.what(), set, lane);
        }
      }
    }
  }
  return faults.text();
}

/// A seed gives the same draws on every set, but for rounding.
template <class D>
std::string check_draws(const D& d) {
  const auto draw = [&](InstructionSet set, std::size_t size) {
    std::mt19937_64 rng{3};
    std::vector<double> out(size);
    detail::draw_each(0, [&](int /*index*/) { return d; }, rng, out, set);
    return out;
  };
  Faults faults;
  for (const InstructionSet set : available_sets()) {
    for (const std::size_t size : sizes()) {
      faults.expect(
          std::ranges::equal(draw(set, size), draw(InstructionSet::baseline, size), agree),
          "different draws", set, size);
    }
  }
  return faults.text();
}

/// Every scalar likelihood, on data of type T.
template <class T>
std::string check_summaries() {
  std::vector<T> not_finite;
  std::vector<T> negative;
  std::vector<T> not_count;
  if constexpr (std::floating_point<T>) {
    const auto infinity = static_cast<T>(std::stod("inf"));
    not_finite = {static_cast<T>(std::stod("nan")), infinity, static_cast<T>(std::stod("-inf"))};
    not_count = {T{0.5}, infinity, not_finite[0]};
    negative = not_finite;
  }
  if constexpr (std::is_signed_v<T>) {
    negative.push_back(-1);
    not_count.push_back(-1);
  }
  const auto above = [&](T top) {
    std::vector<T> bad = not_count;
    bad.insert(bad.end(), {static_cast<T>(top + 1), std::numeric_limits<T>::max()});
    return bad;
  };
  const std::uint64_t large = sizeof(T) == 1 ? 100 : 30'000;
  const Gamma rate{2, Rate{1}};
  return check_summary(Beta{2, 3}, likelihood::Bernoulli{}, 1, above(1)) +
         check_summary(Beta{2, 3}, likelihood::Binomial{20}, 20, above(20)) +
         check_summary(Beta{2, 3}, likelihood::Binomial{large}, large, not_count) +
         check_summary(rate, likelihood::Poisson{}, 19, not_count) +
         check_summary(rate, likelihood::Poisson{Exposure{0.3}}, large, not_count) +
         check_summary(rate, likelihood::Exponential{}, 100, negative) +
         check_summary(Normal{0, Variance{9}}, likelihood::NormalKnownVariance{Variance{3}}, 100,
                       not_finite) +
         check_summary(NormalInverseGamma{0, 1, InverseGamma{2, Scale{3}}}, likelihood::Normal{},
                       100, not_finite);
}

template <class T>
std::string check_sums_of_logs() {
  const Gamma shape{2, Rate{1}};
  std::vector<T> bad{0, -1};
  if constexpr (std::floating_point<T>) {
    bad.insert(bad.end(), {static_cast<T>(std::stod("nan")), static_cast<T>(std::stod("-nan")),
                           static_cast<T>(std::stod("inf"))});
  }
  return check_summary(shape, likelihood::Pareto{1.5}, 1000, bad, 2) +
         check_summary(shape, likelihood::PowerFunction{2000}, 1000, bad, 2) +
         check_summary(shape, likelihood::GammaKnownShape{2.5}, 1000, bad, 1);
}

/// The likelihoods whose numbers are mapped before they are summed.
inline std::string check_mapped_numbers() {
  const Gamma rate{2, Rate{1}};
  const std::vector not_finite{std::stod("nan"), std::stod("-nan"), std::stod("inf"),
                               std::stod("-inf")};
  std::vector not_positive = not_finite;
  not_positive.insert(not_positive.end(), {0, -1, -1e-300});
  const auto size = [](std::mt19937_64& rng) { return LogNormal{1, StdDev{2}}.sample(rng); };
  const auto angles = [&](double concentration) {
    const VonMises truth{3, concentration};
    const auto angle = [&](std::mt19937_64& rng) {
      return truth.sample(rng) + 2 * std::numbers::pi * static_cast<double>(rng() % 100);
    };
    return check_batches(VonMises{1, 2}, likelihood::VonMises{concentration}, angle, not_finite,
                         true);
  };
  return angles(0.5) + angles(1e4) +
         check_batches(rate, likelihood::Laplace{2.5}, size, not_finite) +
         check_batches(rate, likelihood::InverseGammaKnownShape{2.5}, size, not_positive) +
         check_batches(rate, likelihood::Rayleigh{}, size, not_positive) +
         check_batches(rate, likelihood::Weibull{0.3}, size, not_positive) +
         check_batches(rate, likelihood::Weibull{7.7}, size, not_positive);
}

/// Observations of several fields.
inline std::string check_records() {
  const Gamma rate{2, Rate{1}};
  const double nan = std::stod("nan");
  const double infinity = std::stod("inf");
  const auto size = [](std::mt19937_64& rng) { return LogNormal{0, StdDev{1}}.sample(rng); };
  const auto unit = [&](std::mt19937_64& rng) {
    const double time = size(rng);
    const std::array shares{0.0, 0.0, 0.0, 0.3, 1e-9, 1 - 1e-9, 1.0};
    return rng() % 50 == 0 ? Lifetime{0, true}
                           : Lifetime{time, rng() % 3 == 0, time * shares[rng() % shares.size()]};
  };
  std::vector<Lifetime> bad_units{{nan},         {infinity, true}, {-1},
                                  {1, false, 2}, {1, true, -1},    {1, true, nan}};
  std::string faults = check_batches(rate, likelihood::Exponential{}, unit, bad_units);
  bad_units.push_back({0});
  faults += check_batches(rate, likelihood::Weibull{1.7}, unit, bad_units) +
            check_batches(rate, likelihood::Rayleigh{}, unit, bad_units);
  for (const double scale : {0.1, 20.0, 1e7}) {
    const auto measurement = [&](std::mt19937_64& rng) {
      return Measurement{10 * scale + size(rng), StdDev{size(rng)}};
    };
    faults += check_batches(Normal{0, StdDev{scale}}, likelihood::NormalKnownVariance{},
                            measurement, std::vector<Measurement>{});
    const auto events = [&](std::mt19937_64& rng) {
      const double exposure = size(rng);
      return rng() % 9 == 0 ? Events{Poisson{scale * 0.3}.sample(rng)}
                            : Events{Poisson{scale * exposure}.sample(rng), exposure};
    };
    const auto trials = [&](std::mt19937_64& rng) {
      const auto count = static_cast<std::int64_t>(10 * scale * size(rng));
      return Trials{Binomial{count, 0.1}.sample(rng), count};
    };
    faults += check_batches(Gamma{2, Rate{1 / scale}}, likelihood::Poisson{Exposure{0.3}}, events,
                            std::vector<Events>{{1, 0}, {0, -1}, {1, nan}, {1, infinity}}) +
              check_batches(Beta{2, 3}, likelihood::Binomial{}, trials,
                            std::vector<Trials>{{1, 0}, {INT64_MAX, 5}});
  }
  return faults;
}

/// Batches with a weight for each value, against single weights.
template <class Prior, class L>
std::string check_weighted_batches(const Prior& prior, const L& likelihood, std::uint64_t top,
                                   const std::vector<double>& bad) {
  std::mt19937_64 rng{1};
  Faults faults;
  for (const std::size_t size : {1U, 7U, 33U, 1030U}) {
    std::vector<double> values;
    std::vector<double> weights;
    Summary singly{likelihood};
    while (values.size() < size) {
      values.push_back(static_cast<double>(rng() % (top + 1)));
      weights.push_back(LogNormal{0, StdDev{2}}.sample(rng));
      singly.add(values.back(), Weight{weights.back()});
    }
    const std::span<const double> all{values};
    const std::span<const double> each{weights};
    for (const InstructionSet set : available_sets()) {
      for (const auto purpose : {Purpose::evidence, Purpose::removal}) {
        SufficientStatistic<L> statistic{likelihood};
        const auto batch = likelihood.batch(all, each, {purpose, set});
        faults.expect(batch && statistic.add_batch(likelihood, all, each, *batch) &&
                          agree(log_evidence(prior, Summary{likelihood, statistic}),
                                log_evidence(prior, singly)),
                      "a different weighted summary", set, size);
        for (const double wrong : bad) {
          double& place = values[rng() % size];
          const double right = std::exchange(place, wrong);
          faults.expect(!likelihood.batch(all, each, {purpose, set}),
                        "a bad weighted value let through", set, size);
          place = right;
        }
      }
    }
  }
  return faults.text();
}

inline std::string check_all_weighted_batches() {
  const double nan = std::stod("nan");
  const double infinity = std::stod("inf");
  const Gamma rate{2, Rate{1}};
  return check_weighted_batches(Beta{2, 3}, likelihood::Bernoulli{}, 1, {nan, 2, 0.5}) +
         check_weighted_batches(rate, likelihood::Poisson{}, 9, {nan, -1, 0.5}) +
         check_weighted_batches(rate, likelihood::Exponential{}, 9, {nan, -1, infinity}) +
         check_weighted_batches(Dirichlet{1, 2, 3}, likelihood::Categorical{3}, 2, {nan, 3, -1}) +
         check_weighted_batches(NormalInverseGamma{0, 1, InverseGamma{2, Scale{3}}},
                                likelihood::Normal{}, 100, {nan, infinity});
}

/// Blocks of rows against single rows, at every number of columns that a tile can leave over.
inline std::string check_tables() {
  Faults faults;
  std::mt19937_64 rng{1};
  for (const Eigen::Index columns : {1, 2, 3, 4, 9, 18}) {
    Eigen::MatrixXd x(256 + 37 * columns, columns);
    sample(Normal{3, Variance{1}}, rng, std::span{x.data(), static_cast<std::size_t>(x.size())});
    const Eigen::VectorXd y = x.col(0).reverse();
    const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(columns, columns);
    const auto check = [&](const auto& prior, const auto& likelihood, const auto& data) {
      const auto evidence = [&](InstructionSet set, Purpose purpose) {
        auto kernel = likelihood.template kernel<double>();
        kernel.multiply(likelihood.factor(data), purpose, set).require("table");
        return kernel.log_evidence(prior);
      };
      const Weights weights{y.cwiseAbs()};
      const auto weighted = [&](InstructionSet set) {
        auto kernel = likelihood.template kernel<double>();
        kernel.multiply(likelihood.factor(data), weights.values(), set).require("table");
        return kernel.log_evidence(prior);
      };
      for (const InstructionSet set : available_sets()) {
        faults.expect(agree(weighted(set), weighted(InstructionSet::scalar)), "weighted rows", set,
                      static_cast<std::size_t>(columns));
        for (const auto purpose : {Purpose::evidence, Purpose::removal}) {
          faults.expect(agree(evidence(set, purpose), evidence(InstructionSet::scalar, purpose)),
                        likelihood.name, set, static_cast<std::size_t>(columns));
        }
      }
    };
    check(NormalInverseWishart{unit.col(0), 1, InverseWishart{columns, Scale{unit}}},
          likelihood::MultivariateNormal{}, x);
    check(MultivariateNormalInverseGamma{unit.col(0), Covariance{unit}, InverseGamma{1, Scale{1}}},
          likelihood::Linear{}, RegressionData{x, y});
  }
  return faults.text();
}

inline std::string check_densities() {
  std::string faults = check_density<double>(Normal{1, Variance{2}}) +
                       check_density<float>(Normal{1, Variance{2}}) +
                       check_density<double>(Exponential{Rate{2}});
  for (const double shape : {0.5, 30.0, 1e9}) {
    faults += check_density<double>(StudentT{shape, 1, Scale{2}}) +
              check_density<double>(Lomax{shape, Scale{2}}) +
              check_density<double>(Gamma{shape, Rate{3}}) +
              check_density<double>(InverseGamma{shape, Scale{3}}) +
              check_density<double>(Beta{shape, 2 * shape}) + check_density<int>(Poisson{shape}) +
              check_density<int>(Binomial{2 * shape, 0.3}) +
              check_density<int>(GammaPoisson{shape, Rate{2}}) +
              check_density<double>(GammaPoisson{shape, Rate{0.01}}) +
              check_density<int>(BetaBinomial{5000, shape, 3 * shape});
  }
  return faults;
}

/// A change-point filter, on draws from one distribution and then from another.
template <class Prior, class L, class D>
std::string check_runs(const Prior& prior, const L& likelihood, const D& before, const D& after) {
  const auto evidence = [&](InstructionSet set) {
    detail::RunPosteriors<Prior, L> posteriors{prior, likelihood};
    detail::RunFilter<double> filter{0.02, 1e-15, 512};
    std::mt19937_64 rng{4};
    for (int i = 0; i < 70; ++i) {
      filter.observe(posteriors, (i < 40 ? before : after).sample(rng), set);
    }
    return filter.log_evidence();
  };
  Faults faults;
  for (const InstructionSet set : available_sets()) {
    faults.expect(agree(evidence(set), evidence(InstructionSet::scalar)), L::name, set, 70);
  }
  return faults.text();
}

inline std::string check_all_runs() {
  const Normal low{3, StdDev{1}};
  const Normal high{9, StdDev{2}};
  return check_runs(Beta{1, 2}, likelihood::Binomial{9}, Binomial{9, 0.1}, Binomial{9, 0.7}) +
         check_runs(Gamma{1, Rate{0.1}}, likelihood::Poisson{}, Poisson{2}, Poisson{250}) +
         check_runs(high, likelihood::NormalKnownVariance{StdDev{2}}, low, high) +
         check_runs(NormalInverseGamma{0, 0.1, InverseGamma{1, Scale{2}}}, likelihood::Normal{},
                    low, high);
}

inline std::string check_all_draws() {
  return check_draws(Normal{0, Variance{1}}) + check_draws(Exponential{Rate{1}}) +
         check_draws(Beta{0.5, 30});
}

}  // namespace vector_checks
