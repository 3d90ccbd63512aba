#include <string>

#include "reference/evaluate.hpp"
#include "support/catch.hpp"

TEST_CASE("Every row of the reference tables has twelve right digits") {
  const std::string table =
      GENERATE("accuracy.tsv", "hard_cases.tsv", "tails.tsv", "evidence.tsv", "catalogue.tsv");
  const std::vector<Row> rows = read_table(CONJUGATE_SOURCE_DIR "/tests/reference/" + table);
  REQUIRE(rows.size() > 90);
  for (const Row& row : rows) {
    CAPTURE(row.text);
    CHECK(row.error(evaluate<double>(row)) <= 1e-12);
  }
}
