#include "cli/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "cli/captured_process.hpp"
#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "core/os/libraries.hpp"
#include "core/process/opencl_drivers.hpp"
#include "core/process/option_table.hpp"
#include "core/support/escape.hpp"
#include "core/support/json.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

void tell(std::string_view api, std::string_view text) {
  core::write_message(fmt::format("gpumock: {}: {}\n", api, core::printable(text)));
}

std::vector<std::string> apis_to_record(const ProfileFlags& flags) {
  std::vector<std::string> apis{"opencl", "cuda", "level_zero", "hip"};
  for (const std::string& api : flags.apis) {
    if (std::ranges::count(apis, api) != 0) continue;
    throw core::InputError("--api: " + core::unknown_name("value", api, apis));
  }
  if (flags.apis.empty()) return apis;
  std::erase_if(apis, [&](const auto& api) { return std::ranges::count(flags.apis, api) == 0; });
  if (!flags.platform.empty() && apis[0] != "opencl") {
    throw core::InputError("--platform chooses among OpenCL's, but --api leaves out opencl");
  }
  return apis;
}

ProbeAnswers record_api(const std::string& api, const ProfileFlags& flags) {
  // As for a test binary, this variable names the only drivers, under either loader.
  if (const auto icds = core::named_icds(); api == "opencl" && !icds.empty())
    core::select_icds(icds);
  return ask_probe({"record", api, flags.platform}, current_variables(), flags.timeout_seconds);
}

void tell_what_was_recorded(const std::string& api, const ProbeAnswers& answers) {
  tell(api, "recorded " + core::join(answers.all("device"), ", "));
  if (is_in_fakes_folder(answers.first("library")) ||
      std::ranges::any_of(answers.all("driver"), is_in_fakes_folder)) {
    tell(api, "that is gpumock's own fake, which this environment selects");
  }
  for (const std::string& note : answers.all("note")) tell(api, note);
}

// Why --profile would refuse the text; empty if it would not.
std::string objection_to(const std::string& profile) {
  const MemoryFile file;
  std::ofstream(file.path()) << profile;
  core::load_fakes();
  try {
    core::OptionSet().set("profile", file.path());
    return {};
  } catch (const core::InputError& error) {
    const std::string message = error.what();
    const std::size_t after_place = message.find(": ");
    return after_place == std::string::npos ? message : message.substr(after_place + 2);
  }
}

int give_up(std::string_view why) {
  core::write_message(fmt::format("gpumock: no profile was written: {}\n", core::printable(why)));
  return failed_status;
}

}  // namespace

int record_profile(const ProfileFlags& flags) {
  const std::vector<std::string> apis = apis_to_record(flags);
  if (const std::string lack = lack_of_probe(); !lack.empty()) {
    return give_up(lack + "; reinstall gpumock");
  }
  core::Json recorded = {{"version", 1}, {"description", ""}};
  std::vector<std::string> devices;
  for (const std::string& api : apis) {
    const ProbeAnswers answers = record_api(api, flags);
    for (const std::string& unloadable : answers.all("unloadable")) tell(api, unloadable);
    if (!answers.failure.empty()) {
      return give_up(fmt::format("the {} driver {} (to do without it, name the others in --api)",
                                 api, answers.failure));
    }
    if (!answers.absence.empty()) {
      const bool is_asked_for = !flags.apis.empty() || (api == "opencl" && !flags.platform.empty());
      if (is_asked_for) return give_up(fmt::format("{}: {}", api, answers.absence));
      tell(api, "not recorded: " + answers.absence);
      continue;
    }
    tell_what_was_recorded(api, answers);
    devices.push_back(fmt::format("{}: {}", api, answers.first("device")));
    recorded[api] = core::Json::parse(answers.first("json"));
  }
  if (devices.empty()) {
    return give_up("this machine has no device to record; gpumock doctor shows what it has");
  }

  recorded["description"] = "Recorded from " + core::join(devices, "; ");
  const std::string profile = core::json_text(recorded, 2) + '\n';
  if (const std::string objection = objection_to(profile); !objection.empty()) {
    return give_up(
        fmt::format("the fakes cannot stand for this machine: {} (--api and --platform "
                    "can leave a driver out)",
                    objection));
  }
  if (flags.output.empty() || flags.output == "-") {
    print(profile);
  } else {
    replace_file(flags.output, profile);
  }
  return 0;
}

}  // namespace gpumock::cli
