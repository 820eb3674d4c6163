#pragma once

#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "core/text.h"
#include "ranks/tcp_start.h"

namespace bytepath {

// Real TCP ranks on loopback, one thread each. Rank r is on the host "node<r>".
struct ThreadRanks {
  int count = 2;
  std::function<void(int rank, TcpStart&)> adjust = [](int, TcpStart&) {};
  std::function<void(const Address&)> before_callers = [](const Address&) {};

  // How each rank ended: "ok", or "STATUS: MESSAGE".
  std::vector<std::string> run(const std::function<void(Ranks&)>& body) const {
    std::vector<std::string> ends(count, "ok");
    std::promise<Address> listening;
    const auto be_rank = [&](int rank, const Address& address) {
      TcpStart start{address, "secret", count, 60};
      start.host = "node" + std::to_string(rank);
      start.report = [&](const std::string& line) {
        if (line.starts_with("listening")) listening.set_value(parse_address(words(line)[2]));
      };
      adjust(rank, start);
      try {
        body(*(rank == 0 ? listen_for_ranks(start) : connect_to_ranks(start)));
      } catch (const Error& error) {
        ends[rank] = std::to_string(static_cast<int>(error.status())) + ": " + error.what();
      }
    };
    std::vector<std::jthread> threads;
    threads.emplace_back(be_rank, 0, Address{"127.0.0.1", 0});
    const Address address = listening.get_future().get();
    before_callers(address);
    for (int rank = count - 1; rank > 0; --rank) threads.emplace_back(be_rank, rank, address);
    threads.clear();
    return ends;
  }
};

}  // namespace bytepath
