#include "rdma/port_errors.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/files.h"
#include "core/numbers.h"

namespace bytepath::rdma {

PortErrors read_port_errors(const Nic& nic, const std::string& root) {
  PortErrors errors;
  for (const char* name : {"symbol_error", "link_error_recovery", "link_downed", "port_rcv_errors",
                           "port_rcv_remote_physical_errors", "local_link_integrity_errors",
                           "excessive_buffer_overrun_errors"}) {
    const auto text = read_attribute(fmt::format("{}/sys/class/infiniband/{}/ports/{}/counters/{}",
                                                 root, nic.device, nic.port, name));
    if (const auto count = to_number<std::int64_t>(text)) errors[name] = *count;
  }
  return errors;
}

PortErrors port_errors_since(const PortErrors& earlier, const Nic& nic, const std::string& root) {
  PortErrors growth;
  for (const auto& [name, count] : read_port_errors(nic, root)) {
    // A fabric manager may have cleared it meanwhile.
    if (earlier.contains(name)) growth[name] = std::max<std::int64_t>(count - earlier.at(name), 0);
  }
  return growth;
}

}  // namespace bytepath::rdma
