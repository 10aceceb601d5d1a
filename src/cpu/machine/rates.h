// The coefficients of the CPU's cost models. docs/cost-models.md says how to fit them again.
//
// Costs are in cycles of a nominal core that starts two vector multiply-adds in each. A factor multiplies the cycles of
// bare arithmetic. The fitted values come from timings on Zen 3 with AVX2.
#pragma once

#include "core/rates.h"

namespace convfuse::cpu {

struct Rates final : RateTable {
  // All algorithms.
  CONVFUSE_RATE(cycles_per_second, 3e9, kAssumed);
  CONVFUSE_RATE(multiply_cycles, 0.5, kPublished);
  CONVFUSE_RATE(staging_cycles, 4.3, kFitted);      // to transpose a vector of the input
  CONVFUSE_RATE(staging_row_cycles, 90, kFitted);   // to begin a vector of rows of the input, which is seldom in cache
  CONVFUSE_RATE(finishing_cycles, 7, kFitted);      // to take a vector of results to a channels-last output
  CONVFUSE_RATE(transposing_cycles, 5, kFitted);    // more for a channels-first one
  CONVFUSE_RATE(packing_cycles, 9.5, kFitted);      // to read a vector of weights
  CONVFUSE_RATE(memory_line_cycles, 15, kAssumed);  // for one core to read a line from memory, in a stream
  // To start workers and wait for them, for each doubling of the threads.
  CONVFUSE_RATE(region_end_cycles, 3000, kAssumed);
  CONVFUSE_RATE(least_cycles_per_worker, 15000, kPolicy);  // waking a thread costs some thousands
  CONVFUSE_RATE(least_packed_floats_per_worker, 30000, kPolicy);

  // Direct and depthwise. A panel of one vector is "narrow". A set is the pixels of a block that have the same taps.
  CONVFUSE_RATE(direct_product_factor, 1.08, kFitted);
  CONVFUSE_RATE(narrow_product_factor, 1.3, kFitted);
  CONVFUSE_RATE(depthwise_product_factor, 1.6, kFitted);
  CONVFUSE_RATE(direct_tap_cycles, 0.1, kFitted);  // for each vector of outputs
  CONVFUSE_RATE(direct_set_pixels, 1.5, kFitted);  // beginning a set takes as long as this many pixels
  CONVFUSE_RATE(narrow_set_pixels, 4, kFitted);
  CONVFUSE_RATE(depthwise_set_pixels, 4, kFitted);
  CONVFUSE_RATE(depthwise_set_vectors, 6, kFitted);       // more, whatever the panel's width
  CONVFUSE_RATE(direct_copied_row_cycles, 10, kFitted);   // as staging_row_cycles, for a channels-last input
  CONVFUSE_RATE(direct_transposing_share, 0.5, kFitted);  // of transposing_cycles, which depthwise pays in full
  CONVFUSE_RATE(direct_block_cycles, 600, kFitted);
  CONVFUSE_RATE(direct_panel_cycles, 300, kFitted);    // in each block
  CONVFUSE_RATE(direct_shared_packing, 1.5, kFitted);  // times packing_cycles, if the weights go to memory

  // Matrix and sliding: for a vector that passes between cores, if the layers around share out their pixels.
  CONVFUSE_RATE(crossing_cycles, 3, kAssumed);
  CONVFUSE_RATE(direct_over_lean, 1.05, kPolicy);  // the least ratio of direct's estimate to theirs, where they suit

  // Matrix.
  CONVFUSE_RATE(matrix_product_factor, 1.02, kAssumed);
  CONVFUSE_RATE(matrix_weight_cycles, 0.8, kAssumed);  // to read a vector of weights, in each block
  CONVFUSE_RATE(matrix_input_cycles, 0.5, kAssumed);   // to fetch a vector of the input in place
  CONVFUSE_RATE(matrix_store_cycles, 3, kAssumed);     // for a vector, from a register to a channels-last output
  CONVFUSE_RATE(matrix_panel_cycles, 90, kAssumed);    // for each product of a block
  CONVFUSE_RATE(matrix_block_cycles, 200, kAssumed);

