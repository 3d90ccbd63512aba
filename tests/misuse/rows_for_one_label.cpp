// error: observe takes one row
#include <conjugate/conjugate.hpp>

int main() {
  using namespace conjugate;
  NaiveBayes classifier{Dirichlet{1, 1}, Dirichlet{1, 1, 1}, likelihood::Categorical{3}};
  classifier.observe(0, std::vector{2, 0, 2});
}
