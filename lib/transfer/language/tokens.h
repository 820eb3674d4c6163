// The words of one line of a transfer file, and errors that point into it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace bytepath::language {

// `place` points into the line that is being read.
class PlacedError : public Error {
 public:
  PlacedError(const char* place, const Error& error) : Error(error), place_(place) {}
  const char* place() const { return place_; }

 private:
  const char* place_;
};

// Gives an Error of `step` this place, unless it has one.
template <class Step>
auto at(std::string_view token, const Step& step) {
  try {
    return step();
  } catch (const PlacedError&) {
    throw;
  } catch (const Error& error) {
    throw PlacedError(&*token.begin(), error);
  }
}

[[noreturn]] void refuse(std::string_view token, const BadInput& error);

// Views into the line, up to its comment. Blanks, round brackets, colons and arrows part them. A
// minus stays only with a number that it begins.
std::vector<std::string_view> tokens_of(std::string_view line);

// Counted from 1, in characters.
std::size_t column_of(std::string_view line, const char* place);

// Without the control characters that a terminal would obey.
std::string printable(std::string_view text);

// The same, cut short and in quotes.
std::string quote(std::string_view text);

}  // namespace bytepath::language
