#pragma once

namespace conformance {
constexpr int exit_usage = 2;
constexpr int exit_skipped = 77;
}  // namespace conformance

// The command line of cuda_conformance. `images` is the folder of the cubins and fatbins.
extern "C" int run_cuda_conformance(int argc, char** argv, const char* images);
