#include "findings/finding.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string_view>

namespace bytepath {

void to_json(Json& json, const Finding& finding) {
  json = {{"id", finding.id},
          {"severity", name_of(finding.severity)},
          {"benchmark", finding.benchmark},
          {"evidence", finding.evidence},
          {"remedy", finding.remedy}};
}

void sort_findings(std::vector<Finding>& findings) {
  constexpr std::array<std::string_view, 15> order{
      "impossible",  "link-degraded",     "link-errors",        "memlock",       "below-ceiling",
      "outlier",     "channel-imbalance", "partial-allocation", "fits-in-cache", "shared-link",
      "remote-numa", "pageable-gap",      "allocation-cost",    "cold-start",    "bimodal"};
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    return std::pair(-static_cast<int>(finding.severity),
                     std::ranges::find(order, finding.id) - order.begin());
  });
}

}  // namespace bytepath
