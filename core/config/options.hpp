// The value of each option. process/option_table.hpp says how they are set.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/config/leak_condition.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

class Baseline;
class Setting;

enum class Schedule { eager, lazy, random, manual };

enum class KernelChecks : std::uint8_t { all, bounds };

inline constexpr unsigned max_platforms = 8;
inline constexpr unsigned max_devices = 64;

struct Fault {
  const void* entry_point = nullptr;  // only compared
  std::uint64_t call_number = 0;      // 0 for every call
  Code code = 0;
  std::string text;  // as it was given
};

enum class FallibleCommand : std::uint8_t { copy, fill, kernel };

struct CommandFault {
  FallibleCommand kind{};
  std::uint64_t number = 0;  // 0 for every one
  std::string text;
};

struct Suppression {
  std::string rule;  // its id, or `*`
  std::string pattern;
  LeakCondition condition = LeakCondition::none;
  std::string place;  // "gpu.supp:3"
};

struct Options {
  std::shared_ptr<const Setting> profile;
  unsigned platforms = 0;  // 0 leaves the number to the profile
  unsigned devices = 0;
  Schedule schedule{};
  std::uint64_t seed = 0;
  std::chrono::milliseconds idle_time{};
  std::chrono::milliseconds deadlock_time{};
  bool gives_up_on_active_threads = false;
  bool reuse_handles = false;
  bool stacks = false;
  bool strict = false;
  std::vector<Fault> faults;
  std::vector<CommandFault> command_faults;
  std::optional<Fault> device_loss;
  std::uint64_t memory_limit = UINT64_MAX;
  std::vector<Suppression> suppressions;
  std::shared_ptr<const Baseline> baseline;
  bool prints_suppressions = false;
  bool always_summarises = false;
  bool annotates = false;
  std::vector<std::string> stops;  // rule ids, "error" and "warning"
  std::string json_file;
  std::string sarif_file;
  std::string log_file;
  std::string trace_file;
  bool runs_device_code = true;
  KernelChecks kernel_checks{};
  std::string cache_folder;  // empty for the usual one
  std::vector<std::string> kernel_libraries;
};

// As the file of a report.
inline constexpr std::string_view standard_output_name = "-";

extern const Options* running_options;
// Needs the machine's lock.
inline const Options& options() { return *running_options; }
inline bool is_tracing() { return !options().trace_file.empty(); }

}  // namespace gpumock::core
