#pragma once

#include <string>

#include "transfer/presets/suite.h"

namespace bytepath {

// One benchmark: a test at one size.
struct TransferCase {
  std::string name;
  const SuiteTest* test = nullptr;
  std::size_t default_bytes = 0;
  std::string echo;  // with the test's first size only
  bool attempted = false;

  TransferList transfers() const { return with_size(test->transfers, default_bytes); }
};

}  // namespace bytepath
