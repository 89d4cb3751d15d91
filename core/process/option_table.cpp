#include "core/process/option_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/calls/entry_point.hpp"
#include "core/calls/fault.hpp"
#include "core/config/profile.hpp"
#include "core/process/stray_variables.hpp"
#include "core/report/baseline.hpp"
#include "core/report/journal.hpp"
#include "core/report/suppression.hpp"
#include "core/sim/device_faults.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

std::size_t parse_choice(const std::string& value, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) throw InputError(unknown_name("value", value, choices));
  return found - choices.begin();
}

bool parse_switch(const std::string& value) {
  return parse_choice(value, {"off", "on", "0", "1", "false", "true"}) % 2 == 1;
}

std::uint64_t parse_number(const std::string& value, std::uint64_t least, std::uint64_t most) {
  const auto number = parse_unsigned(value);
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("\"{}\" is not a whole number from {} to {}", value, least, most));
  }
  return *number;
}

std::uint64_t parse_byte_count(const std::string& value) {
  const std::size_t unit =
      value.empty() ? std::string::npos
                    : std::string_view("KMG").find(static_cast<char>(std::toupper(value.back())));
  const std::size_t shift = unit == std::string::npos ? 0 : 10 * (unit + 1);
  const auto number = parse_unsigned(trim(value.substr(0, value.size() - (shift == 0 ? 0 : 1))));
  if (!number || *number > UINT64_MAX >> shift) {
    throw InputError(fmt::format("\"{}\" is not a size such as 4096, 64K, 512M or 2G", value));
  }
  return *number << shift;
}

void apply_device_loss(Options& options, const std::string& value) {
  if (value.find('=') != std::string::npos) {
    throw InputError(fmt::format("in \"{}\", a lost device's code cannot be chosen", value));
  }
  options.device_loss = parse_fault(value);
}

void apply_profile(Options& options, const std::string& value) {
  auto profile = std::make_shared<const Setting>(load_profile(value));
  // The built-in ones are checked by the tests rather than at every start.
  if (!is_built_in_profile(value)) {
    for (const Api* api : loaded_apis()) {
      if (api->check_profile) api->check_profile(profile->at(api->names.api));
    }
  }
  options.profile = std::move(profile);
}

void apply_suppressions(Options& options, const std::string& file) {
  for (auto& line : parse_suppressions(read_text_file(file, "suppression file"), file)) {
    options.suppressions.push_back(std::move(line));
  }
}

void apply_stop(Options& options, const std::string& value) {
  if (value != "error" && value != "warning") parse_rule(value);
  options.stops.push_back(value);
}

void apply_annotations(Options& options, const std::string& value) {
  options.annotates = value == "auto" ? variable_text("GITHUB_ACTIONS") == "true"
                                      : parse_choice(value, {"off", "on", "auto"}) == 1;
}

// Many processes add to these while the program runs.
const std::string& parse_shared_output(const std::string& path) {
  if (path == standard_output_name) throw InputError("it must be a file, not standard output");
  return path;
}

void apply_kernels(Options& options, const std::string& library) {
  std::error_code error;
  const auto path = std::filesystem::canonical(library, error);
  if (error) throw InputError(fmt::format("cannot find {}: {}", library, error.message()));
  options.kernel_libraries.push_back(path);
}

constexpr std::uint64_t milliseconds_in_a_day = 86'400'000;

