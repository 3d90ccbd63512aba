/// \file
/// The whole library, which needs Boost.Math and Eigen.
#pragma once

#include <conjugate/likelihoods/categorical.hpp>
#include <conjugate/likelihoods/linear.hpp>
#include <conjugate/likelihoods/linear_known_variance.hpp>
#include <conjugate/likelihoods/markov_chain.hpp>
#include <conjugate/likelihoods/multinomial.hpp>
#include <conjugate/likelihoods/multivariate_linear.hpp>
#include <conjugate/likelihoods/multivariate_normal.hpp>
#include <conjugate/likelihoods/multivariate_normal_known_covariance.hpp>
#include <conjugate/likelihoods/multivariate_normal_known_mean.hpp>
#include <conjugate/likelihoods/negative_multinomial.hpp>
#include <conjugate/network.hpp>
#include <conjugate/priors/finite_max_entropy.hpp>
#include <conjugate/priors/least_squares.hpp>
#include <conjugate/priors/ridge.hpp>
#include <conjugate/priors/vector_drift.hpp>
#include <conjugate/scalar.hpp>
