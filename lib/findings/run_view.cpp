#include "findings/run_view.h"

#include "findings/evidence.h"

namespace bytepath {

bool Figure::is_telling() const { return last->description.size_bytes >= least_telling_bytes; }

RunView::RunView(const std::vector<Result>& results, std::vector<HostState> states)
    : hosts(std::move(states)) {
  std::map<Name, std::vector<double>> pooled;
  for (const Result& result : results) {
    if (result.description.metric != Metric::bandwidth) continue;
    const Name name(result.name);
    figures[name].last = &result;
    auto& samples = pooled[name];
    samples.insert(samples.end(), result.samples.begin(), result.samples.end());
  }
  for (auto& [name, figure] : figures) {
    figure.rate = figure.last->rate_of(quantile(pooled.at(name), 0.5));
    figure.best_rate = figure.last->rate_of(quantile(pooled.at(name), 0));
  }
}

const Figure* RunView::find(const Name& name) const {
  const auto found = figures.find(name);
  return found == figures.end() ? nullptr : &found->second;
}

}  // namespace bytepath
