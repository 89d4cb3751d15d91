// The variables that are wrong, or that get in the way.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/doctor/checkup.hpp"
#include "cli/probing.hpp"
#include "core/process/option_table.hpp"
#include "core/process/stray_variables.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

struct Interference {
  std::string_view name;
  const char* effect;
  const char* remedy = nullptr;  // none if it does no harm
};

constexpr const char* gpumock_overrides_it = "gpumock overrides it";
constexpr const char* adds_a_layer =
    "a layer may answer a wrong call itself, and the fake then never sees the mistake";
constexpr const char* unset_it = "unset it";

constexpr const char* device_lists[] = {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                        "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"};

constexpr Interference interferences[] = {
    {"OCL_ICD_DEFAULT_PLATFORM", gpumock_overrides_it},
    {"OCL_ICD_FILENAMES",
     "test binaries run on these drivers, and skip what needs the fake; gpumock run overrides it",
     "unset it, unless you mean to test on them"},
    {"OCL_ICD_VENDORS", gpumock_overrides_it},
    {"ONEAPI_DEVICE_SELECTOR", "it may hide the fakes from SYCL",
     "unset it, or let it select opencl:gpu or level_zero:gpu"},
    {"OPENCL_LAYERS", adds_a_layer, unset_it},
    {"OPENCL_VENDOR_PATH", gpumock_overrides_it},
    {"SYCL_DEVICE_ALLOWLIST", "it may hide the fakes from SYCL", unset_it},
    {"ZE_ENABLE_ALT_DRIVERS", gpumock_overrides_it},
    {"ZE_ENABLE_NULL_DRIVER", gpumock_overrides_it},
    {"ZE_ENABLE_VALIDATION_LAYER", adds_a_layer, unset_it}};

constexpr std::string_view fault_options[] = {"fail", "fail-command", "lose-device",
                                              "memory-limit"};

bool is_writable(const std::string& file) {
  std::error_code error;
  if (std::filesystem::is_directory(file, error)) return false;
  if (access(file.c_str(), F_OK) == 0) return access(file.c_str(), W_OK) == 0;
  return access(std::filesystem::absolute(file, error).parent_path().c_str(), W_OK) == 0;
}

class VariableCheck {
 public:
  explicit VariableCheck(Checkup& checkup) : checkup_(checkup) {
    for (const core::OptionRow& row : core::option_table()) sound_.erase(row.variable());
    without_options_ = sound_;
  }

  Variables run() {
    bool has_said_something = false;
    for (const auto& [name, value] : current_variables()) {
      const std::string trimmed(core::trim(value));
      // Even an empty one counts.
      if (std::ranges::count(device_lists, name) != 0) {
        check_visible_devices(name, trimmed);
        has_said_something = true;
      } else if (!trimmed.empty() && check(name, trimmed)) {
        has_said_something = true;
      }
    }
    if (!has_said_something) Checkup::ok("none is set that gets in the way");
    return sound_;
  }

 private:
  // Returns whether the variable has anything to do with gpumock.
  bool check(const std::string& name, const std::string& value) {
    const std::string assignment = name + '=' + value;
    if (name == "GPUMOCK_DRIVER") {
      check_driver_choice(value);
      return true;
    }
    for (const core::OptionRow& row : core::option_table()) {
      if (row.variable() != name) continue;
      check_option(row, value);
      return true;
    }
    if (const std::string meant = core::variable_meant_by(name); !meant.empty()) {
      checkup_.warning(name + " has no effect", fmt::format("rename it {}, or unset it", meant));
      sound_.erase(name);
      return true;
    }
    const auto* found = std::ranges::find(interferences, name, &Interference::name);
    if (found == std::end(interferences)) return false;
    if (value.starts_with('/') && is_in_fakes_folder(value)) {
      Checkup::fact("set", assignment + ": it selects a fake");
    } else if (found->remedy && value != "0") {
      checkup_.warning(fmt::format("{}: {}", assignment, found->effect), found->remedy);
    } else {
      Checkup::fact("set", found->remedy ? assignment : assignment + ": " + found->effect);
    }
    return true;
  }

  void check_visible_devices(const std::string& name, const std::string& value) {
    const std::string assignment = name + '=' + value;
    // The fakes are checked without it.
    sound_.erase(name);
    if (value == "0") return Checkup::fact("set", assignment + ": programs see one device");
    checkup_.warning(assignment + ": it chooses among the fake devices too, and may leave none",
                     "unset it, or make --devices cover what it names");
  }

  void check_driver_choice(const std::string& value) {
    if (value == "fake") return Checkup::fact("set", "GPUMOCK_DRIVER=fake");
    if (value == "real") {
      return checkup_.warning(
          "GPUMOCK_DRIVER=real: programs and tests run on this machine's drivers, and skip what "
          "needs a fake",
          "unset it, unless you mean to test on them");
    }
    checkup_.problem("GPUMOCK_DRIVER: " + core::unknown_name("value", value, {"fake", "real"}),
                     "correct or unset GPUMOCK_DRIVER");
  }

  // Each is tried alone, so that one mistake does not hide the next.
  void check_option(const core::OptionRow& row, const std::string& value) {
    const std::string name = row.variable();
    Variables alone = without_options_;
    alone[name] = value;
    std::string failure = Selection(checkup_, alone).failure;
    // Then the fakes are at fault, which their own check will say.
    if (!failure.empty() && failure == Selection(checkup_, without_options_).failure) return;
    if (failure.empty() && (row.name == "json" || row.name == "trace") && !is_writable(value)) {
      failure = "cannot write " + value;
    }
    if (!failure.empty()) {
      return checkup_.problem(failure.starts_with(name) ? failure : name + ": " + failure,
                              "correct or unset " + name);
    }
    if (std::ranges::count(fault_options, row.name) != 0) {
      return checkup_.warning(fmt::format("{}={}: calls fail on purpose in every run", name, value),
                              "unset it, unless you mean that");
    }
    Checkup::fact("set", name + '=' + value);
    sound_[name] = value;
  }

  Checkup& checkup_;
  Variables sound_ = current_variables();
  Variables without_options_;
};

}  // namespace

Variables check_variables(Checkup& checkup) {
  Checkup::begin("Variables");
  return VariableCheck(checkup).run();
}

}  // namespace gpumock::cli
