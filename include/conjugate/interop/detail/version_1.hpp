/// \file
/// The migration of saved state from version 1 of the JSON format.
#pragma once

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

/// A server's rewards, {rewards, time}, become those of its session 0.
template <class Json>
Json session_from_version_1(const Json& server, Json part) {
  if (part.is_object()) {
    part["server"] = server;
    part["session"] = 0;
    part["withdrawn"] = nullptr;
  }
  return part;
}

template <class Json>
void migrate_ledger(Json& ledger, const Json& server) {
  if (!ledger.is_object()) {
    return;
  }
  Json parts = member_or_null(ledger, "heard");
  const Json own = member_or_null(ledger, "own");
  if (parts.is_array()) {
    for (Json& heard : parts) {
      heard =
          session_from_version_1(member_or_null(heard, "server"), member_or_null(heard, "part"));
    }
    if (server != "" && member_or_null(own, "time") != 0) {
      parts.push_back(session_from_version_1(server, own));
    }
  }
  ledger.erase("heard");
  ledger["own"] = member_or_null(own, "rewards");
  ledger["parts"] = std::move(parts);
  ledger["generation"] = 0;
}

/// Version 1 kept no record of decays, so they are counted from here.
template <class Json>
Json bandit_from_version_1(Json bandit) {
  const Json server = member_or_null(bandit, "server");
  if (bandit.contains("ledgers")) {
    for (Json& ledger : bandit["ledgers"]) {
      migrate_ledger(ledger, server);
    }
  }
  const Json undecayed = {{"count", 0}, {"fraction", 0.5}, {"exponent", 1}};
  bandit.erase("clock");
  bandit["retired_generations"] = one_for_each(member_or_null(bandit, "retired"), Json(0));
  bandit["decay"] = {{"called", undecayed}, {"applied", undecayed}};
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
