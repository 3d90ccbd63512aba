// Built for a newer CPU and linked first, so that the linker prefers its copy of any shared
// function.

#include <vector>

#include <conjugate/conjugate.hpp>

#include "mixed.hpp"

using namespace conjugate;

Summary<likelihood::Normal> summarize_wide(const std::vector<double>& values) {
  return summarize(likelihood::Normal{}, values);
}

Dirichlet<> update_wide(Dirichlet<> prior) {
  prior = update(prior, 0);
  return prior;
}

Cloud observe_wide(Cloud model) {
  model.observe(std::array{1.0, 2.0, 3.0, 4.0});
  return model;
}
