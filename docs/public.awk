# Doxygen's input filter. It leaves detail without comments, so that Doxygen gives that no page, yet
# still lists the members that a public class inherits from it. Every public name gets a comment.
/^(inline )?namespace .*\{$/ { ++depth; if (!hidden && /detail/) hidden = depth }
/^\}  \/\/ namespace/ { if (hidden == depth--) hidden = 0 }
(hidden || FILENAME ~ /\/detail\//) && /^\/\/\// { print ""; next }
hidden && /^ +\/\/\// { held = held $0 "\n"; next }
held != "" { if (!/^ +(struct|class) /) printf "%s", held; held = "" }
/^\/\/\/ \\file/ { about = 1 }
/^#pragma once/ { about = 0 }
about == 1 && !/\\file/ { summary = summary " " substr($0, 5); if (/\.$|^\/\/\/$/) about = 2 }
# Doxygen misreads a friend or a specialisation that is named from another namespace.
/^ *friend detail::/ { $0 = "" }
{ sub(/^struct nlohmann::/, "struct ") }
depth > 0 && !hidden && /^(namespace|template|class|struct)/ && before !~ /^(\/\/\/|template| +requires)/ {
  $0 = "/** " (/^namespace/ ? "A public namespace." : summary) " */ " $0
}
{ before = $0; sub(/^\/\*\*.*\*\/ /, "", before); print }
