// For libFuzzer: any bytes give a network or an error with a line, and a network can be queried and
// written. tests/network/files are the seeds.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include <conjugate/network/read_bif.hpp>
#include <conjugate/network/write.hpp>

namespace {

using namespace conjugate::network;

void insist(bool holds) {
  if (!holds) {
    std::abort();
  }
}

std::optional<Network> parse(const std::string& text) {
  try {
    return read_bif(std::istringstream{text});
  } catch (const std::domain_error& error) {
    insist(std::string_view{error.what()}.starts_with("read_bif: line "));
    return std::nullopt;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::optional<Network> net = parse({bytes, bytes + size});
  if (!net) {
    return 0;
  }
  insist(std::abs(net->probability({}) - 1) < 1e-9);
  const Node& last = net->nodes().back();
  insist(std::abs(net->query(last.variable).at(last.states[0]) -
                  net->marginals().at(last.variable).at(last.states[0])) < 1e-9);
  std::ostringstream text;
  try {
    write_bif(text, *net);
  } catch (const std::domain_error& error) {
    insist(std::string_view{error.what()}.find("cannot hold") != std::string_view::npos);
    return 0;
  }
  insist(parse(text.str()) == net);
  return 0;
}
