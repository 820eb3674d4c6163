// NVIDIA's management library, loaded at run time: it comes with the driver, not the toolkit.
#pragma once

#include <string>

#include "gpu/device.h"

namespace bytepath::gpu {

class Nvml {
 public:
  explicit Nvml(const char* library = "libnvidia-ml.so.1");
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  // Empty where the library is absent or does not know the device.
  Telemetry read(const std::string& pci_address) const;

 private:
  template <class... Args>
  int call(const char* function, Args... args) const;
  std::optional<int> count_nvlinks(void* device) const;

  void* library_;
  bool started_ = false;
};

}  // namespace bytepath::gpu
