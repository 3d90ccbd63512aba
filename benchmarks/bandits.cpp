// A bandit's calls as its arms grow. Every server has seen every arm, which is the worst case.

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdio>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <conjugate/conjugate.hpp>
#include <conjugate/interop/json.hpp>

using namespace conjugate;

namespace {

using Coins = Bandit<Beta<>, likelihood::Bernoulli>;

/// The least time in µs for one call of `work(copy, i)`, over five copies of the object.
template <class T, std::invocable<T&, std::size_t> Work>
double microseconds(const T& object, std::size_t calls, Work work) {
  std::chrono::duration<double, std::micro> least{1e300};
  for (int round = 0; round < 5; ++round) {
    T copy = object;
    work(copy, calls);
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < calls; ++i) {
      work(copy, i);
    }
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return least.count() / static_cast<double>(calls);
}

Coins server(int number, std::size_t arms) {
  Coins bandit{Model{Beta{1, 1}, likelihood::Bernoulli{}}, arms, Server{std::to_string(number)}};
  for (std::size_t arm = 0; arm < arms; ++arm) {
    bandit.observe(arm, arm % 3 == 0);
  }
  return bandit;
}

std::vector<std::pair<const char*, double>> measure(std::size_t arms) {
  std::mt19937_64 rng{1};
  const Coins one = server(0, arms);
  const std::vector peers{server(1, arms), server(2, arms)};
  Coins all = one;
  for (int number = 1; number < 8; ++number) {
    all.merge(server(number, arms));
  }
  std::vector<std::size_t> eligible(100);
  std::ranges::generate(eligible, [&]() -> std::size_t { return rng() % arms; });
  std::size_t chosen = 0;
  return {
      {"`observe`, µs", microseconds(one, 10'000,
                                     [&](Coins& own, std::size_t /*i*/) -> void {
                                       own.observe(rng() % arms, true);
                                     })},
      {"`decay`, µs",
       microseconds(one, 1000, [](Coins& own, std::size_t /*i*/) -> void { own.decay(0.999); })},
      {"`remove_arm`, µs",
       microseconds(all, 500, [](Coins& own, std::size_t i) -> void { own.remove_arm(i); })},
      {"`choose`, µs",
       microseconds(one, 10,
                    [&](Coins& own, std::size_t /*i*/) -> void { chosen += own.choose(rng); })},
      {"The same after a `decay`, µs", microseconds(one, 10,
                                                    [&](Coins& own, std::size_t /*i*/) -> void {
                                                      own.decay(0.999);
                                                      chosen += own.choose(rng);
                                                    })},
      {"`choose_top(10)`, µs", microseconds(one, 10,
                                            [&](Coins& own, std::size_t /*i*/) -> void {
                                              chosen += own.choose_top(10, rng)[0];
                                            })},
      {"`choose_among` 100 arms, µs", microseconds(one, 100,
                                                   [&](Coins& own, std::size_t /*i*/) -> void {
                                                     chosen += own.choose_among(eligible, rng);
                                                   })},
      {"`merge` of a peer with news of every arm, µs",
       microseconds(one, 1, [&](Coins& own, std::size_t i) -> void { own.merge(peers[i]); })},
      {"Saving 8 servers' rewards, µs", microseconds(all, 1,
                                                     [&](Coins& own, std::size_t /*i*/) -> void {
                                                       chosen += nlohmann::json(own).size();
                                                     })},
      {"That JSON, kB", static_cast<double>(nlohmann::json(all).dump().size()) / 1000}};
}

void measure_context(Eigen::Index size) {
  const MultivariateNormalInverseGamma prior{Eigen::VectorXd::Zero(size),
                                             Covariance{Eigen::MatrixXd::Identity(size, size)},
                                             InverseGamma{1, Scale{1}}};
  const RegressionData reward{Eigen::VectorXd::Random(size).eval(), 1.0};
  const Model model{prior, likelihood::Linear{}};
  const auto observe = [&](auto& own, std::size_t /*i*/) -> void { own.observe(0, reward); };
  std::printf("| `observe` with %d predictors, µs | %.0f |\n", static_cast<int>(size),
              microseconds(Bandit{model, 2}, 2, observe));
}

}  // namespace

int main() {
  const auto few = measure(1000);
  const auto many = measure(100'000);
  std::printf("| Beta arms | 1,000 | 100,000 |\n|---|--:|--:|\n");
  for (std::size_t i = 0; i < few.size(); ++i) {
    std::printf("| %s | %.3g | %.3g |\n", few[i].first, few[i].second, many[i].second);
  }
  measure_context(256);
  measure_context(1024);
}
