// Where each band of a stage finds the boxes of its nodes: in a stored tensor, or in a buffer of its thread.
#pragma once

#include <vector>

#include "cpu/graph/storage.h"
#include "cpu/graph/views.h"

namespace convfuse::cpu {

class Frame {
 public:
  enum class Place : std::uint8_t {
    kStored,     // read there, or written straight there
    kAssembled,  // a Join whose operands are stored side by side
    kSlice,      // inside its operand
    kBuffer,     // a root is copied from there
    kRegister,   // a Map that only other Maps of its group read
    kTally,
  };

  Frame(const Arranged& graph, const StagePlan& plan, const Storage& storage);

  [[nodiscard]] Place place(int slot) const { return slots_[slot].place; }
  // The slot of the Map that ends this one's group.
  [[nodiscard]] int group(int slot) const { return slots_[slot].group; }
  [[nodiscard]] bool is_read(int slot) const { return !slots_[slot].readers.empty(); }
  [[nodiscard]] Index buffer_bytes() const { return buffer_bytes_; }

  [[nodiscard]] Index kind(const Extents& cuts) const;
  // A band of each kind, the middle one first.
  [[nodiscard]] std::vector<Extents> kinds() const;

  // Sets the views' boxes and strides.
  void shape_views(const Extents& cuts, std::span<View> views) const;
  // Then their data. `addresses` are those of the graph's stored nodes.
  void point_views(float* const* addresses, std::byte* buffers, std::span<View> views) const;
  [[nodiscard]] View stored_view(int slot, float* const* addresses) const;

 private:
  struct Info {
    Place place = Place::kStored;
    Layout layout = Layout::kChannelsFirst;
    Extents strides = {};        // if stored
    Type type = Type::kFloat32;  // likewise
    Extents largest = {};        // of its boxes
    bool overlaps = false;       // some band computes more of a root than its share
    int group = -1;
    std::vector<int> readers;
    Index offset = 0;  // of its buffer
  };

  struct Cuts {
    std::vector<Range> ranges;    // [cut][slot]
    std::vector<Index> kinds;     // of each cut
    std::vector<Index> examples;  // a cut of each kind
  };

  void list_cuts(int axis);
  void choose_places(const Arranged& graph);
  [[nodiscard]] int last_use(int slot) const;
  [[nodiscard]] bool have_same_boxes(int slot, int other) const;
  [[nodiscard]] int overwritten_by(int slot) const;
  void place_buffers();

  const Part& part_;
  Bands bands_;
  std::vector<Info> slots_;
  std::array<Cuts, kAxes> cuts_;
  Index buffer_bytes_ = 0;
};

}  // namespace convfuse::cpu
