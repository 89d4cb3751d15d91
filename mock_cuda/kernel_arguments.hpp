// A launch's arguments: read in either form, and searched for pointers.
#pragma once

#include <memory>
#include <vector>

#include "core/commands/command.hpp"
#include "mock_cuda/function.hpp"

namespace gpumock::cuda {

struct PackedArguments {
  std::vector<std::byte> bytes;  // as the kernel's parameters lie
  std::vector<void*> pointers;   // to each of them
};

using ArgumentsPointer = std::shared_ptr<PackedArguments>;

// `too_long` is the code for a buffer that is larger than the parameters.
Result<ArgumentsPointer> pack_arguments(const Function& function, void** parameters, void** extra,
                                        CUresult too_long);

// Fills in the arguments and the memory that they point to. Returns false, with a finding, if one
// points to freed memory; the real driver would take the launch, so it is not refused.
bool bind_arguments(core::Launch& launch, const Function& function, const PackedArguments& packed,
                    bool for_graph);

}  // namespace gpumock::cuda
