#include "topology/limits.h"

#include <gtest/gtest.h>

#include "core/size.h"
#include "support/scratch_folder.h"
#include "topology/pages.h"

namespace bytepath {
namespace {

TEST(Limits, TheTightestAncestorRulesInVersion2) {
  const ScratchFolder root;
  root.write("proc/meminfo", "MemTotal:  8388608 kB\nMemFree: 1 kB\nMemAvailable:  4194304 kB\n");
  root.write("proc/self/cgroup", "0::/jobs/job:7\n");
  root.write("proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 none rw\n");
  root.write("sys/fs/cgroup/jobs/memory.max", "1073741824\n");
  root.write("sys/fs/cgroup/jobs/memory.current", "536870912\n");
  root.write("sys/fs/cgroup/jobs/memory.stat", "anon 1\ninactive_file 268435456\nactive_file 0\n");
  root.write("sys/fs/cgroup/jobs/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/jobs/job:7/memory.max", "max\n");
  root.write("sys/fs/cgroup/jobs/job:7/memory.high", "2147483648\n");
  root.write("sys/fs/cgroup/jobs/job:7/cpu.max", "250000 100000\n");
  const auto limits = read_limits(root.path());
  EXPECT_EQ(limits.memory_bytes, 8 * GiB);
  EXPECT_EQ(limits.available_bytes, 4 * GiB);
  EXPECT_EQ(limits.cgroup_bytes, GiB);
  EXPECT_EQ(limits.cgroup_available_bytes, 768 * MiB);
  EXPECT_EQ(limits.cpu_quota, 2.5);
}

TEST(Limits, AContainerMountsItsOwnGroupInVersion1) {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
  root.write("proc/self/mountinfo",
             "31 24 0:27 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
             "32 24 0:28 /docker/abc /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(read_limits(root.path()).cgroup_bytes, 512 * MiB);
  EXPECT_EQ(read_limits(root.path()).cpu_quota, 0.5);

  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(read_limits(root.path()).cgroup_bytes);
  EXPECT_FALSE(read_limits(root.path()).cpu_quota);
}

TEST(PageSettings, PagesPromisedToOthersAreNotFree) {
  const ScratchFolder root;
  root.write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");
  root.write("sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages", "10\n");
  root.write("sys/kernel/mm/hugepages/hugepages-2048kB/resv_hugepages", "4\n");
  const auto pages = read_page_settings(root.path());
  EXPECT_EQ(pages.transparent_mode, "madvise");
  EXPECT_EQ(pages.free_huge_pages, (HugePages{{2 * MiB, 6}}));
}

}  // namespace
}  // namespace bytepath
