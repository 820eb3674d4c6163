// All chosen GPUs at once. Between GPUs, the source pushes; "one" is the first of them.
#include "bench/gpu/gpu_program.h"

namespace bytepath {
namespace {

void add_test(GpuProgram& program, const std::string& shape, ExecutorKind engine,
              const std::string& keys, const TransferList& test) {
  const bool all = !program.has_gpus() || std::ssize(program.gpus) == program.system().count();
  program.add_named(fmt::format("multi_gpu/{}{}/gpus:{}{}", shape, engine_key(engine),
                                all ? "all" : format_id_list(program.gpus), keys),
                    program.transfers(test),
                    engine == ExecutorKind::dma || program.gpus.size() <= 2);
}

void add_with_host(GpuProgram& program, const char* shape, const std::vector<Direction>& directions,
                   ExecutorKind engine, const Setting& size) {
  std::map<std::string, TransferList> by_node_key;
  for (const int gpu : program.gpus) {
    for (const auto& [node, key] : program.host_nodes_of(gpu)) {
      for (const Direction direction : directions) {
        by_node_key[key].push_back(
            copy_by(engine, MemoryKind::pinned, {direction, gpu, node, *size.value}));
      }
    }
  }
  for (const auto& [key, test] : by_node_key)
    add_test(program, shape, engine, size.key + key, test);
}

// `sends` is given two places in the list of GPUs.
void add_between(GpuProgram& program, const char* shape, ExecutorKind engine, const Setting& size,
                 const std::function<bool(std::size_t, std::size_t)>& sends) {
  const auto& gpus = program.gpus;
  TransferList test;
  for (std::size_t from = 0; from < gpus.size(); ++from) {
    for (std::size_t to = 0; to < gpus.size(); ++to) {
      if (from == to || !sends(from, to)) continue;
      // A copy engine can go through the host; a kernel cannot.
      if (engine == ExecutorKind::kernel && !program.can_access_peer(gpus[from], gpus[to])) return;
      test.push_back(
          copy_by(engine, gpus[from], on_gpu(gpus[from]), on_gpu(gpus[to]), *size.value));
    }
  }
  if (!test.empty()) add_test(program, shape, engine, size.key, test);
}

const GpuFamily multi_gpu([](GpuProgram& program) {
  const std::size_t count = program.gpus.size();
  for (const auto engine : both_engines) {
    for (const Setting& size : program.sizes_or(std::vector{usual_copy_bytes})) {
      add_with_host(program, "host_to_all", {Direction::h2d}, engine, size);
      add_with_host(program, "all_to_host", {Direction::d2h}, engine, size);
      add_with_host(program, "all_duplex", {Direction::h2d, Direction::d2h}, engine, size);
      add_between(program, "one_to_all", engine, size, [](auto from, auto) { return from == 0; });
      add_between(program, "all_to_one", engine, size, [](auto, auto to) { return to == 0; });
      add_between(program, "ring", engine, size,
                  [&](auto from, auto to) { return to == (from + 1) % count; });
      add_between(program, "all_to_all", engine, size, [](auto, auto) { return true; });
    }
  }
});

}  // namespace
}  // namespace bytepath
