#include "cpu/plain_kernels.h"

#include "core/error.h"

namespace bytepath {
namespace {

template <class Pass>
Kernel repeated(Pass pass) {
  return [pass](const Operands& operands, std::uint64_t passes) {
    for (; passes > 0; --passes) {
      pass(operands);
      end_of_pass();
    }
    return std::uint64_t{0};
  };
}

template <class Element, class Formula>
void apply(const Operands& operands, Formula formula) {
  auto* __restrict out = reinterpret_cast<Element*>(operands.out[0]);
  const auto* __restrict first = reinterpret_cast<const Element*>(operands.in[0]);
  const auto* __restrict second = reinterpret_cast<const Element*>(operands.in[1]);
  const auto count = operands.bytes / sizeof(Element);
  for (std::size_t i = 0; i < count; ++i) out[i] = formula(first, second, i);
}

template <class Formula>
Kernel on_doubles(Formula formula) {
  return repeated([formula](const Operands& operands) { apply<double>(operands, formula); });
}

constexpr auto first_input = [](auto* a, auto*, std::size_t i) { return a[i]; };

}  // namespace

Kernel plain_kernel(Operation operation) {
  switch (operation) {
    case Operation::copy:
      return on_doubles(first_input);
    case Operation::scale:
      return on_doubles([](auto* a, auto*, std::size_t i) { return stream_scalar * a[i]; });
    case Operation::add:
      return on_doubles([](auto* a, auto* b, std::size_t i) { return a[i] + b[i]; });
    case Operation::triad:
      return on_doubles(
          [](auto* a, auto* b, std::size_t i) { return a[i] + stream_scalar * b[i]; });
    default:
      throw Failure("there is no plain {} kernel", name_of(operation));
  }
}

Kernel word_copy_kernel() {
  return repeated([](const Operands& operands) {
    apply<long>(operands, first_input);
    const auto tail = operands.bytes % sizeof(long);
    apply<std::byte>(operands.slice({operands.bytes - tail, tail}), first_input);
  });
}

}  // namespace bytepath
