// A benchmark's name taken apart, so that rules can find its siblings.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace bytepath {

struct Name {
  std::string kind;  // the words without a colon: "h2d/pinned"
  std::map<std::string, std::string> keys;

  explicit Name(const std::string& benchmark);

  // Whether the kind is this, or begins with these whole words.
  bool is(std::string_view family) const;

  std::string value(const std::string& key) const;  // empty if absent
  std::optional<int> number(const std::string& key) const;

  // Another of the same family: h2d/pinned for h2d/pageable.
  Name with_variant(std::string_view variant) const;
  Name with(const std::string& key, const std::string& value) const;
  Name without(const std::string& key) const;

  auto operator<=>(const Name&) const = default;
};

}  // namespace bytepath
