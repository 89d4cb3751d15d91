// Drives the engine directly, since no API chooses a kernel's code or shows a footprint.
#pragma once

#include "engine/run/kernel.hpp"

namespace engine_tests {

enum class Code : std::uint8_t { cheap, for_its_group_size, for_any_group_size };

std::shared_ptr<const gpumock::engine::Module> module_of(const std::string& source,
                                                         const std::string& options);
// With their counts, and in the order of their texts.
std::vector<std::string> findings_in(const gpumock::core::RunResult& result);

class DirectLaunch {
 public:
  DirectLaunch() = default;
  DirectLaunch(const DirectLaunch&) = delete;
  DirectLaunch& operator=(const DirectLaunch&) = delete;
  ~DirectLaunch();

  // Zeros, as the next argument.
  std::byte* add_buffer(std::size_t size);
  gpumock::core::RunResult run(const std::shared_ptr<const gpumock::engine::Module>& module,
                               Code wanted, std::size_t sub_group_size) const;

  gpumock::core::Launch launch{"k"};
  std::vector<std::unique_ptr<gpumock::core::Storage>> buffers;
};

}  // namespace engine_tests
