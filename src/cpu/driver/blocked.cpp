#include "cpu/driver/blocked.h"

#include <algorithm>
#include <memory>

#include "cpu/epilogue/statistics.h"

namespace convfuse::cpu {
namespace {

constexpr Index kLotsPerWorker = 24;  // so that a worker that falls behind holds the others up little
constexpr Index kRevisitFloats = 1 << 15;

double output_bytes(const Lowered& problem) {
  return real(problem.batch * problem.all_out_channels() * problem.output_pixels()) * kFloat;
}

// A second pass over the stored output takes it in patches of whole lines: of one channel, or of all.
struct Patches {
  Index channels;
  Index pixels;
  Index across_channels;
  Index across_pixels;

  explicit Patches(const Lowered& problem) {
    const Index all_channels = problem.all_out_channels();
    const Index all_pixels = problem.output_pixels();
    const bool channels_last = problem.output.channel == 1;
    channels = channels_last ? all_channels : std::clamp<Index>(kRevisitFloats / all_pixels, 1, all_channels);
    pixels = std::clamp<Index>(kRevisitFloats / channels, 1, all_pixels);
    across_channels = ceil_div(all_channels, channels);
    across_pixels = ceil_div(all_pixels, pixels);
  }
};

}  // namespace

Lots::Lots(const Partition& blocks, Index batch_size, Index workers) : partition(blocks), batch(batch_size) {
  length = std::max<Index>(1, partition.all_blocks(batch) / (workers * kLotsPerWorker));
  if (length >= partition.blocks) {
    length -= length % partition.blocks;
  } else {
    length = even_part(partition.blocks, length);
    per_image = ceil_div(partition.blocks, length);
  }
}

Index Lots::count() const {
  const Index all = partition.all_blocks(batch);
  return (per_image == 1 ? ceil_div(all, length) : all / partition.blocks * per_image) * partition.parts;
}

Block Lots::block(Index number, Index part) const {
  const Index image = number / partition.blocks;
  const Index sample = image / partition.groups * partition.block_samples;
  return {.sample = sample,
          .samples = std::min(partition.block_samples, batch - sample),
          .group = image % partition.groups,
          .index = number % partition.blocks,
          .part = part,
          .number = number};
}

bool Worker::next(Block& block) {
  if (const std::optional<Block> following = after(block)) {
    block = *following;
    return true;
  }
  Index ticket = 0;
  if (!tickets_.take(ticket)) return false;
  const Partition& partition = lots_.partition;
  const Index lot = ticket / partition.parts;
  Index first = lot * lots_.length;
  Index limit = partition.all_blocks(lots_.batch);
  if (lots_.per_image > 1) {
    const Index image = lot / lots_.per_image;
    first = image * partition.blocks + lot % lots_.per_image * lots_.length;
    limit = (image + 1) * partition.blocks;
  }
  end_ = std::min(first + lots_.length, limit);
  sink.set_lot(lot % lots_.per_image);
  block = lots_.block(first, ticket % partition.parts);
  return true;
}

std::optional<Block> Worker::after(const Block& block) const {
  if (block.number + 1 >= end_) return std::nullopt;
  return lots_.block(block.number + 1, block.part);
}

struct BlockedKernel::Pass {
  const Steps& steps;
  bool convolve = true;
  bool store = false;
  bool gather = false;
};

void BlockedKernel::finish_setup(const Partition& partition, Index packed_floats, Index pack_jobs) {
  const Epilogue& epilogue = whole_.epilogue;
  const Schedule schedule = epilogue.schedule();
  // Convolving twice beats a round trip through memory for the shortest sums.
  const bool short_sums = output_bytes(whole_) > real(target_.shared_cache) &&
                          whole_.in_channels * whole_.kernel_volume() < 2 * target_.lanes();
  recompute_ = schedule == Schedule::kRecomputeReduce || (schedule == Schedule::kStoreNormalize && short_sums);
  // Steps that only scale and shift can wait: their effect on the statistics follows from the sums.
  const bool waits = schedule != Schedule::kStore && std::ranges::all_of(epilogue.before, &Pointwise::affine);
  (waits ? waiting_steps_ : first_steps_) = epilogue.before;
  if (recompute_ || (waits && schedule == Schedule::kStoreNormalize)) second_steps_ = epilogue.before;
  if (epilogue.normalization) second_steps_.push_back({.op = Op::kNormalize, .strides = {}});
  second_steps_.insert(second_steps_.end(), epilogue.after.begin(), epilogue.after.end());

  workers_ = partition.workers(whole_.batch, target_.threads);
  lots_ = Lots(partition, whole_.batch, workers_);
  packed_floats_ = packed_floats;
  pack_jobs_ = pack_jobs;

  sink_scratch_ = scratch_.reserve<float>(Sink::kScratchFloats);
  prefetch_lines_ = scratch_.reserve<PrefetchQueue::Range>(Prefetcher::kCapacity);
  all_scratch_ = workspace_.reserve<std::byte>(workers_ * scratch_.bytes());
  if (!target_.prepacked) packed_ = workspace_.reserve<float>(packed_floats);
  tables_ = workspace_.reserve<float>(
      std::max(Program::table_floats(whole_, first_steps_), Program::table_floats(whole_, second_steps_)));
  if (schedule != Schedule::kStore) {
    moments_ = workspace_.reserve<Moments>(whole_.batch * lots_.per_image * whole_.all_out_channels());
  }
  if (epilogue.normalization) {
    distributions_ = workspace_.reserve<Distribution>(whole_.batch * epilogue.normalization->groups);
  }
}

void BlockedKernel::pack(const float* weight, std::byte* packed, const Context& context) const {
  const auto scratch = std::make_unique_for_overwrite<std::byte[]>(workers_ * scratch_.bytes());
  pack_all(weight, reinterpret_cast<float*>(packed), scratch.get(), context);
}

void BlockedKernel::pack_all(const float* weight, float* packed, std::byte* scratch, const Context& context) const {
  Tickets tickets(pack_jobs_);
  const Index workers = packing_workers(packed_floats_, std::min(workers_, pack_jobs_));
  run_workers(context, target_.threads, workers, [&](Index worker) {
    for (Index job = 0; tickets.take(job);) pack_job(weight, job, packed, scratch + worker * scratch_.bytes());
  });
}

void BlockedKernel::run(const Call& call, const Context& context) const {
  if (!target_.prepacked && packed_floats_ > 0) {
    pack_all(call.weight, packed_.in(call.workspace), all_scratch_.in(call.workspace), context);
  }
  const Schedule schedule = whole_.epilogue.schedule();
  if (schedule == Schedule::kStore) {
    run_pass({.steps = first_steps_, .store = true}, call, context);
    return;
  }
  const bool stores = schedule == Schedule::kStoreNormalize;
  const PartialMoments moments{whole_, moments_.in(call.workspace), lots_.per_image};
  const StepInputs inputs{&whole_, &call, distributions_.in(call.workspace)};
  moments.clear();
  run_pass({.steps = first_steps_, .store = stores && !recompute_, .gather = true}, call, context);
  moments.combine();
  moments.follow(waiting_steps_, inputs);
  if (whole_.epilogue.normalization) moments.describe_groups(distributions_.in(call.workspace));
  if (stores) {
    run_pass({.steps = second_steps_, .convolve = recompute_, .store = true}, call, context);
  } else if (recompute_) {
    moments.clear();
    run_pass({.steps = second_steps_, .gather = true}, call, context);
    moments.combine();
    moments.reduce(call.output);
  } else {
    moments.follow(second_steps_, inputs);
    moments.reduce(call.output);
  }
}

void BlockedKernel::run_pass(const Pass& pass, const Call& call, const Context& context) const {
  const Program program(pass.steps, {&whole_, &call, distributions_.in(call.workspace)}, tables_.in(call.workspace),
                        !pass.gather);
  const double bytes = output_bytes(whole_);
  const Destination destination{.problem = &whole_,
                                .kernels = target_.kernels,
                                .call = &call,
                                .program = &program,
                                .output = pass.store ? call.output : nullptr,
                                .moments = pass.gather ? moments_.in(call.workspace) : nullptr,
                                .lots = lots_.per_image,
                                .prefetch = bytes > real(target_.core_cache * workers_),
                                .stream = pass.convolve && bytes > real(2 * target_.shared_cache) &&
                                          whole_.output.spatial[2] == 1 && lots_.partition.long_rows};
  const float* packed = target_.prepacked ? reinterpret_cast<const float*>(call.packed) : packed_.in(call.workspace);
  const Patches patches(whole_);
  Tickets tickets(pass.convolve ? lots_.count() : whole_.batch * patches.across_channels * patches.across_pixels);
  run_workers(context, target_.threads, workers_, [&](Index index) {
    std::byte* scratch = all_scratch_.in(call.workspace) + index * scratch_.bytes();
    Sink sink(destination, sink_scratch_.in(scratch));
    if (pass.convolve) {
      Worker worker(call, packed, scratch, sink, prefetch_lines_.in(scratch), lots_, tickets);
      work(worker);
    } else {
      revisit(sink, tickets);
    }
  });
}

void BlockedKernel::revisit(Sink& sink, Tickets& tickets) const {
  const Patches patches(whole_);
  for (Index ticket = 0; tickets.take(ticket);) {
    const Index pixel = ticket % patches.across_pixels * patches.pixels;
    const Index row = ticket / patches.across_pixels;
    const Index channel = row % patches.across_channels * patches.channels;
    const Channels channels{row / patches.across_channels, channel,
                            std::min(patches.channels, whole_.all_out_channels() - channel)};
    sink.revisit(channels, pixel, std::min(patches.pixels, whole_.output_pixels() - pixel));
  }
}

}  // namespace convfuse::cpu
