// What is left after a removal is within 1e-9 of a fresh summary, or the removal throws and changes
// nothing. A sentinel of up to 2^31 must not throw.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <random>
#include <vector>

#include <conjugate/conjugate.hpp>
#include <conjugate/interop/json.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace removals {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double sentinel = 2147483647;

/// Each entry is compared by its own size.
double worst_error(const VectorXd& actual, const VectorXd& expected) {
  return ((actual - expected).array() / expected.array().abs().max(1e-300))
      .abs()
      .maxCoeff<Eigen::PropagateNaN>();
}

VectorXd parameters(const Gamma<>& d) { return VectorXd{{d.shape(), d.rate()}}; }

/// A location is compared in units of its spread too.
VectorXd parameters(const Normal<>& d) {
  return VectorXd{{std::abs(d.mean()) + d.stddev(), d.variance()}};
}

VectorXd parameters(const NormalInverseGamma<>& d) {
  return VectorXd{{std::abs(d.location()) + d.mean_marginal().scale(), d.kappa(), d.scale()}};
}

VectorXd parameters(const MultivariateNormalInverseGamma<>& d) {
  const VectorXd spreads = (d.unit_covariance().diagonal() * d.scale() / d.shape()).cwiseSqrt();
  VectorXd all(2 * spreads.size() + 1);
  all << d.location().cwiseAbs() + spreads, spreads, d.scale();
  return all;
}

VectorXd parameters(const NormalInverseWishart<>& d) {
  VectorXd all(2 * d.size());
  all << d.location().cwiseAbs() + d.scale().diagonal().cwiseSqrt(), d.scale().diagonal();
  return all;
}

/// The rows of a table, as each likelihood takes them.
VectorXd as_numbers(const MatrixXd& rows) { return rows.col(0); }
MatrixXd as_vectors(const MatrixXd& rows) { return rows; }
auto as_regression(const MatrixXd& rows) {
  return RegressionData{rows.leftCols(rows.cols() - 1), rows.col(rows.cols() - 1)};
}

struct Stream {
  int columns = 1;
  double outlier = sentinel;
  double decay = 1;
  bool is_count = false;
};

/// A model beside a list of the rows that it should hold.
template <class M, class Read>
class Sequence {
 public:
  Sequence(const M& empty, Read read, Stream stream, unsigned seed)
      : empty_{empty}, model_{empty}, read_{read}, stream_{stream}, rng_{seed} {}

  /// Returns how many removals were refused.
  int run(int steps) {
    for (int step = 0; step < steps; ++step) {
      CAPTURE(step);
      switch (rng_() % 8) {
        case 0:
          model_.observe(read_(draw(rng_() % 2 == 0 ? 40 : 260, 1)));
          break;
        case 1:
          model_.observe(read_(draw(1, 1)));
          break;
        case 2:
          model_.observe(read_(draw(3, 0.3)), Weight{0.3});
          break;
        case 3:
          model_.decay(stream_.decay);
          std::ranges::for_each(kept_, [&](Kept& kept) { kept.weight *= stream_.decay; });
          break;
        case 4: {
          M other = empty_;
          other.observe(read_(draw(35, 1)));
          model_.merge(other);
          break;
        }
        case 5:
          model_ = nlohmann::json::parse(nlohmann::json(model_).dump()).get<M>();
          break;
        default:
          forget_outliers_and(rng_() % 3 == 0 ? kept_.size() - rng_() % 4 : rng_() % 30);
      }
    }
    return refused_;
  }

 private:
  struct Kept {
    MatrixXd row;
    double weight;
  };

  MatrixXd draw(Eigen::Index rows, double weight) {
    MatrixXd table = MatrixXd::NullaryExpr(rows, stream_.columns, [&] {
      const double x = Gamma{9, Rate{3}}.sample(rng_);
      return stream_.is_count ? std::round(x) : x;
    });
    if (rng_() % 3 == 0) {
      table.reshaped()[static_cast<Eigen::Index>(rng_() >> 33U) % table.size()] = stream_.outlier;
    }
    for (Eigen::Index i = 0; i < rows; ++i) {
      kept_.push_back({table.row(i), weight});
    }
    return table;
  }

  void forget_outliers_and(std::size_t others) {
    std::ranges::shuffle(kept_, rng_);
    std::ranges::partition(kept_, [](const Kept& kept) { return kept.row.maxCoeff() <= 99; });
    while (!kept_.empty() && (kept_.back().row.maxCoeff() > 99 || others-- > 0)) {
      const M before = model_;
      if (refuses([&] { model_.forget(read_(kept_.back().row), Weight{kept_.back().weight}); })) {
        REQUIRE(model_ == before);
        ++refused_;
        kept_.pop_back();
        model_ = fresh();
      } else {
        kept_.pop_back();
      }
    }
    const M expected = fresh();
    REQUIRE(worst_error(parameters(model_.posterior()), parameters(expected.posterior())) < 1e-9);
    REQUIRE_THAT(model_.log_evidence(), log_close_to(expected.log_evidence(), 1e-9));
  }

