/// \file
/// Real numbers from text, in any locale. A stream does it, because libc++ 19 has no `from_chars`
/// for them.
#pragma once

#include <concepts>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

class RealReader {
 public:
  RealReader() { stream_.imbue(std::locale::classic()); }

  /// Nothing, unless all of the text is one finite number.
  template <std::floating_point Real>
  std::optional<Real> read(std::string_view text) {
    stream_.clear();
    stream_.str(std::string{text});
    Real value = 0;
    stream_ >> value;
    // libc++ reports a subnormal number as a failure.
    const bool is_subnormal = value != 0 && magnitude(value) < std::numeric_limits<Real>::min();
    return stream_.eof() && (!stream_.fail() || is_subnormal) && is_finite(value)
               ? std::optional{value}
               : std::nullopt;
  }

 private:
  std::istringstream stream_;
};

}  // namespace conjugate::detail
