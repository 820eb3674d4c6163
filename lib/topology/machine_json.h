#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "topology/machine.h"

namespace bytepath {

using Json = nlohmann::ordered_json;

// These let a Json be made from the value. What is unknown or unlimited becomes null.
void to_json(Json& json, const Ceiling& ceiling);
void to_json(Json& json, const PcieLink& link);
void to_json(Json& json, const PcieHop& hop);
void to_json(Json& json, const Machine& machine);

// Indented, with a last newline. Bytes that are no UTF-8 are replaced.
std::string json_text(const Json& json);

}  // namespace bytepath
