#pragma once

#include "host/passes/tile_pass.hpp"

namespace tilecl::detail {

/// A kernel in the frame of kernels/lib/spans.cl.
struct SpanKernel {
  KernelRecipe recipe;
  std::int64_t aggregate_bytes = 0;
  std::int64_t held_bytes = 0;    ///< Of registers, for each item of a batch.
  std::int64_t staged_bytes = 0;  ///< Of local memory, for each item of a batch.
  std::int64_t row_packs = 0;     ///< If it starts afresh after every so many packs.
  Arguments rest{};               ///< The arguments after `span_status`.
};

/// Runs it over the tile, in one launch or two.
void run_spans(PackTile& tile, SpanKernel kernel);

}  // namespace tilecl::detail
