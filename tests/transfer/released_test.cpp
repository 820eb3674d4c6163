// Users keep their files, so each released one must go on meaning what its .expected file says.
#include <gmock/gmock.h>

#include "core/files.h"
#include "transfer/clusters.h"
#include "transfer/language/script.h"

namespace bytepath {
namespace {

TEST(ReleasedFiles, ParseToTheSameTransfers) {
  int files = 0;
  for (const auto& name : list_folder(RELEASED_FOLDER)) {
    if (!name.ends_with(".cfg")) continue;
    ++files;
    const auto stem = RELEASED_FOLDER "/" + name.substr(0, name.rfind('.'));
    const auto script = parse_script(read_file(stem + ".cfg").value(), name, make_cluster(3, 3, 2));
    std::string found;
    for (const auto& test : script.tests) {
      found += test.echo;
      for (const auto& one : test.transfers) {
        found += fmt::format("{} x{} {}\n", text_of(one, true), one.sub_executors, one.bytes);
      }
      found += "\n";
    }
    EXPECT_EQ(found + script.last_echo, read_file(stem + ".expected").value()) << name;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace bytepath
