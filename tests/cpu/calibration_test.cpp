#include "cpu/calibration.h"

#include <random>

#include "support/expect_error.h"

namespace bytepath {
namespace {

TEST(Calibration, FindsTheFastestDespiteStalls) {
  const Variant best{Stores::cached, 4, 512};
  int found = 0;
  std::mt19937 random(1);
  for (int run = 0; run < 100; ++run) {
    const auto trial = [&](const Variant& variant, Window) {
      return (variant == best ? 1.0 : 1.1) * (random() % 10 == 0 ? 3 : 1);
    };
    found += calibrate(Operation::triad, trial) == best ? 1 : 0;
  }
  EXPECT_GE(found, 90);
}

TEST(Calibration, JudgesKindsOfStoreOnlyOnLongWindows) {
  const auto trial = [](const Variant& variant, Window window) {
    const bool cached = variant.stores == Stores::cached;
    return cached ? (window == Window::brief ? 0.5 : 2.0) : 1.0;
  };
  EXPECT_EQ(calibrate(Operation::scale, trial).stores, Stores::streaming);
}

TEST(PinnedVariants, ReadWhatLabelsShow) {
  const Variant variant{Stores::cached, 4, 512, true};
  EXPECT_EQ(name_of(variant, Operation::add), "cached-s4-p512-once");
  EXPECT_EQ(PinnedVariants("cached-s4-p512-once").find(Operation::add), variant);

  const PinnedVariants some("Triad=nt-s2-p0, read=s8-p0");
  EXPECT_EQ(some.find(Operation::triad), (Variant{Stores::streaming, 2}));
  EXPECT_EQ(name_of(some.find(Operation::read).value(), Operation::read), "s8-p0");
  EXPECT_FALSE(some.find(Operation::copy));
}

TEST(PinnedVariants, RefuseWhatCannotRun) {
  for (const char* text : {"", "fast", "s0", "s17", "p-1", "nt--s1"}) {
    EXPECT_TRUE(throws(Status::bad_input, "no part", [&] { PinnedVariants{text}; })) << text;
  }
  for (const char* text : {"triad=movsb", "dot=nt"}) {
    EXPECT_TRUE(throws(Status::bad_input, "fits no kernel", [&] { PinnedVariants{text}; })) << text;
  }
}

}  // namespace
}  // namespace bytepath
