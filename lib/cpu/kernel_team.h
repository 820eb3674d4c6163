// A kernel run by pinned threads, each on its own part of the operands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cpu/operands.h"
#include "cpu/thread_team.h"
#include "cpu/variant.h"

namespace bytepath {

struct KernelChoice {
  Operation operation = Operation::copy;
  Kernel fixed;                   // if set, this runs in place of the tuned kernel
  std::optional<Variant> pinned;  // if set, the tuned kernel is not calibrated
  std::size_t cache_bytes = 0;    // in front of the team's CPUs
};

class KernelTeam {
 public:
  KernelTeam(ThreadTeam& team, const Operands& operands, KernelChoice choice);

  // Calibrates, which overwrites the outputs with right values.
  void tune();
  const Variant& variant() const { return variant_; }
  void use(const Variant& variant) { variant_ = variant; }

  Span run(std::uint64_t passes) { return team_.run(job(passes)); }

  // For a caller that launches the team itself.
  ThreadTeam::Job job(std::uint64_t passes);

  // The sum of what the kernel returned since the last reset.
  std::uint64_t checksum() const;
  void reset_checksum();

  // Nothing for a fixed kernel.
  std::optional<std::string> variant_name() const;

 private:
  double time_window(const Variant& variant, std::size_t bytes);

  ThreadTeam& team_;
  KernelChoice choice_;
  Variant variant_;
  std::vector<Operands> parts_;
  std::vector<std::uint64_t> checksums_;
  std::size_t next_window_ = 0;
};

}  // namespace bytepath
