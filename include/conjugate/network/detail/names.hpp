/// \file
/// Variables and states are known to users by name, and to the algorithms by number.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/network/detail/indices.hpp>

namespace conjugate::network::detail {

using namespace conjugate::detail;

/// Any input range of strings, string views or C strings.
template <class Range>
concept TextRange = std::ranges::input_range<Range> &&
                    std::convertible_to<std::ranges::range_reference_t<Range>, std::string_view>;

/// One name in a braced list. A `std::string_view` would take `{"a", "b"}` for two iterators.
struct NameView : std::string_view {
  template <std::convertible_to<std::string_view> T>
  NameView(const T& text) : std::string_view{text} {}
};

/// A name as a message shows it: quoted, cut short, and with its control characters visible.
template <class = void>
std::string in_quotes(std::string_view name) {
  constexpr std::size_t longest = 100;
  std::string text = "\"";
  for (const char c : name.substr(0, longest)) {
    if (const auto byte = static_cast<unsigned char>(c); byte < ' ') {
      text.append("\\x").append(1, "01"[byte / 16]).append(1, "0123456789abcdef"[byte % 16]);
    } else {
      text += c;
    }
  }
  return text.append(name.size() > longest ? "...\"" : "\"");
}

/// The first few names in quotes, with a separator between them.
template <class Range>
std::string listed(const Range& names, std::string_view separator = ", ") {
  constexpr std::size_t shown = 8;
  std::string text;
  for (std::size_t i = 0; i < names.size() && i <= shown; ++i) {
    text.append(i > 0 ? separator : "").append(i < shown ? in_quotes(names[i]) : "...");
  }
  return text;
}

/// Throws the message "context: parts". A part is text or an integer.
template <ErrorKind kind = ErrorKind::domain, class... Parts>
[[noreturn, gnu::cold]] void refuse(std::string_view context, const Parts&... parts) {
  const auto text = []<class Part>(const Part& part) -> std::string {
    if constexpr (std::integral<Part>) {
      return std::to_string(part);
    } else {
      return std::string{part};
    }
  };
  fail(kind, ((std::string{context} + ": ") + ... + text(parts)));
}

/// Distinct names, numbered in order of insertion.
template <class = void>
class Names {
  using Places = std::map<std::string, std::size_t, std::less<>>;

 public:
  /// A name that is allocated in advance, so that adding it cannot fail.
  struct Entry {
    std::string name;
    Places::node_type place;
  };

  Names() = default;

  /// A duplicate is refused as "the `what` is named twice".
  template <TextRange Range>
  Names(std::string_view context, std::string_view what, Range&& names) {
    for (const auto& name : names) {
      if (!add(name)) {
        refuse(context, "the ", what, " ", in_quotes(name), " is named twice");
      }
    }
  }

  /// Returns whether the name was new.
  bool add(std::string_view name) {
    const bool is_new = places_.emplace(name, size()).second;
    if (is_new) {
      list_.emplace_back(name);
    }
    return is_new;
  }

  /// The name must be new.
  [[nodiscard]] Entry prepare(std::string_view name) {
    make_room(list_, size() + 1);
    Places one;
    return {std::string{name}, one.extract(one.emplace(name, size()).first)};
  }

  void add(Entry entry) {
    places_.insert(std::move(entry.place));
    list_.push_back(std::move(entry.name));
  }

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const {
    const auto entry = places_.find(name);
    return entry == places_.end() ? std::nullopt : std::optional{entry->second};
  }

  /// The number of a variable among these.
  [[nodiscard]] std::size_t variable(std::string_view context, std::string_view wanted) const {
    if (const auto place = find(wanted)) {
      return *place;
    }
    refuse(context, "there is no variable ", in_quotes(wanted), " among {", listed(list_), "}");
  }

  [[nodiscard]] Indices variables(std::string_view context,
                                  const std::vector<std::string>& wanted) const {
    return collect(wanted,
                   [&](const std::string& name) -> std::size_t { return variable(context, name); });
  }

  /// The number of a state among these, which are the states of `owner`.
  [[nodiscard]] std::size_t state(std::string_view context, std::string_view owner,
                                  std::string_view name) const {
    if (const auto place = find(name)) {
      return *place;
    }
    refuse(context, in_quotes(owner), " has no state ", in_quotes(name), " among {", listed(list_),
           "}");
  }

  [[nodiscard]] std::size_t size() const noexcept { return list_.size(); }
  [[nodiscard]] const std::string& operator[](std::size_t i) const { return list_[i]; }
  [[nodiscard]] const std::vector<std::string>& list() const noexcept { return list_; }

  [[nodiscard]] std::vector<std::string> at(const Indices& places) const {
    return collect(places, [this](std::size_t i) -> std::string { return list_[i]; });
  }

  /// The numbers, sorted by name.
  [[nodiscard]] Indices alphabetical() const {
    return collect(places_, [](const Places::value_type& at) -> std::size_t { return at.second; });
  }

 private:
  std::vector<std::string> list_;
  Places places_;
};

/// The numbers that `to` has for the states in `from`.
template <class = void>
Indices recoding(std::string_view context, std::string_view variable, const Names<>& from,
                 const Names<>& to) {
  return collect(from.list(), [&](const std::string& state) -> std::size_t {
    return to.state(context, variable, state);
  });
}

/// A map by name is saved as two lists.
template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  return collect(map, [](const auto& entry) -> std::string { return entry.first; });
}

template <class Map>
std::vector<typename Map::mapped_type> mapped_values_of(const Map& map) {
  return collect(map, [](const auto& entry) -> typename Map::mapped_type { return entry.second; });
}

template <class Map>
Map zipped(std::string_view context, const std::vector<std::string>& variables,
           const std::vector<typename Map::mapped_type>& values) {
  if (variables.size() != values.size()) {
    refuse<ErrorKind::size>(context, "there are ", variables.size(), " variables, but ",
                            values.size(), " values");
  }
  Map map;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!map.emplace(variables[i], values[i]).second) {
      refuse(context, "the variable ", in_quotes(variables[i]), " is named twice");
    }
  }
  return map;
}

/// The numbered form of a `Dag`, a `Table`, a `Network` or a `Posterior`, which only the algorithms
/// may see.
struct Access {
  template <class Owner>
  static auto variables(const Owner& owner) noexcept -> decltype((owner.variables_)) {
    return owner.variables_;
  }

  template <class Owner>
  static auto parents(const Owner& dag) noexcept -> decltype((dag.parents_)) {
    return dag.parents_;
  }

  template <class Owner>
  static auto columns(Owner& table) noexcept -> decltype((table.columns_)) {
    return table.columns_;
  }

  template <class Owner>
  static auto layout(const Owner& network) noexcept -> decltype((network.layout_)) {
    return network.layout_;
  }
  template <class Owner>
  static std::vector<std::vector<double>> alphas(const Owner& posterior) {
    return posterior.alphas();
  }
};

}  // namespace conjugate::network::detail
