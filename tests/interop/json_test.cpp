#include <cmath>
#include <functional>
#include <random>
#include <sstream>

#include <conjugate/conjugate.hpp>
#include <conjugate/interop/json.hpp>

#include "support/checks.hpp"
#include "support/outside_likelihood.hpp"
#include "support/outside_pair.hpp"
#include "support/table.hpp"

using namespace conjugate;
using nlohmann::json;

namespace saving {
namespace {

/// What a restored object is like: as it was saved, and after it has been put to use.
struct Outcome {
  json saved;
  json continued;
  double figure;
};

/// Each loads an object of one type. `reload` saves it at once, and `resume` puts it to use.
struct Loader {
  std::function<json(const json&)> reload;
  std::function<Outcome(const json&)> resume;
};

/// Each line of a version's file is [key, state, figure]. Lines are added, and never changed.
json fixture(int version, const std::string& key) {
  const auto lines = read_lines(CONJUGATE_SOURCE_DIR "/tests/interop/version_" +
                                std::to_string(version) + ".jsonl");
  const auto line = std::ranges::find_if(
      lines, [&](const std::string& text) { return text.starts_with("[\"" + key + '"'); });
  return line == lines.end() ? json{} : json::parse(*line);
}

/// Whether an error of loading points at the value, or at an object that holds it. The pointer to
/// the outermost is empty, so then the message must start with a field or a type, or name a field.
bool names_place(const std::string& message, const std::string& path) {
  const std::string start = "from_json: ";
  if (!message.starts_with(start)) {
    return false;
  }
  const std::string rest = message.substr(start.size());
  if (rest.starts_with("at /")) {
    const std::string place = rest.substr(3, rest.find(": ") - 3) + '/';
    return (path + '/').starts_with(place) || place == path + "/0/";
  }
  const std::string field = path.substr(1, path.find('/', 1) - 1);
  return rest.starts_with('"') || rest.find(": ") < rest.find(' ') ||
         rest.find(field) != std::string::npos;
}

/// The outside pair's prior checks nothing.
bool is_unchecked(const json& broken, const std::string& path) {
  const json::json_pointer place{path};
  const json& parent = broken[place.parent_pointer()];
  return parent.contains("type") && parent["type"] == "Ceiling";
}

/// A damaged save is refused by its place, or else it gives an object that works.
void check_damaged(const json& broken, const std::string& path, const Loader& loader) {
  json saved;
  try {
    saved = loader.reload(broken);
  } catch (const std::domain_error& error) {
    const std::string message = error.what();
    CAPTURE(message);
    CHECK(names_place(message, path));
    return;
  }
  CHECK(loader.reload(saved) == saved);
  if (is_unchecked(broken, path)) {
    return;
  }
  try {
    const Outcome outcome = loader.resume(broken);
    CHECK(!std::isnan(outcome.figure));
    CHECK(loader.reload(outcome.continued) == outcome.continued);
  } catch (const std::logic_error& error) {
    // The changed object may refuse the test's data, but what it has become must save and load.
    CHECK_THAT(error.what(), !says("_json"));
  }
}

/// Any one value may be wrong or missing.
void damage(const json& saved, const Loader& loader) {
  const json leaves = saved.flatten();
  std::size_t index = 0;
  for (const auto& [path, value] : leaves.items()) {
    if (index++ % (1 + leaves.size() / 40) != 0) {
      continue;
    }
    CAPTURE(path);
    const json::json_pointer place{path};
    json broken = saved;
    for (const json& wrong : {json(-1), json(0), json(7), json("inf"), json(), json::array({1})}) {
      broken[place] = wrong;
      CAPTURE(wrong);
      check_damaged(broken, path, loader);
    }
    if (json& parent = broken[place.parent_pointer()]; parent.is_object()) {
      parent.erase(place.back());
      CHECK_THROWS_WITH(loader.reload(broken), says('"' + place.back() + "\" is missing"));
    }
  }
}

/// A restored server numbers its session afresh, and that alone may differ.
json without_sessions(json saved) {
  if (saved["type"] == "Bandit") {
    const auto bandit = saved.get<Bandit<Beta<>, likelihood::Bernoulli, std::string>>();
    saved.erase("sessions");
    saved["clock"]["decays"].erase("undated");
    saved["rewards"] = json::array();
    for (const std::string& arm : bandit.arms()) {
      saved["rewards"].push_back(bandit.model(arm));
    }
  }
  return saved;
}

/// A restored sum has the same value in other parts, so it may bound its next error differently.
json without_error_bounds(const json& saved) {
  json leaves = saved.flatten();
  for (const auto& [path, value] : leaves.items()) {
    value = path.find("error_bound") == std::string::npos ? value : json{};
  }
  return leaves;
}

/// Version 1 merged other runs at the cap, so its figure is another approximation. Its state loads
/// whole, and goes on at least as near to the figure that it has with no cap.
void check_old_detector(const json& old, const Loader& loader) {
  const json loaded = loader.reload(old[1]).flatten();
  const json leaves = old[1].flatten();
  for (const auto& [path, value] : leaves.items()) {
    // The runs have a test of their own, and the filter is below.
    CHECK((path.ends_with("/version") || path.starts_with("/runs/") ||
           path.starts_with("/filter/") || loaded.at(path) == value));
  }
  const json& was = old[1]["filter"];
  const json is = loader.reload(old[1])["filter"];
  CHECK((is["starts"] == was["starts"] && is["log_evidence"] == was["log_evidence"] &&
         is["count"] == was["count"] && is["dropped_mass"] == was["dropped"]));
  const auto sum = [](const json& parts) {
    return parts[0].get<double>() + parts[1].get<double>();
  };
  for (std::size_t i = 0; i < was["starts"].size(); ++i) {
    CHECK_THAT(
        std::exp(is["log_probabilities"][i].get<double>()),
        close_to(std::exp(was["log_weights"][i].get<double>()) / was["total"].get<double>()));
    CHECK_THAT(sum(is["segmentation_log_probabilities"][i]),
               log_close_to(was["log_scores"][i].get<double>() + sum(was["best_log_joint"]) -
                            sum(was["log_evidence"])));
  }
  // In both files a link's place is its start.
  CHECK(is["changes"].size() <= was["starts"].size() + 1);
  for (const json& change : is["changes"]) {
    CHECK(change["previous"] == was["tree"]["links"][change["at"].get<std::size_t>()]["before"]);
  }
  json uncapped = old[1];
  uncapped["max_runs"] = 100;
  const double exact = loader.resume(uncapped).figure;
  CHECK_THAT(loader.resume(old[1]).figure,
             WithinAbs(exact, std::abs(old[2].get<double>() - exact)));
}

void check_outcomes(const std::string& key, const Outcome& original, const Loader& loader) {
  CAPTURE(key);
  const Outcome restored = loader.resume(json::parse(original.saved.dump()));
  CHECK(restored.saved == original.saved);
  CHECK(without_error_bounds(without_sessions(restored.continued)) ==
        without_error_bounds(without_sessions(original.continued)));
  CHECK(restored.figure == original.figure);
  damage(original.saved, loader);

  if (const json stored = fixture(2, key); stored.is_null()) {
    FAIL_CHECK("version_2.jsonl lacks the line "
               << json::array({key, original.saved, original.figure}));
  } else {
    CHECK_THAT(loader.resume(stored[1]).figure, close_to(stored[2].get<double>(), 1e-9));
  }

  const json old = fixture(1, key);
  if (old.is_null()) {
    CHECK(key.ends_with("since version 2"));
  } else if (old[1]["type"] == "ChangePoints") {
    check_old_detector(old, loader);
  } else {
    CHECK_THAT(loader.resume(old[1]).figure, close_to(old[2].get<double>(), 1e-9));
  }
}

/// `use(object)` may change the object, and returns a figure that depends on its state.
template <class T, class Use>
void check(const std::string& key, const T& object, Use use) {
  const auto run = [use](const T& original) {
    T copy = original;
    const json saved = copy;
    const auto figure = static_cast<double>(use(copy));
    return Outcome{saved, copy, figure};
  };
  if (!(json(object).get<T>() == object)) {
    throw std::runtime_error(key + " is not equal to its copy");
  }
  check_outcomes(key, run(object),
                 {.reload = [](const json& saved) { return json(saved.get<T>()); },
                  .resume = [run](const json& saved) { return run(saved.get<T>()); }});
}

template <class... Laws>
void check_laws(const Laws&... laws) {
  (check(std::string{Laws::name}, laws, [](const Laws&) { return 0; }), ...);
}

template <class... Each>
void check_likelihoods(const Each&... each) {
  (check("likelihood " + std::string{Each::name}, each, [](const Each&) { return 0; }), ...);
}

template <class Prior, class L, class Data>
void check_model(const std::string& key, const Prior& prior, const L& likelihood,
                 const std::vector<Data>& data) {
  Model model{prior, likelihood};
  for (const Data& x : data) {
    model.observe(x);
  }
  if constexpr (Weighable<L>) {
    model.decay(0.9);
  }
  check("Model " + key, model, [&](auto& own) {
    own.observe(data[0]);
    return own.log_evidence();
  });
}

/// A user's types, which list their fields and nothing else for it.
struct Tally {
  static constexpr std::string_view name = "Tally";
  std::string label;
  Gamma<> rate;
  std::vector<int> days;

