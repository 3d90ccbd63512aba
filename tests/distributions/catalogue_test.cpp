#include "distributions/members.hpp"

using namespace conjugate;

TEST_CASE("The members of each transformed distribution agree") {
  check_members(Weibull{1.7, Scale{3}}, 1e-12);
  check_members(Weibull{300, Scale{3}}, 1e-12);
  check_members(Burr{1.7, 5, Scale{3}}, 1e-12);
  check_members(Pareto{8, Scale{2}}, 1e-12);
  check_members(PowerFunction{2.5, Scale{2}}, 1e-12);
  check_members(InverseLogLomax{Lomax{40, Scale{8}}, Scale{2}}, 1e-12);
  check_members(LogNormal{1, Variance{0.5}}, 1e-12);
  check_members(HalfNormal{StdDev{2}}, 1e-12);
  check_members(HalfStudentT{7, Scale{2}}, 1e-12);
  check_members(Laplace{1, Scale{2}}, 1e-12);
  check_members(DoubleLomax{7, 1, Scale{2}}, 1e-12);
  check_members(BetaPrime{2.5, 7, Scale{2}}, 1e-12);
  check_members(Weibull{1.7F, Scale{3}}, 2e-6);
}

TEST_CASE("The members of the distributions on bounds, angles and waiting times agree") {
  check_members(Uniform{-1, 3}, 1e-12);
  check_members(ParetoUniform{7, Scale{2}}, 1e-12);
  check_members(VonMises{1, 2.5}, 1e-12);
  check_members(CompoundVonMises{VonMises{1, 40}, 3}, 1e-12);
  check_members(NegativeBinomial{2.5, 0.2}, 1e-12);
  check_members(BetaNegativeBinomial{3, 12, 30}, 1e-12);
  check_members(Hypergeometric{50, 30, 40}, 1e-12);
  check_members(Hypergeometric{5000, 3000, 4000}, 1e-12);
  check_members(Hypergeometric{5000, 30, 40}, 1e-12);
}

TEST_CASE("Ds with a spike at 0 or no moments still have intervals and entropies") {
  const LogStudentT spiked{6, 1, Scale{0.2}};
  const auto [lower, upper] = hdi(spiked, 0.9);
  CHECK_THAT(spiked.pdf(lower), close_to(spiked.pdf(upper), 1e-10));
  CHECK((spiked.pdf(spiked.mode()) > spiked.pdf(1.001 * spiked.mode()) &&
         spiked.pdf(spiked.mode()) > spiked.pdf(0.999 * spiked.mode())));
  CHECK(spiked.mean() == inf);
  CHECK_THAT(spiked.entropy(),
             close_to(integrate_unit([&](double u) { return -spiked.log_pdf(spiked.quantile(u)); }),
                      1e-9));
  const LogLomax heavy{Lomax{9, Scale{2}}, Scale{3}};
  CHECK_THAT(
      heavy.entropy(),
      close_to(integrate_unit([&](double u) { return -heavy.log_pdf(heavy.quantile(u)); }), 1e-9));
}

TEST_CASE("A density that is a power near 0 has its limit there") {
  CHECK((Weibull{0.5, Scale{2}}.pdf(0) == inf && Weibull{1, Scale{2}}.pdf(0) == 0.5 &&
         Weibull{2, Scale{2}}.pdf(0) == 0));
  CHECK_THAT((Burr{1, 3, Scale{2}}.pdf(0)), close_to(1.5));
  CHECK_THAT((BetaPrime{1, 3, Scale{2}}.pdf(0)), close_to(1.5));
  CHECK(LogNormal{0, Variance{1}}.pdf(0) == 0);
}
