// Stands in for libnvidia-ml. The bus number selects a GPU: 1 has three of four NVLinks up and is
// throttled, 2 has no NVLink, 3 has fallen off the bus.
#include <cstdint>
#include <cstring>

namespace {
bool started = false;
std::uintptr_t bus_of(void* device) { return reinterpret_cast<std::uintptr_t>(device); }
}  // namespace

extern "C" {

int nvmlInit_v2() {
  started = true;
  return 0;
}

int nvmlShutdown() {
  started = false;
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
  if (!started) return 1;
  if (std::strncmp(address, "0000:0", 6) != 0) return 6;
  *device = reinterpret_cast<void*>(static_cast<std::uintptr_t>(address[6] - '0'));
  return 0;
}

int nvmlDeviceGetNvLinkState(void* device, unsigned link, int* active) {
  if (bus_of(device) != 1) return bus_of(device) == 2 ? 3 : 15;
  *active = link == 1 ? 0 : 1;
  return link < 4 ? 0 : 2;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* device, unsigned long long* reasons) {
  *reasons = bus_of(device) == 1 ? 0x45 : 0x1;
  return 0;
}
}
