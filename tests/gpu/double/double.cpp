// Devices, memory, streams and events. work.cpp has what moves bytes.
#include "gpu/double/double.h"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "gpu/double/violation.h"

namespace bytepath::gpu {
namespace {

void read_policy_as_hip_does(PlacedBy placed_by) {
  int policy = MPOL_DEFAULT;
  const bool readable = syscall(SYS_get_mempolicy, &policy, nullptr, 0, nullptr, 0) == 0;
  if (placed_by == PlacedBy::thread_policy && !readable) throw BadInput("out of memory");
}

}  // namespace

Double::Double(std::string_view settings)
    : settings_(parse_settings(settings)),
      pci_(settings_),
      memory_(settings_.host_access),
      states_(settings_.gpus.size()) {
  for (const GpuSettings& set : settings_.gpus) {
    const int index = static_cast<int>(devices_.size());
    devices_.push_back(
        {.index = index,
         .name = "Test double",
         .architecture = "none",
         .uuid = fmt::format("GPU-00000000-0000-0000-0000-{:012}", index),
         .pci_address = pci_.address_of(index),
         .memory_bytes = static_cast<std::size_t>(set.capacity),
         .cache_bytes = static_cast<std::size_t>(set.cache),
         .compute_units = 2,
         .memory_peak = set.memory_peak * 1e9,
         .host_link = set.host_link == "pcie" ? Interconnect::pcie : Interconnect::other,
         .is_integrated = set.host_link == "integrated",
         .can_prefetch = true,
         .memory_node = set.memory_node < 0 ? Home() : static_cast<int>(set.memory_node)});
    if (!set.uuid.empty()) devices_.back().uuid = set.uuid;
    devices_.back().has_watchdog = set.watchdog > 0;
    devices_.back().pci_address.back() = static_cast<char>('0' + static_cast<int>(set.partition));
    timeline_.queues[&states_[index]];  // the default stream
  }
}

Double::~Double() {
  demand_or_die(abandoned_ || (memory_.empty() && events_.empty() &&
                               timeline_.queues.size() == devices_.size()),
                "a leak of memory, an event or a stream");
}

Double::Lock Double::enter(int device) {
  Lock lock(mutex_);
  demand(device >= 0 && device < std::ssize(devices_), "no such device");
  if (abandoned_) throw Failure("GPU {} is not used, because a GPU stopped answering", device);
  if (states_[device].lost) throw Failure("GPU {}: the device has fallen off the bus", device);
  return lock;
}

bool Double::has_fault(int device, std::string_view fault, double count) const {
  return settings_.gpus[device].fault == fault && count > settings_.gpus[device].fault_after;
}

Capabilities Double::capabilities() const {
  using enum Memory;
  if (settings_.vendor != "amd") {
    return {"CUDA", {device, managed, pinned, write_combined}, settings_.batched_copy};
  }
  return {"HIP",
          {device, device_fine_grained, device_uncached, managed, pinned, pinned_coherent,
           pinned_non_coherent, pinned_uncached},
          settings_.batched_copy,
          largest_amd_pull};
}

const std::vector<Device>& Double::devices() {
  if (has_fault(0, "no_driver", 1)) throw Unavailable("no GPU driver");
  if (has_fault(0, "no_device", 1)) throw Unavailable("no GPU: the driver finds none");
  return devices_;
}

std::size_t Double::free_bytes(int device) {
  const Lock lock = enter(device);
  const auto taken = static_cast<std::size_t>(settings_.gpus[device].taken);
  return devices_[device].memory_bytes - taken - memory_.used_on(device);
}

bool Double::can_access_peer(int device, int peer) {
  return device != peer && settings_.gpus.at(device).peer > 0 && settings_.gpus.at(peer).peer > 0;
}

bool Double::enable_peer_access(int device, int peer) {
  const Lock lock = enter(device);
  demand(can_access_peer(device, peer), "peer access is enabled where there is none");
  auto& peers = states_[device].peers;
  if (settings_.gpus[device].peer_link == "pcie" && peers.size() == 8 && !peers.contains(peer)) {
    throw Unavailable("GPU {} has too many peers", device);
  }
  return peers.insert(peer).second;
}

void Double::disable_peer_access(int device, int peer) noexcept {
  const Lock lock(mutex_);
  if (abandoned_) return;
  demand_or_die(!timeline_.any_pending([](const Operation&) { return true; }),
                "peer access is disabled while work is queued");
  demand_or_die(states_[device].peers.erase(peer) == 1, "peer access was not enabled");
}

Interconnect Double::peer_link(int device, int peer) {
  const bool linked = settings_.gpus.at(device).is_linked() && settings_.gpus.at(peer).is_linked();
  return linked ? Interconnect::other : Interconnect::pcie;
}

void* Double::allocate(Memory memory, int device, std::size_t bytes, PlacedBy placed_by) {
  const Lock lock = enter(device);
  demand(capabilities().offers(memory), "the vendor has no such memory");
  demand(!timeline_.gate_is_closed(), "an allocation behind a closed gate");
  if (memory == Memory::managed && settings_.gpus[device].managed == "absent") {
    throw Unavailable("GPU {}: managed memory is not supported", device);
  }
  if (is_host(memory) && settings_.vendor == "amd") read_policy_as_hip_does(placed_by);
  if (is_host(memory) && has_fault(device, "pin", 1)) throw BadInput("out of memory");
  if (!is_host(memory) && (has_fault(device, "allocation", ++states_[device].allocations) ||
                           memory_.used_on(device) + bytes > devices_[device].memory_bytes)) {
    throw BadInput("GPU {}: allocation of {} bytes failed: out of memory", device, bytes);
  }
  return memory_.allocate(memory, device, bytes);
}

bool Double::is_in_use(const Allocation* allocation) const {
  return timeline_.any_pending([&](const Operation& operation) {
    return std::ranges::count(operation.reads, allocation) > 0 ||
           std::ranges::count(operation.writes, allocation) > 0;
  });
}

void Double::release(Memory memory, int /*device*/, void* address) noexcept {
  const Lock lock(mutex_);
  if (abandoned_) return;
  const Allocation* found = memory_.starting_at(address);
  demand_or_die(found != nullptr && found->memory == memory && !found->registered, "a bad free");
  demand_or_die(!timeline_.gate_is_closed(), "a free behind a closed gate");
  demand_or_die(!is_in_use(found), "memory is freed while work on it is queued");
  memory_.remove(*found);
}

void Double::register_host(int device, void* address, std::size_t bytes) {
  const Lock lock = enter(device);
  demand(!timeline_.gate_is_closed(), "a registration behind a closed gate");
  if (has_fault(device, "pin", 1)) throw Failure("invalid argument");
  memory_.register_host(address, bytes);
}

void Double::unregister_host(int /*device*/, void* address) noexcept {
  const Lock lock(mutex_);
  if (abandoned_) return;
  const Allocation* found = memory_.starting_at(address);
  demand_or_die(found != nullptr && found->registered, "the memory is not registered");
  demand_or_die(!is_in_use(found), "memory is unregistered while work on it is queued");
  memory_.remove(*found);
}

void* Double::device_address(int device, void* host_address) {
  const Lock lock = enter(device);
  const Place place = memory_.for_copy(host_address, 1);
  demand(place.allocation != nullptr && is_host(place.allocation->memory),
         "only pinned memory has a device address");
  return place.allocation->kernel_address + (place.storage - place.allocation->storage);
}

// No real NIC accepts the descriptor. The name of its file tells the verbs spy the mapping.
DmaBuf Double::export_dma_buf(int device, void* address, std::size_t bytes, DmaBufMapping mapping) {
  const Lock lock = enter(device);
  demand(memory_.for_copy(address, bytes).home() == device, "an export of other memory");
  demand((reinterpret_cast<std::uintptr_t>(address) | bytes) % getpagesize() == 0,
         "an export of part of a page");
  const bool by_pcie = mapping == DmaBufMapping::pcie;
  if (!settings_.dma_buf || (by_pcie && !settings_.pcie_mapping))
    throw Unavailable("GPU {} exports no dma-buf", device);
  // From now on the memory is that file, so whoever maps the file reaches it.
  const int file = memfd_create(by_pcie ? "dma-buf-pcie" : "dma-buf", MFD_CLOEXEC);
  std::byte* storage = memory_.for_copy(address, bytes).storage;
  demand(
      write(file, storage, bytes) == static_cast<ssize_t>(bytes) &&
          mmap(storage, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == storage,
      "no room for an export");
  return {file, 0};
}

Queue& Double::queue_of(StreamHandle stream) {
  const auto found =
      timeline_.queues.find(stream.native != nullptr ? stream.native : &states_[stream.device]);
  demand(found != timeline_.queues.end(), "no such stream");
  return found->second;
}

Moment& Double::moment_of(EventHandle event) {
  demand(events_.contains(event.native), "no such event");
  return events_[event.native];
}

StreamHandle Double::create_stream(int device) {
  const Lock lock = enter(device);
  const StreamHandle stream{device, reinterpret_cast<void*>(++handles_)};
  timeline_.queues[stream.native];
  stream_devices_[stream.native] = device;
  return stream;
}

void Double::destroy(StreamHandle stream) noexcept {
  const Lock lock(mutex_);
  if (abandoned_) return;
  demand_or_die(timeline_.queues.contains(stream.native), "no such stream");
  Queue& queue = timeline_.queues[stream.native];
  demand_or_die(states_[stream.device].lost || queue.empty(),
                "a stream is destroyed while it has work");
  for (const Operation& dropped : queue) {
    if (dropped.records) *dropped.records = timeline_.now();  // lets other devices go on
  }
  timeline_.queues.erase(stream.native);
}

EventHandle Double::create_event(int device) {
  const Lock lock = enter(device);
  const EventHandle event{device, reinterpret_cast<void*>(++handles_)};
  events_[event.native];
  return event;
}

void Double::destroy(EventHandle event) noexcept {
  const Lock lock(mutex_);
  demand_or_die(events_.erase(event.native) == 1, "no such event");
}

void Double::record(StreamHandle stream, EventHandle event) {
  const Lock lock = enter(stream.device);
  demand(stream.device == event.device, "an event of another device is recorded");
  moment_of(event) = std::make_shared<std::optional<double>>();
  queue_of(stream).push_back({.records = moment_of(event)});
}

void Double::wait_for(StreamHandle stream, EventHandle event) {
  const Lock lock = enter(stream.device);
  demand(moment_of(event) != nullptr, "a wait for an event that was never recorded does nothing");
  queue_of(stream).push_back({.awaits = moment_of(event)});
  if (const double hop = settings_.gpus[stream.device].hop;
      hop > 0 && stream.device != event.device) {
    queue_of(stream).push_back({.effect = [] {}, .fixed_seconds = hop * 1e-6});
  }
}

bool Double::done(StreamHandle stream) {
  const Lock lock = enter(stream.device);
  const Queue& queue = queue_of(stream);
  return timeline_.run_until([&] { return queue.empty(); });
}

bool Double::done(EventHandle event) {
  const Lock lock = enter(event.device);
  const Moment moment = moment_of(event);
  return timeline_.run_until([&] { return !moment || moment->has_value(); });
}

double Double::seconds_between(EventHandle start, EventHandle stop) {
  const Lock lock = enter(stop.device);
  demand(start.device == stop.device, "the time between events of two devices");
  const Moment &from = moment_of(start), &to = moment_of(stop);
  demand(from && to && *from && *to, "the time of an event that has not happened");
  if (has_fault(stop.device, "zero_time", states_[stop.device].operations)) return 0;
  return 1e-3 * static_cast<float>(1e3 * (**to - **from));
}

void Double::load_kernels(int device) {
  const Lock lock = enter(device);
  demand(!timeline_.gate_is_closed(), "kernels are loaded behind a closed gate");
  states_[device].kernels_loaded = true;
}

void Double::abandon() noexcept {
  const Lock lock(mutex_);
  abandoned_ = true;
}

double Double::host_seconds() {
  const Lock lock(mutex_);
  return timeline_.now();
}

std::string Double::system_root() {
  const Lock lock(mutex_);
  if (settings_.sandbox.empty()) return pci_.root();
  std::string inside = pci_.root() + "/sandbox";
  std::filesystem::create_directories(inside + (settings_.sandbox == "wsl" ? "/dev/dxg" : "/dev"));
  return inside;
}

}  // namespace bytepath::gpu
