// mbw's three copies, on one thread, each byte counted once.
#include "bench/memory/memory_program.h"

namespace bytepath {
namespace {

const MemoryFamily mbw([](MemoryProgram& program) {
  const auto add = [&](const std::string& family, const Kernel& kernel, const std::string& key) {
    const ArraySpec spec{.counting = Counting::payload, .kernel = kernel};
    for (const auto& size : program.sizes_or({automatic_size})) {
      program.add(program.arrays(fmt::format("{}{}{}", family, size.key, key), spec, size,
                                 thread_setting(1)));
    }
  };
  const auto block = program.block_bytes;
  add("mbw/memcpy", memcpy_kernel(), "");
  add("mbw/dumb", word_copy_kernel(), "");
  add("mbw/block", block_copy_kernel(block),
      block == mbw_block_bytes ? "" : "/block:" + size_name(block));
});

}  // namespace
}  // namespace bytepath
