// Picks the fastest variant by short trials. Variants with the same kind of store race on short
// windows, the slower half leaving after each round. The winners of each kind then meet on long
// ones, because cached stores leave dirty lines behind that a short window would not pay for.
#pragma once

#include <functional>

#include "cpu/variant.h"

namespace bytepath {

enum class Window { brief, beyond_caches };

// Returns the seconds that a variant took for a window; windows of one kind are equal.
using Trial = std::function<double(const Variant&, Window)>;

Variant calibrate(Operation operation, const Trial& trial);

}  // namespace bytepath