  [[nodiscard]] Fields<Field<"label", std::string>, Field<"rate", Gamma<>>,
                       Field<"days", std::vector<int>>>
  fields() const {
    return {label, rate, days};
  }
};

using NamedBandit = Bandit<Beta<>, likelihood::Bernoulli, std::string>;

/// The bandit in version_1.jsonl is east's. It has seen one success of "blue", has heard of 2 in 3
/// for "red" from west, and has removed "grey". This is west, as version 1 would have saved it.
json west_of_version_1() {
  json west = fixture(1, "Bandit")[1];
  west["server"] = "west";
  west["arms"][1] = "grey";
  west["retired"] = json::array();
  json& red = west["ledgers"][0];
  red["own"] = red["heard"][0]["part"];
  red["heard"] = json::array();
  return west;
}

template <class T>
std::string refusal(json saved, const char* place, const json& value) {
  saved[json::json_pointer{place}] = value;
  try {
    static_cast<void>(saved.get<T>());
  } catch (const std::domain_error& error) {
    return error.what();
  }
  return "it was loaded";
}

}  // namespace
}  // namespace saving

TEST_CASE("Every distribution is saved") {
  const Beta beta{1.0 / 3, 2};
  const Gamma gamma{2, Scale{0.3}};
  const InverseGamma variance{3, Scale{0.1}};
  const NormalInverseGamma both{1.9, 1, variance};
  const std::vector shares{0.1, 0.2, 0.7};
  saving::check_laws(
      beta, gamma, variance, both, Normal{0.1, StdDev{0.3}}, StudentT{5, 1.5, Scale{2}},
      Exponential{Scale{3}}, Lomax{3, Scale{10}}, Weibull{3, Scale{10}}, Pareto{3, Scale{10}},
      PowerFunction{3, Scale{10}}, ParetoUniform{3, Scale{10}}, Burr{2, 3, Scale{10}},
      BetaPrime{2, 3, Scale{1}}, LogNormal{0, Variance{4}}, LogStudentT{5, 0, Scale{2}},
      LogLomax{Lomax{3, Scale{1}}, Scale{2}}, InverseLogLomax{Lomax{3, Scale{1}}, Scale{2}},
      HalfNormal{StdDev{2}}, HalfStudentT{5, Scale{2}}, Laplace{0, Scale{3}},
      DoubleLomax{3, 0, Scale{2}}, Uniform{0, 4}, VonMises{7, 4},
      CompoundVonMises{VonMises{0.5, 4}, 4}, Binomial{10, 0.3}, BetaBinomial{10, 2, 3},
      Poisson{2.5}, GammaPoisson{2, Rate{4}}, NegativeBinomial{3, 0.4},
      BetaNegativeBinomial{3, 2, 5}, Hypergeometric{50, 20, 10}, Dirichlet{shares},
      Multinomial{10, shares}, DirichletMultinomial{10, shares}, NegativeMultinomial{3, shares},
      DirichletNegativeMultinomial{3, shares}, DirichletRows{Eigen::Matrix2d::Ones()},
      NormalGamma{0, 1, gamma}, SparseCategorical<>{{1, 5, 9}, Categorical{shares}},
      LogNormalMean{both}, Interval{0.5, inf}, Flat{}, Jeffreys{}, difference(beta, beta),
      Truncated{gamma, 1, inf}, predictive(Truncated{gamma, 1, 2}, likelihood::Poisson{}));
  saving::check("Bernoulli", Bernoulli<>::from_odds(1, 1e-30), [](auto& d) { return d.pdf(0); });
  saving::check("float", Beta{0.1F, 3e30F}, [](auto& d) { return d.mean(); });
  saving::check("long double", Beta{1.0L / 3, 1e-4000L}, [](auto& d) { return d.alpha(); });
  saving::check("bounded flat", Truncated{Flat{}, 0, 5}, [](auto& d) { return d.upper(); });
  saving::check("Mixture", update(Mixture{std::vector{beta, Beta{7, 1}, beta}, {1, 2, 0}}, true),
                [](auto& d) { return update(d, false).mean(); });
}

