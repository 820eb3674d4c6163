// A transfer reads zero or more sources, adds them element by element and writes the result to zero
// or more destinations. Every location that it names is a buffer of its own.
#pragma once

#include <compare>
#include <cstddef>
#include <string>
#include <vector>

namespace bytepath {

// Each value is its letter in a transfer file.
enum class MemoryKind : char {
  // The index is a NUMA node.
  pinned = 'C',  // pinned only where a GPU or NIC reaches it
  pageable = 'H',
  coherent = 'B',
  noncoherent = 'D',
  uncached_host = 'K',
  registered = 'E',      // our own pages, pinned afterwards; not in TransferBench
  write_combined = 'W',  // not in TransferBench
  // The index is a GPU.
  near_gpu = 'P',  // pinned, on that GPU's node
  device = 'G',
  fine_grained = 'F',
  uncached_device = 'U',
  managed = 'M',
};

enum class ExecutorKind : char {
  cpu = 'C',          // the index is a NUMA node; sub-executors are threads
  kernel = 'G',       // a GPU; blocks
  dma = 'D',          // a GPU's copy engine
  batch = 'B',        // a GPU's batched copy call
  tensor = 'T',       // a GPU's tensor mover
  nic = 'I',          // a NIC, and the sub-index is the far one; queue pairs
  nearest_nic = 'N',  // the same with the NICs nearest two GPUs
};

struct Location {
  MemoryKind kind = MemoryKind::pinned;
  int index = 0;
  int rank = 0;

  bool indexed_by_gpu() const;
  bool on_host() const { return !indexed_by_gpu() || kind == MemoryKind::near_gpu; }
  auto operator<=>(const Location&) const = default;
};

struct Executor {
  ExecutorKind kind = ExecutorKind::cpu;
  int index = 0;
  int rank = 0;
  int slot = 0;        // of nearest_nic: 0 is the nearest, 1 the next
  int sub_index = -1;  // none
  int sub_slot = 0;

  bool is_nic() const { return kind == ExecutorKind::nic || kind == ExecutorKind::nearest_nic; }
  bool is_gpu() const { return kind != ExecutorKind::cpu && !is_nic(); }
  auto operator<=>(const Executor&) const = default;
};

struct Transfer {
  std::vector<Location> sources;
  Executor executor;
  std::vector<Location> destinations;
  int sub_executors = 1;  // 0: a kernel's grid is sized to the device
  std::size_t bytes = 0;  // counted once, however many ends there are

  std::vector<Location> locations() const;  // the sources, then the destinations
  bool operator==(const Transfer&) const = default;
};

// Transfers that start together.
using TransferList = std::vector<Transfer>;

// "G0", "R1C0", "N1.2", "G0G1->G1->N". Rank 0 and slot A are left out, unless asked for.
std::string text_of(const Location& location, bool always_rank = false);
std::string text_of(const Executor& executor, bool always_rank = false);
std::string text_of(const Transfer& transfer, bool always_rank = false);

}  // namespace bytepath