constexpr OptionRow option_rows[] = {
    {.name = "driver",
     .placeholder = "fake|real",
     .default_value = "fake",
     .help = "The fakes, or this machine's OpenCL and CUDA drivers under the same checks",
     // Drivers are chosen before any option is read, so by the variable alone.
     .apply =
         [](Options& /*o*/, const std::string& v) {
           parse_choice(v, {"fake", "real"});
         },
     .shapes_machine = true},
    {.name = "profile",
     .placeholder = "NAME|FILE",
     .default_value = "default",
     .help = "The machine to simulate",
     .apply = apply_profile,
     .shapes_machine = true},
    {.name = "platforms",
     .placeholder = "N",
     .help = "How many OpenCL platforms there are",
     .apply = [](Options& o,
                 const std::string& v) { o.platforms = parse_number(v, 1, max_platforms); },
     .shapes_machine = true},
    {.name = "devices",
     .placeholder = "N",
     .help = "How many devices each platform has",
     .apply = [](Options& o, const std::string& v) { o.devices = parse_number(v, 1, max_devices); },
     .shapes_machine = true},
    {.name = "schedule",
     .placeholder = "eager|lazy|random",
     .default_value = "eager",
     .help = "When commands run: at once, as late as the API allows, or by the seed",
     .apply =
         [](Options& o, const std::string& v) {
           o.schedule =
               static_cast<Schedule>(parse_choice(v, {"eager", "lazy", "random", "manual"}));
         }},
    {.name = "seed",
     .placeholder = "N",
     .default_value = "1",
     .help = "The seed of the random schedule",
     .apply = [](Options& o, const std::string& v) { o.seed = parse_number(v, 0, UINT64_MAX); }},
    {.name = "idle-ms",
     .placeholder = "N",
     .default_value = "1000",
     .help = "Under lazy and random, pending work runs after this long with no progress",
     .apply =
         [](Options& o, const std::string& v) {
           o.idle_time = std::chrono::milliseconds(parse_number(v, 1, milliseconds_in_a_day));
         }},
    {.name = "deadlock-ms",
     .placeholder = "N|auto",
     .default_value = "auto",
     .help =
         "A wait that only another thread could end is a deadlock after this long at a standstill",
     .apply =
         [](Options& o, const std::string& v) {
           o.gives_up_on_active_threads = v != "auto";
           o.deadlock_time = std::chrono::milliseconds(
               v == "auto" ? 10'000 : parse_number(v, 1, milliseconds_in_a_day));
         }},
    {.name = "handles",
     .placeholder = "quarantine|reuse",
     .default_value = "quarantine",
     .help = "Whether dead handles and addresses are held back, or handed out again at once",
     .apply =
         [](Options& o, const std::string& v) {
           o.reuse_handles = parse_choice(v, {"quarantine", "reuse"}) == 1;
         }},
    {.name = "stacks",
     .placeholder = "on|off",
     .default_value = "on",
     .help = "Whether to record stacks for the source lines in reports",
     .apply = [](Options& o, const std::string& v) { o.stacks = parse_switch(v); }},
    {.name = "device-code",
     .placeholder = "run|skip",
     .default_value = "run",
     .help = "Whether kernels with no stand-in run, or do nothing",
     .apply =
         [](Options& o, const std::string& v) {
           o.runs_device_code = parse_choice(v, {"run", "skip"}) == 0;
         }},
    {.name = "kernel-checks",
     .placeholder = "all|bounds",
     .default_value = "all",
     .help = "Every check inside kernels, or only bounds and footprints",
     .apply =
         [](Options& o, const std::string& v) {
           o.kernel_checks = static_cast<KernelChecks>(parse_choice(v, {"all", "bounds"}));
         }},
    {.name = "cache",
     .placeholder = "FOLDER",
     .help = "Where compiled kernels are kept, in place of ~/.cache/gpumock",
     .apply = [](Options& o, const std::string& v) { o.cache_folder = v; }},
    {.name = "kernels",
     .placeholder = "LIBRARY",
     .help = "Load this shared library of stand-ins for kernels into each process; may be repeated",
     .apply = apply_kernels,
     .list_separator = ':',
     .shapes_machine = true},
    {.name = "fail",
     .placeholder = "FUNCTION[@N][=CODE]",
     .help = "Make every call of a function fail, or only the Nth; may be repeated",
     .apply = [](Options& o, const std::string& v) { o.faults.push_back(parse_fault(v)); },
     .list_separator = ','},
    {.name = "fail-command",
     .placeholder = "copy|fill|kernel[@N]",
     .help = "Make every such command fail when it runs, or only the Nth; may be repeated",
     .apply = [](Options& o,
                 const std::string& v) { o.command_faults.push_back(parse_command_fault(v)); },
     .list_separator = ','},
    {.name = "lose-device",
     .placeholder = "FUNCTION[@N]",
     .help = "Lose the API's devices for good at the first call of a function, or at the Nth",
     .apply = apply_device_loss},
    {.name = "memory-limit",
     .placeholder = "BYTES[K|M|G]",
     .help = "Allocations fail once the process holds this much device memory",
     .apply = [](Options& o, const std::string& v) { o.memory_limit = parse_byte_count(v); }},
    {.name = "suppress",
     .placeholder = "FILE",
     .help = "Hide the findings that match a rule:pattern line; may be repeated",
     .apply = apply_suppressions,
     .list_separator = ':'},
    {.name = "print-suppressions",
     .default_value = "off",
     .help = "Show with each finding the suppression that would hide it",
     .apply = [](Options& o, const std::string& v) { o.prints_suppressions = parse_switch(v); }},
    {.name = "baseline",
     .placeholder = "FILE",
     .help = "Accept the findings of this earlier JSON report, and show only new ones",
     .apply = [](Options& o,
                 const std::string& v) { o.baseline = std::make_shared<const Baseline>(v); }},
    {.name = "stop-at",
     .placeholder = "error|warning|RULE",
     .help = "Stop in the debugger at such a finding, or abort if there is none; may be repeated",
     .apply = apply_stop,
     .list_separator = ','},
    {.name = "strict",
     .default_value = "off",
     .help = "Make warnings errors, and fail a run in which no process reached a driver",
     .apply = [](Options& o, const std::string& v) { o.strict = parse_switch(v); }},
    {.name = "summary",
     .default_value = "off",
     .help = "Print the summary even if there is no finding",
     .apply = [](Options& o, const std::string& v) { o.always_summarises = parse_switch(v); }},
    {.name = "log",
     .placeholder = "FILE",
     .help = "Write findings and notes here, in place of standard error",
     .apply = [](Options& o, const std::string& v) { o.log_file = parse_shared_output(v); }},
    {.name = "annotations",
     .placeholder = "auto|on|off",
     .default_value = "auto",
     .help = "Whether to print findings as annotations for GitHub Actions; auto does so there",
     .apply = apply_annotations},
    {.name = "sarif",
     .placeholder = "FILE",
     .help = "Also write the findings as SARIF 2.1.0; - is standard output",
     .apply = [](Options& o, const std::string& v) { o.sarif_file = v; }},
    {.name = "json",
     .placeholder = "FILE",
     .help = "Also write the findings and a summary as JSON; - is standard output",
     .apply = [](Options& o, const std::string& v) { o.json_file = v; }},
    {.name = "trace",
     .placeholder = "FILE",
     .help = "Write calls, commands, dependencies and findings as a Chrome trace, for Perfetto",
     .apply = [](Options& o, const std::string& v) { o.trace_file = parse_shared_output(v); }},
};

}  // namespace