TEST_CASE("A categorical's own probabilities give the same law") {
  std::mt19937_64 rng{1};
  for (std::size_t size = 1; size < 300; ++size) {
    const std::vector weights = repeat(static_cast<int>(size), [&] { return rng() % 1000 + 1; });
    const auto law = Categorical<>::from_weights(weights);
    const auto back = json(law).get<Categorical<>>();
    const auto narrow = Categorical<float>::from_weights(weights);
    REQUIRE((back == law && back.cdf(size / 2) == law.cdf(size / 2) && back.sf(0) == law.sf(0)));
    REQUIRE(json(narrow).get<Categorical<float>>() == narrow);
  }
  saving::check_laws(Categorical<>::from_weights(std::vector{1, 1, 1}));
}

TEST_CASE("Every law on vectors and matrices is saved") {
  const Eigen::MatrixXd spread{{2, 0.3}, {0.3, 1}};
  const Eigen::VectorXd mean{{1, 0.1}};
  const InverseWishart noise{4, Scale{spread}};
  saving::check_laws(
      MultivariateNormal{mean, Precision{spread}}, MultivariateStudentT{3, mean, Scale{spread}},
      noise, noise.inverse(), NormalInverseWishart{mean, 1, noise},
      NormalWishart{mean, 1, noise.inverse()},
      MultivariateNormalInverseGamma{mean, Covariance{spread}, InverseGamma{2, Scale{1}}},
      MatrixNormalInverseWishart{spread, Covariance{spread}, noise});
  const json three =
      MultivariateNormal{Eigen::Vector3d::Zero(), Covariance{Eigen::Matrix3d::Identity()}};
  CHECK_THROWS_WITH((three.get<MultivariateNormal<double, 2>>()),
                    says("/mean: expected a list of 2"));
}