  // Sliding. A row of taps takes the longest of its products, its loads and its chain of dependent sums.
  CONVFUSE_RATE(sliding_product_factor, 1.4, kAssumed);
  CONVFUSE_RATE(sliding_load_cycles, 1.25, kAssumed);
  CONVFUSE_RATE(sliding_chain_cycles, 3.5, kAssumed);  // for each tap
  CONVFUSE_RATE(sliding_store_cycles, 2.5, kAssumed);  // as matrix_store_cycles
  CONVFUSE_RATE(sliding_tile_cycles, 8, kAssumed);
  CONVFUSE_RATE(sliding_call_cycles, 100, kAssumed);   // for each column of tiles in a panel
  CONVFUSE_RATE(sliding_panel_cycles, 400, kAssumed);  // in each block

  // Planar. A column of taps takes the longest of its products, its loads and its chain of dependent sums.
  CONVFUSE_RATE(planar_product_factor, 1.1, kFitted);
  CONVFUSE_RATE(planar_load_cycles, 0.8, kFitted);
  CONVFUSE_RATE(planar_latency_cycles, 4, kPublished);  // of a multiply-add
  CONVFUSE_RATE(planar_column_cycles, 1, kFitted);
  CONVFUSE_RATE(planar_tile_row_cycles, 1, kFitted);  // to load and store a row of sums, for each chunk of channels
  CONVFUSE_RATE(planar_tile_cycles, 15, kFitted);
  CONVFUSE_RATE(planar_gather_cycles, 1.5, kFitted);        // to stage one float, where vectors cannot be used
  CONVFUSE_RATE(planar_gather_step_cycles, 0.25, kFitted);  // more for each float between two, up to a cache line
  CONVFUSE_RATE(planar_rectangle_cycles, 40, kFitted);      // to begin a staged rectangle of one channel
  CONVFUSE_RATE(planar_near_scatter_cycles, 1.5, kFitted);  // to store one float channels-last, among few channels
  CONVFUSE_RATE(planar_far_scatter_cycles, 8, kFitted);
  CONVFUSE_RATE(planar_interleaving_cycles, 0.6, kFitted);  // for each output, if a row has more than two phases
  CONVFUSE_RATE(planar_block_cycles, 400, kFitted);

  // Strips.
  CONVFUSE_RATE(strips_product_factor, 1.04, kFitted);
  CONVFUSE_RATE(strips_store_cycles, 4, kFitted);  // for a vector
  CONVFUSE_RATE(strips_block_cycles, 500, kFitted);
  CONVFUSE_RATE(strips_tile_cycles, 120, kFitted);       // in each block
  CONVFUSE_RATE(strips_weight_cycles, 0.0625, kFitted);  // to read one weight, in each block
  CONVFUSE_RATE(strips_packing_cycles, 2, kFitted);      // for one weight

  // The arithmetic of one line of a transform: for each of its inputs, or for each point of transformed weights.
  // Winograd transforms are long above 6 inputs, and Fourier transforms above 16.
  CONVFUSE_RATE(winograd_input_cycles, 1.3, kAssumed);
  CONVFUSE_RATE(long_winograd_input_cycles, 1.6, kAssumed);
  CONVFUSE_RATE(winograd_result_cycles, 1, kAssumed);
  CONVFUSE_RATE(long_winograd_result_cycles, 1.2, kAssumed);
  CONVFUSE_RATE(winograd_weight_cycles, 0.7, kAssumed);
  CONVFUSE_RATE(winograd_weight_tap_cycles, 0.2, kAssumed);
  CONVFUSE_RATE(fourier_cycles, 2.8, kAssumed);  // in either direction
  CONVFUSE_RATE(long_fourier_cycles, 3.6, kAssumed);
  CONVFUSE_RATE(fourier_weight_cycles, 1.5, kAssumed);
  CONVFUSE_RATE(fourier_weight_tap_cycles, 0.7, kAssumed);

