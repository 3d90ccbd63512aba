#include "networks.hpp"

namespace networks {

TEST_CASE("Every dialect and line end of BIF gives the same network") {
  const Network net = parse(own_file("rows.bif"));
  CHECK(net.row("Wet", {{"Sprinkler", "off"}, {"Season", "4-10_days"}}).at("yes") == 0.25);
  CHECK(net.free_parameters() == 11);
  for (const char* const file : {"rows.bif", "flat.bif"}) {
    for (const char* const end : {"\n", "\r\n", "\r"}) {
      CHECK(parse("\xEF\xBB\xBF" + replaced(own_file(file), "\n", end)) == net);
    }
  }
  CHECK(parse(replaced(own_file("rows.bif"), "dry", "very dry")).states("Season")[0] == "very dry");
}

TEST_CASE("What editors and other programs leave in a BIF file is skipped") {
  const std::string body =
      "variable A { type discrete [2] { a, b }; } probability (A) { table 0.5, 0.5; }";
  const Network net = parse(body);
  CHECK(parse(replaced(body, " ", "\xC2\xA0") + "\x1A") == net);
  CHECK(parse("network My net (v1.2), final { }\n" + body) == net);
  CHECK(parse("network http://a.b/c { property size = 5\" ;\n property \"a;b\"; }\n" + body) ==
        net);
}

TEST_CASE("A malformed BIF file is refused with its line") {
  const auto [old, fresh, words] = GENERATE(table<std::string, std::string, std::string>({
      {"[ 3 ]", "[ 4 ]", "line 4: expected 4 states, but found 3"},
      {"[ 3 ]", "[ 1e99 ]", "line 4: expected a number of states"},
      {"no, yes", "no, no", "line 11: the state \"no\" is named twice"},
      {"variable Wet", "variable Season", "line 10: the variable \"Season\" is declared twice"},
      {"2.5e-1", "0.35", "line 14: the row of \"Season\": the sum of the probabilities is 1.1"},
      {"2.5e-1", "nan", "line 14: expected a number, but found \"nan\""},
      {"1, 0;", "1.5, -0.5;", "line 18: the row of \"Sprinkler\" for \">=7.5\": probability 1"},
      {"1, 0;", "1;", "line 18: expected 2 probabilities"},
      {"(>=7.5)", "(dry)", "line 18: the row of \"Sprinkler\" for \"dry\" is given twice"},
      {"(>=7.5)", "(wet)", "line 18: \"Season\" has no state \"wet\""},
      {"(>=7.5) 1, 0;", "", "line 16: the row of \"Sprinkler\" for \">=7.5\" is missing"},
      {"| Season )", "| Moon )", "line 16: there is no variable \"Moon\""},
      {"( Season )", "( Season | Wet )", "the arcs form a cycle"},
      {"( Season )", "( Wet )", "line 21: \"Wet\" has a second probability block"},
      {"0.875;\n}", "0.875;", "line 24: expected a row"},
      {"garden", "\"garden", "line 1: a quotation mark is not closed"},
      {"network", "/* network", "line 1: a comment is not closed"},
      {"network", "\xFF\xFE", "UTF-16"},
      {"network", "<?xml", "XML"},
  }));
  const std::string text = replaced(own_file("rows.bif"), old, fresh);
  CHECK_THROWS_WITH(parse(text), says(words));
  CHECK_THROWS_WITH(parse(replaced(text, "\n", "\r\n")), says(words));
}

TEST_CASE("A BIF file that is empty, absent or too large is refused") {
  CHECK_THROWS_WITH(parse("// nothing"), says("no variable"));
  CHECK_THROWS_WITH(read_bif(std::ifstream{"no such file"}), says("cannot be read"));
  std::string text;
  std::string all;
  for (int i = 0; i < 70; ++i) {
    text += "variable v" + std::to_string(i) + " { type discrete [2] { a, b }; }\n";
    all += " v" + std::to_string(i);
  }
  CHECK_THROWS_WITH(parse(text + "probability (" + all + ") { default 0.5, 0.5; }"),
                    says("line 71: the number of cells"));
}

TEST_CASE("Written names stay text") {
  std::mt19937_64 rng{7};
  const Network random = random_network(rng, 12);
  CHECK(parse(written(random)) == random);
  for (const std::string name :
       {"a b", "", "x}; variable y {", "a//b", "/*", "table", "é", ",", "%3B", "(0,1]"}) {
    const Network net{{name, {name, "z"}, {}, {1e-320, 1}}, {"c", {"1"}, {name}, {1, 1}}};
    CHECK(parse(written(net)) == net);
    std::stringstream verbatim;
    write_bif(verbatim, net, Spelling::verbatim);
    CHECK(read_bif(verbatim) == net);
  }
  std::ostringstream text;
  for (const std::string name : {"a\"b", "a\nb"}) {
    CHECK_THROWS_WITH(write_bif(text, Network{{"A", {name}, {}, {1}}}), says("cannot hold"));
  }
  write_dot(text, Dag{{"a\" -> b", "\\N&\n"}, {{"a\" -> b", "\\N&\n"}}});
  CHECK(text.str() == R"(digraph {
  "a\" -> b";
  "\\N&amp;\n";
  "a\" -> b" -> "\\N&amp;\n";
}
)");
  text.setstate(std::ios::badbit);
  CHECK_THROWS_WITH(write_bif(text, random), says("cannot be written"));
}

