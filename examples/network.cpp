// Draws patients from a known network, learns the network back from them, and asks it a question.

#include <fstream>
#include <iostream>
#include <random>

#include <conjugate/network.hpp>

using namespace conjugate;

int main() {
  // The cancer network of Korb and Nicholson, "Bayesian Artificial Intelligence", with more cases.
  const network::Network truth{{"Pollution", {"low", "high"}, {}, {0.7, 0.3}},
                               {"Smoking", {"no", "yes"}, {}, {0.7, 0.3}},
                               {"Cancer",
                                {"no", "yes"},
                                {"Pollution", "Smoking"},
                                {0.99, 0.01, 0.85, 0.15, 0.9, 0.1, 0.7, 0.3}},
                               {"Xray", {"clear", "shadow"}, {"Cancer"}, {0.8, 0.2, 0.1, 0.9}},
                               {"Dyspnoea", {"no", "yes"}, {"Cancer"}, {0.7, 0.3, 0.35, 0.65}}};
  std::mt19937_64 rng{1};
  const network::Table patients = truth.sample(rng, 5000);

  const network::BDeu prior{1};
  const network::Dag learnt = network::learn_structure(prior, patients);
  std::cout << "Learnt from " << patients.size() << " patients:\n";
  for (const network::Arc& arc : learnt.arcs()) {
    std::cout << "  " << arc.from << " -> " << arc.to << '\n';
  }
  std::cout << "Distance from the truth: " << structural_distance(learnt, truth.dag()) << '\n'
            << "Log Bayes factor against no arcs: "
            << log_evidence(prior, learnt, patients) -
                   log_evidence(prior, network::Dag{patients.variables()}, patients)
            << "\n\n";

  const network::Posterior posterior = update(prior, learnt, patients);
  const network::Evidence patient{{"Smoking", "yes"}, {"Xray", "shadow"}};
  std::cout << "A smoker with a shadow on the X-ray\n"
            << "  learnt: " << predictive(posterior).query("Cancer", patient) << '\n'
            << "  true:   " << truth.query("Cancer", patient) << '\n'
            << "P(shadow | cancer) is 0.9, and its 95% interval is "
            << credible_interval(posterior.marginal("Xray", "shadow", {{"Cancer", "yes"}}), 0.95)
            << '\n';

  std::ofstream picture{"network.dot"};
  network::write_dot(picture, learnt);
}
