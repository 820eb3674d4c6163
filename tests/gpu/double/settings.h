// The machine that the double stands for, read from words such as "gpus=8 width@3=4 fault@0=flip".
// A word is key=value for all GPUs, or key@N=value for GPU N. Later words win. Rates are GB/s.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bytepath::gpu {

struct GpuSettings {
  // Rates. The first three default to 25, 24 and 10, scaled to the link as trained.
  // Over C2C, the first two default to 380 and 300.
  double h2d = 0;
  double d2h = 0;
  double pageable = 0;
  double memory = 1000;   // reads plus writes
  double peer = 100;      // each way, for all peers together (xGMI: for each); 0 is no peer access
  double latency = 0;     // microseconds added to each operation
  double call = 0;        // microseconds of host time that queueing one takes
  double slow_mode = 0;   // the share by which it is slower in every other period
  double period = 2;      // milliseconds
  std::string hot_while;  // a file; while it exists, the GPU works at 60% and gives no reason

  // Nanoseconds that one of its threads waits for a load from each kind of memory.
  double own_load = 400;
  double host_load = 1200;
  double peer_load = 800;

  double bus = 0;   // the bus bandwidth of its collectives; 0 is what a ring over its links gives
  double pull = 0;  // the limit of a peer copy that its destination drives; 0 is none
  double hop = 0;   // microseconds until it sees another GPU's event

  // Its platform.
  double watchdog = 0;   // seconds after which a kernel is ended, and the GPU lost; 0 is never
  double blocking = 0;   // 1: a call that queues work returns only when that is done
  double partition = 0;  // the PCI function that the runtime reports, though only 0 exists
  std::string uuid;      // by default each has its own
  std::string managed = "moves";  // or stays, which ignores a prefetch, or absent

  // What it declares.
  double memory_peak = 1200;
  double capacity = 64 << 20;  // bytes, or a size such as 1GiB
  double taken = 0;            // the bytes of it that other programs hold
  double cache = 16 << 10;
  double node = 0;                   // the NUMA node next to it
  double memory_node = -1;           // the NUMA node that is its memory
  std::string host_link = "pcie";    // c2c, integrated, or other: one with no known rate
  std::string peer_link = "nvlink";  // a board with switches, or for AMD a mesh; or pcie
  std::string throttle;              // a reason

  // Its health. NVLink or xGMI has so many links that `peer` is 80% of their rate, or less.
  double links_down = 0;     // of its 5 NVLinks
  double fabric_errors = 0;  // that each operation adds
  double ecc_errors = 0;     // uncorrected ones
  double mig = 0;            // 1: it is a partition

  // Its PCIe link, in GT/s and lanes.
  double speed = 16;  // as trained
  double width = 16;
  double max_speed = 16;  // of the GPU
  double max_width = 16;
  double slot_speed = 16;  // of the port above it
  double slot_width = 16;
  double uplink_width = 0;  // of the switch above it, as trained; 0 is the slot's
  double idle_speed = 0;    // while it has no work; 0 is no change
  double errors = 0;        // correctable errors that each operation adds

  // skip: work does nothing. flip: it spoils one byte. zero_time: events are no time apart.
  // allocation: device memory runs out. lost: every call fails. gate: it never sees the gate open.
  // hang: work never ends. pin: host memory cannot be pinned.
  // no_driver, no_device: as they say.
  std::string fault;
  double fault_after = 0;  // operations on its created streams, or allocations, that go well

  bool is_linked() const { return peer > 0 && peer_link == "nvlink"; }
};

struct Settings {
  std::vector<GpuSettings> gpus;  // gpus=N, 1 by default
  int gpus_per_link = 1;          // neighbours behind one switch, which share its uplink
  std::string vendor = "nvidia";  // or amd, which has every kind of memory but write-combined
  bool batched_copy = true;
  std::string nccl;  // absent; or fails, whose calls end in an asynchronous error
  bool dma_buf = false;
  bool pcie_mapping = false;  // of a dma-buf
  std::string sandbox;        // gvisor or wsl, which both hide the PCI tree
  bool host_access = false;   // the host can touch device memory, as a GPU-aware MPI or a NIC does
};

// Throws BadInput.
Settings parse_settings(std::string_view text);

}  // namespace bytepath::gpu
