/// \file
/// `std::format` and `std::print` for every type that prints, where the standard library has them.
#pragma once

#include <version>

#include <conjugate/core/fields.hpp>

#if defined(__cpp_lib_format)
#include <algorithm>
#include <format>
#include <ios>
#include <locale>
#include <sstream>
#include <string_view>

/// The text is that of `operator<<`. A precision and `f`, `e` or `g` apply to each number in it,
/// and a fill, an alignment and a width to the whole, as in `{:>40.3f}`.
template <conjugate::HasFields T>
struct std::formatter<T, char> {
  constexpr std::format_parse_context::iterator parse(std::format_parse_context& context) {
    const auto end = std::find(context.begin(), context.end(), '}');
    std::string_view rest(context.begin(), end);
    if (rest.ends_with('f') || rest.ends_with('e') || rest.ends_with('g')) {
      notation_ = rest.back();
      rest.remove_suffix(1);
    }
    if (const std::size_t dot = rest.find_last_not_of("0123456789");
        dot < rest.size() && rest[dot] == '.') {
      precision_ = 0;
      for (const char digit : rest.substr(dot + 1)) {
        precision_ = std::min(10 * precision_ + (digit - '0'), 1000);
      }
      rest = rest.substr(0, dot);
    }
    std::format_parse_context padding{rest};
    whole_.parse(padding);
    return end;
  }

  template <class Context>
  Context::iterator format(const T& object, Context& context) const {
    using conjugate::operator<<;
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(precision_);
    if (notation_ != 'g') {
      text.setf(notation_ == 'f' ? std::ios::fixed : std::ios::scientific);
    }
    text << object;
    return whole_.format(text.view(), context);
  }

 private:
  std::formatter<std::string_view> whole_;
  int precision_ = 6;
  char notation_ = 'g';
};

#if defined(__cpp_lib_format_ranges)
/// One that is also a range is not formatted as a list.
template <conjugate::HasFields T>
  requires std::ranges::input_range<T> && std::same_as<T, std::remove_cvref_t<T>>
inline constexpr std::range_format std::format_kind<T> = std::range_format::disabled;
#endif
#endif
