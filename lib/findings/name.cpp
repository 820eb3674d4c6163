#include "findings/name.h"

#include "core/numbers.h"
#include "core/result.h"
#include "core/text.h"

namespace bytepath {

Name::Name(const std::string& benchmark) {
  const auto text = short_name(benchmark);
  for (const auto word : split(text, '/')) {
    const auto colon = word.find(':');
    if (colon == std::string_view::npos) {
      kind.append(kind.empty() ? "" : "/").append(word);
    } else {
      keys.emplace(word.substr(0, colon), word.substr(colon + 1));
    }
  }
}

bool Name::is(std::string_view family) const {
  return kind.starts_with(family) && (kind.size() == family.size() || kind[family.size()] == '/');
}

std::string Name::value(const std::string& key) const {
  const auto found = keys.find(key);
  return found == keys.end() ? "" : found->second;
}

std::optional<int> Name::number(const std::string& key) const { return to_number<int>(value(key)); }

Name Name::with_variant(std::string_view variant) const {
  Name other = *this;
  other.kind = kind.substr(0, kind.find('/')).append("/").append(variant);
  return other;
}

Name Name::with(const std::string& key, const std::string& value) const {
  Name other = *this;
  other.keys[key] = value;
  return other;
}

Name Name::without(const std::string& key) const {
  Name other = *this;
  other.keys.erase(key);
  return other;
}

}  // namespace bytepath
