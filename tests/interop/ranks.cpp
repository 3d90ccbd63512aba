// Started by mpirun on 1 to 4 ranks. Each compares with what it computes alone from all the data.

#include <cmath>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>
#include <conjugate/interop/mpi.hpp>

#include "builds/expect.hpp"
#include "support/outside_pair.hpp"

using namespace conjugate;

#include "pages/machines.inc"

namespace {

struct Place {
  int rank = 0;
  int size = 1;

  /// Rank 1 gets nothing.
  template <class T>
  [[nodiscard]] std::vector<T> shard(const std::vector<T>& all) const {
    std::vector<T> own;
    for (int i = 0; i < std::ssize(all); ++i) {
      if ((i % size == 1 ? 0 : i % size) == rank) {
        own.push_back(all[static_cast<std::size_t>(i)]);
      }
    }
    return own;
  }
};

bool is_close(double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(b); }

template <class T>
bool is_same_on_all(T own) {
  T first = own;
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
  return first == own;
}

template <class Error = std::domain_error>
bool all_refuse(const std::function<void()>& call, const std::string& words) {
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    return is_same_on_all(std::hash<std::string>{}(message)) &&
           message.find(words) != std::string::npos;
  }
  return false;
}

void check_totals(Place place) {
  std::mt19937_64 rng{1};
  std::vector<double> values(1001);
  sample(Normal{1e6, StdDev{3}}, rng, values);
  const auto total = mpi::summarize(likelihood::Normal{}, place.shard(values), MPI_COMM_WORLD);
  const auto alone = summarize(likelihood::Normal{}, values);
  EXPECT(total.count() == 1001 && is_close(total.kernel().squares(), alone.kernel().squares()));
  EXPECT(is_same_on_all(total.kernel().squares()) && is_same_on_all(total.kernel().mean()));
  EXPECT(mpi::summarize(BelowCeiling{}, place.shard(values), MPI_COMM_WORLD) ==
         summarize(BelowCeiling{}, values));

  std::vector<int> words(5000);
  std::ranges::generate(words, [&] { return static_cast<int>(rng() % 100'000); });
  const likelihood::Categorical vocabulary{100'000};
  EXPECT(mpi::all_reduce(summarize(vocabulary, place.shard(words)), MPI_COMM_WORLD) ==
         summarize(vocabulary, words));

  std::vector<Eigen::VectorXd> points;
  for (std::size_t i = 0; i < 50; ++i) {
    points.emplace_back(Eigen::Vector2d{values[i], values[i + 50]});
  }
  const NormalInverseWishart prior{points[0], 1,
                                   InverseWishart{3, Scale{Eigen::MatrixXd::Identity(2, 2)}}};
  Model model{prior, likelihood::MultivariateNormal{}};
  model.observe(place.shard(points));
  const double evidence = mpi::all_reduce(model, MPI_COMM_WORLD).log_evidence();
  EXPECT(is_same_on_all(evidence) &&
         is_close(evidence, log_evidence(prior, likelihood::MultivariateNormal{}, points)));

  const NormalInverseGamma belief{0, 1, InverseGamma{1, Scale{1}}};
  ModelArray array{belief, likelihood::Normal{}, 2};
  array.observe(1, place.shard(values));
  EXPECT(is_close(mpi::all_reduce(array, MPI_COMM_WORLD).log_evidence(1),
                  log_evidence(belief, values)));

  network::Table own{"origin"};
  own.add_row({std::to_string(place.rank)});
  const auto posterior = update(network::K2{}, network::Dag{"origin"}, own);
  EXPECT(is_close(predictive(mpi::all_reduce(posterior, MPI_COMM_WORLD)).query("origin").at("0"),
                  1.0 / place.size));
}

void check_errors(Place place, int culprit) {
  const bool is_culprit = place.rank == culprit;
  const std::vector counts{3, is_culprit ? -2 : 2};
  const std::string who = "rank " + std::to_string(culprit);
  EXPECT(all_refuse([&] { (void)mpi::summarize(likelihood::Poisson{}, counts, MPI_COMM_WORLD); },
                    who + ": Poisson: observation 1 is -2"));
  auto summary = summarize(likelihood::Poisson{});
  const Status status = summary.try_add(counts);
  EXPECT(all_refuse([&] { (void)mpi::all_reduce(summary, MPI_COMM_WORLD, status); }, who));
  if (place.size == 1) {
    return;
  }
  const auto reduce = [](const auto& own) { (void)mpi::all_reduce(own, MPI_COMM_WORLD); };
  const int two_or_three = is_culprit ? 3 : 2;
  EXPECT(
      all_refuse([&] { reduce(summarize(likelihood::Weibull{two_or_three})); }, "different fixed"));
  EXPECT(
      all_refuse([&] { reduce(Model{Beta{two_or_three, 1}, likelihood::Bernoulli{}}); }, "priors"));
  EXPECT(all_refuse<std::invalid_argument>(
      [&] { reduce(summarize(likelihood::Categorical{two_or_three})); }, "categories"));
  EXPECT(all_refuse(
      [&] { is_culprit ? reduce(summarize(likelihood::Exponential{})) : reduce(summary); },
      "disagree"));
  EXPECT(all_refuse(
      [&] { is_culprit ? reduce(summarize<long double>(likelihood::Poisson{})) : reduce(summary); },
      "disagree"));
}

}  // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  Place place;
  MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place.size);
  for (int culprit = 0; culprit < place.size; ++culprit) {
    check_errors(place, culprit);
  }
  check_totals(place);
  page_machines();
  MPI_Finalize();
}
