#include "transfer/language/statement.h"

#include <algorithm>
#include <span>

#include "core/numbers.h"
#include "core/size.h"
#include "core/text.h"
#include "transfer/language/tokens.h"
#include "transfer/validation.h"

namespace bytepath::language {
namespace {

using Tokens = std::span<const std::string_view>;

constexpr const char* example = "write a line as 1 4 (C0->C0->C0) or -1 (C0->C0->C0 4 64M)";

std::string_view without_sign(std::string_view token) {
  for (const std::string_view sign : {"-", "\u2013", "\u2212", "+"}) {
    if (token.starts_with(sign)) return token.substr(sign.size());
  }
  return token;
}

bool is_integer(std::string_view token) {
  token = without_sign(token);
  return !token.empty() && token.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_unit(std::string_view token) {
  const auto unit = to_lower(token);
  if (unit == "b") return true;
  const auto tail = std::string_view(unit).substr(1);
  return std::string_view("kmgt").find(unit.front()) != std::string_view::npos &&
         (tail.empty() || tail == "b" || tail == "ib");
}

// Titles such as "8 GPUs, all to all" or "H100 results" do not.
bool looks_like_test(Tokens tokens) {
  if (std::ranges::search_n(tokens, 3, true, {}, looks_like_device).size() == 3) return true;
  const std::string_view code(tokens.front().begin(), tokens.back().end());
  const bool has_arrow = code.find("->") != code.npos || code.find("\u2192") != code.npos;
  const auto devices = std::ranges::count_if(tokens, looks_like_device);
  if (!is_integer(tokens[0])) return looks_like_device(tokens[0]) && has_arrow && devices >= 2;
  if (tokens.size() == 1 || has_arrow || devices >= 2) return true;
  const bool has_counts = is_integer(tokens[1]) || without_sign(tokens[0]) != tokens[0];
  return has_counts && (devices == 1 || tokens.size() == 2);
}

class Parser {
 public:
  explicit Parser(Tokens tokens) : first_(tokens.front()), rest_(tokens) {}

  Statement parse() {
    if (!is_integer(first_)) refuse(first_, BadInput("the counts are missing; {}", example));
    const auto digits = without_sign(take("count"));
    const bool advanced = digits != first_ && first_.front() != '+';
    const auto count = to_number<std::size_t>(digits).value_or(most_transfers + 1);
    if (count > most_transfers) {
      refuse(first_, BadInput("a test has at most {} transfers; split it", most_transfers));
    }
    if (count == 0) return {.ignored = first_, .why_ignored = "a count of 0 runs nothing"};

    const int shared = advanced ? 0 : sub_executors();
    Statement statement;
    while (statement.entries.size() < count) {
      if (rest_.empty()) {
        refuse(first_, BadInput("the count is {} but the line has {}; correct it, or add the rest",
                                count, statement.entries.size()));
      }
      auto& entry = statement.entries.emplace_back(triple());
      entry.sub_executors = advanced ? sub_executors() : shared;
      if (advanced) entry.bytes = size();
    }
    if (!rest_.empty()) pass_over_rest(statement, count);
    return statement;
  }

 private:
  std::string_view take(const char* what) {
    if (rest_.empty()) {
      refuse(last_, BadInput("the {} is missing after {}; {}", what, quote(last_), example));
    }
    last_ = rest_.front();
    rest_ = rest_.subspan(1);
    return last_;
  }

  Entry triple() {
    Entry entry{.text = take("source")};
    entry.sources = parse_ends(entry.text);
    entry.executor = parse_executor(take("executor"));
    entry.destinations = parse_ends(take("destination"));
    return entry;
  }

  int sub_executors() {
    const auto token = take("count of sub-executors");
    const auto count = to_number<int>(token);
    if (!count || *count < 0 || *count > most_sub_executors) {
      refuse(token, BadInput("{} is no count of sub-executors (0 to {}); {}", quote(token),
                             most_sub_executors, example));
    }
    return *count;
  }

  std::size_t size() {
    const auto token = take("size");
    std::string text(token);
    if (!rest_.empty() && is_unit(rest_.front())) text += take("unit");
    if (text.size() > 64 || text != printable(text)) {
      refuse(token, BadInput("{} is not a size; write one as 64M", quote(text)));
    }
    return at(token, [&] { return parse_transfer_size(text); });
  }

  // TransferBench drops all of it. Only a remark is safe to drop.
  void pass_over_rest(Statement& statement, std::size_t count) const {
    const auto token = rest_.front();
    if (token.front() == '+') parse_ends(token);
    if (looks_like_device(token) ||
        std::ranges::search_n(rest_, 3, true, {}, looks_like_device).size() == 3) {
      refuse(token, BadInput("the count is {} but more transfers follow; correct it, or put # "
                             "before a comment",
                             count));
    }
    if (is_integer(without_sign(token).substr(0, 1))) {
      refuse(token,
             BadInput("{} is left over; {}, and put # before a comment", quote(token), example));
    }
    statement.ignored = token;
    statement.why_ignored = "the text after the last transfer is skipped; put # before a comment";
  }

  std::string_view first_;
  std::string_view last_;
  Tokens rest_;
};

}  // namespace

Statement parse_statement(std::string_view line) {
  const auto tokens = tokens_of(line);
  if (tokens.empty()) return {};
  if (looks_like_test(tokens)) return Parser(tokens).parse();
  return {.ignored = tokens.front(),
          .why_ignored = "this line is no test, and is skipped; put # before a comment"};
}

std::size_t parse_transfer_size(std::string_view text) {
  const auto unit = text.find_first_not_of('0');
  if (!text.empty() && unit != 0 && (unit == text.npos || is_unit(text.substr(unit)))) return 0;
  const auto bytes = parse_size(text);
  if (bytes % sizeof(float) != 0) {
    throw BadInput("size '{}' is not a multiple of 4, as the data are floats; use {}", text,
                   round_up(bytes, sizeof(float)));
  }
  return bytes;
}

}  // namespace bytepath::language