std::span<const OptionRow> option_table() { return option_rows; }

const OptionRow& find_option(std::string_view name) {
  std::vector<std::string> names;
  for (const OptionRow& row : option_rows) {
    if (row.name == name) return row;
    names.emplace_back(row.name);
  }
  throw InputError(unknown_name("option", name, names));
}

std::string OptionRow::variable() const {
  std::string variable = "GPUMOCK_";
  for (const char letter : name) {
    variable += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  }
  return variable;
}

OptionSet::OptionSet() {
  for (const OptionRow& row : option_rows) {
    if (!row.default_value.empty()) row.apply(*this, std::string(row.default_value));
  }
}

void OptionSet::set(std::string_view name, const std::string& value) try {
  const OptionRow& row = find_option(name);
  OptionSet changed = *this;
  std::string& text = changed.given[std::string(name)];
  if (row.list_separator == '\0') {
    text = value;
    row.apply(changed, value);
  } else {
    const std::vector<std::string> items = split(value, row.list_separator);
    if (items.empty())
      throw InputError(fmt::format("expected {}, but found nothing", row.placeholder));
    for (const std::string& item : items) {
      text += text.empty() ? item : row.list_separator + item;
      row.apply(changed, item);
    }
  }
  *this = std::move(changed);
} catch (const InputError& error) {
  // Messages quote the value, and what the files that it names hold.
  throw InputError(printable(error.what()));
}

void OptionSet::set_from_environment() {
  // `gpumock run` has said it once for all its processes.
  if (!std::getenv(Journal::variable)) note_mistyped_variables();
  for (const OptionRow& row : option_rows) {
    const char* value = std::getenv(row.variable().c_str());
    if (!value || trim(value).empty()) continue;
    try {
      set(row.name, std::string(trim(value)));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", row.variable(), error.what()));
    }
  }
}

std::string OptionSet::get(std::string_view name) const {
  const auto found = given.find(name);
  return found != given.end() ? found->second : std::string(find_option(name).default_value);
}

}  // namespace gpumock::core
