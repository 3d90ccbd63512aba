// error: say Covariance or Precision
#include <conjugate/distributions/multivariate/multivariate_normal.hpp>

const conjugate::MultivariateNormal law{Eigen::Vector2d::Zero(), Eigen::Matrix2d::Identity()};
