// Counts the bytes that operator new hands out. Eigen, which calls malloc, is told to assert.
#undef NDEBUG
#define EIGEN_RUNTIME_NO_MALLOC

#include <cstddef>
#include <cstdlib>
#include <new>
#include <random>
#include <ranges>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "expect.hpp"

using namespace conjugate;

namespace {

std::size_t allocated = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

template <class Work>
std::size_t bytes_for(Work work) {
  allocated = 0;
  Eigen::internal::set_is_malloc_allowed(false);
  work();
  Eigen::internal::set_is_malloc_allowed(true);
  return allocated;
}

template <class Prior, class L>
void check_scalar_model(const Prior& prior, const L& likelihood) {
  const std::vector<int> ones(300'000, 1);
  std::mt19937_64 rng{1};
  EXPECT(bytes_for([&] {
           Model model{prior, likelihood};
           model.observe(ones);
           model.observe(std::views::iota(0, 300'000) |
                         std::views::transform([](int i) { return i % 2; }));
           model.observe(0, Weight{0.5});
           model.forget(1);
           model.decay(0.9);
           model.merge(model);
           EXPECT(!model.try_observe(std::nan("")));
           EXPECT(model.log_predictive(1) + model.log_evidence() < 0);
           EXPECT(model.predictive().sample(rng) <= model.predictive().quantile(1 - 1e-9));
         }) == 0);
}

/// `one` is a single observation, and `table` is long enough to be read in blocks.
template <class Prior, class L, class One, class Table>
void check_fixed_model(const Prior& prior, const L& likelihood, const One& one,
                       const Table& table) {
  std::mt19937_64 rng{1};
  EXPECT(bytes_for([&] {
           Model model{prior, likelihood};
           model.observe(one);
           model.forget(one);
           model.observe(table);
           model.observe(one, Weight{0.5});
           model.decay(0.9);
           model.merge(model);
           EXPECT(model.log_predictive(one) + model.log_evidence() < 0);
           const auto posterior = update(model.posterior(), likelihood, one);
           EXPECT(posterior.pdf(posterior.sample(rng)) > 0);
         }) == 0);
}

void check_tables() {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(1000, 2);
  const Eigen::VectorXd y = Eigen::VectorXd::Random(1000);
  const Eigen::Vector2d row{1, 2};
  const Covariance unit{Eigen::Matrix2d::Identity()};
  check_fixed_model(NormalInverseWishart{row, 1, InverseWishart{3, Scale{unit.value}}},
                    likelihood::MultivariateNormal{}, row, x);
  check_fixed_model(MultivariateNormal{row, unit},
                    likelihood::MultivariateNormalKnownCovariance{unit}, row, x);
  check_fixed_model(MultivariateNormalInverseGamma{row, unit, InverseGamma{1, Scale{1}}},
                    likelihood::Linear{}, RegressionData{row, 1.5}, RegressionData{x, y});
}

template <class Prior, class L, class... Context>
void check_bandit(const Prior& prior, const L& likelihood, const Context&... context) {
  const Bandit bandit{Model{prior, likelihood}, 2000};
  std::mt19937_64 rng{1};
  EXPECT(bytes_for([&] { EXPECT(bandit.choose(context..., rng) < 2000); }) == 0);
}

void check_bandits() {
  check_bandit(Beta{1, 1}, likelihood::Bernoulli{});
  check_bandit(Gamma{1, Rate{1}}, likelihood::Weibull{2});
  check_bandit(Dirichlet{1, 1, 1}, likelihood::Categorical{3});
  const Eigen::VectorXd row = Eigen::VectorXd::Ones(3);
  check_bandit(
      MultivariateNormalInverseGamma{row, Covariance{row.asDiagonal()}, InverseGamma{1, Scale{1}}},
      likelihood::Linear{}, row);
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  allocated += size;
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

int main() {
  EXPECT(bytes_for([] {
           EXPECT(!Status{"a message that is too long to fit inside a string"}.message().empty());
         }) > 0);

  check_scalar_model(Beta{1, 1}, likelihood::Bernoulli{});
  check_scalar_model(Beta{1, 1}, likelihood::Binomial{3});
  check_scalar_model(Gamma{1, Rate{1}}, likelihood::Poisson{});
  check_scalar_model(Gamma{1, Rate{1}}, likelihood::Exponential{});
  check_scalar_model(Normal{0, Variance{1}}, likelihood::NormalKnownVariance{Variance{1}});
  check_scalar_model(NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::Normal{});

  check_scalar_model(Beta{3, 1}, likelihood::Geometric{});
  check_scalar_model(VonMises{0, 1}, likelihood::VonMises{1});
  check_tables();

  check_bandits();

  // A 100-word document costs by the 100, not by the vocabulary.
  constexpr int vocabulary = 100'000;
  const Dirichlet prior{std::vector(vocabulary, 0.1)};
  const auto document = std::views::iota(500, 600);
  Model words{prior, likelihood::Categorical{vocabulary}};
  words.observe(7);
  EXPECT(bytes_for([&] {
           words.observe(document);
           words.forget(500);
           EXPECT(words.log_predictive(document) < 0);
         }) < 10'000);
  const SparseCounts counts{{5, 60}, {99'999, 40}};
  Model documents{prior, likelihood::Multinomial{vocabulary}};
  documents.observe(counts);
  EXPECT(bytes_for([&] {
           documents.observe(counts);
           EXPECT(documents.log_predictive(counts) < 0);
         }) == 0);
}
