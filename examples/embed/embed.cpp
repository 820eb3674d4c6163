// Measures a copy, then each line that is given as an argument: embed '1 1 (C0->D0->G0)'
#include <bytepath/bytepath.h>

#include <cstdio>

int main(int argc, char** argv) {
  constexpr std::size_t bytes = 64 << 20;
  try {
    bytepath::Session session;
    std::vector<bytepath::TestSpec> tests{{{"C0", "C0", "C0", 1, bytes}}};
    for (int i = 1; i < argc; ++i) {
      for (const auto& test : session.parse(argv[i], bytes).tests) tests.push_back(test);
    }
    for (const auto& test : tests) session.check(test);

    for (const auto& test : tests) {
      const bytepath::TestResult result = session.run(test);
      std::printf("%.2f GB/s, verified\n", result.total.GBps);
      for (const auto& transfer : result.transfers) {
        std::printf("  %s: %.2f GB/s\n", transfer.name.c_str(), transfer.GBps);
      }
      for (const auto& warning : result.warnings) std::printf("  warning: %s\n", warning.c_str());
    }
  } catch (const bytepath::TransferError& error) {
    std::fprintf(stderr, "embed: %s\n", error.what());
    return static_cast<int>(error.kind());
  }
}
