// Preloaded between a program and the real MPI library, through the PMPI interface. It records
// messages and plants faults, as the SPY_ variables say; most of them name a rank.
#include <mpi.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr int payload_tag = 1;
constexpr int signal_tag = 2;

int own_rank = -1;
std::FILE* journal = nullptr;
long messages = 0;
long receives = 0;
long collectives = 0;
char* to_corrupt = nullptr;

long setting(const char* name, long otherwise = -1) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::strtol(value, nullptr, 10) : otherwise;
}

bool is_resident(const void* buffer, std::size_t bytes) {
  const std::size_t page = getpagesize();
  const std::size_t lead = reinterpret_cast<std::size_t>(buffer) % page;
  std::vector<unsigned char> pages((lead + bytes + page - 1) / page);
  mincore(const_cast<char*>(static_cast<const char*>(buffer)) - lead, lead + bytes, pages.data());
  return std::ranges::all_of(pages, [](unsigned char state) { return (state & 1) != 0; });
}

void see(const char* event, const void* buffer, int count, int tag) {
  if (journal != nullptr && tag == signal_tag) std::fputs("signal\n", journal);
  if (tag != payload_tag) return;
  if (journal != nullptr) {
    std::fprintf(journal, "%s %zu %d %d\n", event, reinterpret_cast<std::size_t>(buffer), count,
                 is_resident(buffer, count));
  }
  if (++messages == 100 && setting("SPY_KILL") == own_rank) std::raise(SIGKILL);
  while (messages == 100 && setting("SPY_HANG") == own_rank) pause();
}

void see_receive(void* buffer, int count, int tag) {
  see("receive", buffer, count, tag);
  if (tag != payload_tag || setting("SPY_CORRUPT") != own_rank) return;
  ++receives;
  if (setting("SPY_ONLY_MESSAGE", receives) == receives) {
    to_corrupt = static_cast<char*>(buffer) + count - 1;
  }
}

int after_arrival(int code) {
  if (to_corrupt != nullptr) *to_corrupt ^= 1;
  to_corrupt = nullptr;
  return code;
}

// The faults of collectives strike only at floats, which the ranks' own talk does not use.
void before_collective(MPI_Datatype type) {
  if (type != MPI_FLOAT || ++collectives != setting("SPY_AT_CALL", 3)) return;
  if (setting("SPY_KILL") == own_rank) std::raise(SIGKILL);
  if (setting("SPY_EXIT") == own_rank) _exit(7);
  if (setting("SPY_STOP") == own_rank) std::raise(SIGSTOP);
  while (setting("SPY_HANG") == own_rank) pause();
}

int collective(const void* in, void* out, std::size_t elements, MPI_Datatype type, auto call) {
  before_collective(type);
  if (type != MPI_FLOAT) return call();
  if (journal != nullptr) {
    std::fprintf(journal, "collective %zu %zu\n", reinterpret_cast<std::size_t>(out), elements);
  }
  const bool strikes = collectives >= 2 && setting("SPY_ONLY_CALL", collectives) == collectives;
  if (strikes && setting("SPY_SKIP_ALL") == 1) return MPI_SUCCESS;
  if (strikes && setting("SPY_CORRUPT_INPUT") == own_rank) {
    *static_cast<float*>(const_cast<void*>(in)) += 1;
  }
  if (strikes && setting("SPY_CORRUPT") == own_rank) {
    to_corrupt = static_cast<char*>(out) + (elements - 1) * sizeof(float);
  }
  return after_arrival(call());
}

std::size_t times_ranks(int count) {
  int ranks = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return static_cast<std::size_t>(count) * ranks;
}

}  // namespace

extern "C" {

int MPI_Init_thread(int* count, char*** arguments, int wanted, int* granted) {
  const int code = PMPI_Init_thread(count, arguments, wanted, granted);
  PMPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  if (const char* prefix = std::getenv("SPY_JOURNAL")) {
    journal = std::fopen((prefix + std::to_string(own_rank)).c_str(), "w");
  }
  return code;
}

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm world) {
  see("send", buffer, count, tag);
  return PMPI_Send(buffer, count, type, to, tag, world);
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm world,
              MPI_Request* request) {
  see("send", buffer, count, tag);
  // The sound ranks get a pace too, or a wait for a CPU would make one of them look as slow.
  if (const auto slow = setting("SPY_SLOW"); slow >= 0) usleep(slow == own_rank ? 500'000 : 10'000);
  if (setting("SPY_BAD_CALL") == own_rank) count = -1;
  return PMPI_Isend(buffer, count, type, to, tag, world, request);
}

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm world,
             MPI_Status* status) {
  see_receive(buffer, count, tag);
  return after_arrival(PMPI_Recv(buffer, count, type, from, tag, world, status));
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm world,
              MPI_Request* request) {
  see_receive(buffer, count, tag);
  return PMPI_Irecv(buffer, count, type, from, tag, world, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  return after_arrival(PMPI_Waitall(count, requests, statuses));
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op sum,
                  MPI_Comm world) {
  return collective(in, out, count, type,
                    [&] { return PMPI_Allreduce(in, out, count, type, sum, world); });
}

int MPI_Reduce_scatter_block(const void* in, void* out, int count, MPI_Datatype type, MPI_Op sum,
                             MPI_Comm world) {
  return collective(in, out, count, type,
                    [&] { return PMPI_Reduce_scatter_block(in, out, count, type, sum, world); });
}

int MPI_Allgather(const void* in, int count, MPI_Datatype type, void* out, int out_count,
                  MPI_Datatype out_type, MPI_Comm world) {
  return collective(in, out, times_ranks(count), type, [&] {
    return PMPI_Allgather(in, count, type, out, out_count, out_type, world);
  });
}

int MPI_Alltoall(const void* in, int count, MPI_Datatype type, void* out, int out_count,
                 MPI_Datatype out_type, MPI_Comm world) {
  return collective(in, out, times_ranks(count), type, [&] {
    return PMPI_Alltoall(in, count, type, out, out_count, out_type, world);
  });
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm world) {
  return collective(buffer, buffer, count, type,
                    [&] { return PMPI_Bcast(buffer, count, type, root, world); });
}

int MPIX_Query_cuda_support() { return setting("SPY_GPU_AWARE") == 1 ? 1 : 0; }

// Once MPI has started, the ranks seem to be dealt out over so many hosts.
int uname(utsname* system) noexcept {
  const auto code = static_cast<int>(syscall(SYS_uname, system));
  if (const long hosts = own_rank < 0 ? -1 : setting("SPY_HOSTS"); hosts > 0) {
    std::snprintf(system->nodename, sizeof system->nodename, "node%ld", own_rank % hosts);
  }
  return code;
}

int gethostname(char* name, std::size_t room) noexcept {
  utsname system{};
  uname(&system);
  std::snprintf(name, room, "%s", system.nodename);
  return 0;
}

// The step that opens a new buffer, and one that no MPI library intercepts.
int mprotect(void* start, std::size_t bytes, int rights) noexcept {
  if (journal != nullptr) std::fputs("map\n", journal);
  return static_cast<int>(syscall(SYS_mprotect, start, bytes, rights));
}
}
