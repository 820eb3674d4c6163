// Rules are pure functions from results to findings. registry.cpp says which id each one makes.
#pragma once

#include <optional>
#include <string>

#include "findings/finding.h"
#include "findings/run_view.h"

namespace bytepath {

// figure_rules.cpp
std::optional<Finding> impossible(const Result& result);
std::optional<Finding> fits_in_cache(const Result& result);
std::optional<Finding> fits_in_side_cache(const Result& result);
std::optional<Finding> cufile_fallback(const Result& result);
std::optional<Finding> channel_imbalance(const Result& result);

// memory_rules.cpp
Findings empty_channels(const RunView& run);
Findings shared_channels(const RunView& run);
Findings uneven_sockets(const RunView& run);
Findings under_rated_speed(const RunView& run);

// sample_rules.cpp; of the first three, only the one that explains most fires.
std::optional<Finding> disturbed(const Result& result);
std::optional<Finding> bimodal(const Result& result);
std::optional<Finding> scattered(const Result& result);
std::optional<Finding> short_samples(const Result& result);
std::optional<Finding> ranks_take_turns(const Result& result);
std::optional<Finding> slow_first_transfer(const Result& result);

// network_rules.cpp
std::optional<Finding> slow_first_message(const Result& result);
std::optional<Finding> registration_cost(const Result& result);
std::optional<Finding> slow_parts(const Result& result);
Findings unknown_message_buffers(const RunView& run);
Findings cached_messages(const RunView& run);
Findings port_errors(const RunView& run);

// fabric_rules.cpp
Findings slow_hosts_and_pairs(const RunView& run);
Findings thin_uplink(const RunView& run);
Findings slow_throughout(const RunView& run);
Findings absent_ports(const RunView& run);

// pcie_rules.cpp
Findings link_degraded(const RunView& run);
Findings narrow_slot(const RunView& run);
Findings slow_slot(const RunView& run);

// host_rules.cpp
Findings link_errors(const RunView& run);
Findings memlock(const RunView& run);
Findings partial_allocation(const RunView& run);

// path_rules.cpp
Findings below_ceiling(const RunView& run);
Findings pageable_gap(const RunView& run);
Findings allocation_cost(const RunView& run);
Findings unregistered_buffers(const RunView& run);
Findings remote_numa(const RunView& run);

// failure_rules.cpp
Findings wrong_data(const RunView& run);
Findings under_own_limit(const RunView& run);

// gpu_health_rules.cpp
Findings ecc_errors(const RunView& run);
Findings links_down(const RunView& run);
Findings no_peer_access(const RunView& run);
Findings fabric_errors(const RunView& run);
Findings throttled(const RunView& run);
Findings lasting_drops(const RunView& run);
Findings memory_errors_in_soak(const RunView& run);

// gpu_rules.cpp
Findings shared_link(const RunView& run);
Findings gpu_outliers(const RunView& run);
// What to check on a slow path, be it NVLink, xGMI, C2C or another.
std::string remedy_for_slow(const Host& host, const Identity& identity);
// Whether one of its GPUs is a partition, a virtual GPU or a confidential one.
bool uses_isolated_gpu(const Host& host, const Identity& identity);
// Whether the rules on outliers hold this figure against that of another part.
bool has_siblings(const RunView& run, const Figure& figure);

}  // namespace bytepath
