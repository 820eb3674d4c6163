#include "findings/network_rules.h"

#include <gmock/gmock.h>

#include "core/size.h"

namespace bytepath {
namespace {

Result message_result(const std::string& buffer, double gigabytes_per_second) {
  return {.name = "mpi/bw/buffer:" + buffer + "/size:1GB",
          .description = {.size_bytes = 1'000'000'000,
                          .pass_bytes = 1'000'000'000,
                          .labels = {"path:network"}},
          .samples = {1 / gigabytes_per_second}};
}

TEST(NetworkRules, ExplainASlowFirstMessage) {
  Result result = message_result("warm", 3.2);
  result.description.facts["reused_message_seconds"] = 1 / 3.2;
  result.first_seconds = 1 / 3.0;
  EXPECT_FALSE(slow_first_message(result));
  result.first_seconds = 1 / 1.15;
  EXPECT_THAT(slow_first_message(result).value().evidence,
              testing::ContainsRegex("1.15 GB/s.*3.2;.*registering"));
}

TEST(NetworkRules, TellFirstUseFromCaches) {
  const auto verdict = [](double warm, double rotating, double fresh) {
    const auto finding =
        slow_fresh_buffers(message_result("fresh", fresh),
                           {message_result("warm", warm), message_result("rotating", rotating)});
    return finding ? finding->id : "";
  };
  EXPECT_EQ(verdict(3.2, 3.1, 1.15), "cold-start");
  EXPECT_EQ(verdict(30, 10, 9.5), "fits-in-cache");
  EXPECT_EQ(verdict(3.2, 3.1, 3.0), "");
  EXPECT_FALSE(slow_fresh_buffers(message_result("fresh", 1), {}));
}

TEST(NetworkRules, NoteCostlyRegistration) {
  Result result = message_result("fresh", 1);
  result.description.facts["registration_share"] = 0.1;
  EXPECT_FALSE(registration_cost(result));
  result.description.facts["registration_share"] = 0.6;
  EXPECT_THAT(registration_cost(result).value().evidence, testing::HasSubstr("60%"));
}

TEST(NetworkRules, NameTheHostThatAllSlowPairsShare) {
  const auto matrix = [](const std::string& slow_host) {
    Result result{.description = {.facts = {{"parts_are_alike", true}}}};
    for (const std::string from : {"a", "b", "c", "d"}) {
      for (const std::string to : {"a", "b", "c", "d"}) {
        if (from == to) continue;
        const double seconds = from == slow_host || to == slow_host ? 0.2 : 0.1;
        result.description.parts.push_back(
            {"pair", from + to, 1e9, seconds, {}, {{"from", from}, {"to", to}}});
      }
    }
    return slow_parts(result);
  };
  EXPECT_FALSE(matrix("none"));
  EXPECT_EQ(matrix("c").value().id, "outlier");
  EXPECT_THAT(matrix("c").value().evidence,
              testing::ContainsRegex("6 of 12 pairs.*usual 10 GB/s.*c is in all of them"));
}

}  // namespace
}  // namespace bytepath
