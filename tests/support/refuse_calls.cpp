// refuse-calls WHAT,... COMMAND...
// Runs a command under a seccomp filter, so that the kernel itself refuses some calls.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

namespace {

struct Refusal {
  const char* name;
  unsigned call;
  unsigned error;     // 0: the call does nothing, and says that it worked
  unsigned bits = 0;  // if any, only calls with one of them in the third argument are refused
};

constexpr unsigned megabytes = ~0U << 20;

constexpr std::array refusals{
    // Docker's default profile refuses these three kinds. With SYS_NICE it allows binding.
    Refusal{"binding", SYS_mbind, EPERM},
    Refusal{"binding", SYS_get_mempolicy, EPERM},
    Refusal{"binding", SYS_set_mempolicy, EPERM},
    Refusal{"privileged", SYS_move_pages, EPERM},
    Refusal{"privileged", SYS_migrate_pages, EPERM},
    Refusal{"privileged", SYS_perf_event_open, EPERM},
    Refusal{"rings", SYS_io_uring_setup, EPERM},

    Refusal{"ring-calls", SYS_io_uring_enter, EPERM},
    Refusal{"registering", SYS_io_uring_register, ENOMEM},
    Refusal{"direct", SYS_fcntl, EINVAL, O_DIRECT},
    Refusal{"nameless", SYS_openat, EOPNOTSUPP, O_TMPFILE & ~O_DIRECTORY},
    Refusal{"reserving", SYS_fallocate, ENOSPC},
    Refusal{"writing", SYS_pwrite64, ENOSPC},
    Refusal{"reading", SYS_pread64, EIO, megabytes},  // the loader's reads are smaller
    Refusal{"flushing", SYS_fdatasync, EIO},
    Refusal{"dropping", SYS_fadvise64, 0}};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 125;
  const std::string wanted = std::string(",") + argv[1] + ",";
  constexpr unsigned third = offsetof(seccomp_data, args) + 2 * sizeof(__u64);
  std::vector<sock_filter> rules;
  for (const auto& [name, call, error, bits] : refusals) {
    if (wanted.find(std::string(",") + name + ",") == std::string::npos) continue;
    const __u8 rest = bits == 0 ? 1 : 3;
    rules.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)));
    rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, rest));
    if (bits != 0) {
      rules.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, third));
      rules.push_back(BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1));
    }
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error));
  }
  rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<unsigned short>(rules.size()), rules.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0) {
    execvp(argv[2], argv + 2);
  }
  std::perror("refuse-calls");
  return 125;
}
