/// \file
/// From a BIF file to a network. Every error names its line.
#pragma once

#include <array>
#include <cstddef>
#include <istream>
#include <string>

#include <conjugate/network/detail/bif/spelling.hpp>
#include <conjugate/network/detail/bif/tables.hpp>
#include <conjugate/network/network.hpp>

namespace conjugate::network {
namespace detail {

template <class = void>
std::string read_all(std::istream& stream) {
  refuse_if(!stream, "read_bif", "the stream cannot be read: is the file there?");
  std::string text;
  std::array<char, 4096> block{};
  while (const std::streamsize got = stream.rdbuf()->sgetn(block.data(), std::ssize(block))) {
    text.append(block.data(), static_cast<std::size_t>(got));
    refuse_if(static_cast<double>(text.size()) > max_file_bytes, "read_bif",
              "the file is longer than the limit of 1 GiB");
  }
  return text;
}

}  // namespace detail

/// Reads the rest of the stream. It throws `std::domain_error` for a malformed file.
template <class = void>
[[nodiscard]] Network read_bif(std::istream& stream) {
  const std::string text = detail::read_all(stream);
  const detail::BifSyntax<> file{text};
  return detail::with_own_names(Network{detail::bif_nodes(file)}, file.variables);
}

template <class = void>
[[nodiscard]] Network read_bif(std::istream&& stream) {
  return read_bif(stream);
}

}  // namespace conjugate::network
