#include "rdma/port_ceiling.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace bytepath::rdma {

std::optional<Ceiling> port_ceiling(const std::vector<std::array<PortUse, 2>>& flows) {
  // For the sending and the receiving side: how much of each port the far ends could fill.
  std::array<std::map<std::string, double>, 2> loads;
  bool certain = true;
  for (const auto& ends : flows) {
    const double slower = std::min(ends[0].bytes_per_second, ends[1].bytes_per_second);
    if (slower <= 0 || ends[0].port == ends[1].port) return std::nullopt;
    for (std::size_t side = 0; side < 2; ++side) {
      double& load = loads[side][ends[side].port];
      load = std::min(load + slower, ends[side].bytes_per_second);
      certain = certain && ends[side].rate_is_physical && ends[0].card != ends[1].card;
    }
  }
  std::array<double, 2> totals{};
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& [port, load] : loads[side]) totals[side] += load;
  }
  const double total = std::min(totals[0], totals[1]);
  std::string ports = fmt::format("the ports of {} flows", flows.size());
  if (flows.size() == 1) {
    ports = flows[0][flows[0][1].bytes_per_second < flows[0][0].bytes_per_second ? 1 : 0].port;
  }
  return Ceiling{total, certain, fmt::format("{:.5g} Gb/s of {}", total * 8 / 1e9, ports)};
}

}  // namespace bytepath::rdma
