// The double's memory. Device memory, and a kernel's view of pinned memory, have addresses that the
// host cannot touch, so code that mixes the two up crashes here as it would on some real machine.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "gpu/runtime.h"

namespace bytepath::gpu {

struct Allocation {
  Memory memory = Memory::pinned;
  int device = 0;
  std::size_t bytes = 0;
  std::byte* storage = nullptr;
  std::byte* address = nullptr;         // for copies
  std::byte* kernel_address = nullptr;  // for kernels
  bool registered = false;
  std::optional<int> home;  // the device that holds the bytes now; none is the host
};

// What an address stands for.
struct Place {
  std::byte* storage = nullptr;
  Allocation* allocation = nullptr;  // none is pageable memory

  std::optional<int> home() const {
    return allocation != nullptr ? allocation->home : std::nullopt;
  }
};

class AddressSpace {
 public:
  explicit AddressSpace(bool host_access) : host_access_(host_access) {}

  void* allocate(Memory memory, int device, std::size_t bytes);
  void register_host(void* address, std::size_t bytes);
  void remove(const Allocation& allocation);

  Allocation* starting_at(const void* address) const;
  Place for_copy(const void* address, std::size_t bytes) const;
  Place for_kernel(const void* address, std::size_t bytes) const;

  std::size_t used_on(int device) const;
  bool empty() const { return by_address_.empty(); }

 private:
  void add(const Allocation& allocation);
  Place find(const void* address, std::size_t bytes, std::byte* Allocation::* view) const;

  bool host_access_;
  std::map<const std::byte*, std::shared_ptr<Allocation>> by_address_;  // under both addresses
};

}  // namespace bytepath::gpu
