#include "core/text.h"
#include "support/expect_error.h"
#include "transfer/clusters.h"
#include "transfer/language/print.h"
#include "transfer/language/script.h"

namespace bytepath {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Cluster small_host = make_cluster(3, 3);

std::string expanded(std::string_view text, const Cluster& cluster = small_host) {
  std::vector<std::string> tests;
  for (const auto& test : parse_script(text, "f", cluster).tests) {
    std::vector<std::string> lines;
    for (const auto& transfer : test.transfers) lines.push_back(expansion_of(transfer));
    tests.push_back(join(lines, "; "));
  }
  return join(tests, " | ");
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Language, ReadsEveryForm) {
  const std::pair<const char*, const char*> cases[] = {
      {"//1 1 (G0->G0->G1)\n1 3 (C0->C1->H1) // G0 G0 G0", "C0->C1->H1 x3 default"},
      {"2 5 g1 g1 m0 p2 d2 f2", "G1->G1->M0 x5 default; P2->D2->F2 x5 default"},
      {"1 1 (B1D0K1E0W1->G2->U0G1)", "B1D0K1E0W1->G2->U0G1 x1 default"},
      {"2 2 (n->G0->G0) (G1->G1->N7)", "N->G0->G0 x2 default; G1->G1->N x2 default"},
      {"1 2 (C0->B2.[1,3]->G2)", "C0->B2.1->G2 x2 default; C0->B2.3->G2 x2 default"},
      {"-2 (C1 C1 N 7 3k) (N:C0:C0:1:0)", "C1->C1->N x7 3072; N->C0->C0 x1 default"},
      {"-1 (C0 C0 C0 1 2MB)", "C0->C0->C0 x1 2000000"},
      {"-1 (C0 C0 C0 1 2.5 MiB)", "C0->C0->C0 x1 2621440"},
      {"  -1 C0-C0-C0-1-0M", "C0->C0->C0 x1 default"},
      {"\u20131 (C0\u2192C0\u00a0\u2013>C1 1 8)", "C0->C0->C1 x1 8"},
      {"1 1 (G[2, 0..1,1]->G0->N)",
       "G0->G0->N x1 default; G1->G0->N x1 default; G2->G0->N x1 default"},
      {"1 1 (C*->C*->H0)",
       "C0->C0->H0 x1 default; C0->C1->H0 x1 default; C1->C0->H0 x1 default; C1->C1->H0 x1 "
       "default"},
      {"1 1 (C0->I[0..1].[1,2]->C1)",
       "C0->I0.1->C1 x1 default; C0->I0.2->C1 x1 default; C0->I1.1->C1 x1 default; "
       "C0->I1.2->C1 x1 default"},
      {"1 1 (G0->N0[b..c].1b->G1)", "G0->N0B.1B->G1 x1 default; G0->N0C.1B->G1 x1 default"},
      {"1 1 (G0->N0->G2)", "G0->N0.2->G2 x1 default"},
      {"1 1 (C1->N->P1)", "C1->N2.1->P1 x1 default"}};
  for (const auto& [line, expansion] : cases) {
    EXPECT_EQ(expanded(line), expansion);
  }
}

TEST(Language, RepeatsAnEntryThatLeavesOutARank) {
  const auto two = make_cluster(2, 2, 2);
  EXPECT_EQ(expanded("1 1 (C0->C0->C1)", two),
            "C0->C0->C1 x1 default; R1C0->R1C0->R1C1 x1 default");
  EXPECT_EQ(expanded("1 1 (C0->I0.1->R1C1)", two),
            "C0->I0.1->R1C1 x1 default; R1C0->R1I0.1->R1C1 x1 default");
  EXPECT_EQ(expanded("1 1 (R1G1->N->R0G0)", two), "R1G1->R1N1.0->G0 x1 default");
  EXPECT_EQ(expanded("1 1 (R1G1->R0N->R0G0)", two), "R1G1->N0.1->G0 x1 default");
  EXPECT_EQ(expanded("1 1 (R0C1->N->R1C0)", make_cluster(0, 2, 2)), "C1->I1.0->R1C0 x1 default");
}

TEST(Language, RefusalsNameThePlaceAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"# a\r\n\r\n1 1 (G0\u2192G3\u2192G1)", "f:3:9: G3: this machine has G0 to G2"},
      {"1 1 (C0C5->C0->N)", "f:1:8: C5: this machine has usable memory on NUMA nodes 0-1"},
      {"1 1 (R2C0->C0->N)", "f:1:6: R2: this run has only R0"},
      {"2 1 (C0->C0->N)", "f:1:1: the count is 2 but the line has 1"},
      {"1 1 (C0->C0->N) (N->C0->C0)", "f:1:18: the count is 1 but more transfers follow"},
      {"1 1 (C0->C0->N 4M)", "f:1:16: '4M' is left over"},
      {"1 1 (C0->C0)", "the destination is missing"},
      {"1 (C0->C0->N)", "'C0' is no count of sub-executors"},
      {"1 -2 (C0->C0->N)", "'-2' is no count"},
      {"C0->C0->C1", "the counts are missing"},
      {"l 4 (C0->C0->C1)", "the counts are missing"},
      {"-1 (C0 C0 N 1)", "the size is missing"},
      {"-1 (C0 C0 N 1 -8M)", "f:1:15: size '-8M' is negative"},
      {"-1 (C0 C0 N 1 0x100)", "unknown unit"},
      {"-1 (C0 C0 N 1 30)", "not a multiple of 4"},
      {"1 1 (Z0->C0->N)", "no memory letter"},
      {"1 1 (S0->F0->G0)", "storage"},
      {"1 1 (G0 G0 G1)+100(G1 G1 G0)", "latency entries"},
      {"1 1 (G0->M0->N)", "no executor letter"},
      {"1 1 (G0->G0G1->N)", "one executor"},
      {"1 1 (G->G0->N)", "a number is missing"},
      {"1 1 (G99999999999->G0->N)", "numbers end at"},
      {"1 1 (G0N->G0->G1)", "stands alone"},
      {"1 1 (G[1..1]->G0->N)", "must rise"},
      {"1 1 (G[0-1]->G0->N)", "two dots"},
      {"1 1 (G[0,1->G0->N)", "f:1:11"},
      {"1 1 (N->G0->N)", "neither"},
      {"1 1 (N->D0->G0)", "f:1:9: D0: a copy engine"},
      {"1 1 (N->N->G0)", "exactly one source"},
      {"1 1 (C0->I0->C1)", "far end is missing"},
      {"1 1 (G0->N0D.1->G1)", "slots end at C"},
      {"1 1 (G0->D0.*->G1)", "list them"},
      {"1 0 (G0->D0->G1)", "executor G only"},
      {"-2 (G0 G0 N 0 4) (G1 G1 N 1 4)", "f:1:19: 0 sub-executors"},
      {"1 1 (C0C0C0C0C0C0C0C0C0->C0->N)", "the limit is 8"},
      {"# nothing\nJust words", "there is no test"},
      {"\xff\xfe"
       "1",
       "UTF-16"}};
  for (const auto& [text, message] : cases) {
    EXPECT_TRUE(throws(Status::bad_input, message, [&] { expanded(text); })) << text;
  }
  EXPECT_TRUE(throws(Status::bad_input, "NUL", [] { expanded({"1\0 \0", 4}); }));
  EXPECT_TRUE(throws(Status::unavailable, "f:1:6: G0: this machine has no GPU",
                     [] { expanded("1 1 (G*->G*->N)", make_cluster(0, 0)); }));
}

