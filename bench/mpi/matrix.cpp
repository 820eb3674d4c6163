// Every host to every other, to find the slow node or cable.
#include "bench/mpi/mpi_program.h"
#include "fixtures/matrix_sizes.h"

namespace bytepath {
namespace {

void add_matrix(MpiProgram& program, Metric metric, const Setting& size) {
  const bool is_latency = metric == Metric::latency;
  const std::size_t bytes = *size.value;
  const std::size_t window = is_latency ? default_window : program.window;
  const auto identity = program.identity_of(
      is_latency ? latency_matrix_operation : matrix_operation, {size.key}, window);
  // A library that stages GPU buffers through the host need not fill the port.
  const auto link = [&program, on_gpu = !identity.value("buffers").empty()] {
    return slowest_link(program.ranks(), on_gpu ? program.links.declared()
                                                : program.link_ceiling(rdma::Streams::one));
  };
  const auto make = [=, &program] {
    return message_matrix(program.mpi(), program.memory(),
                          {.metric = metric,
                           .bytes = bytes,
                           .members = one_rank_a_host(program.ranks().hosts()),
                           .matrix = {.tolerance = program.links.tolerance()}},
                          window, link);
  };
  const auto check = [&program, bytes] {
    program.memory().check_fits(bytes, 2);
    program.mpi().start_roll_call();
  };
  const std::size_t members = one_rank_a_host(program.ranks().hosts()).size();
  program.add({.identity = identity,
               .check = check,
               .make = make,
               .by_default = !is_latency,
               .effort = matrix_effort(members, bytes, window)});
}

const MpiFamily matrix([](MpiProgram& program) {
  for (const auto& size : program.sizes_or({size_setting(4 * MiB)})) {
    add_matrix(program, Metric::bandwidth, size);
  }
  for (const auto& size : latency_matrix_sizes(program)) add_matrix(program, Metric::latency, size);
});

}  // namespace
}  // namespace bytepath
