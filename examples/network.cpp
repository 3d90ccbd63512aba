// Draws patients from a known network, learns the network back from them, and asks it questions.
// With few patients the best graph is only one of many, so it also asks how sure each arc is.
//
//     each row of each table ~ Dirichlet,   P(graph | data) ∝ the graph's marginal likelihood

#include <iomanip>
#include <iostream>
#include <random>

#include <conjugate/network.hpp>

#include "graphviz.hpp"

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
  const network::BDeu prior{1};
  const network::Table few = truth.sample(rng, 300);
  const network::Table many = truth.sample(rng, 5000);

  // P(arc | data) adds up the posterior probabilities of all the graphs that have the arc.
  const network::ArcProbabilities unsure = network::arc_probabilities(prior, few);
  const network::ArcProbabilities sure = network::arc_probabilities(prior, many);
  std::cout << std::fixed << std::setprecision(2) << "P(arc), after 300 patients and after 5,000\n";
  for (const network::ProbableArc& arc : unsure.arcs(0.1)) {
    std::cout << "  " << arc.probability << "  " << sure.at(arc.from, arc.to) << "  " << arc.from
              << " -> " << arc.to << (truth.dag().has_arc(arc.from, arc.to) ? "\n" : " (false)\n");
  }

  const network::Dag best = network::learn_structure(prior, many);
  const network::Posterior posterior = update(prior, best, many);
  const network::Network learnt = predictive(posterior);
  const network::Evidence patient{{"Smoking", "yes"}, {"Xray", "shadow"}};
  std::cout << "\nThe best graph for 5,000 differs from the truth in "
            << structural_distance(best, truth.dag()) << " arcs.\n"
            << "A smoker with a shadow on the X-ray\n"
            << "  learnt: " << learnt.query("Cancer", patient) << '\n'
            << "  true:   " << truth.query("Cancer", patient) << '\n'
            << "A shadow that is painted on says nothing\n"
            << "  learnt: " << learnt.intervene({{"Xray", "shadow"}}).query("Cancer", patient)
            << '\n'
            << "P(shadow | cancer) is 0.9, and its 95% interval is "
            << credible_interval(posterior.marginal("Xray", "shadow", {{"Cancer", "yes"}}), 0.95)
            << '\n';

  draw_graph("network", unsure);
}
