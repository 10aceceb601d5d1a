// convfuse._native: the C++ API as it is, with pointers and streams passed as integers.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <sys/mman.h>

#include <array>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "convfuse/convfuse.h"
#include "core/operations.h"
#include "core/types.h"
#include "cpu/machine/peak.h"
#include "cpu/machine/products.h"
#include "native.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {
namespace {

void run(const Plan& plan, Address input, Address weight, Address bias, const nb::list& operands, Address output,
         Address workspace, Address packed, Address stream) {
  std::array<Operand, kMaxSteps> values;
  const std::size_t count = operands.size();
  if (count > values.size()) throw std::invalid_argument("operands must have one entry for each step");
  for (std::size_t i = 0; i < count; ++i) values[i] = operand_of(operands[i]);
  const nb::gil_scoped_release unlocked;
  plan.run({.input = pointer<float>(input),
            .weight = pointer<float>(weight),
            .bias = pointer<float>(bias),
            .operands = {values.data(), count},
            .output = pointer<float>(output),
            .workspace = pointer<void>(workspace),
            .packed = pointer<void>(packed)},
           {.stream = pointer<void>(stream)});
}

// A thread's scratch for CPU runs, which spares small calls an allocation and page faults. Only the pages that are used
// take memory. It is mapped, because a lasting block in the heap keeps freed tensors on both sides from merging.
class KeptWorkspace {
 public:
  static constexpr std::size_t kBytes = std::size_t{32} << 20;

  KeptWorkspace() : memory_(mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(memory_, kBytes, MADV_HUGEPAGE);  // blocks walk through megabytes of it; a refusal costs only speed
#endif
  }
  KeptWorkspace(const KeptWorkspace&) = delete;
  KeptWorkspace& operator=(const KeptWorkspace&) = delete;
  ~KeptWorkspace() { munmap(memory_, kBytes); }

  [[nodiscard]] void* data() const { return memory_; }

 private:
  void* memory_;
};

}  // namespace

Address kept_workspace(std::size_t bytes) {
  thread_local const KeptWorkspace kept;
  return bytes > KeptWorkspace::kBytes ? 0 : reinterpret_cast<Address>(kept.data());
}

