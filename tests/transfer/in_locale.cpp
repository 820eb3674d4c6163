// An application that takes its locale from the environment, as most with a user interface do.
#include <bytepath/bytepath.h>

#include <iostream>
#include <locale>

int main() {
  std::locale::global(std::locale(""));  // std::cout keeps the classic one
  try {
    bytepath::Session session;
    const auto test = session.parse("-1 (C0->C0->C0 1 1.5MIB)").tests.at(0);
    const auto result = session.run(test, 1);
    std::cout << result.total.bytes << '\n' << result.warnings.at(0) << '\n';
    session.parse("-1 (C0->C0->C0 1 1000001)");
  } catch (const bytepath::TransferError& error) {
    std::cout << error.what() << '\n';
  }
}
