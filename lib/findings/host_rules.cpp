// Rules on the state of a host: its error counters and limits.
#include <algorithm>
#include <set>

#include "core/numbers.h"
#include "core/text.h"
#include "findings/cards.h"
#include "findings/evidence.h"
#include "findings/rules.h"

namespace bytepath {
namespace {

// The kernel's default since 5.16, within which our own default sizes fit.
constexpr std::size_t usual_locked_bytes = 8 * MiB;
constexpr std::size_t ample_locked_bytes = GiB;

// Those of the first one's model, whether or not they are visible.
std::size_t gpus_on_bus(const Host& host) {
  const auto& pci = host.machine.pci;
  const auto* gpu = host.gpu(0);
  const auto first =
      gpu ? std::ranges::find(pci, gpu->device.pci_address, &PciDevice::address) : pci.end();
  if (first == pci.end()) return 0;
  return std::ranges::count_if(pci, [&](const PciDevice& device) {
    return device.moves_data() && device.vendor == first->vendor && device.device == first->device;
  });
}

}  // namespace

Findings link_errors(const RunView& run) {
  Findings findings;
  const auto report = [&](const Component& part, const PathErrors& growth) {
    for (const auto& [address, errors] : growth) {
      const auto grown = growth_text(errors.by_name());
      if (grown.empty()) continue;
      findings.push_back(
          {.evidence = fmt::format(
               "{}PCIe at {}, on the path of {}: error counters grew during the run: {}", run.place,
               address, part.name, grown),
           .remedy =
               "Each error costs a retry, and a sound link has almost none. Reseat or replace "
               "the card, riser or cable; the kernel's log may say more.",
           .blames = {part}});
    }
  };
  for (const auto& gpu : run.host.gpu_system.gpus) {
    report(run.host.gpu_component(gpu.device.index), gpu.error_growth);
  }
  for (const Drive& drive : drives_of(run.host)) {
    report(run.host.drive_component(drive), drive.error_growth);
  }
  std::set<std::string> cards;  // the ports of one PCIe function share its link
  for (const PortState& port : run.host.ports.value_or(std::vector<PortState>())) {
    if (cards.insert(port.nic.pci_address).second) {
      report(run.host.nic_component(port.nic), port.link_error_growth);
    }
  }
  return findings;
}

Findings memlock(const RunView& run) {
  const Limits& limits = run.host.machine.limits;
  if (!limits.locked_limit_binds || !limits.locked_bytes) return {};
  const bool tiny = *limits.locked_bytes < usual_locked_bytes;
  Finding finding{.evidence = fmt::format("{}the locked-memory limit is {}", run.place,
                                          format_size(*limits.locked_bytes)),
                  .remedy =
                      "Raise it: `ulimit -l unlimited`, memlock in /etc/security/limits.conf, "
                      "LimitMEMLOCK= for "
                      "a service such as slurmd, or --ulimit memlock=-1 for a container."};
  const auto ports = run.host.active_ports();
  if (!ports.empty() && *limits.locked_bytes < ample_locked_bytes) {
    finding.evidence += fmt::format(", and all that verbs or MPI register with {} must fit in it",
                                    ports.front().nic.name());
  } else if (run.host.gpu(0) != nullptr && tiny) {
    finding.evidence +=
        ". It stops mlock and verbs, but not cudaMallocHost, whose pages the driver pins; the "
        "figures here are not affected";
  } else {
    return {};
  }
  finding.is_mild = ports.empty() || !tiny;
  return {finding};
}

// A launcher binds each of several ranks to a few CPUs on purpose.
Findings partial_allocation(const RunView& run) {
  if (run.has_other_ranks) return {};
  const Machine& machine = run.host.machine;
  const std::size_t cpus = machine.cpus.size();
  const std::size_t gpus = run.host.gpu_system.gpus.size();
  const std::size_t all_gpus = gpus_on_bus(run.host);
  std::vector<std::string> held;
  if (cpus < machine.total_cpus)
    held.push_back(fmt::format("{} of {} CPUs", cpus, machine.total_cpus));
  if (const auto quota = machine.limits.cpu_quota; quota && *quota < static_cast<double>(cpus)) {
    held.push_back(fmt::format("a quota of {:.3g} of {} CPUs", *quota, machine.total_cpus));
  }
  if (const auto closed = machine.closed_nodes(); !closed.empty()) {
    held.push_back("no memory of node " + format_id_list(closed));
  }
  if (gpus < all_gpus) held.push_back(fmt::format("{} of {} GPUs", gpus, all_gpus));
  if (held.empty()) return {};

  Finding finding{
      .evidence = "this process has " + join(held, ", "),
      .remedy =
          "Figures for \"all\" are of that part, and other jobs may share its paths. For "
          "the machine's own, ask for all of it: srun --exclusive --cpu-bind=none --mem=0."};
  for (const Figure& figure : run.figures) {
    const bool lacks = figure.identity().gpus.empty() ? !machine.is_whole() : gpus < all_gpus;
    if (figure.identity().whole_machine && lacks)
      finding.also_concerns.push_back(figure.benchmark());
  }
  finding.is_mild = finding.also_concerns.empty();
  return {finding};
}

}  // namespace bytepath
