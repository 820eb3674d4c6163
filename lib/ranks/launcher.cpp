#include "ranks/launcher.h"

#include <cstdlib>

#include "core/numbers.h"

namespace bytepath {

std::optional<int> launched_ranks() {
  // Slurm comes last: under mpirun inside a job, its variable counts the launcher's daemons.
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return to_number<int>(value).value_or(0);
  }
  for (const char* name : {"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID", "ALPS_APP_PE"}) {
    if (std::getenv(name) != nullptr) return 0;
  }
  return std::nullopt;
}

}  // namespace bytepath
