// Including json.hpp leaves other people's types alone.

#include <string>
#include <string_view>
#include <vector>

#include <conjugate/interop/json.hpp>

#include "support/catch.hpp"

namespace elsewhere {
namespace {

struct Form {
  static constexpr std::string_view name = "Form";
  std::vector<std::string> labels;

  [[nodiscard]] std::vector<std::string> fields() const { return labels; }
};

struct Record {
  std::string name;

  [[nodiscard]] std::vector<std::string> fields() const { return {name}; }
};

struct Gauge {
  static constexpr std::string_view name = "Gauge";
  double level;

  [[nodiscard]] conjugate::Fields<conjugate::Field<"level", double>> fields() const {
    return {level};
  }
};

void to_json(nlohmann::json& json, const Form& form) { json = form.labels; }
void from_json(const nlohmann::json& json, Form& form) { json.get_to(form.labels); }
void to_json(nlohmann::json& json, const Record& record) { json = record.name; }
void to_json(nlohmann::json& json, const Gauge& gauge) { json = gauge.level; }

}  // namespace
}  // namespace elsewhere

TEST_CASE("A type with a name and fields() keeps its own to_json") {
  const nlohmann::json form = elsewhere::Form{{"a", "b"}};
  CHECK(form.dump() == R"(["a","b"])");
  CHECK(form.get<elsewhere::Form>().labels.size() == 2);
  CHECK(nlohmann::json(elsewhere::Record{"x"}).dump() == R"("x")");
  CHECK(nlohmann::json(elsewhere::Gauge{1.5}).dump() == "1.5");
  STATIC_REQUIRE_FALSE(conjugate::HasFields<elsewhere::Form>);
}
