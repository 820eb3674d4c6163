#include "core/size.h"

#include <rapidcheck.h>

#include "support/expect_error.h"

namespace bytepath {
namespace {

using testing::ElementsAre;

TEST(Size, ReadsEveryUnitInAnyCase) {
  EXPECT_EQ(parse_size("1000003"), 1'000'003U);
  EXPECT_EQ(parse_size("77594624B"), 77'594'624U);
  EXPECT_EQ(parse_size("4MB"), 4'000'000U);
  EXPECT_EQ(parse_size(" 4 mib "), 4'194'304U);
  EXPECT_EQ(parse_size("4m"), 4'194'304U);
  EXPECT_EQ(parse_size("1.5GiB"), 1'610'612'736U);
  EXPECT_EQ(parse_size("1.1GB"), 1'100'000'000U);
  EXPECT_EQ(parse_size("0.500K"), 512U);
}

TEST(Size, RefusesWhatItWouldHaveToGuess) {
  const std::pair<const char*, const char*> cases[] = {{"0", "zero"},
                                                       {"0.0MB", "zero"},
                                                       {"-4M", "negative"},
                                                       {"4Q", "unknown unit 'Q'"},
                                                       {"0x1000", "unknown"},
                                                       {"1e6", "unknown"},
                                                       {"1.1KiB", "whole"},
                                                       {"1.5", "whole"},
                                                       {"", "not a size"},
                                                       {"MiB", "not a size"},
                                                       {"1.2.3", "not a size"},
                                                       {"99999999999999999999", "too large"},
                                                       {"64.5TiB", "too large"},
                                                       {"17179869184G", "too large"}};
  for (const auto& refused : cases) {
    EXPECT_TRUE(throws(Status::bad_input, refused.second, [&] { parse_size(refused.first); }))
        << refused.first;
  }
}

TEST(Size, ListsKeepTheirOrderAndLoseRepeats) {
  EXPECT_THAT(parse_sizes("1MiB, 4KiB..20KiB,8K"), ElementsAre(MiB, 4 * KiB, 8 * KiB, 16 * KiB));
  EXPECT_THAT(parse_sizes("2MB..7MB+2MB"), ElementsAre(2'000'000, 4'000'000, 6'000'000));
  EXPECT_THAT(parse_sizes("1.5K..3K"), ElementsAre(1536, 3072));
}

TEST(Size, ListsHaveALimit) {
  EXPECT_EQ(parse_sizes("1..10000+1").size(), 10'000U);
  EXPECT_TRUE(throws(Status::bad_input, "limit", [] { parse_sizes("1..1TiB+1"); }));
  EXPECT_TRUE(throws(Status::bad_input, "more than", [] { parse_sizes("1..10000+1,1M"); }));
  EXPECT_TRUE(throws(Status::bad_input, "falls", [] { parse_sizes("2M..1M"); }));
}

TEST(Size, NamesUseTheLargestUnitThatDivides) {
  EXPECT_EQ(size_name(64 * MiB), "64MiB");
  EXPECT_EQ(size_name(1536 * KiB), "1536KiB");
  EXPECT_EQ(size_name(2'079'512), "2079512B");
  EXPECT_EQ(format_size(2'079'512), "1.98 MiB");
  EXPECT_EQ(format_size(1'000'003), "977 KiB");
}

TEST(Size, NamesReadBackExactly) {
  EXPECT_TRUE(rc::check([] {
    const auto bytes = *rc::gen::inRange<std::size_t>(1, 60'000) << *rc::gen::inRange(0, 31);
    RC_ASSERT(parse_size(size_name(bytes)) == bytes);
  }));
}

}  // namespace
}  // namespace bytepath