namespace {

void run_on_cpu(const Plan& plan, Address input, Address weight, Address bias, const nb::list& operands, Address output,
                Address packed) {
  const std::size_t bytes = plan.workspace_bytes();
  const Address kept = kept_workspace(bytes);
  const auto larger = kept == 0 ? std::make_unique_for_overwrite<std::byte[]>(bytes) : nullptr;
  run(plan, input, weight, bias, operands, output, larger ? reinterpret_cast<Address>(larger.get()) : kept, packed, 0);
}

void pack(const Plan& plan, Address weight, Address packed, Address stream) {
  plan.pack(pointer<float>(weight), pointer<void>(packed), {.stream = pointer<void>(stream)});
}

std::string snake_case(std::string_view words) {
  std::string name;
  for (const char letter : words) {
    if (std::isupper(letter) != 0 && !name.empty()) name += '_';
    name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

void bind_problem(nb::module_& module) {
  nb::enum_<Op> operations(module, "Op");
  for (std::size_t value = 0; value < kOpCount; ++value) {
    const auto op = static_cast<Op>(value);
    operations.value(snake_case(name_of(op)).c_str(), op);
  }
  nb::enum_<Type> types(module, "Type");
  for (const Type type : kTypes) types.value(std::string(name_of(type)).c_str(), type);
  nb::enum_<Layout>(module, "Layout")
      .value("channels_first", Layout::kChannelsFirst)
      .value("channels_last", Layout::kChannelsLast);
  nb::class_<Step>(module, "Step")
      .def(nb::init<Op, Dims, std::int64_t, double, Type>(), "op"_a, "strides"_a = Dims(), "groups"_a = 1,
           "epsilon"_a = 0.0, "type"_a = Type::kFloat32);
  nb::class_<Reduction>(module, "Reduction").def(nb::init<bool, bool>(), "mean"_a, "over_channels"_a);
  nb::class_<Problem>(module, "Problem")
      .def(nb::init<Dims, Dims, bool, Dims, Dims, Dims, Dims, Dims, std::int64_t, bool, std::vector<Step>,
                    std::optional<Reduction>, Dims, Dims, Layout, Type, Type, Type, Type, Type>(),
           "input_shape"_a, "weight_shape"_a, "transposed"_a = false, "stride"_a = Dims(), "padding"_a = Dims(),
           "padding_after"_a = Dims(), "dilation"_a = Dims(), "output_padding"_a = Dims(), "groups"_a = 1,
           "bias"_a = false, "epilogue"_a = nb::list(), "reduction"_a = nb::none(), "input_strides"_a = Dims(),
           "weight_strides"_a = Dims(), "output_layout"_a = Layout::kChannelsFirst, "input_type"_a = Type::kFloat32,
           "weight_type"_a = Type::kFloat32, "bias_type"_a = Type::kFloat32, "output_type"_a = Type::kFloat32,
           "factor_type"_a = Type::kFloat32);
  module.def("output_shape", &output_shape);
  module.attr("MAX_STEPS") = kMaxSteps;
}

void bind_plan(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::enum_<Device>(module, "Device").value("cpu", Device::kCpu).value("cuda", Device::kCuda);
  nb::class_<Options>(module, "Options")
      .def(nb::init<Device, int, int, bool, bool, bool, std::string, std::string, Type>(), "device"_a = Device::kCpu,
           "device_index"_a = 0, "threads"_a = 0, "allow_tf32"_a = false, "direct_only"_a = false,
           "prepacked"_a = false, "algorithm"_a = "", "instruction_set"_a = "", "intermediate_type"_a = Type::kFloat32)
      .def_rw("device", &Options::device)
      .def_rw("device_index", &Options::device_index)
      .def_rw("threads", &Options::threads)
      .def_rw("allow_tf32", &Options::allow_tf32)
      .def_rw("direct_only", &Options::direct_only)
      .def_rw("prepacked", &Options::prepacked)
      .def_rw("algorithm", &Options::algorithm)
      .def_rw("instruction_set", &Options::instruction_set)
      .def_rw("intermediate_type", &Options::intermediate_type);
  nb::class_<Candidate>(module, "Candidate")
      .def_ro("name", &Candidate::name)
      .def_ro("refusal", &Candidate::refusal)
      .def_ro("seconds", &Candidate::seconds);
  nb::class_<Plan>(module, "Plan")
      .def(nb::init<const Problem&, const Options&>(), Unlocked())
      .def_prop_ro("output_shape", &Plan::output_shape)
      .def_prop_ro("algorithm", &Plan::algorithm)
      .def_prop_ro("workspace_bytes", &Plan::workspace_bytes)
      .def_prop_ro("packed_bytes", &Plan::packed_bytes)
      .def_prop_ro("packed_format", &Plan::packed_format)
      .def("pack", &pack, Unlocked())
      .def("run", &run)
      .def("run_on_cpu", &run_on_cpu);
  module.def("kept_workspace", &kept_workspace, "bytes"_a);
  module.def("candidates", &candidates, Unlocked());
  module.def("instruction_sets", &instruction_sets);
  module.def("has_products_in", &cpu::has_products_in, "type"_a);
  module.def("peak_flops", &cpu::peak_flops, "threads"_a, Unlocked());
}

}  // namespace
}  // namespace convfuse

NB_MODULE(_native, module) {
  // PyTorch's dispatcher and compiler keep our plans alive until after the interpreter has ended.
  nb::set_leak_warnings(false);
  convfuse::bind_problem(module);
  convfuse::bind_plan(module);
  convfuse::bind_gradient(module);
  convfuse::bind_graph(module);
  convfuse::bind_training(module);
  convfuse::bind_guards(module);
  convfuse::bind_cuda(module);
  convfuse::bind_rates(module);
  convfuse::bind_threads(module);
  convfuse::bind_weights(module);
}
