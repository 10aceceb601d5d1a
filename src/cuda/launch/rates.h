// What the cost models assume of a GPU. They only have to rank candidates, and none was fitted to a timing of ours.
// docs/gpu-kernels.md names the published sources; tests/cuda/instruction_issue.py counts the machine code.
#pragma once

#include "core/rates.h"

namespace convfuse::cuda {

struct Rates final : RateTable {
  CONVFUSE_RATE(cycles_per_second, 1.7e9, kAssumed);
  CONVFUSE_RATE(launch_cycles, 3000, kAssumed);
  CONVFUSE_RATE(memory_latency_cycles, 700, kPublished);
  CONVFUSE_RATE(mma_latency_cycles, 33, kAssumed);
  CONVFUSE_RATE(serial_share, 0.1, kAssumed);  // of work on different units, which otherwise overlaps

  // For one multiprocessor in one cycle. The data-centre ones are an H100's measured ceilings.
  CONVFUSE_RATE(l2_bytes, 20, kPublished);
  CONVFUSE_RATE(data_center_dram_bytes, 12.7, kPublished);
  CONVFUSE_RATE(other_dram_bytes, 8, kAssumed);
  CONVFUSE_RATE(wgmma_products, 806, kPublished);
  CONVFUSE_RATE(data_center_mma_products, 504, kAssumed);
  CONVFUSE_RATE(sm80_mma_products, 512, kPublished);
  CONVFUSE_RATE(other_mma_products, 192, kAssumed);
  CONVFUSE_RATE(narrowest_wgmma_columns, 32, kAssumed);  // one with fewer takes as long

  // Floats that are wasted at the ends of a run of adjacent ones.
  CONVFUSE_RATE(load_end_floats, 8, kAssumed);
  CONVFUSE_RATE(store_end_floats, 8, kAssumed);
  CONVFUSE_RATE(unaligned_store_end_floats, 16, kAssumed);
  CONVFUSE_RATE(flat_bank_conflicts, 1.1, kCounted);
  CONVFUSE_RATE(channels_last_passes, 4, kAssumed);  // through L1, for one warp's access of adjacent channels

  // One warp's instructions in the main loop.
  CONVFUSE_RATE(stage_instructions, 40, kCounted);
  CONVFUSE_RATE(fragment_instructions, 8, kCounted);
  CONVFUSE_RATE(sm80_fragment_instructions, 12, kCounted);
  CONVFUSE_RATE(wgmma_instructions, 2, kCounted);
  CONVFUSE_RATE(cycles_per_loop_instruction, 2.2, kCounted);  // with a scheduler to itself

  // What one warp spends on each line of a halo that it copies by cp.async, on each copy in it, and on a TMA copy.
  CONVFUSE_RATE(line_instructions, 40, kCounted);
  CONVFUSE_RATE(line_cycles, 100, kCounted);
  CONVFUSE_RATE(copy_instructions, 2.5, kCounted);
  CONVFUSE_RATE(copy_cycles, 6, kCounted);
  CONVFUSE_RATE(box_cycles, 100, kPublished);

  // One warp's instructions in the drain: for a tile, for a piece of 8 channels, for a vector and for a value.
  CONVFUSE_RATE(tile_instructions, 50, kCounted);
  CONVFUSE_RATE(piece_instructions, 45, kCounted);
  CONVFUSE_RATE(summed_piece_instructions, 120, kCounted);
  CONVFUSE_RATE(register_store_instructions, 3, kCounted);
  CONVFUSE_RATE(staged_store_instructions, 3.5, kCounted);
  CONVFUSE_RATE(located_store_instructions, 10, kCounted);  // where the place is worked out again
  CONVFUSE_RATE(row_store_instructions, 4.5, kCounted);
  CONVFUSE_RATE(residue_instructions, 5, kCounted);
  CONVFUSE_RATE(activation_instructions, 11, kCounted);
  CONVFUSE_RATE(tensor_operand_instructions, 4, kCounted);
  CONVFUSE_RATE(spread_instructions, 3, kCounted);
  CONVFUSE_RATE(cycles_per_drain_instruction, 1.6, kCounted);
  CONVFUSE_RATE(piece_barrier_cycles, 100, kAssumed);
  CONVFUSE_RATE(summed_piece_passes, 50, kCounted);  // through shared memory, for its shuffles

  // The gemm kernels. What a loading warp spends on a row of the halo, on a load, and on a vector that it has gathered.
  CONVFUSE_RATE(halo_row_instructions, 20, kCounted);
  CONVFUSE_RATE(gather_instructions, 3, kCounted);
  CONVFUSE_RATE(tap_gather_instructions, 5, kCounted);  // where the values of a vector differ in their taps
  CONVFUSE_RATE(gathered_vector_instructions, 7, kCounted);
  CONVFUSE_RATE(gather_latency_cycles, 400, kAssumed);  // mostly from L2
  CONVFUSE_RATE(run_end_bytes, 16, kAssumed);           // that a run of adjacent ones costs beyond its own
  // What a warp that multiplies spends on a slice, on the places of a tile, and on the sums of a channel.
  CONVFUSE_RATE(slice_instructions, 25, kCounted);
  CONVFUSE_RATE(box_instructions, 200, kCounted);
  CONVFUSE_RATE(closing_instructions, 20, kCounted);
  CONVFUSE_RATE(product_latency_cycles, 100, kAssumed);  // from loading a batch's fragments to its first wgmma's end
  CONVFUSE_RATE(multiprocessor_l2_bytes, 40, kAssumed);  // in a cycle, if the others leave L2 to it

  CONVFUSE_RATE(window_instructions, 30, kAssumed);  // for each one that a drain pools
  CONVFUSE_RATE(across_place_instructions, 60, kAssumed);

  // A graph's generated kernels: for each value that a thread loads, and for each point that it finds.
  CONVFUSE_RATE(job_load_instructions, 4, kAssumed);
  CONVFUSE_RATE(job_point_instructions, 20, kAssumed);

  // The plain family.
  CONVFUSE_RATE(plain_load_instructions, 2, kAssumed);
  CONVFUSE_RATE(plain_output_instructions, 13, kAssumed);
  CONVFUSE_RATE(plain_instructions_per_cycle, 3, kAssumed);
  CONVFUSE_RATE(plain_resident_warps, 24, kAssumed);
  CONVFUSE_RATE(plain_loads_in_flight, 4, kAssumed);

  // The depthwise and fma families. A thread's instructions to find its place, for a turn of a loop, for a load or
  // store with its address and bounds, and for an operand of a channel.
  CONVFUSE_RATE(patch_instructions, 100, kCounted);
  CONVFUSE_RATE(round_instructions, 15, kCounted);
  CONVFUSE_RATE(guarded_access_instructions, 3, kCounted);
  CONVFUSE_RATE(held_operand_instructions, 8, kCounted);
  CONVFUSE_RATE(unrolled_instructions_per_cycle, 3.5, kAssumed);
};

// The file that $CONVFUSE_RATES names changes them before the first plan, and so does the command that fits them.
inline const Rates& rates() { return static_cast<const Rates&>(rates_of(Device::kCuda)); }

}  // namespace convfuse::cuda
