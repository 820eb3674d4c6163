#include "ranks/roll_call.h"

#include <sodium.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>

#include "core/clock.h"
#include "ranks/datagrams.h"

namespace bytepath {
namespace {

constexpr double tick_seconds = 0.125;
constexpr int greeting_rounds = 40;
constexpr int asking_rounds = 16;
constexpr double round_seconds = 0.05;
constexpr double dismissal_seconds = 3;
constexpr int refusals_of_the_dead = 2;  // a launcher that ends all ranks is quicker than that
constexpr std::size_t most_addresses = 16;

using Secret = std::array<unsigned char, 16>;

struct Datagram {
  enum class Kind : std::int32_t { greeting, welcome, question, answer, dismissal };

  Secret secret{};
  Kind kind = Kind::greeting;
  std::int32_t from = 0;
  std::uint64_t position = 0;
  std::uint32_t is_waiting = 0;
  std::uint32_t is_asleep = 0;
};

using Kind = Datagram::Kind;

void sleep_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

// A thread that yields its CPU between polls still counts as running.
bool is_asleep(pid_t thread) {
  constexpr int looks = 10;
  int running = 0;
  for (int look = 0; look < looks; ++look) {
    std::string line;
    std::getline(std::ifstream(fmt::format("/proc/self/task/{}/stat", thread)), line);
    const std::size_t state = line.rfind(") ");
    if (state == std::string::npos || line[state + 2] == 'R') ++running;
    if (2 * running >= looks) return false;
    sleep_for(1e-3);
  }
  return true;
}

}  // namespace

class RollCall::Channel {
 public:
  Channel(Ranks& ranks, Hooks hooks)
      : hooks_(std::move(hooks)),
        rank_(ranks.rank()),
        next_((rank_ + 1) % ranks.size()),
        addresses_(ranks.all_gather_lists(some_own_addresses())),
        socket_(std::ranges::count(addresses_, addresses_[rank_]) == ranks.size()),
        ports_(ranks.all_gather_values(socket_.port())),
        secret_(ranks.all_gather_values(new_secret()).front()),
        lowest_asker_(ranks.size()),
        states_(ranks.size()),
        thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  ~Channel() {
    thread_.request_stop();
    send(Kind::welcome, rank_);  // wakes the thread
  }

  bool reaches_next() {
    for (int round = 0; round < greeting_rounds; ++round) {
      send(Kind::greeting, next_);
      for (const double end = steady_seconds() + round_seconds; steady_seconds() < end;) {
        if (next_address()) return true;
        sleep_for(1e-3);
      }
    }
    return false;
  }

  RankStates ask_all() {
    sleep_for(0.02 * std::log2(rank_ + 1));
    for (int round = 0; round < asking_rounds && lowest_asker_ > rank_; ++round) {
      const RankStates known = states();
      if (std::ranges::count(known, false, &RankStates::value_type::has_value) == 0) break;
      for (int rank = 0; rank < std::ssize(known); ++rank) {
        if (!known[rank]) send(Kind::question, rank);
      }
      sleep_for(round_seconds);
    }
    if (lowest_asker_ > rank_) return states();
    sleep_for(dismissal_seconds);
    lowest_asker_ = static_cast<int>(ports_.size());
    return ask_all();
  }

  void dismiss_all() const {
    for (int repeat = 0; repeat < 2; ++repeat) {
      for (int rank = 0; rank < std::ssize(ports_); ++rank) {
        if (rank != rank_) send(Kind::dismissal, rank);
      }
    }
  }

  void expect_exits() { expects_exits_ = true; }

 private:
  static std::vector<in_addr_t> some_own_addresses() {
    auto addresses = own_addresses();
    addresses.resize(std::min(addresses.size(), most_addresses));
    return addresses;
  }

  static Secret new_secret() {
    Secret secret{};
    randombytes_buf(secret.data(), secret.size());
    return secret;
  }

  RankStates states() const {
    const std::scoped_lock lock(mutex_);
    return states_;
  }

  std::optional<sockaddr_in> next_address() const {
    const std::scoped_lock lock(mutex_);
    return next_address_;
  }

  void send(const Datagram& datagram, const sockaddr_in& to) const {
    socket_.send(std::as_bytes(std::span(&datagram, 1)), to);
  }

