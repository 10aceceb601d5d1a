#include "driver/launch.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <numeric>
#include <optional>

namespace gpusim {
namespace {

void check_shape(const Function& function, const LaunchShape& shape) {
  const Kernel& kernel = function.kernel;
  const auto check = [&](const std::string& what, std::uint64_t value, std::uint64_t least, std::uint64_t most) {
    if (value < least || value > most)
      fail(kLaunch, what, " is ", value, ", but must be ", least, " to ", most, "; ", kernel.name);
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    const unsigned required = kernel.bounds.required_threads[axis], most = axis == 2 ? 64 : 1024;
    check(std::string("gridDim.") + "xyz"[axis], shape.grid[axis], 1, axis == 0 ? (1U << 31) - 1 : 65535);
    check(std::string("blockDim.") + "xyz"[axis], shape.threads[axis], std::max(required, 1U),
          required != 0 ? required : most);
  }
  const unsigned most_threads = kernel.bounds.max_threads != 0 ? std::min(kernel.bounds.max_threads, 1024U) : 1024;
  check("the number of threads", volume(shape.threads), 1, most_threads);
  check("the block's number of registers", round_up(volume(shape.threads), kLanes) * kernel.bounds.max_registers, 0,
        65536);
  check("the dynamic shared memory", shape.dynamic_shared_bytes, 0, function.dynamic_shared_limit);
  if (!kernel.parameters.empty()) {
    check("the size of the parameters", kernel.parameters.back().offset + kernel.parameters.back().bytes, 0, 32764);
  }
}

std::vector<std::uint64_t> blocks_to_run(const Session& session, const Kernel& kernel, std::uint64_t blocks) {
  std::vector<std::uint64_t> chosen(blocks);
  const std::int64_t count =
      session.choose_blocks ? session.choose_blocks(kernel.name.c_str(), blocks, chosen.data()) : -1;
  if (count < 0) {
    std::iota(chosen.begin(), chosen.end(), 0);
  } else {
    chosen.resize(count);
  }
  return chosen;
}

// Blocks are handed out in order, so the fault reported is that of the lowest block whatever the number of threads.
// Two blocks that race may escape if they store in the same instant, so a grid of two runs on one thread.
Profile run_blocks(const Launch& launch, const std::vector<std::uint64_t>& blocks) {
  Profile total(launch.kernel.code.size(), launch.warps());
  std::atomic<std::size_t> next = 0;
  std::size_t first_failed = blocks.size();
  std::exception_ptr failure;
#pragma omp parallel if (blocks.size() > 2)
  {
    std::size_t index = 0;
    try {
      std::optional<Block> block;
      while ((index = next++) < blocks.size()) {
        if (!block) block.emplace(launch);
        block->run(blocks[index]);
      }
#pragma omp critical
      if (block) total.add(block->profile);
    } catch (const std::exception&) {
      next = blocks.size();
#pragma omp critical
      if (index < first_failed) {
        first_failed = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
  return total;
}

std::string as_json(const Extents& extents) { return text("[", extents[0], ",", extents[1], ",", extents[2], "]"); }

// Lists each PTX line whose visits differ from those of the line before, as [line, [visits of each warp]].
std::string visits_as_json(const Kernel& kernel, const Profile& profile) {
  std::string list;
  for (std::size_t pc = 0; pc < kernel.code.size(); ++pc) {
    const auto changes = [pc](const auto& visits) { return pc == 0 || visits[pc] != visits[pc - 1]; };
    if (kernel.origins[pc].line == 0 || std::ranges::none_of(profile.visits, changes)) continue;  // 0: not in the text
    std::string warps;
    for (const auto& visits : profile.visits) warps += text(warps.empty() ? "" : ",", visits[pc]);
    list += text(list.empty() ? "[" : ",[", kernel.origins[pc].line, ",[", warps, "]]");
  }
  return list;
}

// Lists each tensor as [name, bytes, distinct sectors loaded, distinct sectors stored].
std::string as_json(const GlobalMemory& memory) {
  std::string list;
  for (const Allocation& each : memory.allocations()) {
    if (!each.sectors) continue;
    const auto& [loaded, stored] = *each.sectors;
    list +=
        text(list.empty() ? "[\"" : ",[\"", each.name, "\",", each.bytes, ",", loaded.load(), ",", stored.load(), "]");
  }
  return list;
}

// Lists each instruction that touched memory or the tensor cores. All others only add to the launch's total.
std::string as_json(const Launch& launch, std::size_t blocks_run, const Profile& profile) {
  const std::vector<Counts>& counts = profile.counts;
  std::string lines;
  std::uint64_t instructions = 0;
  for (std::size_t pc = 0; pc < counts.size(); ++pc) {
    instructions += counts[pc][kInstructions];
    if (std::ranges::max(std::span(counts[pc]).subspan(kInstructions + 1)) == 0) continue;
    const Origin& origin = launch.kernel.origins[pc];
    lines += text(lines.empty() ? "" : ",", R"({"line":)", origin.line, R"(,"opcode":")", origin.opcode,
                  R"(","loop_depth":)", origin.loop_depth, R"(,"counters":{)");
    for (unsigned counter = 0; counter < kCounters; ++counter) {
      lines += text(counter == 0 ? "\"" : ",\"", kCounterNames[counter], "\":", counts[pc][counter]);
    }
    lines += "}}";
  }
  return text(R"({"name":")", launch.kernel.name, R"(","grid":)", as_json(launch.grid), R"(,"block":)",
              as_json(launch.threads), R"(,"shared_bytes":)",
              launch.kernel.static_shared_bytes + launch.dynamic_shared_bytes, R"(,"blocks_run":)", blocks_run,
              R"(,"instructions":)", instructions, R"(,"visits":[)", visits_as_json(launch.kernel, profile),
              R"(],"tensors":[)", as_json(launch.memory), R"(],"lines":[)", lines, "]}\n");
}

}  // namespace

void launch(const Device& device, Session& session, Function& function, const LaunchShape& shape, void** arguments) {
  check_shape(function, shape);
  Kernel& kernel = function.kernel;
  if (arguments == nullptr && !kernel.parameters.empty()) fail(kLaunch, "the arguments are missing; ", kernel.name);
  for (const Kernel::Parameter& parameter : kernel.parameters) {
    std::memcpy(reinterpret_cast<char*>(kernel.parameter_space.data()) + parameter.offset, *arguments++,
                parameter.bytes);
  }
  const GlobalMemory memory(session.allocations, &kernel, session.lenient);
  const Launch launch{.kernel = kernel,
                      .memory = memory,
                      .grid = shape.grid,
                      .threads = shape.threads,
                      .dynamic_shared_bytes = shape.dynamic_shared_bytes,
                      .has_async_proxy = device.capability >= 90,
                      .seed = session.seed,
                      .instruction_limit = session.instruction_limit};
  const std::vector<std::uint64_t> blocks = blocks_to_run(session, kernel, volume(shape.grid));
  session.report += as_json(launch, blocks.size(), run_blocks(launch, blocks));
}

}  // namespace gpusim
