// What the files of convfuse._native share.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <cstdint>

#include "convfuse/plan.h"

namespace convfuse {

using Address = std::uintptr_t;

template <typename T>
T* pointer(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// A float is a scalar, or a placeholder. An int is a tensor's address.
inline Operand operand_of(nanobind::handle value) {
  if (nanobind::isinstance<nanobind::float_>(value))
    return {.scalar = static_cast<float>(nanobind::cast<double>(value))};
  return {.data = pointer<float>(nanobind::cast<Address>(value))};
}

// The calling thread's scratch for CPU runs. Null if it is too small.
Address kept_workspace(std::size_t bytes);

void bind_cuda(nanobind::module_& parent);
void bind_gradient(nanobind::module_& module);
void bind_graph(nanobind::module_& module);
void bind_guards(nanobind::module_& module);
void bind_rates(nanobind::module_& parent);
void bind_threads(nanobind::module_& parent);
void bind_training(nanobind::module_& module);
void bind_weights(nanobind::module_& module);

}  // namespace convfuse
