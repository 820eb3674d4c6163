// Rules on the state of a host: its links, error counters and limits.
#include <algorithm>

#include "core/numbers.h"
#include "core/text.h"
#include "findings/evidence.h"
#include "findings/run_view.h"

namespace bytepath {
namespace {

// The kernel's default since 5.16, within which our own default sizes fit.
constexpr std::size_t usual_locked_bytes = 8 * MiB;
constexpr std::size_t ample_locked_bytes = GiB;

// Calls the rule once for each host, however many ranks it has. Among several, `place` names it.
template <class Rule>
void for_each_host(const RunView& run, const Rule& rule) {
  std::map<std::string, const HostState*> distinct;
  for (const auto& host : run.hosts) distinct.emplace(host.name, &host);
  for (const auto& [name, host] : distinct) rule(*host, distinct.size() > 1 ? name + ": " : "");
}

// The benchmarks that these devices bound with a link of theirs.
std::vector<std::string> over_links_of(const RunView& run,
                                       const std::vector<std::string>& devices) {
  const auto is_one = [&](const std::string& name) {
    return std::ranges::count(devices, name) > 0;
  };
  std::vector<std::string> benchmarks;
  for (const auto& [name, figure] : run.figures) {
    const auto& description = figure.last->description;
    if (!description.ceiling) continue;
    const auto& source = description.ceiling->source;
    const auto* gpus = fact<std::string>(description.facts, "gpus");
    const bool by_gpu = gpus != nullptr && source.starts_with("PCIe") &&
                        std::ranges::any_of(parse_id_list(*gpus), [&](int gpu) {
                          return is_one(fmt::format("GPU {}", gpu));
                        });
    if (by_gpu || is_one(source.substr(source.rfind('/') + 1))) {
      benchmarks.push_back(figure.benchmark());
    }
  }
  return benchmarks;
}

}  // namespace

Findings link_degraded(const RunView& run) {
  Findings findings;
  for_each_host(run, [&](const HostState& host, const std::string& place) {
    std::map<std::string, std::pair<PcieHop, std::vector<std::string>>> degraded;
    for (const auto* devices : {&host.gpus, &host.ports}) {
      for (const auto& device : *devices) {
        for (const auto& hop : binding_hops(device.links, host.is_virtual)) {
          if (!hop.is_degraded()) continue;
          degraded[hop.device].first = hop;
          degraded[hop.device].second.push_back(device.name);
        }
      }
    }
    for (const auto& [address, entry] : degraded) {
      const auto& [hop, devices] = entry;
      findings.push_back(
          {.id = "link-degraded",
           .evidence = fmt::format(
               "{}{}: the link from {} to {} runs at {} ({}), though both ends allow {} ({})",
               place, join(devices, ", "), hop.device, hop.port, hop.link.text(),
               rate_text(hop.link.bytes_per_second()), hop.possible->text(),
               rate_text(hop.possible->bytes_per_second())),
           .remedy =
               hop.link.width < hop.possible->width
                   ? "Lanes are missing. Reseat the card and its riser or cable, and check in "
                     "the board's manual and firmware how many lanes the slot really has."
                   : "The link trained below its speed. Check the slot's PCIe generation and "
                     "power saving (ASPM) in firmware, and the riser's rating.",
           .also_concerns = over_links_of(run, devices)});
    }
  });
  return findings;
}

Findings link_errors(const RunView& run) {
  Findings findings;
  for_each_host(run, [&](const HostState& host, const std::string& place) {
    std::map<std::string, std::vector<std::string>> by_place;
    for (const auto& growth : host.errors) {
      by_place[growth.place].push_back(fmt::format("{} +{}", growth.counter, growth.count));
    }
    for (const auto& [where, counts] : by_place) {
      findings.push_back(
          {.id = "link-errors",
           .evidence = fmt::format("{}{}: error counters grew during the run: {}", place, where,
                                   join(counts, ", ")),
           .remedy =
               "Each error costs a retry, and a sound link has almost none. Reseat or replace "
               "the card, riser or cable; the kernel's log may say more."});
    }
  });
  return findings;
}

Findings memlock(const RunView& run) {
  Findings findings;
  for_each_host(run, [&](const HostState& host, const std::string& place) {
    if (!host.locked_bytes) return;
    const bool tiny = *host.locked_bytes < usual_locked_bytes;
    const auto limit =
        fmt::format("{}the locked-memory limit is {}", place, format_size(*host.locked_bytes));
    constexpr const char* remedy =
        "Raise it: `ulimit -l unlimited`, memlock in /etc/security/limits.conf, LimitMEMLOCK= for "
        "a service such as slurmd, or --ulimit memlock=-1 for a container.";
    if (!host.ports.empty() && *host.locked_bytes < ample_locked_bytes) {
      findings.push_back(
          {"memlock", tiny ? Severity::warning : Severity::note, "",
           fmt::format("{}, and all that verbs or MPI register with {} must fit in it", limit,
                       host.ports.front().name),
           remedy});
    } else if (!host.gpus.empty() && tiny) {
      findings.push_back({"memlock", Severity::note, "",
                          limit + ". It stops mlock and verbs, but not cudaMallocHost, whose pages "
                                  "the driver pins; the figures here are not affected",
                          remedy});
    }
  });
  return findings;
}

// A launcher binds each of several ranks to a few CPUs on purpose.
Findings partial_allocation(const RunView& run) {
  if (run.hosts.size() != 1) return {};
  const auto& host = run.hosts.front();
  std::vector<std::string> held;
  if (host.cpus < host.total_cpus) {
    held.push_back(fmt::format("{} of {} CPUs", host.cpus, host.total_cpus));
  }
  if (host.cpu_quota && *host.cpu_quota < static_cast<double>(host.cpus)) {
    held.push_back(fmt::format("a quota of {:.3g} of {} CPUs", *host.cpu_quota, host.total_cpus));
  }
  if (!host.closed_nodes.empty()) {
    held.push_back("no memory of node " + format_id_list(host.closed_nodes));
  }
  const bool hides_gpus = host.gpus.size() < host.gpus_on_bus;
  if (hides_gpus) held.push_back(fmt::format("{} of {} GPUs", host.gpus.size(), host.gpus_on_bus));
  if (held.empty()) return {};

  Finding finding{
      .id = "partial-allocation",
      .evidence = "this process has " + join(held, ", "),
      .remedy =
          "Figures for \"all\" are of that part, and other jobs may share its paths. For "
          "the machine's own, ask for all of it: srun --exclusive --cpu-bind=none --mem=0."};
  for (const auto& [name, figure] : run.figures) {
    const bool all_cpus = name.value("threads") == "all" || name.is("numa");
    if ((all_cpus && !host.holds_all_cpus_and_memory()) ||
        (hides_gpus && name.value("gpus") == "all")) {
      finding.also_concerns.push_back(figure.benchmark());
    }
  }
  if (finding.also_concerns.empty()) finding.severity = Severity::note;
  return {finding};
}

}  // namespace bytepath