TEST_CASE("Every likelihood is saved") {
  namespace model = likelihood;
  const Eigen::Vector2d row{1, 0.1};
  saving::check_likelihoods(
      model::Binomial{}, model::Geometric{}, model::NegativeBinomial{2.3}, model::Multinomial{3, 7},
      model::NegativeMultinomial{3, 4}, model::Exponential{}, model::Weibull{1.1},
      model::Rayleigh{}, model::GammaKnownShape{0.3}, model::InverseGammaKnownShape{0.3},
      model::Laplace{0.1}, model::Pareto{0.1}, model::PowerFunction{0.1}, model::HalfNormal{},
      model::NormalKnownMean{0.1}, model::LogNormal{}, model::LogNormalKnownMean{0.1},
      model::LogNormalKnownVariance{StdDev{0.1}}, model::Linear{row},
      model::MultivariateLinear{row}, model::LinearKnownVariance{row, Variance{3}},
      model::MultivariateNormalKnownMean{row}, model::Gamma{}, model::Beta{},
      model::VonMisesKnownMean{0.1});
}

TEST_CASE("A restored scalar model continues bit for bit") {
  using saving::check_model;
  const std::vector values{1e9 + 0.1, 1e9 + 0.7, 1e9 - 3, 1e9};
  check_model("Bernoulli", Beta{1, 2}, likelihood::Bernoulli{}, std::vector{1, 0, 1});
  check_model("Poisson", Gamma{2, Rate{1}}, likelihood::Poisson{Exposure{0.1}}, std::vector{4, 70});
  check_model("Normal", NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::Normal{},
              values);
  check_model("known variance", Normal{0.0L, Variance{1e18L}},
              likelihood::NormalKnownVariance{StdDev{3}}, values);
  check_model("Uniform", Pareto{3, Scale{2}}, likelihood::Uniform{}, values);
  check_model("VonMises", VonMises{1, 2}, likelihood::VonMises{3}, std::vector{0.1, 0.7});
  check_model("lot", BetaBinomial{50, 2, 3}, likelihood::Hypergeometric{12}, std::vector{3, 4});
  check_model("Categorical", Dirichlet{1, 2, 3}, likelihood::Categorical{3}, std::vector{2, 0, 2});
  check_model("chain", DirichletRows{Eigen::Matrix2d::Ones()}, likelihood::MarkovChain{2},
              std::vector<Transition>{{0, 1}, {0, 0}});
  check_model("quadrature", ConjugatePrior{family::GammaKnownRate{Rate{2}}, 3, 1.5},
              likelihood::GammaKnownRate{Rate{2}}, std::vector{0.5, 1.7});
  check_model("own likelihood", Gamma{2, Rate{1}}, Noise{}, std::vector{0.5, -1.7});
  check_model("own pair", Ceiling{2, 1}, BelowCeiling{}, std::vector{0.5, 1.7});

  saving::check("Summary", summarize(likelihood::Normal{}, std::vector{0.1, 1e12}), [](auto& own) {
    own.add(0.3);
    own.remove(1e12);
    return own.kernel().squares();
  });
}

TEST_CASE("A restored vector model continues bit for bit") {
  const Eigen::MatrixXd x{{1, 0.1}, {1, 0.7}, {1, -3}};
  const Eigen::VectorXd y{{0.3, 1.1, 2}};
  const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(2, 2);
  Model regression{MultivariateNormalInverseGamma{Eigen::VectorXd::Zero(2), Covariance{unit},
                                                  InverseGamma{2, Scale{1}}},
                   likelihood::Linear{}};
  const auto use = [&](auto& own) {
    own.observe(RegressionData{x, y});
    return own.log_predictive(RegressionData{x.row(1), 0.2});
  };
  saving::check("empty regression", regression, use);
  use(regression);
  regression.forget(RegressionData{x.row(0), y[0]});
  saving::check("regression", regression, use);
  saving::check_model(
      "known covariance", MultivariateNormal{Eigen::VectorXd::Zero(2), Covariance{unit}},
      likelihood::MultivariateNormalKnownCovariance{Covariance{2 * unit}}, std::vector{x});
}

TEST_CASE("A restored bandit makes the same choices, and still counts a server once") {
  const Model start{Beta{1, 1}, likelihood::Bernoulli{}};
  Bandit east{start, std::vector{"red", "blue", "grey"}, Server{"east"}};
  const auto west = saving::west_of_version_1().get<saving::NamedBandit>();
  east.observe("blue", true);
  east.merge(west);
  east.remove_arm("grey");
  saving::check("Bandit", east, [&](auto& own) {
    own.merge(west);
    std::mt19937_64 rng{1};
    for (int i = 0; i < 20; ++i) {
      own.observe(own.choose(rng), i % 3 == 0);
    }
    return own.model("red").summary().count() + own.model("blue").summary().count();
  });
}

