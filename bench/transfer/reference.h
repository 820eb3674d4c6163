#pragma once

#include <string>

#include "transfer/inventory.h"

namespace bytepath {

// What bytepath-transfer answers to "help", "presets" or "envvars".
std::string reference_text(const std::string& topic, const Cluster& cluster);

}  // namespace bytepath
