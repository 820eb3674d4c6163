#include "bench/gpu/peer_matrix.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/text.h"

namespace bytepath {
namespace {

using Cells = std::map<std::pair<int, int>, std::vector<double>>;  // GB/s, by source and target

std::string matrix(const std::string& title, const Cells& cells) {
  std::set<int> gpus;
  for (const auto& [pair, rates] : cells) gpus.insert({pair.first, pair.second});
  std::string text = fmt::format("\n{}, GB/s from row to column\n{:7}", title, "");
  for (const int to : gpus) text += fmt::format(" {:>8}", fmt::format("GPU {}", to));
  for (const int from : gpus) {
    text += fmt::format("\nGPU {:<3}", from);
    for (const int to : gpus) {
      const auto cell = cells.find({from, to});
      text += cell == cells.end() ? fmt::format(" {:>8}", "-")
                                  : fmt::format(" {:8.2f}", mean(cell->second));
    }
  }
  return text + "\n";
}

}  // namespace

std::string peer_matrices(const std::vector<Result>& results) {
  std::map<std::string, Cells> matrices;
  for (const Result& result : results) {
    if (!result.name.starts_with("peer/")) continue;
    const auto keys = split(result.name, '/');  // peer, way, engine, from, to, size
    Cells& cells = matrices[fmt::format("peer/{}/{}/{}", keys[1], keys[2], keys[5])];
    for (const Part& part : result.description.parts) {
      if (part.kind != "transfer") continue;
      const auto gpu = [&](const char* end) {
        return static_cast<int>(std::get<double>(part.facts.at(end)));
      };
      cells[{gpu("source_gpu"), gpu("destination_gpu")}].push_back(part.pass_bytes /
                                                                   part.pass_seconds / 1e9);
    }
  }
  std::string text;
  for (const auto& [title, cells] : matrices) text += matrix(title, cells);
  return text;
}

}  // namespace bytepath
