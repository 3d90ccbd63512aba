/// \file
/// The migration of saved state from version 1 of the JSON format.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

namespace conjugate::detail {

/// A member of an object, or null.
template <class Json>
Json member_or_null(const Json& object, const char* name) {
  return object.contains(name) ? object[name] : Json{};
}

/// A list with one `item` for each in `list`.
template <class Json>
Json one_for_each(const Json& list, const Json& item) {
  return Json(list.size(), item);
}

/// The result of `change` for each item, if `list` is a list.
template <class Json, class Change>
Json each_changed(Json list, Change change) {
  for (std::size_t i = 0; list.is_array() && i < list.size(); ++i) {
    list[i] = change(list[i]);
  }
  return list;
}

/// A server's rewards, {rewards, time}, become its session 0. At time 0 it has observed nothing,
/// unless it has no name.
template <class Json>
Json replica_from_version_1(const Json& server, const Json& part) {
  const Json rewards = member_or_null(part, "rewards");
  const Json time = server == "" ? Json(1) : member_or_null(part, "time");
  const Json session = {{"id", 0}, {"changes", time}, {"rewards", rewards}, {"withdrawn", nullptr}};
  return {{"server", server},
          {"total", time == 0 ? rewards : Json{}},
          {"sessions", Json(time == 0 ? 0U : 1U, session)}};
}

/// Version 1 kept no record of decays, so they are counted from here.
template <class Json>
Json bandit_from_version_1(Json bandit) {
  const auto peer = [](const Json& heard) -> Json {
    return replica_from_version_1(member_or_null(heard, "server"), member_or_null(heard, "part"));
  };
  const auto rewards = [&](const Json& ledger) -> Json {
    return {{"own", replica_from_version_1(member_or_null(bandit, "server"),
                                           member_or_null(ledger, "own"))},
            {"peers", each_changed(member_or_null(ledger, "heard"), peer)}};
  };
  const auto removal = [](const Json& arm) -> Json { return {{"arm", arm}, {"count", 1}}; };
  bandit["rewards"] = each_changed(member_or_null(bandit, "ledgers"), rewards);
  bandit["removals"] = each_changed(member_or_null(bandit, "retired"), removal);
  for (const char* const field : {"clock", "ledgers", "retired"}) {
    bandit.erase(field);
  }
  bandit["decay"] = {{"count", 0}, {"log2_product", {0.0, 0.0}}, {"log2_pending", 0.0}};
  return bandit;
}

/// Version 1 kept no record of which runs had been merged.
template <class Json>
Json change_points_from_version_1(Json detector) {
  if (detector.contains("filter") && detector["filter"].is_object()) {
    Json& filter = detector["filter"];
    const Json unmerged = {{"share", 0.0}, {"reported", 0.0}};
    filter["merged"] = one_for_each(member_or_null(filter, "starts"), unmerged);
  }
  return detector;
}

/// An object of version 1 with the fields of today's version, or nothing if they are the same.
/// Objects within it that have a type are migrated when the reader reaches them. Whatever is
/// missing or malformed is left for the reader to report.
template <class Json>
std::optional<Json> migrated_from_version_1(std::string_view type, const Json& saved) {
  if (type == "Bandit") {
    return std::make_optional(bandit_from_version_1(saved));
  }
  if (type == "ChangePoints") {
    return std::make_optional(change_points_from_version_1(saved));
  }
  return std::nullopt;
}

}  // namespace conjugate::detail