TEST_CASE("Each restart of a server counts its rewards once") {
  const Model start{Beta{1, 1}, likelihood::Bernoulli{}};
  Bandit east{start, 1, Server{"east"}};
  Bandit west{start, 1, Server{"west"}};
  east.observe(0, std::vector(10, true));
  const json saved = east;
  east.observe(0, std::vector(100, true));
  west.merge(east);
  for (const int restart : {1, 2, 3}) {
    east = restart < 3 ? saved.get<decltype(east)>() : Bandit{start, 1, Server{"east"}};
    east.observe(0, std::vector(50, false));
    west.merge(json(east).get<decltype(east)>());
    east.merge(west);
    CHECK(east.posterior(0) == Beta{111, 1 + 50 * restart});
    CHECK(west.posterior(0) == east.posterior(0));
  }

  east.decay(0.5);
  east.remove_arm(east.add_arm());
  east.forget(0, true, Weight{0.5});
  west.add_arm();
  west.merge(json(east).get<decltype(east)>());
  CHECK((west.size() == 1 && west.posterior(0) == Beta{55.5, 76}));
}

TEST_CASE("A saved bandit that disagrees with itself is refused") {
  using Named = saving::NamedBandit;
  auto east = saving::fixture(1, "Bandit")[1].get<Named>();
  east.observe("blue", false);
  const json saved = east;
  CHECK_THAT(saving::refusal<Named>(saved, "/rewards/arms/0", 2), says("the saved arms"));
  CHECK_THAT(saving::refusal<Named>(saved, "/rewards/changes/0", 9), says("the session's changes"));
  CHECK_THAT(saving::refusal<Named>(saved, "/rewards/models/count/high/0", 9), says("count"));
  CHECK_THAT(saving::refusal<Named>(saved, "/sessions/0/server", "east"),
             says("each session once"));
  CHECK_THAT(saving::refusal<Named>(saved, "/clock/decays/log2_product/0", -1),
             says("log2_product"));
}

TEST_CASE("Servers of version 1 go on merging") {
  using Named = saving::NamedBandit;
  const json old_east = saving::fixture(1, "Bandit")[1];
  const json old_west = saving::west_of_version_1();
  auto east = old_east.get<Named>();
  auto west = old_west.get<Named>();
  west.forget("red", false);
  west.observe("red", true);
  east.observe("blue", false);
  east.merge(west);
  east.merge(old_west.get<Named>());
  west.merge(old_east.get<Named>());
  west.merge(east);
  for (const Named& each : {east, west}) {
    CHECK(each.arms() == std::vector<std::string>{"red", "blue"});
    CHECK((each.posterior("red") == Beta{4, 1} && each.posterior("blue") == Beta{2, 2}));
  }
  CHECK_THAT(saving::refusal<Named>(old_east, "/ledgers/0/heard", 7), says("at /ledgers/0/heard"));
  CHECK_THAT(saving::refusal<Named>(old_east, "/ledgers", 7), says("at /ledgers"));
}

TEST_CASE("A restored change-point detector continues bit for bit") {
  const auto check = [](const char* key, auto detector) {
    const auto feed = [](auto& own, int count) {
      for (int i = 0; i < count; ++i) {
        own.observe(1 + i / 10 % 2 * 5 + i % 3 * 0.3);
      }
      return own.log_evidence() + static_cast<double>(own.segmentation().changes.size());
    };
    feed(detector, 25);
    saving::check(key, detector, [&](auto& own) { return feed(own, 12); });
  };
  check("ChangePoints in columns",
        ChangePoints{NormalInverseGamma{0, 0.1, InverseGamma{1, Scale{1}}},
                     likelihood::Normal{},
                     Hazard{0.05},
                     {.max_runs = 6}});
  check("ChangePoints in models",
        ChangePoints{Ceiling{2, 1}, BelowCeiling{}, Hazard{0.05}, {.max_runs = 4}});
}

TEST_CASE("A dynamic model continues where it left off") {
  DynamicLinearModel model{Jeffreys{},
                           dynamic::Trend{Discount{0.9}} + dynamic::Seasonal{3, Variance{0.1}},
                           VarianceDiscount{0.95}, SetAside{}};
  const std::vector<double> y{3, 1, 4, 1.5, 5, 2, 6, 5, 3, 1e6, 1e6};
  for (const bool has_started : {false, true}) {
    model.observe(has_started ? y : std::vector{2.0, 7.0});
    saving::check("DynamicLinearModel since version 2", model, [&](auto& own) {
      own.observe(std::vector{1e6, 1e6 + 1, 1e6 - 3, 1e6});
      return own.forecast(3).scale();
    });
  }
  for (const char* const field :
       {"/state/mean", "/blocks/0/design", "/state/guard/first_variances"}) {
    json saved = model;
    saved[json::json_pointer{field}].push_back(1);
    CHECK_THROWS_AS(saved.get<decltype(model)>(), std::domain_error);
  }
  DynamicPoisson rate{Gamma{3, Rate{1}}, Discount{0.85}};
  rate.observe(2);
  saving::check("DynamicPoisson since version 2", rate, [](auto& own) {
    own.observe(5);
    return own.log_evidence();
  });
}

