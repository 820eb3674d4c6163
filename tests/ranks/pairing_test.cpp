#include "ranks/pairing.h"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

namespace bytepath {
namespace {

TEST(Pairing, SpansHostsHoweverRanksAreDealtOut) {
  using Pairs = std::vector<RankPair>;
  EXPECT_EQ(half_and_half({"b", "b", "a", "a"}), (Pairs{{0, 2}, {1, 3}}));
  EXPECT_EQ(half_and_half({"b", "a", "b", "a"}), (Pairs{{0, 1}, {2, 3}}));
  EXPECT_EQ(first_pair({"b", "b", "b", "a"}), RankPair(0, 3));
  EXPECT_EQ(first_pair({"a", "a", "a"}), RankPair(0, 1));
  EXPECT_EQ(one_rank_a_host({"a", "a", "b", "c", "b"}), (std::vector{0, 2, 3}));
}

TEST(Pairing, RoundRobinMeetsEveryPairOnceInAboutAsManyRoundsAsMembers) {
  for (int count = 2; count <= 17; ++count) {
    std::vector<int> members(count);
    std::iota(members.begin(), members.end(), 0);
    const auto rounds = round_robin(members);
    EXPECT_EQ(std::ssize(rounds), count % 2 == 0 ? count - 1 : count);
    std::set<RankPair> met;
    for (const auto& round : rounds) {
      std::set<int> busy;
      for (const auto& [low, high] : round) {
        EXPECT_TRUE(0 <= low && low < high && met.emplace(low, high).second);
        EXPECT_TRUE(busy.insert(low).second && busy.insert(high).second);
      }
    }
    EXPECT_EQ(std::ssize(met), count * (count - 1) / 2);
  }
}

}  // namespace
}  // namespace bytepath
