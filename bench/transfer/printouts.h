// What bytepath-transfer prints in place of measuring.
#pragma once

#include <string>
#include <vector>

#include "bench/transfer/transfer_case.h"

namespace bytepath {

// "help", "presets" or "envvars".
std::string reference_text(const std::string& topic, const Cluster& cluster);

// Each transfer on a line, between comments with the name and the memory needed.
std::string dry_run_text(const std::vector<const TransferCase*>& cases, const Cluster& cluster);

// A transfer file with each test once.
std::string file_text(const std::vector<const TransferCase*>& cases, const Cluster& cluster);

}  // namespace bytepath
