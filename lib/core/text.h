#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bytepath {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);

// Keeps empty fields. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

// The runs of characters between blanks. The views point into `text`.
std::vector<std::string_view> words(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace bytepath
