#include <algorithm>
#include <atomic>

#include "memory/contents.h"
#include "storage/file_job.h"

namespace bytepath::storage {
namespace {

// Helpers stay awake for a while after their work, which would disturb a short pass.
constexpr std::size_t worth_sharing = 64 * MiB;
constexpr std::size_t most_request_times = 1'000'000;

class BlockJob final : public FileJob {
 public:
  BlockJob(const JobSetting& setting, Storage& memory, std::size_t bytes, bool writes,
           const MakeMover& make_mover)
      : machine_(setting.machine),
        data_(setting.data),
        io_(setting.io),
        threads_(setting.threads),
        helpers_(setting.helpers),
        memory_{memory, {0, bytes}, bytes > worth_sharing ? &setting.helpers : nullptr},
        writes_(writes),
        is_direct_(data_.file().set_direct(io_.access == Access::direct)),
        schedule_(io_, data_.bytes(), bytes),
        mover_(make_mover(
            {data_.file(), memory, bytes, writes, is_direct_, io_.block_bytes, setting.threads,
             io_.access == Access::direct ? static_cast<std::size_t>(io_.depth) : 1})),
        team_(setting.cpus(mover_->threads())) {
    team_.run([this](std::size_t member) { mover_->set_up(member); });
  }

  // The team may still be at work, if other workers failed in mid-round.
  ~BlockJob() override { team_.wait_until_idle(); }

  ThreadTeam& team() override { return team_; }

  void prepare_pass() override {
    mover_->prepare_pass();
    pass_.requests = schedule_.next_pass();
    pass_.seconds.assign(pass_.requests.size(), 0);
    pass_.taken = 0;
    unfinished_ = team_.size();
    in_file_.resize(pass_.requests.size());
    for (const Request& request : pass_.requests) {
      in_file_[request.memory_offset / io_.block_bytes] = request.file_offset;
    }
    if (writes_) {
      // New data needs no poison in the file, which would wear the drive twice as much.
      written_ = fresh_pattern();
      fill(memory_, written_);
    } else {
      overwrite(memory_, by_file_offset([this](auto piece, auto at) { data_.poison(piece, at); }));
    }
    if (!is_direct_) {
      data_.make_cold();
    } else if (went_through_cache_) {
      data_.file().drop_from_cache(data_.bytes());
    }
  }

  void run(std::size_t member) override {
    mover_->move(member, pass_);
    if (writes_ && unfinished_.fetch_sub(1) == 1) data_.file().make_durable();
  }

  void check_pass() override {
    if (times_.size() < most_request_times) {
      times_.insert(times_.end(), pass_.seconds.begin(), pass_.seconds.end());
    }
    if (is_direct_ && data_.is_own()) went_through_cache_ |= is_in_cache();
    if (writes_) return read_back();
    inspect({memory_.storage, memory_.extent}, [this](auto piece, auto at) { verify(piece, at); });
  }

  void reset() override { times_.clear(); }
  RequestTimes request_times() const override { return {pass_.requests.size(), times_}; }

  void describe(Facts& facts, Labels& labels) const override {
    mover_->describe(facts, labels);
    const bool was_direct = is_direct_ && !went_through_cache_;
    facts["direct"] = was_direct;
    if (io_.access == Access::direct && !was_direct) labels.emplace_back("direct", "no");
    const auto slots = io_.access == Access::direct ? threads_ * io_.depth : 0;
    if (const auto requests = pass_.requests.size(); requests > 0 && requests < slots) {
      labels.emplace_back("in_flight", std::to_string(requests));
    }
  }

 private:
  // Turns a visit of the file's pieces into one of the memory that they go to.
  PieceVisit by_file_offset(const PieceVisit& visit) const {
    return [this, visit](std::span<std::byte> piece, std::size_t at) {
      while (!piece.empty()) {
        const std::size_t within = at % io_.block_bytes;
        const std::size_t bytes = std::min(piece.size(), io_.block_bytes - within);
        visit(piece.first(bytes), in_file_[at / io_.block_bytes] + within);
        piece = piece.subspan(bytes);
        at += bytes;
      }
    };
  }

  void verify(std::span<std::byte> piece, std::size_t offset) const {
    const auto visit = by_file_offset([this](auto part, auto at) { data_.verify(part, at); });
    if (memory_.team == nullptr) return visit(piece, offset);
    helpers_.run([&](std::size_t member) {
      const auto part = whole_units_of(piece.size(), member, helpers_.size());
      visit(piece.subspan(part.offset, part.bytes), offset + part.offset);
    });
  }

  // Some file systems accept O_DIRECT and use the page cache all the same.
  bool is_in_cache() const {
    const double moved =
        static_cast<double>(memory_.extent.bytes) / static_cast<double>(data_.bytes());
    return data_.file().cached_share(data_.bytes()).value_or(0) > moved / 2;
  }

  // From the drive, since the page cache would vouch for itself.
  void read_back() {
    const File& file = data_.file();
    file.drop_from_cache(data_.bytes());
    pass_.taken = 0;
    helpers_.run([&](std::size_t /*member*/) {
      const HostBuffer staging(machine_, std::min(io_.block_bytes, data_.bytes()));
      while (const auto place = pass_.take()) {
        const Request& request = pass_.requests[*place];
        const auto piece = staging.span({0, request.bytes});
        file.read(request.file_offset, piece);
        written_.verify(piece, file.name(), request.memory_offset);
      }
    });
  }

  const Machine& machine_;
  const DataFile& data_;
  IoSettings io_;
  std::size_t threads_;
  ThreadTeam& helpers_;
  Slice memory_;
  bool writes_;
  bool is_direct_;
  bool went_through_cache_ = false;
  Schedule schedule_;
  Pass pass_;
  std::vector<std::size_t> in_file_;  // the offset of each block of the memory
  std::atomic<std::size_t> unfinished_{0};
  Pattern written_{0};
  std::vector<float> times_;
  std::unique_ptr<Mover> mover_;
  ThreadTeam team_;
};

}  // namespace

std::unique_ptr<FileJob> make_block_job(const JobSetting& setting, Storage& memory,
                                        std::size_t bytes, bool writes,
                                        const MakeMover& make_mover) {
  // Pages of an earlier benchmark would look like a direct transfer that went through the cache.
  if (setting.data.is_own()) setting.data.file().drop_from_cache(setting.data.bytes());
  return std::make_unique<BlockJob>(setting, memory, bytes, writes, make_mover);
}

}  // namespace bytepath::storage
