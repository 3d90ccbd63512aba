/// \file
/// The whole library, which needs Boost.Math and Eigen.
#pragma once

#include <conjugate/likelihoods/categorical.hpp>
#include <conjugate/likelihoods/multinomial.hpp>
#include <conjugate/scalar.hpp>
