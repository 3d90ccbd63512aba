/// \file
/// Discrete Bayesian networks, without the rest of the catalogue. They need Boost.Math and Eigen.
#pragma once

#include <conjugate/distributions/algorithms/intervals.hpp>
#include <conjugate/network/distance.hpp>
#include <conjugate/network/learn_structure.hpp>
#include <conjugate/network/read_bif.hpp>
#include <conjugate/network/update.hpp>
#include <conjugate/network/write.hpp>
