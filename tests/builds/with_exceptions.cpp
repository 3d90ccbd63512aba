// Linked with no_exceptions.cpp. That comes first, yet this file still catches its errors.

#include <stdexcept>

#include <conjugate/core/model.hpp>
#include <conjugate/likelihoods/discrete/poisson.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage): no_exceptions.cpp calls it
bool catches_bad_count() {
  using namespace conjugate;
  try {
    Model{Gamma{2, Rate{1}}, likelihood::Poisson{}}.observe(-2);
  } catch (const std::domain_error&) {
    return true;
  }
  return false;
}
