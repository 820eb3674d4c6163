#include "tools/bytepath/survey/plan.h"

#include <regex.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/size.h"
#include "core/text.h"
#include "memory/capacity.h"
#include "topology/cpu_choice.h"

namespace bytepath::survey {
namespace {

constexpr const char* any_size = "[^/]+";
constexpr double gpu_start_seconds = 5;  // the driver makes a context on every GPU

// Beyond this many nodes, only the first one's CPUs visit the others' memory. Memory without CPUs
// (HBM, CXL) is also visited by the nearest.
constexpr std::size_t most_nodes_in_matrix = 4;

struct NodePairs {
  std::vector<std::string> own;  // CPUs with the memory of their node
  std::vector<std::string> other;
};

// To a node without CPUs; none where firmware gives no distances.
std::optional<int> nearest_cpus(const Machine& machine, const Node& node) {
  if (!node.cpus.empty() || node.distances.size() != machine.nodes.size()) return std::nullopt;
  std::map<int, int> by_distance;
  for (std::size_t i = 0; i < machine.nodes.size(); ++i) {
    const int id = machine.nodes[i].id;
    if (!machine.cpu_ids(id).empty()) by_distance.emplace(node.distances[i], id);
  }
  return by_distance.empty() ? std::nullopt : std::optional(by_distance.begin()->second);
}

NodePairs node_pairs(const Machine& machine) {
  const auto memories = machine.nodes_with_memory();
  NodePairs pairs;
  for (const int cpu : machine.nodes_with_cpus()) {
    const bool visits = pairs.other.empty() || memories.size() <= most_nodes_in_matrix;
    for (const int memory : memories) {
      const auto pair = fmt::format("cpu_node:{}/memory_node:{}", cpu, memory);
      if (cpu == memory) {
        pairs.own.push_back(pair);
      } else if (visits || cpu == nearest_cpus(machine, machine.node(memory))) {
        pairs.other.push_back(pair);
      }
    }
  }
  return pairs;
}

void plan_nodes(Plan& plan, Step& step, const Machine& machine, double by_one, double by_all) {
  const auto [own, other] = node_pairs(machine);
  if (!own.empty()) {
    step.paths.push_back({"memory: latency", "numa/latency/" + own.front(), "auto", by_one});
  } else if (!other.empty()) {
    step.paths.push_back(
        {"memory: latency, other node", "numa/latency/" + other.front(), "auto", by_one});
  }
  const auto add_reads = [&](const char* title, const std::vector<std::string>& pairs) {
    if (pairs.empty()) return;
    step.paths.push_back({title, "numa/read/(" + join(pairs, "|") + ")", "auto", by_all});
  };
  if (machine.nodes_with_memory().size() > 1) {
    add_reads("NUMA: read, own node", own);
    add_reads("NUMA: read, other node", other);
  } else {
    plan.skipped.push_back({"numa", "this process may use the memory of one NUMA node only", true});
  }
}

void plan_memory(Plan& plan, const Machine& machine) {
  const double gibibytes = static_cast<double>(auto_size(machine, 1)) / GiB;
  const double by_all = 0.7 + 0.2 * gibibytes;
  const double by_one = 0.7 + 1.2 * gibibytes;
  Step step{"memory", "memory"};
  step.paths = {
      {"memory: triad, all threads", "stream/triad/kernel:tuned/threads:all", "auto", 2 * by_all},
      {"memory: read, all threads", "memory/read/threads:all", "auto", by_all},
      {"memory: write, all threads", "memory/write/threads:all", "auto", by_all},
      {"memory: read, one thread", "memory/read/threads:1", "auto", by_one},
      {"memory: memcpy, one thread", "mbw/memcpy", "auto", by_one},
      {"caches: read, one thread", "cache/read", "[0-9]+KiB|[0-9]{1,2}MiB|(128|256)MiB", 0.3}};
  if (machine.hides_nodes) {
    plan.skipped.push_back({"numa", hidden_nodes_message});
  } else {
    plan_nodes(plan, step, machine, by_one, by_all);
  }
  plan.steps.push_back(std::move(step));
}

// What no named scenario has: both directions between two nodes at once.
void plan_transfer(Plan& plan, const Machine& machine, const Request& request) {
  if (machine.hides_nodes) return plan.skipped.push_back({"transfer", hidden_nodes_message});
  auto nodes = machine.nodes_with_memory();
  std::erase_if(nodes, [&](int node) { return machine.cpu_ids(node).empty(); });
  if (nodes.size() > 1) {
    const auto threads =
        std::min(thread_limit(machine, nodes.front()), thread_limit(machine, nodes.back()));
    const auto line = fmt::format("2 {0} (C{1}->C{1}->C{2}) (C{2}->C{2}->C{1})", threads,
                                  nodes.front(), nodes.back());
    const auto size = std::min(auto_size(machine, 4, {.node = nodes.front()}),
                               auto_size(machine, 4, {.node = nodes.back()}));
    plan.steps.push_back({"transfer",
                          "transfer",
                          {"--transfer", line, "--sizes", size_name(size)},
                          {{"NUMA: copy, both ways", "transfer/C[0-9][^/]*", any_size, 3}}});
  } else if (!request.full) {
    plan.skipped.push_back({"transfer", "copies between NUMA nodes need two with CPUs", true});
  }
  if (request.full) plan.steps.push_back({"transfer-p2p", "transfer", {"p2p"}});
}

void plan_gpu(Plan& plan, const Machine& machine, const Request& request) {
  const auto on = [](const char* family, const char* gpu) {
    return fmt::format("{}/engine:dma/gpu:{}", family, gpu);
  };
  constexpr const char* each = "[0-9]+";
  Step step{"gpu", "gpu", {}, {}, gpu_start_seconds};
  step.paths = {
      {"host to GPU: pinned", on("h2d/pinned", each), "256MiB", 0.8},
      {"GPU to host: pinned", on("d2h/pinned", each), "256MiB", 0.8},
      {"host and GPU: both ways", on("duplex/pinned", "0"), "256MiB", 1.5},
      {"host to GPU: pageable", on("h2d/pageable", "0"), "256MiB", 1},
      {"GPU to host: pageable", on("d2h/pageable", "0"), "256MiB", 1},
      {"", on("d2h/allocating", "0"), "256MiB", 1.5},
      {"", on("h2d/(pinned|pageable)", "0"), "4KiB|64KiB|1MiB|16MiB", 0.3},
      {"host to all GPUs at once", "multi_gpu/host_to_all/engine:dma/gpus:all", "256MiB", 5},
      {"all GPUs to host at once", "multi_gpu/all_to_host/engine:dma/gpus:all", "256MiB", 5},
      {"GPU memory: copy", on("d2d", "0"), "auto", 1.5},
      {"GPU memory: triad", "gpu_stream/triad/gpu:[0-9]+", "auto", 2}};
  const std::vector<Path> between{
      {"GPU to GPU", "peer/push/engine:dma/[^/]+/[^/]+", "64MiB", 0.35},
      {"GPU to GPU, through the host", "peer/through_host/engine:dma/[^/]+/[^/]+", "64MiB", 0.35},
      {"all GPUs in a ring", "multi_gpu/ring/engine:dma/gpus:all", "64MiB", 2}};
  if (request.full) step.paths.insert(step.paths.end(), between.begin(), between.end());
  plan.steps.push_back(step);
  if (!request.full) {
    plan.steps.push_back({"gpu-peer", "gpu", {"--sizes", "64MiB"}, between, gpu_start_seconds});
  }
  if (machine.nodes_with_memory().size() > 1 && !machine.hides_nodes) {
    plan.steps.push_back({"gpu-numa",
                          "gpu",
                          {"--host-node", "all", "--sizes", "64MiB"},
                          {{"host to GPU: from each node",
                            on("h2d/pinned", request.full ? each : "0"), "64MiB", 0.35}},
                          gpu_start_seconds});
  }
}

// On one host, each port sends to itself. That crosses its PCIe link, but no cable.
void plan_rdma(Plan& plan, const Hardware& hardware, const Request& request) {
  if (hardware.hides_ports) {
    return plan.skipped.push_back({"rdma", "/sys/class/infiniband cannot be read"});
  }
  const bool any_active = hardware.active_ports() > 0;
  if (hardware.ports.empty()) plan.skipped.push_back({"rdma", "there is no RDMA device", true});
  for (const auto& port : hardware.ports) {
    if (port.is_spare) continue;
    const auto name = fmt::format("rdma-{}-{}", port.device, port.number);
    if (port.state.empty()) {
      plan.skipped.push_back({name, "its state in /sys/class/infiniband cannot be read"});
      continue;
    }
    if (!port.active()) {
      plan.skipped.push_back({name, "the port is not active", any_active});
      continue;
    }
    Step step{name, "rdma", {"--nic", port.device, "--port", port.number}};
    step.paths = {{"RDMA loopback: write", "rdma/write/buffer:warm", "1MiB", 0.25},
                  {"RDMA loopback: read", "rdma/read/buffer:warm", "1MiB", 0.25},
                  {"RDMA loopback: write, new buffers", "rdma/write/buffer:fresh", "1MiB", 0.6}};
    if (request.full) {
      step.paths.push_back({"", "rdma/(write|read|duplex|latency|register).*", any_size});
    }
    plan.steps.push_back(std::move(step));
  }
  if (any_active && hardware.has_gpu) {
    plan.steps.push_back({"rdma-rails",
                          "rdma",
                          {},
                          {{"GPU through its NIC", "rdma/rails/gpu:[0-9]+", "4MiB", 0.3},
                           {"all GPUs through their NICs", "rdma/rails/gpu:all", "4MiB", 1}},
                          gpu_start_seconds});
  }
}

void plan_mpi(Plan& plan, const Hardware& hardware) {
  if (hardware.inside_launcher) {
    plan.skipped.push_back(
        {"mpi", "srun or mpirun started this survey; start bytepath-mpi that way by itself", true});
    return;
  }
  if (hardware.machine.cpus.size() < 2) {
    plan.skipped.push_back({"mpi", "two ranks need two CPUs, and this process has one", true});
    return;
  }
  plan.steps.push_back({"mpi",
                        "mpi",
                        {},
                        {{"MPI on this host", "mpi/bw/buffer:warm", "4MiB"},
                         {"", "mpi/bw/buffer:rotating", "4MiB", 1},
                         {"MPI on this host: new buffers", "mpi/bw/buffer:fresh", "4MiB", 1},
                         {"MPI on this host: latency", "mpi/latency/buffer:warm", "1B"}},
                        1.5});
}

void add_shared_arguments(Step& step, const Request& request) {
  auto& arguments = step.arguments;
  std::vector<std::string> patterns;
  for (auto& path : step.paths) {
    if (request.size) path.size = any_size;
    patterns.push_back(path.pattern());
  }
  // A further step of a program keeps to its own benchmarks, so that no name occurs twice.
  const bool everything = patterns.empty() || (request.full && step.name == step.part);
  arguments.push_back("--benchmark_filter=" + (everything ? "all" : join(patterns, "|")));
  if (request.size) arguments.insert(arguments.end(), {"--sizes", size_name(*request.size)});
  arguments.push_back(fmt::format("--benchmark_min_time={}", request.min_seconds));
  if (request.dram) arguments.insert(arguments.end(), {"--dram", *request.dram});
}

}  // namespace

Plan make_plan(const Hardware& hardware, const Request& request) {
  Plan plan;
  if (request.parts.contains("memory")) plan_memory(plan, hardware.machine);
  if (request.parts.contains("transfer")) plan_transfer(plan, hardware.machine, request);
  if (request.parts.contains("gpu")) plan_gpu(plan, hardware.machine, request);
  if (request.parts.contains("rdma")) plan_rdma(plan, hardware, request);
  if (request.parts.contains("mpi")) plan_mpi(plan, hardware);
  for (auto& step : plan.steps) add_shared_arguments(step, request);
  return plan;
}

std::vector<std::string> matching(const std::string& pattern, std::vector<std::string> names) {
  regex_t expression;
  if (regcomp(&expression, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw Failure("the plan's pattern '{}' is no regular expression", pattern);
  }
  std::erase_if(names,
                [&](auto& name) { return regexec(&expression, name.c_str(), 0, nullptr, 0); });
  regfree(&expression);
  return names;
}

double planned_seconds(const Step& step, const std::vector<std::string>& names,
                       const Request& request) {
  constexpr double unplanned_seconds = 1.5;
  std::map<std::string, double> each;
  for (const auto& path : step.paths) {
    for (const auto& name : matching(path.pattern(), names)) each.emplace(name, path.seconds);
  }
  double total = step.start_seconds;
  for (const auto& name : names) total += each.emplace(name, unplanned_seconds).first->second;
  return total +
         static_cast<double>(names.size()) * std::max(request.min_seconds - usual_min_seconds, 0.0);
}

}  // namespace bytepath::survey
