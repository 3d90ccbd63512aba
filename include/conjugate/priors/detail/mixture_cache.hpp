/// \file
/// The predictive cache of a mixture: those of its components, and their posterior weights.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

#include <conjugate/core/predictive_cache.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/distributions/derived/mixture.hpp>

namespace conjugate::detail {

/// By the chain rule, new data multiplies each weight by the component's predictive density. Where
/// that is not to be had, or has cost the weights digits, they are worked out afresh.
template <class D, Likelihood L, Kernel K, std::floating_point Real = Wide<RealOf<D>>>
class MixtureCache {
  using C = CacheOf<D, L, K>;

 public:
  MixtureCache(const Mixture<D>& prior, const L& likelihood, const K& kernel)
      : likelihood_{likelihood}, log_evidences_(prior.components().size()) {
    for (const D& component : prior.components()) {
      caches_.push_back(make_cache(component, likelihood, kernel));
    }
    if constexpr (SparseKernel<K>) {
      if (kernel.empty()) {  // the evidences are all 1, whatever the size
        return;
      }
    }
    reweigh(prior, kernel);
  }

  template <class Part>
  Status multiply(const Mixture<D>& prior, const K& kernel, const Part& part) {
    const bool is_chained = chain(prior, kernel, part, 1);
    Status status;
    if constexpr (!ConstantCache<C>) {
      for (std::size_t k = 0; status && k < caches_.size(); ++k) {
        auto prepared = prepare_cache(caches_[k], prior.components()[k], likelihood_, kernel, part);
        status = prepared.status;
        commit(caches_[k], prepared.change);  // after a bad status this copy is dropped
      }
    }
    if (status && !is_chained) {
      K all = kernel;
      status = all.multiply(part);
      reweigh(prior, all);
    }
    return status;
  }

  template <class Part>
  Status divide(const Mixture<D>& prior, const K& left, const Part& part) {
    for (std::size_t k = 0; !ConstantCache<C> && k < caches_.size(); ++k) {
      divide_cache(caches_[k], prior.components()[k], likelihood_, left, part);
    }
    if (!chain(prior, left, part, -1)) {
      reweigh(prior, left);
    }
    return {};
  }

  template <class Factor>
    requires Predicts<C, D, K, Factor>
  [[nodiscard]] std::optional<Real> log_predictive(const Mixture<D>& prior, const K& kernel,
                                                   const Factor& factor) const {
    if (limit_of(prior) != nullptr) {
      return std::nullopt;  // the posterior checks that the data has not left the quadrature
    }
    LogSum<Real> weights;
    LogSum<Real> joint;
    for (std::size_t k = 0; k < caches_.size(); ++k) {
      const auto own = caches_[k].log_predictive(prior.components()[k], kernel, factor);
      if (!own) {
        return std::nullopt;
      }
      const Real log_weight = static_cast<Real>(prior.log_weights()[k]) + log_evidences_[k].high;
      weights.add(log_weight);
      joint.add(log_weight + DoubleDouble<Real>{*own}.value());
    }
    const Real result = joint.value() - weights.value();
    return is_finite(result) && magnitude(weights.value()) < 1000 ? std::optional{result}
                                                                  : std::nullopt;
  }

 private:
  void reweigh(const Mixture<D>& prior, const K& kernel) {
    for (std::size_t k = 0; k < caches_.size(); ++k) {
      log_evidences_[k] = kernel.log_evidence(prior.components()[k]);
    }
    rescale();
    squared_terms_ = 0;
  }

  template <class Part>
  bool chain(const Mixture<D>& prior, const K& kernel, const Part& part, Real sign) {
    for (std::size_t k = 0; k < caches_.size(); ++k) {
      std::optional<DoubleDouble<Real>> term;
      if constexpr (requires { caches_[k].log_evidence(part); }) {
        term = caches_[k].log_evidence(part);
      } else if constexpr (Predicts<C, D, K, Part> && !std::same_as<Part, K>) {
        term = caches_[k].log_predictive(prior.components()[k], kernel, part);
      }
      if (!term) {
        return false;
      }
      log_evidences_[k] = log_evidences_[k] + *term * sign;
      squared_terms_ += term->high * term->high;
    }
    rescale();
    return is_finite(squared_terms_) && squared_terms_ < Real{1e7};  // errors add as a random walk
  }

  void rescale() noexcept {
    const DoubleDouble<Real> greatest =
        std::ranges::max(log_evidences_, {}, &DoubleDouble<Real>::high);
    for (DoubleDouble<Real>& own : log_evidences_) {
      own -= greatest;
    }
  }

  [[no_unique_address]] L likelihood_;
  std::vector<C> caches_;
  std::vector<DoubleDouble<Real>> log_evidences_;  // less the greatest
  Real squared_terms_ = 0;
};

}  // namespace conjugate::detail
