#include "counters/pmu_tree.h"
#include "support/expect_error.h"

namespace bytepath {
namespace {

class PlatformFile : public testing::Test {
 protected:
  PlatformFile() {
    tree_.add("software", 1, "", {});
    tree_.add("ddr_0", 20, "0",
              merged(haswell_imc_files(), {{"events/open", "event=1,umask=?"},
                                           {"events/energy", "event=2"},
                                           {"events/energy.unit", "Joules"},
                                           {"format/edge", "config:18"},
                                           {"format/far", "config3:0-7"}}));
  }

  CounterPlan plan_of(const std::string& text) {
    tree_.write("mine.json", text);
    return tree_.discover({.platform = tree_ / "mine.json"});
  }
  testing::AssertionResult refused(const std::string& text, const std::string& message,
                                   Status status = Status::bad_input) {
    return throws(status, message, [&] { plan_of(text); });
  }
  static std::string with(const std::string& keys) {
    return R"({"name": "mine", "pmu": "ddr_*", )" + keys + "}";
  }
  static std::string with_event(const std::string& terms) {
    return with(R"("total": [{"event": ")" + terms + R"(", "bytes_per_count": 8}])");
  }

  PmuTree tree_{arm_cpuinfo("0x48", "0xd01")};
};

TEST_F(PlatformFile, ReadsAFileAsWindowsSavesIt) {
  const auto plan = plan_of("\xef\xbb\xbf// ours\r\n" + with(R"(
      "covers": "Controller", "sockets": ["none", "ddr_0"], "note": "Ours.",
      "read": [{"event": "cas_count_read"}],
      "write": [{"event": " event = 0X5, edge ", "bytes_per_count": 0.5}],
      "channels": ["umask=1", "umask=2"])") +
                            "\r\n");
  ASSERT_EQ(plan.counters.size(), 4U);
  EXPECT_EQ(plan.scopes.back().name, "socket:1/controller:1");
  EXPECT_EQ(plan.counters[2].encoded.config[0], 0x204U);
  EXPECT_EQ(plan.counters[2].bytes_per_count, 64);
  EXPECT_EQ(plan.counters[3].event, "ddr_0/event=0X5,edge,umask=2/");
  EXPECT_EQ(plan.counters[3].encoded.config[0], 0x40205U);
  EXPECT_EQ(plan.counters[3].bytes_per_count, 0.5);
}

TEST_F(PlatformFile, ASoftwareEventIsSummedOverEachSocketsCpus) {
  const auto plan = plan_of(
      R"({"name": "f", "pmu": "software", "total": [{"event": "config=2", "bytes_per_count": 1}]})");
  EXPECT_EQ(plan.counters.size(), 4U);
  ASSERT_EQ(plan.scopes.size(), 5U);
  EXPECT_EQ(plan.scopes.back().counters, (std::vector<std::size_t>{2, 3}));
}

TEST_F(PlatformFile, NamesThePlaceOfEachFault) {
  EXPECT_TRUE(refused("{\n\"name\": 'a'}", "mine.json: parse error at line 2"));
  EXPECT_TRUE(refused("", "must be JSON"));
  EXPECT_TRUE(refused("[]", "the file must be an object"));
  EXPECT_TRUE(refused(std::string(30'000, '[') + std::string(30'000, ']'), "must be an object"));
  EXPECT_TRUE(refused(std::string(70'000, ' '), "larger than the limit"));
  EXPECT_TRUE(refused(R"({"name": "a"})", "pmu must be given"));
  EXPECT_TRUE(refused(R"({"name": "\u001b[2J"})", "name must be given"));
  EXPECT_TRUE(refused(with(R"("reads": [])"), "unknown key \"reads\""));
  EXPECT_TRUE(refused(with(R"("pmu": "b")"), "\"pmu\" stands twice"));
  EXPECT_TRUE(refused(with(R"("read": "a")"), "read must be a list"));
  EXPECT_TRUE(refused(with(R"("read": ["a"])"), "read[0] must be an object"));
  EXPECT_TRUE(refused(with(R"("read": [{"event": "a"}])"), "both read and write"));
  EXPECT_TRUE(refused(with(R"("covers": "dimm")"), "covers is 'dimm'"));
  for (const std::string bytes : {"0", "-1", "1e13", "\"64\""}) {
    EXPECT_TRUE(refused(with(R"("total": [{"event": "a", "bytes_per_count": )" + bytes + "}]"),
                        "total[0].bytes_per_count must be a number"));
  }
  for (const char* terms : {"a/b", "a;b", "event=", "event=-1", "a,,b", "a=0x10000000000000000"}) {
    EXPECT_TRUE(refused(with_event(terms), "total[0].event: ")) << terms;
  }
}

TEST_F(PlatformFile, IsCheckedAgainstThePmu) {
  EXPECT_TRUE(refused(with_event("event=256"), "does not fit the 8 bits"));
  EXPECT_TRUE(refused(with_event("open"), "needs a value for 'umask'"));
  EXPECT_TRUE(refused(with_event("nothing"), "no event 'nothing'", Status::unavailable));
  EXPECT_TRUE(refused(with_event("bank=1"), "no field 'bank'", Status::unavailable));
  EXPECT_TRUE(refused(with_event("far=1"), "config3", Status::unavailable));
  EXPECT_TRUE(refused(with(R"("total": [{"event": "energy"}])"), "state its bytes_per_count"));
  EXPECT_TRUE(refused(with(R"("total": [{"event": "cas_count_read"}],
                              "channels": ["umask=1", "umask=0x1"])"),
                      "twice"));
}

TEST_F(PlatformFile, AModuleCannotAddToTheCommandThatLoadsIt) {
  EXPECT_TRUE(refused(with(R"x("module": "ddr; reboot", "total": [{"event": "event=1"}])x"),
                      "must be one name"));
}

}  // namespace
}  // namespace bytepath
