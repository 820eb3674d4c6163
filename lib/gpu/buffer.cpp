#include "gpu/buffer.h"

#include <algorithm>
#include <atomic>

#include "core/error.h"
#include "gpu/stream.h"

namespace bytepath::gpu {
namespace {

// Empties the CPU's write-combining buffers, which a device does not see into.
void publish_host_writes() { std::atomic_thread_fence(std::memory_order_seq_cst); }

}  // namespace

Buffer::Buffer(Runtime& runtime, Memory memory, int device, std::size_t bytes)
    : runtime_(runtime), memory_(memory), device_(device), size_(bytes) {
  const Capabilities capabilities = runtime.capabilities();
  if (!capabilities.offers(memory)) {
    throw Unavailable("{} has no {} memory", capabilities.api, memory_name(memory));
  }
  data_ = static_cast<std::byte*>(runtime.allocate(memory, device, bytes));
}

std::byte* Buffer::address_on(int device) const {
  return is_host(memory_) ? static_cast<std::byte*>(runtime_.device_address(device, data_)) : data_;
}

void Buffer::write(std::size_t offset, std::span<const std::byte> bytes) {
  if (!is_host(memory_)) return copy_now(data_ + offset, bytes.data(), bytes.size());
  std::ranges::copy(bytes, data_ + offset);
  publish_host_writes();
}

void Buffer::read(std::size_t offset, std::span<std::byte> bytes) const {
  if (!is_host(memory_)) return copy_now(bytes.data(), data_ + offset, bytes.size());
  std::copy_n(data_ + offset, bytes.size(), bytes.data());
}

void Buffer::fill(std::byte value) {
  if (is_host(memory_)) {
    std::fill_n(data_, size_, value);
    publish_host_writes();
    return;
  }
  const StreamHandle stream{device_};
  runtime_.fill(stream, data_, value, size_);
  finish(runtime_, stream, static_cast<double>(size_));
}

void Buffer::copy_now(void* to, const void* from, std::size_t bytes) const {
  const StreamHandle stream{device_};
  runtime_.copy(stream, to, from, bytes);
  finish(runtime_, stream, static_cast<double>(bytes));
}

}  // namespace bytepath::gpu
