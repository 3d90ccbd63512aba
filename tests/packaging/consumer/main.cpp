#include <vector>

#include <conjugate/conjugate.hpp>

int main() {
  using namespace conjugate;
  return update(Dirichlet{1, 1}, std::vector(100, 1)) == Dirichlet{1, 101} ? 0 : 1;
}
