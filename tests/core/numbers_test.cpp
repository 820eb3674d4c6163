#include "core/numbers.h"

#include "core/statistics.h"
#include "support/expect_error.h"

namespace bytepath {
namespace {

TEST(IdList, ReadsAndWritesTheKernelsForm) {
  EXPECT_THAT(parse_id_list("8, 0-2,1"), testing::ElementsAre(0, 1, 2, 8));
  EXPECT_EQ(format_id_list({8, 0, 2, 1, 10, 11}), "0-2,8,10-11");
  for (const char* text : {"", "-1", "3-1", "1,,2", "one", "0-99999999"}) {
    EXPECT_TRUE(throws(Status::bad_input, "whole number", [&] { parse_id_list(text); })) << text;
  }
}

TEST(Statistics, QuantilesInterpolate) {
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0), 1);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0.5), 2.5);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 1), 4);
  EXPECT_EQ(quantile({7}, 0.05), 7);
}

}  // namespace
}  // namespace bytepath