  // To each address of the rank. One that this host has too, as a container bridge's, leads back.
  void send(Kind kind, int rank) const {
    const Datagram datagram{secret_, kind, rank_};
    const auto& own = addresses_[rank_];
    if (addresses_[rank] == own) {
      return send(datagram, {AF_INET, ports_[rank], {htonl(INADDR_LOOPBACK)}, {}});
    }
    for (const in_addr_t address : addresses_[rank]) {
      if (std::ranges::count(own, address) > 0) continue;
      send(datagram, {AF_INET, ports_[rank], {address}, {}});
    }
  }

  void serve(const std::stop_token& stop) {
    double next_look = steady_seconds() + tick_seconds;
    while (!stop.stop_requested()) {
      Datagram datagram;
      const auto from =
          socket_.receive(std::as_writable_bytes(std::span(&datagram, 1)), tick_seconds);
      const bool is_ours = sodium_memcmp(&datagram.secret, &secret_, sizeof secret_) == 0 &&
                           datagram.from >= 0 && datagram.from < std::ssize(ports_);
      if (from && is_ours) take(datagram, *from);
      if (steady_seconds() < next_look) continue;
      look_after_next();
      next_look = steady_seconds() + tick_seconds;
    }
  }

  void take(const Datagram& datagram, const sockaddr_in& from) {
    if (datagram.kind == Kind::dismissal) return hooks_.on_dismissal();
    if (datagram.kind == Kind::greeting) return send({secret_, Kind::welcome, rank_}, from);
    if (datagram.kind == Kind::question) {
      if (datagram.from < rank_) lowest_asker_ = datagram.from;
      const RankState own = hooks_.state();
      return send({secret_, Kind::answer, rank_, own.position, own.is_waiting ? 1U : 0U,
                   is_asleep(main_thread_) ? 1U : 0U},
                  from);
    }
    const std::scoped_lock lock(mutex_);
    if (datagram.kind == Kind::answer) {
      states_[datagram.from] = {datagram.position, datagram.is_waiting != 0,
                                datagram.is_asleep != 0};
    } else if (datagram.from == next_ && !next_address_) {
      next_address_ = from;
    }
  }

  void look_after_next() {
    const RankState own = hooks_.state();
    const bool is_stalled = std::exchange(last_position_, own.position) == own.position;
    const auto address = next_address();
    const Datagram greeting{secret_, Kind::greeting, rank_};
    const bool is_gone =
        is_stalled && own.is_waiting && address && !expects_exits_ &&
        is_refused(std::as_bytes(std::span(&greeting, 1)), *address, round_seconds);
    refusals_ = is_gone ? refusals_ + 1 : 0;
    if (refusals_ == refusals_of_the_dead) hooks_.on_death(next_);
  }

  Hooks hooks_;
  int rank_;
  int next_;
  pid_t main_thread_ = static_cast<pid_t>(syscall(SYS_gettid));  // glibc 2.28 has no gettid()
  std::vector<std::vector<in_addr_t>> addresses_;
  DatagramSocket socket_;
  std::vector<in_port_t> ports_;
  Secret secret_;
  std::atomic<int> lowest_asker_;
  std::atomic<bool> expects_exits_ = false;
  std::uint64_t last_position_ = 0;
  int refusals_ = 0;

  mutable std::mutex mutex_;  // for the two below
  RankStates states_;
  std::optional<sockaddr_in> next_address_;

  std::jthread thread_;
};

std::unique_ptr<RollCall> RollCall::start(Ranks& ranks, Hooks hooks) {
  if (ranks.min(sodium_init()) < 0) return nullptr;
  auto channel = std::make_unique<Channel>(ranks, std::move(hooks));
  ranks.barrier();
  if (ranks.min(channel->reaches_next() ? 1 : 0) == 0) return nullptr;
  return std::unique_ptr<RollCall>(new RollCall(std::move(channel)));
}

RollCall::RollCall(std::unique_ptr<Channel> channel) : channel_(std::move(channel)) {}
RollCall::~RollCall() = default;

RankStates RollCall::ask_all() { return channel_->ask_all(); }
void RollCall::dismiss_all() const { channel_->dismiss_all(); }
void RollCall::expect_exits() { channel_->expect_exits(); }

}  // namespace bytepath