TEST_CASE("The runs of a version 1 detector keep their posteriors") {
  // Its columns are the hyperparameters, with a location as its distance below the centre.
  const auto check = [](const auto& prior, const auto& likelihood, auto hyperparameters,
                        bool has_location) {
    json old = saving::fixture(1, "ChangePoints in columns")[1];
    old["prior"] = prior;
    old["likelihood"] = likelihood;
    json& columns = old["runs"]["columns"];
    if (const std::size_t size = hyperparameters(prior).size(); size == 2) {
      columns = {has_location ? columns[0] : columns[1], columns[3]};
    }
    const auto runs = old.get<decltype(ChangePoints{prior, likelihood, Hazard{1}})>().posterior();
    REQUIRE(runs.components().size() == 6);
    for (std::size_t i = 0; i < 6; ++i) {
      std::vector<double> own = hyperparameters(runs.components()[i]);
      own[0] = has_location ? old["runs"]["centre"].get<double>() - own[0] : own[0];
      for (std::size_t j = 0; j < own.size(); ++j) {
        CHECK_THAT(own[j], close_to(columns[j][i].get<double>(), 1e-14));
      }
    }
  };
  check(
      NormalInverseGamma{0, 0.1, InverseGamma{1, Scale{1}}}, likelihood::Normal{},
      [](const auto& d) { return std::vector{d.location(), d.kappa(), d.shape(), d.scale()}; },
      true);
  check(
      Gamma{0.1, Rate{0.5}}, likelihood::Poisson{},
      [](const auto& d) { return std::vector{d.shape(), d.rate()}; }, false);
  check(
      Normal{7, Variance{100}}, likelihood::NormalKnownVariance{Variance{3}},
      [](const auto& d) { return std::vector{d.mean(), d.variance()}; }, true);
}

TEST_CASE("A restored array or classifier continues bit for bit") {
  const NormalInverseGamma prior{0.3, 0.1, InverseGamma{1, Scale{1}}};
  ModelArray array{prior, likelihood::Normal{}, 4};
  array.observe_each(std::vector{0, 1, 0, 3, 3}, std::vector{0.1, 2.7, -0.4, 1e20, 5.0});
  array.observe(1, 0.6, Weight{0.3});
  saving::check("ModelArray since version 2", array, [](auto& own) {
    own.forget(3, 1e20);
    own.decay(0.9);
    own.observe(0, 1.1);
    return own.log_evidence(0) + own.log_evidence(3);
  });

  NaiveBayes classifier{Dirichlet{1, 1}, Independent{prior, Dirichlet{1, 1, 1}},
                        likelihood::Independent{likelihood::Normal{}, likelihood::Categorical{3}}};
  classifier.observe(0, std::tuple{0.7, 2});
  classifier.observe(1, std::tuple{std::nullopt, 1});
  classifier.observe(1, std::tuple{1e20, 1});
  saving::check("NaiveBayes since version 2", classifier, [](auto& own) {
    own.observe(0, std::tuple{0.2, 0});
    return own.predict(std::tuple{0.5, 1}).pdf(1);
  });
}

TEST_CASE("A restored mixture knows which of its moments diverge") {
  nlohmann::json saved = Mixture{std::vector{Normal{0, Variance{1}}}, std::vector{1.0}};
  saved["left_out_tails"]["variance"] = "infinite";
  const auto restored = saved.get<Mixture<Normal<>>>();
  CHECK(restored.variance() == inf);
  CHECK(nlohmann::json(restored) == saved);
  saved["left_out_tails"]["mean"] = "large";
  CHECK_THROWS_WITH(saved.get<Mixture<Normal<>>>(), says("finite, unknown or infinite"));
}

TEST_CASE("A restored network posterior takes more rows") {
  network::Table table{"Smoking", "Cancer"};
  table.add_row({"yes", "yes"});
  table.add_row({"no", "no"});
  const network::Dag dag{table.variables(), {{"Smoking", "Cancer"}}};
  const auto use = [&](auto& own) {
    own.observe(table);
    return predictive(own).query("Smoking", {{"Cancer", "no"}}).at("yes");
  };
  const auto posterior = update(network::BDeu{10}, dag, table);
  saving::check("posterior under BDeu", posterior, use);
  saving::check("posterior under BDe", update(network::BDe{predictive(posterior), 3}, dag, table),
                use);
  saving::check_laws(dag, network::K2{});
}

TEST_CASE("The fits and answers of networks are restored") {
  const auto restored = []<class T>(const T& object) {
    saving::check(std::string{T::name} + " since version 2", object, [](const T&) { return 0; });
    return nlohmann::json(object).get<T>();
  };
  const network::Network net{{"A", {"x", "y"}, {}, {0.25, 0.75}}};
  const network::JunctionTree tree =
      restored(network::JunctionTree{net, network::MemoryLimit{1e6}});
  restored(tree.marginals());
  restored(tree.joint({"A"}));
  restored(tree.most_probable());
  restored(network::EmFit{net, -1.5, true, 3, -2.5});
  restored(network::ArcProbabilities{{"A", "B"}, {0, 0.5, 0.25, 0}, {0, 0.01, 0.01, 0}, {}});
  restored(network::Cuts{"A", {1, 2.5}});

  network::RealTable table = nlohmann::json(network::RealTable{"A", "B"}).get<network::RealTable>();
  table.add_row({1, 2.5});
  table.add_row({0.1, -3});
  const auto posterior =
      update(restored(network::BGe{}), network::Dag{{"A", "B"}, {{"A", "B"}}}, restored(table));
  CHECK(update(restored(posterior), table).log_evidence() ==
        update(posterior, table).log_evidence());
  restored(posterior.mean());
  nlohmann::json damaged = posterior;
  std::swap(damaged["summaries"][0], damaged["summaries"][1]);
  CHECK_THROWS_WITH(damaged.get<network::GaussianPosterior>(), says("predictors"));
}