  // Winograd and FFT, in cache. A transform loads and stores each element, and so takes about twice its arithmetic.
  CONVFUSE_RATE(transform_ranking_factor, 1.5, kPolicy);  // for all transforms, when drawing up the shortlist
  CONVFUSE_RATE(transform_product_factor, 0.97, kFitted);
  CONVFUSE_RATE(transform_busy_sums, 10, kAssumed);        // a register tile with fewer waits for its own results
  CONVFUSE_RATE(transform_idle_share, 0.4, kFitted);       // of that wait, which nothing hides
  CONVFUSE_RATE(transform_tile_factor, 2.2, kFitted);      // inputs and results
  CONVFUSE_RATE(transform_row_factor, 1.5, kAssumed);      // the same, for whole rows of tiles
  CONVFUSE_RATE(transform_row_tile_cycles, 20, kAssumed);  // to list and screen one of those
  CONVFUSE_RATE(transform_sum_cycles, 0.5, kAssumed);      // to begin and store a vector of products
  CONVFUSE_RATE(transform_weight_factor, 1.7, kFitted);
  CONVFUSE_RATE(transform_weight_line_cycles, 13, kFitted);  // to write a line of transformed weights to memory
  CONVFUSE_RATE(transform_output_row_cycles, 6, kFitted);    // to begin a vector of rows of a channels-first output
  CONVFUSE_RATE(transform_product_call_cycles, 19, kFitted);
  CONVFUSE_RATE(transform_tile_call_cycles, 49, kFitted);
  CONVFUSE_RATE(transform_panel_cycles, 3200, kFitted);  // in each block

  // Winograd and FFT: more for each line of inputs or weights, or vector of products or results, that misses L2.
  // A "far" miss is one of L3 too.
  CONVFUSE_RATE(usable_cache_share, 0.6, kFitted);
  CONVFUSE_RATE(input_write_miss_cycles, 1.5, kFitted);
  CONVFUSE_RATE(input_read_miss_cycles, 1.8, kFitted);
  CONVFUSE_RATE(input_far_miss_cycles, 3, kFitted);
  CONVFUSE_RATE(product_miss_cycles, 1.7, kFitted);
  CONVFUSE_RATE(result_miss_cycles, 3.2, kFitted);
  CONVFUSE_RATE(block_weight_miss_cycles, 3.4, kFitted);  // weights that the block transforms itself
  CONVFUSE_RATE(shared_weight_miss_cycles, 1, kFitted);
  CONVFUSE_RATE(shared_weight_far_miss_cycles, 0.33, kFitted);

  // The stages of a graph. Moving a float means reading or writing it once.
  CONVFUSE_RATE(band_cache_share, 0.75, kAssumed);  // of L2, which a band's buffers can count on
  CONVFUSE_RATE(largest_band_caches, 5, kPolicy);   // times that; larger bands are tried only if none is smaller
  CONVFUSE_RATE(band_spill_cycles, 0.3, kAssumed);  // to move a float of a band that is larger
  CONVFUSE_RATE(near_move_cycles, 1.1, kAssumed);   // to move a float of a stored tensor that fits in L3
  CONVFUSE_RATE(far_move_cycles, 1.6, kAssumed);
  CONVFUSE_RATE(band_step_cycles, 2, kAssumed);  // for a vector of a node that is no convolution, or a tap of a pool
  CONVFUSE_RATE(band_node_cycles, 200, kAssumed);
  CONVFUSE_RATE(band_convolution_cycles, 4000, kAssumed);
  CONVFUSE_RATE(stage_cycles, 3000, kAssumed);  // to begin and end one on all threads
};

// Only $CONVFUSE_RATES and the command that fits them change them.
inline const Rates& rates() { return static_cast<const Rates&>(rates_of(Device::kCpu)); }

}  // namespace convfuse::cpu
