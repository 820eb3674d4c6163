// One transfer as the calls that its stream gets.
#pragma once

#include "gpu/gated_batch.h"
#include "transfer/gpu/gpu_back_end.h"

namespace bytepath {

class GpuTask {
 public:
  // `kernels` is how many share its GPU. If it may choose its grid, they all fit there at once.
  GpuTask(gpu::System& system, const GpuOptions& options, Job job, unsigned kernels);

  const Job& job() const { return job_; }
  const Transfer& transfer() const { return job_.transfer; }
  bool is_kernel() const { return transfer().executor.kind == ExecutorKind::kernel; }

  // It refers to this task.
  gpu::Lane lane();

  // The block counts worth trying when it runs alone; none unless it may choose.
  std::vector<unsigned> block_choices() const;
  unsigned blocks() const { return grid_.blocks; }
  void use_blocks(unsigned blocks) { grid_.blocks = blocks; }

  void reset();
  std::uint64_t read_sum() const;

 private:
  void queue_pass(gpu::StreamHandle stream) const;

  gpu::System& system_;
  Job job_;
  gpu::TransferKernel kernel_;
  gpu::Grid grid_;
  std::optional<gpu::Buffer> checksums_;
};

}  // namespace bytepath