TEST_CASE("A user's list of fields gives printing, comparison and saving") {
  const saving::Tally tally{"a \"b\"", Gamma{2, Rate{4}}, {1, 2}};
  std::ostringstream text;
  text << tally;
  CHECK(text.str() == "Tally(label = a \"b\", rate = Gamma(shape = 2, rate = 4), days = [1, 2])");
  saving::check_laws(tally);
}

TEST_CASE("The format is as documented, and a bad file is refused by name") {
  using saving::refusal;
  const json beta = Beta{4, 2};
  CHECK(beta == json::parse(R"({"type": "Beta", "version": 2, "alpha": 4, "beta": 2})"));
  CHECK_THROWS_WITH(beta.get<Gamma<>>(), says(R"(the type is "Beta", but "Gamma" is wanted)"));
  CHECK_THROWS_WITH(json(Normal{0, Variance{1}}).get<likelihood::Normal>(), says("the type is"));
  CHECK_THROWS_WITH(json(Beta{1.0L, 2}).get<Beta<>>(), says("long double"));
  CHECK_THROWS_WITH(json(3).get<Beta<>>(), says("expected an object of type Beta, but found 3"));
  CHECK_THAT(refusal<Beta<>>(beta, "/version", 3), says("the version is 3"));
  CHECK_THAT(refusal<Beta<>>(beta, "/alpha", -1), says("alpha is -1"));
  CHECK_THAT(refusal<Beta<>>(beta, "/alpha", "inf"), says("alpha is inf"));
  CHECK_THAT(refusal<Beta<float>>(beta, "/alpha", 1e300), says("/alpha: expected a number in"));
  CHECK_THAT(refusal<Beta<>>(beta, "/gamma", 1), says(R"("gamma" is unknown)"));

  Model model{Dirichlet{1, 1}, likelihood::Categorical{2}};
  model.observe(1);
  using M = decltype(model);
  CHECK(json(model)["summary"]["kernel"] == json::parse(R"({"counts": [0, 1]})"));
  CHECK_THAT(refusal<M>(model, "/summary/count", -1), says("/summary/count: the sum"));
  CHECK_THAT(refusal<M>(model, "/summary/weightings", 0.5), says("a whole number"));
  CHECK_THAT(refusal<M>(model, "/summary/kernel/counts/0", 5), says(R"("count" must)"));
  CHECK_THAT(refusal<M>(model, "/summary/likelihood/categories", 3), says(R"("counts" must)"));
  CHECK_THAT(refusal<M>(model, "/prior/alpha/2", 1), says("the number of categories"));
  const M before = model;
  CHECK_THROWS_AS(beta.get_to(model), std::domain_error);
  CHECK(model == before);
}

TEST_CASE("Models of version 1 can forget all that they have seen") {
  const auto check = []<class M>(const char* key, const M& fresh, const std::vector<double>& data) {
    CAPTURE(key);
    const json old = saving::fixture(1, key);
    auto model = old[1].get<M>();
    CHECK_THAT(model.log_evidence(), log_close_to(old[2].get<double>()));
    for (const double x : data) {
      model.forget(x);
    }
    CHECK_THAT(model.log_predictive(2.0), close_to(fresh.log_predictive(2.0)));
  };
  const Model normal{NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::Normal{}};
  int i = 0;
  check("three values", normal, {1.9, 8.2, 7.0});
  check("decayed away", normal, {});
  check("three measurements",
        Model{Normal{0, Variance{4}}, likelihood::NormalKnownVariance{Variance{0.3}}},
        {1.8, 3.5, 4.6});
  check("a batch of sevenths", Model{Gamma{1, Rate{1}}, likelihood::GammaKnownShape{0.3}},
        repeat(100, [&] { return ++i / 7.0; }));
}

TEST_CASE("A saved normal model holds sums, and no observation") {
  Model model{NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::Normal{}};
  for (const double x : {61'250.0, 48'125.0, 3.0}) {
    model.observe(x);
  }
  CHECK(
      json(model)["summary"]["kernel"] ==
      json::parse(
          R"({"weight": 3, "sum": 109378, "sum_of_squares": 6067578134, "centred_error_bound": 0})"));
}

