// On each rail, every host writes to every other, to find the slow port or cable.
#include <algorithm>

#include "bench/rdma/rdma_program.h"
#include "fixtures/matrix_sizes.h"
#include "rdma/flow_matrix.h"

namespace bytepath {
namespace {

// Throws if this rank cannot do its part.
rdma::MatrixFlows flows_of(const RdmaProgram& program, const rdma::Rail& rail, Metric metric,
                           std::size_t bytes) {
  const rdma::Settings& settings = program.nic_settings();
  if (rail.members.empty()) {
    throw Unavailable(
        "a matrix needs two ranks with a working port each; start it as: mpirun --map-by node {}",
        program.name());
  }
  rdma::QueueOptions queues = settings.queues;
  if (metric == Metric::latency) queues.queue_pairs = queues.depth = 1;
  const rdma::End end{.nic = rail.own_port, .gid_index = settings.gid_index};
  rdma::MatrixFlows flows{
      .flow = {.ends = {end, end}, .bytes = bytes * queues.queue_pairs, .queues = queues},
      .declared_link = program.links.declared()};
  if (std::ranges::count(rail.members, program.ranks().rank()) == 0) return flows;
  rdma::check_endpoint(end.nic, end.gid_index, queues);
  flows.memory = program.memory_beside(end.nic);
  flows.memory->check_fits(flows.flow.bytes, 2);
  return flows;
}

void add_matrix(RdmaProgram& program, int number, Metric metric, const Setting& size) {
  const char* operation = metric == Metric::latency ? latency_matrix_operation : matrix_operation;
  const Identity identity{.path = program.on_gpu() ? Path::gpu_nic : Path::nic,
                          .operation = operation,
                          .family = "rdma",
                          .variant = operation,
                          .keys = {end_key("rail", number), size.key}};
  const rdma::Rail& rail = program.rails()[number];
  const std::size_t bytes = *size.value;
  const auto make = [&program, &rail, metric, bytes] {
    MatrixPlan plan{metric, bytes, rail.members, rail.matrix};
    plan.matrix.tolerance = program.links.tolerance();
    return rdma::flow_matrix(program.ranks(), std::move(plan),
                             flows_of(program, rail, metric, bytes));
  };
  program.add(
      {.identity =
           identity.with(program.nic_keys()).with({{"buffers", program.on_gpu() ? "gpu" : ""}}),
       .check =
           [&program, &rail, metric, bytes] {
             program.check_named_ports();
             flows_of(program, rail, metric, bytes);
           },
       .make = make,
       .by_default = false,
       .needs_extras = program.ranks().size() == 1,
       .effort = matrix_effort(rail.members.size(), bytes, program.nic_settings().queues.depth)});
}

const RdmaFamily matrix([](RdmaProgram& program) {
  for (int rail = 0; rail < std::ssize(program.rails()); ++rail) {
    for (const auto& size : program.sizes_or({size_setting(MiB)})) {
      add_matrix(program, rail, Metric::bandwidth, size);
    }
    for (const auto& size : latency_matrix_sizes(program)) {
      add_matrix(program, rail, Metric::latency, size);
    }
  }
});

}  // namespace
}  // namespace bytepath
