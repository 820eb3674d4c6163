#include "gpu/double/address_space.h"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "gpu/double/violation.h"

namespace bytepath::gpu {
namespace {

std::byte* map_pages(std::size_t bytes, int protection) {
  void* address = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(address);
}

}  // namespace

void* AddressSpace::allocate(Memory memory, int device, std::size_t bytes) {
  demand(bytes > 0, "an allocation of no bytes");
  std::byte* storage = map_pages(bytes, PROT_READ | PROT_WRITE);
  std::fill_n(storage, bytes, std::byte{0xa5});  // new memory is not zero
  Allocation made{memory, device, bytes, storage, storage, storage};
  if (is_host(memory)) {
    int policy = MPOL_DEFAULT;
    syscall(SYS_get_mempolicy, &policy, nullptr, 0, nullptr, 0);
    demand(policy != MPOL_BIND || bytes >= 2 << 20,
           "a small pinned buffer comes from a pool, whatever the thread's policy");
    // Pinned pages stay where they are; a policy of their own keeps NUMA balancing off these.
    syscall(SYS_mbind, storage, bytes, MPOL_LOCAL, nullptr, 0, 0);
    made.kernel_address = map_pages(bytes, PROT_NONE);
  } else if (memory != Memory::managed) {
    made.home = device;
    if (!host_access_) made.address = made.kernel_address = map_pages(bytes, PROT_NONE);
  }
  add(made);
  return made.address;
}

void AddressSpace::register_host(void* address, std::size_t bytes) {
  auto* start = static_cast<std::byte*>(address);
  demand(bytes > 0 && for_copy(start, 1).allocation == nullptr &&
             for_copy(start + bytes - 1, 1).allocation == nullptr,
         "memory is registered twice");
  add({Memory::pinned, 0, bytes, start, start, map_pages(bytes, PROT_NONE), true});
}

void AddressSpace::add(const Allocation& allocation) {
  const auto shared = std::make_shared<Allocation>(allocation);
  by_address_[allocation.address] = by_address_[allocation.kernel_address] = shared;
}

void AddressSpace::remove(const Allocation& allocation) {
  const Allocation gone = allocation;
  by_address_.erase(gone.address);
  by_address_.erase(gone.kernel_address);
  if (gone.kernel_address != gone.storage) munmap(gone.kernel_address, gone.bytes);
  if (!gone.registered) munmap(gone.storage, gone.bytes);
}

Allocation* AddressSpace::starting_at(const void* address) const {
  const auto found = by_address_.find(static_cast<const std::byte*>(address));
  return found == by_address_.end() ? nullptr : found->second.get();
}

Place AddressSpace::find(const void* address, std::size_t bytes,
                         std::byte* Allocation::* view) const {
  const auto* wanted = static_cast<const std::byte*>(address);
  demand(wanted != nullptr, "a null address");
  auto after = by_address_.upper_bound(wanted);
  if (after != by_address_.begin()) {
    const auto& [start, allocation] = *--after;
    const auto offset = static_cast<std::size_t>(wanted - start);
    if (offset < allocation->bytes) {
      demand(start == (*allocation).*view, "a host address and a device address are mixed up");
      demand(bytes <= allocation->bytes - offset, "work runs past the end of an allocation");
      return {allocation->storage + offset, allocation.get()};
    }
  }
  return {const_cast<std::byte*>(wanted), nullptr};
}

Place AddressSpace::for_copy(const void* address, std::size_t bytes) const {
  return find(address, bytes, &Allocation::address);
}

Place AddressSpace::for_kernel(const void* address, std::size_t bytes) const {
  const Place place = find(address, bytes, &Allocation::kernel_address);
  demand(place.allocation != nullptr, "a kernel touches pageable memory");
  return place;
}

std::size_t AddressSpace::used_on(int device) const {
  std::size_t used = 0;
  for (const auto& [start, allocation] : by_address_) {
    if (!is_host(allocation->memory) && allocation->device == device) used += allocation->bytes;
  }
  return used;
}

}  // namespace bytepath::gpu