TEST(Language, SkipsProseWithAWarningAndKeepsEchoLines) {
  const auto script = parse_script(
      "\ufeff8 H100 nodes, all to all\r2024-05-01 run\n## One\x1b\n\t1\t1\tC0\tC0\tN\tfor later\n"
      "0 4 (G9 G9 G9)\n## End",
      "f", small_host);
  ASSERT_EQ(script.tests.size(), 1U);
  EXPECT_EQ(script.tests[0].echo, "## One?\n");
  EXPECT_EQ(script.last_echo, "## End\n");
  EXPECT_THAT(script.warnings,
              ElementsAre(HasSubstr("f:1:1: this line is no test"), HasSubstr("f:2:1: "),
                          HasSubstr("f:4:14: the text after"), HasSubstr("f:5:1: a count of 0")));
}

TEST(Language, LimitsComeBeforeExpansion) {
  const auto large = make_cluster(16, 0);
  const auto refused = [&](const std::string& text, const char* message) {
    return throws(Status::bad_input, message, [&] { parse_script(text, "f", large); });
  };
  EXPECT_EQ(parse_script("1 1 (G*G*->G*->G*)", "f", large).tests[0].transfers.size(), 65'536U);
  EXPECT_TRUE(refused("1 1 (G*G*G*G*G*G*G*G*->G*->G*G*G*G*G*G*G*G*)", "limit of 65536"));
  EXPECT_TRUE(refused("1 1 (G0->D[0..65535].[0..65535]->G1)", "limit of 65536"));
  EXPECT_TRUE(refused("65537 1 (G0->G0->G0)", "at most 65536"));
  EXPECT_TRUE(refused(std::string(largest_script + 1, ' '), "16 MiB"));
  EXPECT_EQ(parse_script(repeated("1 1 (G0->G0->G1)\n", 10'000), "f", large).tests.size(), 10'000U);
}

TEST(Language, NamesAreShortAndTellTestsApart) {
  const auto name = [](const char* line) {
    return name_of(with_size(parse_script(line, "f", small_host).tests[0].transfers, MiB));
  };
  EXPECT_EQ(name("-2 (C0 G0 G0 4 0) (G1 D1 C0 1 1M)"), "C0-G0-G0x4_G1-D1-C0x1");
  EXPECT_EQ(name("-2 (C0 G0 G0 4 0) (G1 D1 C0 1 12)"), "C0-G0-G0x4@1MiB_G1-D1-C0x1@12B");
  EXPECT_THAT(name("1 1 G* G* G*"),
              testing::MatchesRegex("G0-G0-G0x1_G0-G1-G0x1_G0-G2~[0-9a-f]{16}"));
  EXPECT_NE(name("1 1 G* G* G*"), name("2 1 G* G* G* N C0 C0"));
}

}  // namespace
}  // namespace bytepath