TEST_CASE("Names with spaces, intervals and an enclosing block are read") {
  const Network net = parse(own_file("enclosed.bif"));
  CHECK(net.variables() == Strings{"M. Work", "Age (years)", "Dose"});
  CHECK(net.states("Age (years)") == Strings{"(0.0, 10.0]", "(10.0, inf)"});
  CHECK(net.states("Dose") == Strings{"[0_ 10)", "[10_ 20]"});
  CHECK(net.row("Dose", {{"M. Work", "no"}, {"Age (years)", "(10.0, inf)"}}).at("[0_ 10)") == 0.25);
  CHECK(parse(written(net)) == net);
  const std::string unclosed =
      replaced(replaced(own_file("rows.bif"), "dry", "[0_4_"), "4-10_days", "_4_10]");
  CHECK(parse(unclosed).states("Season") == Strings{"[0_4_", "_4_10]", ">=7.5"});
  CHECK_THROWS_WITH(parse(replaced(own_file("enclosed.bif"), "}\n}", "}")),
                    says("end of the file"));
}

TEST_CASE("A written file has only names that strict readers take") {
  const Network net{{"only one", {"1e5"}, {}, {1}},
                    {"only_one", {"<5", "lt5", "-3", "table"}, {"only one"}, {0.25, 0.25, 0.5, 0}}};
  const std::string text = written(net);
  CHECK(parse(text) == net);
  const Network seen = parse(replaced(text, "own_", "other_"));
  CHECK(seen.variables() == Strings{"only_one_0", "only_one"});
  CHECK(seen.states("only_one_0") == Strings{"_1e5", "not__1e5"});
  CHECK(seen.states("only_one") == Strings{"lt5_0", "lt5", "-3", "_table"});
  CHECK(seen.query("only_one").at("-3") == 0.5);
  CHECK(parse(replaced(text, "lt5_0", "edited")).states("only_one")[0] == "edited");

  std::ostringstream picture;
  write_dot(picture, ArcProbabilities{{"%fat", "b"}, {0, 0.05, 0.9, 0}, {0, 0, 0, 0}, -1.0});
  CHECK(picture.str() == R"(digraph {
  "&#37;fat";
  "b";
  "&#37;fat" -> "b" [label=" 90%", penwidth=2.75, color=gray7];
}
)");
}

}  // namespace networks
