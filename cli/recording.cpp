#include "cli/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

using core::Json;

constexpr int recording_format = 1;

bool agree(const Json& one, const Json& other) {
  const auto same = [&](const char* key) {
    return one.value(key, Json()) == other.value(key, Json());
  };
  return same("code") && same("bytes") &&
         (!one.contains("crc32") || !other.contains("crc32") || same("crc32"));
}

// Two devices differ in what they have, and most programs only ask so as to adapt.
bool is_probe_of_device(const Json& entry) {
  const Json& function = entry.at("function");
  return function == "clGetDeviceInfo" || function == "clGetPlatformInfo";
}

// Throws if it lacks a part.
std::string describe(const Json& entry) {
  const std::string function = entry.at("function");
  std::string text =
      entry.contains("code")
          ? fmt::format("{} fails with {}", function, entry.at("code_name").get<std::string>())
          : fmt::format("{} fetches {}", function, core::counted(entry.at("bytes"), "byte"));
  if (entry.contains("crc32")) {
    text += fmt::format(" with CRC-32 {:08x}, starting {}", entry.at("crc32").get<std::uint32_t>(),
                        entry.at("first").get<std::string>());
  }
  std::string stack;
  for (const std::string& line : core::split(entry.at("stack").get<std::string>(), '\n'))
    stack += (stack.empty() ? "    " : "               ") + core::printable(line) + '\n';
  return core::printable(text) + '\n' + stack;
}

}  // namespace

void Recording::note_end(const std::string& path, int status) {
  std::ofstream(path, std::ios::app) << Json{{"status", status}} << '\n';
}

Recording Recording::of_run(const std::string& path, const std::string& driver) {
  Recording recording;
  recording.driver_ = driver;
  // Process by process, as they first appear.
  std::map<int, std::size_t> ranks;
  std::multimap<std::pair<std::size_t, std::uint64_t>, Json> sorted;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    Json entry = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    // A process may have been killed as it wrote.
    if (!entry.is_object()) continue;
    recording.status_ = entry.value("status", recording.status_);
    if (!entry.contains("process")) continue;
    const std::pair key(ranks.emplace(entry["process"], ranks.size()).first->second,
                        entry["order"].get<std::uint64_t>());
    entry.erase("process");
    entry.erase("order");
    sorted.emplace(key, std::move(entry));
  }
  for (auto& [key, entry] : sorted) recording.entries_.push_back(std::move(entry));
  return recording;
}

std::string Recording::text() const {
  return core::json_text({{"recording", recording_format},
                          {"driver", driver_},
                          {"status", status_},
                          {"entries", entries_}},
                         1) +
         '\n';
}

Recording Recording::read(const std::string& path) {
  std::ifstream file(path);
  if (!file)
    throw core::InputError(
        fmt::format("--against: cannot read {}: {}", path, std::strerror(errno)));
  try {
    const Json stored = Json::parse(file);
    if (stored.at("recording") != recording_format)
      throw core::InputError(fmt::format("--against: {} is a recording of a later release", path));
    Recording recording;
    recording.driver_ = stored.at("driver");
    recording.status_ = stored.at("status");
    recording.entries_ = stored.at("entries").get<std::vector<Json>>();
    std::ranges::for_each(recording.entries_, describe);
    return recording;
  } catch (const Json::exception& error) {
    throw core::InputError(
        fmt::format("--against: {} is no recording: {}", path, core::printable(error.what())));
  }
}

Recording Recording::without_probes() const {
  Recording rest = *this;
  std::erase_if(rest.entries_, is_probe_of_device);
  return rest;
}

std::pair<bool, std::string> Recording::compare_with(const Recording& real) const {
  const auto [own, other] = std::ranges::mismatch(entries_, real.entries_, agree);
  const auto fetches = std::count_if(entries_.begin(), own,
                                     [](const Json& entry) { return entry.contains("bytes"); });
  const std::string agreed =
      fmt::format("{} and {}", core::counted(fetches, "download"),
                  core::counted(own - entries_.begin() - fetches, "failed call"));
  const auto side = [](const Recording& half, auto at) {
    return at != half.entries_.end()
               ? describe(*at)
               : fmt::format("the program ends with status {}\n", half.status_);
  };
  if (own != entries_.end() || other != real.entries_.end() || status_ != real.status_) {
    std::string text =
        fmt::format("gpumock: compare: the runs differ, after {} that agree\n  fake: {}  real: {}",
                    agreed, side(*this, own), side(real, other));
    if ((own != entries_.end() && is_probe_of_device(*own)) ||
        (other != real.entries_.end() && is_probe_of_device(*other))) {
      text += "gpumock: compare: now without the queries that a device does not answer\n" +
              without_probes().compare_with(real.without_probes()).second;
    }
    return {false, text};
  }
  const auto is_unseen = [](const Json& entry) {
    return entry.contains("bytes") && !entry.contains("crc32");
  };
  const auto unseen = std::ranges::count_if(real.entries_, is_unseen);
  return {true,
          fmt::format(
              "gpumock: compare: no difference in {}{}\n", agreed,
              unseen == 0 ? "" : fmt::format("; of {}, only the size could be compared", unseen))};
}

}  // namespace gpumock::cli
