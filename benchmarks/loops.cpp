// The inner loops of samplers, on a ModelArray and by hand. The baselines validate nothing, and
// cache every constant that a step does not change. Both sides draw the label with the same code.

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <tuple>
#include <vector>

#include <Eigen/Cholesky>

#include <conjugate/conjugate.hpp>

#include "harness.hpp"

using namespace conjugate;

namespace {

constexpr std::size_t rows = 2048;
constexpr std::size_t clusters = 12;
constexpr int dimension = 10;

using Row = std::tuple<double, int, int>;
using Point = Eigen::Matrix<double, dimension, 1>;
using Square = Eigen::Matrix<double, dimension, dimension>;

// NOLINTNEXTLINE(concurrency-mt-unsafe): it is what a user would call
double log_gamma(double x) { return std::lgamma(x); }

/// Draws k with probability proportional to `weight(k)`.
template <std::invocable<std::size_t> Weight>
std::size_t draw(std::vector<double>& sums, std::mt19937_64& rng, Weight weight) {
  double total = 0;
  for (std::size_t k = 0; k < sums.size(); ++k) {
    sums[k] = total += weight(k);
  }
  const double level = total * static_cast<double>(rng() >> 11U) * 0x1p-53;
  std::size_t k = 0;
  while (k + 1 < sums.size() && sums[k] < level) {
    ++k;
  }
  return k;
}

/// Under NormalInverseGamma(0, 0.1, 2, 2).
struct RealByHand {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double mean = 0;
  double power = 0;
  double precision = 0;
  double constant = 0;

  void add(double x, double sign) {
    count += sign;
    sum += sign * x;
    squares += sign * x * x;
    const double kappa = 0.1 + count;
    mean = sum / kappa;
    power = 2.5 + count / 2;
    precision = kappa / ((kappa + 1) * (4 + squares - sum * mean));
    constant =
        log_gamma(power) - log_gamma(power - 0.5) + std::log(precision / std::numbers::pi) / 2;
  }

  [[nodiscard]] double log_pdf(double x) const {
    return constant - power * std::log1p(precision * (x - mean) * (x - mean));
  }
};

/// With Gamma(1, 0.1) and Dirichlet(1, 1, 1, 1). A count's own factorial is the same for all.
struct RowByHand {
  RealByHand real;
  double count = 0;
  double shape = 1;
  double log_next_rate = 0;
  double constant = 0;
  std::array<double, 4> states{1, 1, 1, 1};

  void add(const Row& row, double sign) {
    const auto& [x, events, state] = row;
    real.add(x, sign);
    count += sign;
    shape += sign * events;
    states[static_cast<std::size_t>(state)] += sign;
    log_next_rate = std::log(1.1 + count);
    constant =
        shape * (std::log(0.1 + count) - log_next_rate) - log_gamma(shape) - std::log(4 + count);
  }

  [[nodiscard]] double log_pdf(const Row& row) const {
    const auto& [x, events, state] = row;
    return real.log_pdf(x) + constant + log_gamma(shape + events) - events * log_next_rate +
           std::log(states[static_cast<std::size_t>(state)]);
  }
};

/// Under NormalInverseWishart(0, 0.1, d + 2, I).
struct PointByHand {
  double count = 0;
  Point mean = Point::Zero();
  Eigen::LLT<Square> scale{Square::Identity()};
  double constant = 0;

  void add(const Point& x, double sign) {
    const double before = 0.1 + count;
    count += sign;
    const double kappa = 0.1 + count;
    const Point gap = x - mean;
    scale.rankUpdate(gap, sign * before / kappa);
    mean += sign / kappa * gap;
    constant = log_gamma((dimension + 3 + count) / 2) - log_gamma((3 + count) / 2) +
               dimension * std::log(kappa / (kappa + 1)) / 2 -
               std::log(scale.matrixLLT().diagonal().prod());
  }

