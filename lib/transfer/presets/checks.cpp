// Presets that give verdicts.
#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "core/numbers.h"
#include "core/text.h"
#include "cpu/operands.h"
#include "topology/machine.h"
#include "transfer/presets/context.h"

namespace bytepath::presets {
namespace {

// In TransferBench's order: its tests 1 to 8 by copy engine, and 9 to 16 by kernel.
constexpr std::array<std::string_view, 8> smoke_tests{
    "h2d", "d2h", "peer_write", "peer_read", "broadcast", "gather", "a2a_write", "a2a_read"};
constexpr int smoke_count = smoke_tests.size();

// More blocks than compute units, so that a kernel keeps enough loads in flight for its memory.
constexpr int blocks_for_each_unit = 4;

std::set<int> parse_test_list(std::string_view text) {
  std::set<int> numbers;
  for (const auto item : split(text, ',')) {
    const auto word = to_lower(trim(item));
    for (const int number : parse_id_list(word == "all"   ? "1-16"
                                          : word == "dma" ? "1-8"
                                          : word == "gfx" ? "9-16"
                                                          : word)) {
      if (number < 1 || number > 2 * smoke_count) throw BadInput("the tests are 1 to 16");
      numbers.insert(number);
    }
  }
  return numbers;
}

// One GPU's share of a smoke test.
void add_smoke(const Context& context, std::string_view test, ExecutorKind engine, int blocks,
               const Location& gpu, int gpus, TransferList& transfers) {
  const auto add = [&](std::vector<Location> sources, std::vector<Location> destinations) {
    transfers.push_back(
        context.on_gpu(std::move(sources), engine, gpu, std::move(destinations), blocks));
  };
  const Location host{MemoryKind::near_gpu, gpu.index, gpu.rank};
  if (test == "h2d") return add({host}, {gpu});
  if (test == "d2h") return add({gpu}, {host});

  std::vector<Location> peers;
  for (int step = 1; step < gpus; ++step) {
    const Location peer{gpu.kind, (gpu.index + step) % gpus, gpu.rank};
    if (engine == ExecutorKind::dma || context.reaches(gpu.index, peer)) peers.push_back(peer);
  }
  if (peers.empty()) return;
  if (test.starts_with("peer")) peers.resize(1);
  if (test == "broadcast" || test == "gather") {
    if (gpu.index != 0) return;
    peers.resize(std::min(peers.size(), most_operands));
    if (test == "broadcast") return add({gpu}, peers);
    if (engine == ExecutorKind::kernel) return add(peers, {gpu});
  }
  for (const auto& peer : peers) test.ends_with("write") ? add({gpu}, {peer}) : add({peer}, {gpu});
}

}  // namespace

void smoketest(Context& context) {
  auto& suite = context.suite;
  const int gpus = context.gpu_count(1);
  const auto memory = context.gpu_memory();
  const auto block_counts = context.knobs.parsed("block-counts", "1,0", parse_id_list);
  suite.sizes = context.knobs.parsed("size-list", "1K,16M,256M", parse_sizes);
  suite.verifies_each_pass = true;
  const auto matrix = suite.add_matrix({"Every byte of every pass", MatrixKind::verdicts});
  for (const int number : context.knobs.parsed("tests", "all", parse_test_list)) {
    const auto name = smoke_tests.at((number - 1) % smoke_count);
    const bool by_kernel = number > smoke_count;
    for (const int blocks : by_kernel ? block_counts : std::vector{1}) {
      const auto count = blocks == 0 ? "all" : std::to_string(blocks);
      SuiteTest test{
          fmt::format("/test:{}/engine:{}", name, by_kernel ? "kernel/blocks:" + count : "dma"),
          {},
          {{matrix, std::string(name), by_kernel ? "kernel x" + count : "dma"}}};
      for (int rank = 0; rank < context.ranks(); ++rank) {
        for (int gpu = 0; gpu < gpus; ++gpu) {
          add_smoke(context, name, by_kernel ? ExecutorKind::kernel : ExecutorKind::dma, blocks,
                    {memory, gpu, rank}, gpus, test.transfers);
        }
      }
      if (!test.transfers.empty()) suite.add(std::move(test));
    }
  }
}

void healthcheck(Context& context) {
  const int gpus = context.gpu_count(1);
  const int percent = context.knobs.integer("least-share", 60, 1, 100);
  const auto matrix = context.suite.add_matrix(
      {fmt::format("Share of each path's ceiling; {}% passes", percent), MatrixKind::verdicts});
  const auto add = [&](const char* path, const std::string& gpu, TransferList transfers) {
    if (transfers.empty()) return;
    context.suite.add({fmt::format("/path:{}/gpu:{}", path, gpu),
                       std::move(transfers),
                       {{matrix, "GPU " + gpu, path}},
                       percent / 100.0});
  };
  TransferList all_to_all;
  for (int index = 0; index < gpus; ++index) {
    const Location gpu{MemoryKind::device, index};
    const Location host{MemoryKind::near_gpu, index};
    const auto name = std::to_string(index);
    const int units = context.cluster[0].gpus[index].compute_units;
    const auto in = context.on_gpu({host}, ExecutorKind::dma, gpu, {gpu}, 1);
    const auto out = context.on_gpu({gpu}, ExecutorKind::dma, gpu, {host}, 1);
    auto local =
        context.on_gpu({gpu}, ExecutorKind::kernel, gpu, {gpu}, blocks_for_each_unit * units);
    add("local", name, {local});
    // The usual size would leave the memory behind a large cache unchecked.
    local.bytes = std::bit_ceil(cache_multiple * context.cluster[0].gpus[index].cache_bytes);
    if (context.bytes == default_transfer_bytes && local.bytes > context.bytes)
      add("local", name, {local});
    add("h2d", name, {in});
    add("d2h", name, {out});
    add("duplex", name, {in, out});
    for (int other = 0; other < gpus; ++other) {
      const Location peer{MemoryKind::device, other};
      if (other == index || !context.reaches(index, peer)) continue;
      all_to_all.push_back(context.on_gpu({gpu}, ExecutorKind::kernel, gpu, {peer},
                                          std::max(1, units / (gpus - 1))));
    }
  }
  add("a2a", "all", std::move(all_to_all));
}

}  // namespace bytepath::presets
