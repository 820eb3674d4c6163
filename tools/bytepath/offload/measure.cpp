#include "tools/bytepath/offload/measure.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "core/duration.h"
#include "core/error.h"
#include "core/size.h"
#include "core/text.h"
#include "tools/bytepath/child.h"
#include "tools/bytepath/survey/outcome.h"
#include "tools/bytepath/survey/plan.h"

namespace bytepath::offload {
namespace {

using survey::Row;
using survey::Step;

constexpr double deadline_seconds = 900;

bool is_needed(const Row& row) {
  const Identity& like = row.like;
  switch (like.path) {
    case Path::dram:
    case Path::cache:
    case Path::numa:
      return like.operation == "read";
    case Path::host_gpu:
      return like.direction == Direction::to_gpu && like.buffers == Buffers::pinned;
    case Path::gpu_memory:
      return like.by_kernel;
    default:
      return false;
  }
}

// Those of the survey, so that both give the same figures.
std::vector<Step> needed_steps(const survey::Request& request) {
  auto steps = survey::make_plan(survey::find_hardware(request.dram.discover()), request).steps;
  for (auto& step : steps) {
    std::erase_if(step.rows, [](const Row& row) { return !is_needed(row); });
    for (auto& row : step.rows) {
      if (row.like.path == Path::cache) row.sizes = {16 * KiB};  // only the fastest counts
    }
  }
  std::erase_if(steps, [](const Step& step) { return step.rows.empty(); });
  return steps;
}

// Holes would be read at the speed of memory.
bool is_on_the_drive(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_blocks * 512 >= status.st_size / 10 * 9;
}

// The cached read comes last, and puts back the pages that the cold one has dropped.
Step storage_step(const std::string& model_file) {
  Step step{"storage", "storage", {"--file", model_file, "--benchmark_filter=all"}};
  step.arguments.insert(step.arguments.end(),
                        {"--block-sizes=1MiB", "--depth=16", "--order=sequential"});
  for (const char* access : {"direct", "mmap", "cached"}) {
    const Identity like{.path = Path::storage, .operation = "read", .keys = {{"access", access}}};
    step.rows.push_back({.like = like, .at_any_size = true});
  }
  return step;
}

void measure(const Step& step, const survey::Request& request, Measured& measured) {
  std::vector<std::string> command{own_path().replace_filename(step.program())};
  if (!std::filesystem::exists(command.front())) {
    return measured.notes.push_back(step.program() + " was not built");
  }
  command.insert(command.end(), step.arguments.begin(), step.arguments.end());
  command.emplace_back("--list-identities");
  auto ending = run_child(command, deadline_seconds);
  const auto task = survey::task_of(step, survey::identities_in(ending.output), request);
  if (ending.status == 0 && task.names.empty()) return;

  const auto results = file_in_memory();
  if (ending.status == 0) {
    command.back() = "--benchmark_format=json";
    for (const auto& name : task.names) command.push_back("--only=" + name);
    command.insert(command.begin(), {"/bin/sh", "-c", R"(exec "$@" >"$0")", results});
    std::fprintf(stderr, "measuring: %s, which will take %s\n", step.name.c_str(),
                 rough_duration_text(task.seconds).c_str());
    ending = run_child(command, deadline_seconds);
    if (ending.status == 0) return measured.result_files.push_back(results);
  }
  const auto complaint = survey::complaint_of(ending, step.program());
  // A server that has the model mapped keeps it from going cold, and that is no fault.
  if (step.part == "storage" && ending.fate.empty() && std::filesystem::file_size(results) > 0) {
    measured.result_files.push_back(results);
    return measured.notes.push_back("A read of the model's file failed: " + complaint);
  }
  if (ending.status == static_cast<int>(Status::failed) || !ending.fate.empty()) {
    throw Failure("{} failed: {}; `bytepath survey` tells more", step.program(), complaint);
  }
  measured.notes.push_back(fmt::format("{} measured nothing: {}", step.program(), complaint));
}

}  // namespace

std::string file_in_memory() {
  const int file = memfd_create("offload", 0);
  if (file < 0) throw Failure("cannot make a file in memory: {}", system_message(errno));
  return fmt::format("/proc/self/fd/{}", file);
}

Measured measure_paths(const std::string& model_file) {
  const survey::Request request{.parts = {"memory", "gpu"}};
  Measured measured;
  for (const auto& step : needed_steps(request)) measure(step, request, measured);
  if (is_on_the_drive(model_file)) measure(storage_step(model_file), request, measured);
  if (measured.result_files.empty()) {
    throw Unavailable("nothing could be measured; name a survey. {}", join(measured.notes, "; "));
  }
  return measured;
}

}  // namespace bytepath::offload
