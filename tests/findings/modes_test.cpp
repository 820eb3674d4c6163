#include "findings/modes.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <map>
#include <random>

namespace bytepath {
namespace {

constexpr int trials = 1000;

using Draw = std::function<double(std::mt19937&, int index)>;

double gauss(std::mt19937& random) { return std::normal_distribution<>()(random); }
double between(std::mt19937& random, double low, double high) {
  return std::uniform_real_distribution<>(low, high)(random);
}

int times_found(const Draw& draw, int samples = 100) {
  std::mt19937 random(7);
  int found = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> seconds(samples);
    for (int i = 0; i < samples; ++i) seconds[i] = draw(random, i);
    found += find_modes(seconds) ? 1 : 0;
  }
  return found;
}

TEST(Modes, TwoGroupsFifteenPercentApartAreFound95TimesIn100) {
  for (const int slow : {20, 35, 50, 80}) {
    const int found = times_found(
        [&](auto& random, int i) { return (i < slow ? 1.15 : 1) * (1 + 0.02 * gauss(random)); });
    EXPECT_GE(found, 950) << slow << " slow samples";
    RecordProperty("slow_" + std::to_string(slow), found);
  }
}

TEST(Modes, AlsoWhenEachSampleFallsIntoItsGroupByChance) {
  const int found = times_found([](auto& random, int) {
    return (between(random, 0, 1) < 0.2 ? 1.15 : 1) * (1 + 0.02 * gauss(random));
  });
  EXPECT_GE(found, 950);
  RecordProperty("found", found);
}

TEST(Modes, OneSkewedGroupWithOutliersFiresAtMostOnceIn100) {
  const std::map<std::string, std::function<double(std::mt19937&)>> shapes{
      {"narrow", [](auto& random) { return 1 + 0.02 * std::exp(0.7 * gauss(random)); }},
      {"heavy", [](auto& random) { return 1 + 0.05 * std::exp(1.2 * gauss(random)); }},
      {"exponential", [](auto& random) { return 1 - 0.1 * std::log(between(random, 1e-9, 1)); }},
      {"flat", [](auto& random) { return between(random, 1, 1.5); }}};
  for (const auto& [name, shape] : shapes) {
    for (const int samples : {50, 100}) {
      const auto draw = [&](auto& random, int) {
        return shape(random) * (between(random, 0, 1) < 0.05 ? between(random, 1.2, 3) : 1);
      };
      const int found = times_found(draw, samples);
      EXPECT_LE(found, 10) << name << ", " << samples << " samples";
      RecordProperty(name + std::to_string(samples), found);
    }
  }
}

TEST(Modes, AClocksStepsAreNoGroups) {
  EXPECT_EQ(times_found([](auto& random, int) { return 20 + std::floor(between(random, 0, 2)); }),
            0);
}

}  // namespace
}  // namespace bytepath