  [[nodiscard]] double log_pdf(const Point& x) const {
    const double squares = scale.matrixL().solve(x - mean).squaredNorm();
    return constant -
           (dimension + 3 + count) / 2 * std::log1p(squares * (0.1 + count) / (1.1 + count));
  }
};

std::vector<std::size_t> first_labels(std::size_t size, std::size_t models) {
  std::vector<std::size_t> labels(size);
  for (std::size_t i = 0; i < size; ++i) {
    labels[i] = i % models;
  }
  return labels;
}

/// Times `sweep()`, which visits so many items.
template <std::invocable Sweep>
void contend_sweep(const std::string& name, std::size_t items, Sweep sweep) {
  contend(name, draws<bool>(std::bernoulli_distribution{}, items),
          [sweep](const std::vector<bool>& /*unused*/) mutable -> std::size_t { return sweep(); });
}

template <class ByHand, class Prior, class L, class T>
void gibbs(const std::string& name, const Prior& prior, const L& likelihood,
           const std::vector<T>& data) {
  std::vector<std::size_t> labels = first_labels(rows, clusters);
  std::vector<double> sums(clusters);
  std::mt19937_64 rng{1};
  std::vector<ByHand> own(clusters);
  for (std::size_t i = 0; i < rows; ++i) {
    own[labels[i]].add(data[i], 1);
  }
  contend_sweep(name + "/hand", rows, [=]() mutable -> std::size_t {
    for (std::size_t i = 0; i < rows; ++i) {
      own[labels[i]].add(data[i], -1);
      labels[i] = draw(sums, rng, [&](std::size_t k) -> double {
        return (own[k].count + 1) * std::exp(own[k].log_pdf(data[i]));
      });
      own[labels[i]].add(data[i], 1);
    }
    return labels[0];
  });

  ModelArray models{prior, likelihood, clusters};
  models.observe_each(labels, data);
  contend_sweep(name + "/conjugate", rows, [=, densities = sums]() mutable -> std::size_t {
    for (std::size_t i = 0; i < rows; ++i) {
      models.forget(labels[i], data[i]);
      models.predictive_pdf(data[i], densities);
      labels[i] = draw(
          sums, rng, [&](std::size_t k) -> double { return (models.count(k) + 1) * densities[k]; });
      models.observe(labels[i], data[i]);
    }
    return labels[0];
  });
}

/// Documents of 100 words, with Dirichlet(0.1) on their topics and Dirichlet(0.01) on a topic's
/// words.
void lda() {
  constexpr std::size_t topics = 50;
  constexpr std::size_t vocabulary = 10'000;
  constexpr std::size_t tokens = 100'000;
  std::mt19937_64 rng{1};
  std::vector<std::size_t> words(tokens);
  std::vector<std::size_t> labels(tokens);
  std::vector<double> in_document(tokens / 100 * topics, 0.1);
  std::vector<int> of_word(vocabulary * topics);
  std::vector<int> totals(topics);
  for (std::size_t i = 0; i < tokens; ++i) {
    words[i] = static_cast<std::size_t>(std::pow(vocabulary, Uniform{0, 1}.sample(rng))) -
               1;  // Zipf's law
    labels[i] = rng() % topics;
    ++in_document[i / 100 * topics + labels[i]];
    ++of_word[words[i] * topics + labels[i]];
    ++totals[labels[i]];
  }
  std::vector<double> sums(topics);
  contend_sweep("lda/hand", tokens, [=]() mutable -> std::size_t {
    for (std::size_t i = 0; i < tokens; ++i) {
      double* const document = &in_document[i / 100 * topics];
      int* const word = &of_word[words[i] * topics];
      --document[labels[i]];
      --word[labels[i]];
      --totals[labels[i]];
      labels[i] = draw(sums, rng, [&](std::size_t k) -> double {
        return document[k] * (word[k] + 0.01) / (totals[k] + 0.01 * vocabulary);
      });
      ++document[labels[i]];
      ++word[labels[i]];
      ++totals[labels[i]];
    }
    return labels[0];
  });

  ModelArray models{Dirichlet{std::vector(vocabulary, 0.01)}, likelihood::Categorical{vocabulary},
                    topics};
  models.observe_each(labels, words);
  contend_sweep("lda/conjugate", tokens, [=, densities = sums]() mutable -> std::size_t {
    for (std::size_t i = 0; i < tokens; ++i) {
      double* const document = &in_document[i / 100 * topics];
      --document[labels[i]];
      models.forget(labels[i], words[i]);
      models.predictive_pdf(words[i], densities);
      labels[i] =
          draw(sums, rng, [&](std::size_t k) -> double { return document[k] * densities[k]; });
      ++document[labels[i]];
      models.observe(labels[i], words[i]);
    }
    return labels[0];
  });
  contend_sweep("lda/sample_key", tokens, [=]() mutable -> std::size_t {
    for (std::size_t i = 0; i < tokens; ++i) {
      const std::span<double> document(&in_document[i / 100 * topics], topics);
      --document[labels[i]];
      models.forget(labels[i], words[i]);
      labels[i] = models.sample_key(words[i], document, rng);
      ++document[labels[i]];
      models.observe(labels[i], words[i]);
    }
    return labels[0];
  });
}

/// `by_hand(x)` reads the posterior's sums through a pointer, so that nothing is hoisted.
template <class M, class T, class Distribution, class ByHand>
void predict(const std::string& name, M model, const Draws<T, Distribution>& data, ByHand by_hand) {
  model.observe(std::span(data.values()).first(100));
  const auto time = [&]<class Predict>(const char* contender, Predict log_predictive) -> void {
    contend(name + contender, data, [=](const std::vector<T>& values) mutable -> double {
      double sum = 0;
      for (const T x : values) {
        benchmark::DoNotOptimize(log_predictive);
        sum += log_predictive(x);
      }
      return sum;
    });
  };
  time("/hand", std::move(by_hand));
  time("/conjugate", [model](T x) -> double { return model.log_predictive(x); });
}

void predictions() {
  predict("predict_normal",
          Model{NormalInverseGamma{0, 0.1, InverseGamma{2, Scale{2}}}, likelihood::Normal{}},
          draws<double>(std::normal_distribution{1.0, 2.0}, rows),
          [count = 100.0, sum = 100.0, squares = 500.0](double x) -> double {
            RealByHand own{count, sum, squares};
            own.add(0, 0);
            return own.log_pdf(x);
          });
  predict("predict_poisson", Model{Gamma{1, Rate{0.1}}, likelihood::Poisson{}},
          draws<int>(std::poisson_distribution{6.0}, rows),
          [a = 601.0, b = 100.1](int k) -> double {
            return log_gamma(a + k) - log_gamma(a) - log_gamma(k + 1) + a * std::log(b / (b + 1)) -
                   k * std::log(b + 1);
          });
  predict("predict_category", Model{Dirichlet{std::vector(16, 1.0)}, likelihood::Categorical{16}},
          draws<std::size_t>(std::uniform_int_distribution{0, 15}, rows),
          [counts = std::vector(16, 6.0), total = 100.0](std::size_t k) -> double {
            return std::log((counts[k] + 1) / (total + 16));
          });
}

bool register_all() {
  std::mt19937_64 rng{1};
  const Normal noise{0, StdDev{1}};
  std::vector<double> reals;
  std::vector<Row> mixed;
  std::vector<Point> points;
  for (std::size_t i = 0; i < rows; ++i) {
    const auto k = static_cast<double>(i % clusters);
    reals.push_back(5 * k + noise.sample(rng));
    mixed.emplace_back(reals.back(), Poisson{1 + k}.sample(rng), rng() % 4);
    points.emplace_back(Point::NullaryExpr([&]() -> double { return 2 * k + noise.sample(rng); }));
  }
  const NormalInverseGamma prior{0, 0.1, InverseGamma{2, Scale{2}}};
  gibbs<RealByHand>("gibbs_real", prior, likelihood::Normal{}, reals);
  gibbs<RowByHand>("gibbs_row", Independent{prior, Gamma{1, Rate{0.1}}, Dirichlet{1, 1, 1, 1}},
                   likelihood::Independent{likelihood::Normal{}, likelihood::Poisson{},
                                           likelihood::Categorical{4}},
                   mixed);
  gibbs<PointByHand>("gibbs_vector",
                     NormalInverseWishart{Point::Zero(), 0.1,
                                          InverseWishart{dimension + 2, Scale{Square::Identity()}}},
                     likelihood::MultivariateNormal{}, points);
  lda();
  predictions();

  for (const std::size_t size : {10'000U, 100'000U, 1'000'000U}) {
    std::vector<double> values(size);
    for (std::size_t i = 0; i < size; ++i) {
      values[i] = 8 * static_cast<double>(i % clusters) + noise.sample(rng);
    }
    DirichletProcessMixture sampler{
        prior, likelihood::Normal{}, values, {.labels = first_labels(size, clusters)}};
    contend_sweep("sweep_" + std::to_string(size) + "/conjugate", size,
                  [sampler, rng]() mutable -> std::size_t {
                    sampler.sweep(rng);
                    return sampler.cluster_count();
                  });
  }
  return true;
}

const bool registered = register_all();

}  // namespace