TEST_CASE("An edited save is refused, or agrees with itself") {
  using saving::refusal;
  const auto check = []<class M>(M model, const auto& x) {
    CAPTURE(M::likelihood_type::name);
    model.observe(x);
    model.observe(x);
    for (const double count : {0.0, 1.0, 7.0}) {
      CHECK_THAT(refusal<M>(model, "/summary/count", count), says(R"("count" must)"));
    }
    CHECK_THAT(refusal<M>(model, "/summary/log_constant/0", "inf"), says(R"("log_constant" must)"));
  };
  const Gamma rate{2, Rate{1}};
  check(Model{Beta{1, 1}, likelihood::Bernoulli{}}, true);
  check(Model{rate, likelihood::NormalKnownMean{0.1}}, 0.5);
  check(Model{NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}}, likelihood::Normal{}}, 0.5);
  check(Model{VonMises{1, 2}, likelihood::VonMises{3}}, 0.5);

  Model tosses{Beta{1, 1}, likelihood::Bernoulli{}};
  tosses.observe(true);
  CHECK_THAT(refusal<decltype(tosses)>(tosses, "/summary/log_constant/0", -2), says("has none"));
  Model events{rate, likelihood::Poisson{Exposure{0.1}}};
  events.observe(4);
  CHECK_THAT(refusal<decltype(events)>(events, "/summary/count", 0), says(R"("count" must)"));

  Model regression{MultivariateNormalInverseGamma{Eigen::VectorXd::Zero(2),
                                                  Covariance{Eigen::MatrixXd::Identity(2, 2)},
                                                  InverseGamma{2, Scale{1}}},
                   likelihood::Linear{}};
  const RegressionData row{Eigen::VectorXd{{1, 0.7}}, 1.1};
  check(regression, row);
  regression.observe(row);
  json edited = regression;
  edited["prior"] = update(regression.prior(), row);
  const auto loaded = edited.get<decltype(regression)>();
  CHECK_THAT(loaded.log_predictive(row), close_to(log_evidence(loaded.posterior(), row)));

  // The rows (1, 0, 1), (1, 1, 3) and (1, 2, 2), under a ridge of (0, 4, 1).
  edited = regression;
  edited["summary"]["count"] = 3;
  edited["summary"]["kernel"].update(json::parse(R"({"count": 3, "ridge": [0, 4, 1],
      "error_bound": [0, 0, 0], "factor": {"pivots": [3, 6, 2.8333333333333335],
      "upper": [[0, 1, 2], [0, 0, 0.16666666666666666], [0, 0, 0]], "pivots_low": [0, 0, 0],
      "upper_low": [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}})"));
  const auto fit = update(Jeffreys{}, edited.get<decltype(regression)>().summary());
  CHECK_THAT(fit.location()[0], close_to(1.5));
  CHECK_THAT(fit.location()[1], close_to(0.5));
}

TEST_CASE("Whole numbers survive a tool that holds doubles") {
  const auto as_doubles = [](const json& saved) {
    json leaves = saved.flatten();
    for (json& leaf : leaves) {
      leaf = leaf.is_number() ? json(leaf.get<double>()) : leaf;
    }
    return json::parse(leaves.unflatten().dump());
  };
  const Binomial many{(std::int64_t{1} << 53U) + 1, 0.5};
  CHECK(as_doubles(many).get<Binomial<>>() == many);
  CHECK(as_doubles(Binomial{7, 0.5}).get<Binomial<>>() == Binomial{7, 0.5});
  CHECK_THAT(saving::refusal<Binomial<>>(many, "/trials", many.trials()), says("to be a string"));

  json old = many;
  old["version"] = 1;
  old["trials"] = many.trials();
  CHECK(old.get<Binomial<>>() == many);
  CHECK_THROWS_WITH(as_doubles(old).get<Binomial<>>(), says("to be a string"));
}

TEST_CASE("Whatever a stream of changes leaves can be loaded") {
  std::mt19937_64 rng{GENERATE(1U, 2U, 3U)};
  const auto churn = [&](auto summary, auto draw) {
    std::vector<std::pair<decltype(draw()), double>> held;
    for (int step = 0; step < 400; ++step) {
      if (rng() % 16 == 0) {
        summary = summary.scaled(0.7);
        std::ranges::for_each(held, [](auto& entry) { entry.second *= 0.7; });
      } else if (held.empty() || rng() % 2 == 0) {
        held.emplace_back(draw(), rng() % 2 == 0 ? 1 : 0.1);
        summary.add(held.back().first, Weight{held.back().second});
      } else {
        std::swap(held[rng() % held.size()], held.back());
        try {
          summary.remove(held.back().first, Weight{held.back().second});
          held.pop_back();
        } catch (const std::domain_error& error) {
          REQUIRE_THAT(error.what(), says("nine digits"));
        }
      }
      REQUIRE(json(summary).get<decltype(summary)>() == summary);
    }
  };
  const auto wild = [&] {
    return std::ldexp(static_cast<double>(rng() % 3) + 0.1, static_cast<int>(rng() % 3) * 10);
  };
  churn(summarize(likelihood::Normal{}), wild);
  churn(summarize(likelihood::Exponential{}), wild);
  churn(summarize(likelihood::Categorical{3}), [&] { return rng() % 3; });
}
