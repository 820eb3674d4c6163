// One kernel over whole arrays: STREAM's four, read, write, and mbw's copies. The sources never
// change, so the right result is the same after any number of passes.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/workload.h"
#include "cpu/variant.h"
#include "memory/pattern.h"
#include "memory/placement.h"

namespace bytepath {

enum class Counting {
  traffic,  // reads plus writes, as STREAM counts
  payload,  // a copied byte once
};

struct ArraySpec {
  Operation operation = Operation::copy;
  Elements elements = Elements::bits;
  Counting counting = Counting::traffic;
  std::size_t bytes = 0;  // of each array; doubles round it down to whole ones
  Pages pages = Pages::transparent;
  std::vector<int> cpus;
  Kernel kernel;  // none: the tuned one
  std::optional<Variant> pinned;
};

std::size_t array_count(Operation operation);

// Throws BadInput unless the workload can be made.
void check_arrays(const Machine& machine, const ArraySpec& spec);

std::unique_ptr<Workload> make_array_workload(const Machine& machine, const ArraySpec& spec);

}  // namespace bytepath