  [[nodiscard]] M fresh() const {
    M model = empty_;
    for (const Kept& kept : kept_) {
      model.observe(read_(kept.row), Weight{kept.weight});
    }
    return model;
  }

  M empty_;
  M model_;
  Read read_;
  Stream stream_;
  std::mt19937_64 rng_;
  std::vector<Kept> kept_;
  int refused_ = 0;
};

template <class M, class Read>
void check_sequences(const M& empty, Read read, Stream stream = {}) {
  INFO(M::likelihood_type::name);
  unsigned seed = 0;
  for (const double outlier : {5.0, 9999.0, sentinel, 1e13, 9e18}) {
    for (const double decay : {0.5, 0.9}) {
      CAPTURE(outlier, decay);
      stream.outlier = outlier;
      stream.decay = decay;
      const int refused = Sequence{empty, read, stream, ++seed}.run(40);
      // Several decays of 0.9 give a weight that no caller knows exactly.
      CHECK((refused == 0 || outlier > (decay == 0.5 ? sentinel : 5)));
    }
  }
}

std::vector<double> readings(double scale, std::size_t size) {
  std::vector<double> values;
  for (std::size_t i = 0; i < size; ++i) {
    values.push_back(scale * (20 + 0.1 * static_cast<double>(i % 7)));
  }
  return values;
}

MultivariateNormalInverseGamma<> vague_regression(Eigen::Index size) {
  return {VectorXd::Zero(size), Covariance{100 * MatrixXd::Identity(size, size)},
          InverseGamma{1, Scale{0.1}}};
}

NormalInverseWishart<> vague_vectors(Eigen::Index size) {
  return {VectorXd::Zero(size), 0.01,
          InverseWishart{size + 2, Scale{MatrixXd::Identity(size, size)}}};
}

MatrixXd normal_table(Eigen::Index rows, Eigen::Index columns) {
  std::mt19937_64 rng{1};
  return MatrixXd::NullaryExpr(rows, columns, [&] { return Normal{0, StdDev{1}}.sample(rng); });
}

}  // namespace
}  // namespace removals

TEST_CASE("Random sequences of changes leave what a fresh model would hold") {
  using namespace removals;
  const NormalInverseGamma normal{0, 0.01, InverseGamma{1, Scale{0.01}}};
  const Gamma rate{1, Rate{0.01}};
  check_sequences(Model{normal, likelihood::Normal{}}, as_numbers);
  check_sequences(Model{normal, likelihood::LogNormal{}}, as_numbers);
  check_sequences(Model{Normal{0, Variance{9}}, likelihood::NormalKnownVariance{Variance{3}}},
                  as_numbers);
  check_sequences(Model{rate, likelihood::NormalKnownMean{3}}, as_numbers);
  check_sequences(Model{rate, likelihood::Poisson{}}, as_numbers, {.is_count = true});
  check_sequences(Model{vague_regression(5), likelihood::Linear{}}, as_regression, {.columns = 6});
  check_sequences(Model{vague_vectors(3), likelihood::MultivariateNormal{}}, as_vectors,
                  {.columns = 3});
}

TEST_CASE("A sentinel in a batch is forgotten as if it had never come") {
  std::vector<double> values = removals::readings(1, 100);
  values[10] = removals::sentinel;
  Model model{NormalInverseGamma{20, 1, InverseGamma{1, Scale{0.01}}}, likelihood::Normal{}};
  model.observe(values);
  model.forget(2147483647);
  CHECK_THAT(model.predictive().stddev(), WithinAbs(0.2059, 5e-5));

  const double scale = GENERATE(1e-6, 1.0, 1e3);
  const double outlier = GENERATE(removals::sentinel, 1.8e19, 3.4e38);
  const std::vector<double> clean = removals::readings(scale, GENERATE(99U, 9000U));
  values = clean;
  values.insert(values.begin() + GENERATE(0, 10, 99), outlier);
  auto normal = summarize(likelihood::Normal{}, values);
  auto exponential = summarize(likelihood::Exponential{}, values);
  exponential.remove(outlier);
  CHECK_THAT(exponential.kernel().exposure(),
             close_to(summarize(likelihood::Exponential{}, clean).kernel().exposure()));
  if (refuses([&] { normal.remove(outlier); })) {
    CHECK(outlier > removals::sentinel);
  } else {
    CHECK_THAT(normal.kernel().squares(),
               close_to(summarize(likelihood::Normal{}, clean).kernel().squares(), 1e-9));
  }
}

TEST_CASE("A sentinel in a long table is forgotten too") {
  using namespace removals;
  MatrixXd table = normal_table(300, 3);
  table.col(2) = 2 * table.col(1) + 0.01 * table.col(2);
  table(0, GENERATE(0, 1, 2)) = sentinel;
  const auto check = [&](auto model, auto read) {
    auto clean = model;
    clean.observe(read(table.bottomRows(299)));
    model.observe(read(table));
    model.forget(read(table.topRows(1)));
    CHECK(worst_error(parameters(model.posterior()), parameters(clean.posterior())) < 1e-9);
  };
  check(Model{vague_regression(2), likelihood::Linear{}}, as_regression);
  check(Model{vague_vectors(3), likelihood::MultivariateNormal{}}, as_vectors);
}

