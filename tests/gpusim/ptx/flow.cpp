// Analyses of a whole kernel.
#include <algorithm>
#include <utility>
#include <vector>

#include "ptx/kernel.h"

namespace gpusim {
namespace {

using Nodes = std::vector<std::uint32_t>;

// Orders basic blocks topologically by strongly connected components. Within a loop the header comes first, and the
// rest is ordered in the same way. The compiler's own order will not do: it moves rare paths behind the exit.
class Ranker {
 public:
  explicit Ranker(Kernel& kernel) : kernel_(kernel), visit_(kernel.code.size()), region_(kernel.code.size()) {}

  void rank_region(const Nodes& entries, unsigned region, int depth) {
    std::vector<Nodes> components;
    for (const std::uint32_t entry : entries) {
      if (region_[entry] == region && visit_[entry] == 0) search(entry, region, components);
    }
    std::ranges::reverse(components);
    for (const Nodes& component : components) {
      const std::uint32_t header = component.front();
      const Nodes next = successors(header);
      const bool loop = component.size() > 1 || std::ranges::count(next, header) != 0;
      for (std::uint32_t pc = header, end = last_of(header); pc <= end; ++pc) {
        kernel_.code[pc].rank = ranks_++;
        kernel_.origins[pc].loop_depth = depth + loop;
      }
      ++regions_;
      for (std::size_t i = 1; i < component.size(); ++i) {
        region_[component[i]] = regions_;
        visit_[component[i]] = 0;
      }
      if (component.size() > 1) rank_region(next, regions_, depth + 1);
    }
  }

 private:
  static constexpr unsigned kFinished = ~0U;

  [[nodiscard]] std::uint32_t last_of(std::uint32_t pc) const {
    while (kernel_.code[pc].flow == Instruction::Flow::kNext && !kernel_.code[pc + 1].joins) ++pc;
    return pc;
  }

  [[nodiscard]] Nodes successors(std::uint32_t first) const {
    const std::uint32_t last = last_of(first);
    const Instruction& end = kernel_.code[last];
    Nodes result;
    if (end.flow == Instruction::Flow::kBranch) result.push_back(end.target);
    if (end.flow == Instruction::Flow::kNext || end.guard != kSink) result.push_back(last + 1);
    return result;
  }

  // Tarjan's algorithm. Returns the earliest visit that the node reaches.
  unsigned search(std::uint32_t node, unsigned region, std::vector<Nodes>& components) {
    const std::size_t base = stack_.size();
    stack_.push_back(node);
    unsigned earliest = visit_[node] = ++visits_;
    for (const std::uint32_t next : successors(node)) {
      if (region_[next] != region) continue;
      earliest = std::min(earliest, visit_[next] == 0 ? search(next, region, components) : visit_[next]);
    }
    if (earliest == visit_[node]) {
      components.emplace_back(stack_.begin() + static_cast<std::ptrdiff_t>(base), stack_.end());
      stack_.resize(base);
      for (const std::uint32_t member : components.back()) visit_[member] = kFinished;
    }
    return earliest;
  }

  Kernel& kernel_;
  std::vector<unsigned> visit_;
  std::vector<unsigned> region_;
  Nodes stack_;
  unsigned visits_ = 0, regions_ = 0, ranks_ = 0;
};

}  // namespace

void rank_instructions(Kernel& kernel) { Ranker(kernel).rank_region({0}, 0, 0); }

void watch_wgmma_registers(Kernel& kernel) {
  std::vector<bool> watched(kernel.rows);
  for (const Instruction& instruction : kernel.code) {
    if (!instruction.is_wgmma) continue;
    kernel.has_wgmma = true;
    for (const Register row : instruction.out) watched[row] = true;
    for (const Register row : instruction.in) watched[row] = true;
  }
  // A move only renames a value, so both of its ends are watched if one is.
  for (bool grew = kernel.has_wgmma; std::exchange(grew, false);) {
    for (const Instruction& move : kernel.code) {
      if (!move.is_move || watched[move.out[0]] == watched[move.in[0]]) continue;
      watched[move.out[0]] = watched[move.in[0]] = grew = true;
    }
  }
  const auto is_watched = [&](Register row) -> bool { return watched[row]; };
  for (Instruction& instruction : kernel.code) {
    instruction.watched = !instruction.is_wgmma && (std::ranges::any_of(instruction.out, is_watched) ||
                                                    std::ranges::any_of(instruction.in, is_watched));
  }
}

}  // namespace gpusim