TEST_CASE("A window of batches follows a level that shifts by 1e9") {
  const Eigen::VectorXd low = removals::normal_table(300, 1);
  const Eigen::VectorXd high = low.array() + 1e9;
  Eigen::MatrixXd both(600, 1);
  both << low, high;
  auto numbers = summarize(likelihood::Normal{}, both.col(0));
  auto vectors = summarize(likelihood::MultivariateNormal{}, both);
  numbers.remove(low);
  vectors.remove(Eigen::MatrixXd{low});
  const double variance = (high.array() - 1e9 - (high.array() - 1e9).mean()).square().mean();
  CHECK_THAT(mle(numbers).variance(), close_to(variance, 1e-9));
  CHECK_THAT(mle(vectors).covariance()(0, 0), close_to(variance, 1e-9));
}

TEST_CASE("A summary with no prior can be emptied, and keeps ties and empty columns") {
  auto ties = summarize(likelihood::Normal{}, std::vector(50, 50.1));
  auto zeros = summarize(likelihood::Normal{}, std::vector(50, 0.0));
  const Eigen::VectorXd others = removals::normal_table(50, 1);
  for (auto* summary : {&ties, &zeros}) {
    summary->add(others);
    std::ranges::for_each(others, [&](double x) { summary->remove(x); });
    CHECK(summary->kernel().squares() == 0);
  }

  auto decayed = summarize(likelihood::Normal{}, std::vector{1.3, 7.1}).scaled(0.9).scaled(0.9);
  decayed.remove(7.1, Weight{0.9 * 0.9});
  CHECK_THAT(decayed.kernel().mean(), close_to(1.3));

  Eigen::MatrixXd table = removals::normal_table(300, 5);
  table.col(0).setOnes();
  table.col(1) = (table.col(1).array() > 1).cast<double>();
  table.col(2) = 1 - table.col(1).array();
  auto rows = summarize(likelihood::Linear{}, removals::as_regression(table));
  for (Eigen::Index i = 0; i < table.rows(); ++i) {
    rows.remove(removals::as_regression(table.row(i)));
  }
  CHECK(rows.count() == 0);
}

TEST_CASE("A removal that would lose the other data is refused") {
  const auto refused = [](auto summary, const auto& x, double weight) {
    const auto before = summary;
    CHECK_THROWS_WITH(summary.remove(x, Weight{weight}), says("fewer than nine digits"));
    CHECK(summary == before);
  };
  std::vector<double> values = removals::readings(1, 50);
  values[3] = 1e18;
  refused(summarize(likelihood::Normal{}, values).scaled(0.9).scaled(0.7), 1e18, 0.9 * 0.7);
  refused(summarize(likelihood::Exponential{}, values).scaled(0.9).scaled(0.7), 1e18, 0.9 * 0.7);

  refused(summarize(likelihood::Gamma{}, values).scaled(0.9).scaled(0.7), 1e18, 0.9 * 0.7);

  Eigen::MatrixXd table = removals::normal_table(50, 2);
  table(0, 1) = GENERATE(1e15, 3.4e38);
  refused(summarize(likelihood::MultivariateNormal{}, table), Eigen::MatrixXd{table.row(0)}, 1);

  // An aggregate that hides a sentinel can go only as a whole.
  const Moments day{100, removals::sentinel / 100, SampleVariance{4.611686014132421e16}};
  auto days = summarize(likelihood::Normal{}, std::vector{Moments{50, 1, SampleVariance{2}}, day});
  refused(days, removals::sentinel, 1);
  days.remove(day);
  CHECK_THAT(days.kernel().squares(), close_to(98));
}

TEST_CASE("A long table of nearly collinear columns gives what its rows do singly") {
  using namespace removals;
  MatrixXd table = 1e7 * normal_table(1000, 5);
  table.col(0).setOnes();
  table.col(4) = (table.col(4) + table.col(1)) / 1e7;
  SECTION("a, b and a + b") { table.col(3) = table.col(1) + table.col(2); }
  SECTION("milliseconds") {
    table.col(3).setLinSpaced(1.7e12, 1.7e12 + 999 * GENERATE(1.0, 1e3, 1e6));
  }
  SECTION("dummies beside an intercept") {
    table.col(2) = (table.col(2).array() > 0).cast<double>();
    table.col(3) = 1 - table.col(2).array();
  }
  Model singly{vague_regression(4), likelihood::Linear{}};
  for (Eigen::Index i = 0; i < table.rows(); ++i) {
    singly.observe(as_regression(table.row(i)));
  }
  const auto batch = update(singly.prior(), as_regression(table));
  CHECK(worst_error(batch.location(), singly.posterior().location()) < 1e-12);
  CHECK_THAT(log_evidence(singly.prior(), as_regression(table)),
             log_close_to(singly.log_evidence()));
}
