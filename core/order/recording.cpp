#include "core/order/recording.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>

#include "core/order/timeline.hpp"
#include "core/report/current_call.hpp"
#include "core/report/finding.hpp"
#include "core/support/json.hpp"
#include "core/support/terminal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t recorded_first_bytes = 32;

[[gnu::tls_model("initial-exec")]] thread_local std::optional<Caller> told_caller;

Caller caller_of_function(std::string_view name) {
  if (name.starts_with("cublas") || name.starts_with("nvml")) return Caller::vendor;
  return name.starts_with("cuda") || name.starts_with("__cuda") ? Caller::runtime : Caller::program;
}

bool depends_on_timing(const Callee& callee, Code code) {
  const std::string name = callee.names->code_name(code);
  return name.ends_with("NOT_READY") || name.ends_with("NotReady") ||
         name == "CL_PROFILING_INFO_NOT_AVAILABLE";
}

// The runtime returns these codes as the driver gave them. Any other may be the runtime's own, or
// come from a driver call that the runtime expects to fail.
bool is_passed_on_by_runtime(Code code) {
  constexpr Code out_of_memory = 2, first_of_device = 700;
  return code == out_of_memory || code >= first_of_device;
}

// Entries sort by `order`, since a transfer may run after calls that came later.
void append_entry(std::uint64_t order, SiteId site, Json entry) {
  // These APIs have no layer, so the run on real drivers could not record them.
  if (const std::string_view api = site_entry(site)->names->api;
      api == "level_zero" || api == "hip")
    return;
  static const int file = open(std::getenv(recording_variable), O_WRONLY | O_APPEND | O_CLOEXEC);
  entry["process"] = getpid();
  entry["order"] = order;
  entry["function"] = site_entry(site)->name;
  entry["stack"] = to_text({{"called at", site_frames(site)}});
  const std::string line = json_text(entry, -1) + '\n';
  if (write(file, line.data(), line.size()) != static_cast<ssize_t>(line.size()))
    print_error("cannot add to the recording");
}

}  // namespace

const bool is_recording = std::getenv(recording_variable) != nullptr;

void set_recorded_caller(Caller caller) { told_caller = caller; }

void record_call(Code code) {
  const Callee& callee = current_call()->callee();
  const Caller caller = std::exchange(told_caller, {}).value_or(caller_of_function(callee.name));
  if (code == 0 || caller == Caller::vendor || depends_on_timing(callee, code) ||
      (caller == Caller::runtime && !is_passed_on_by_runtime(code)))
    return;
  append_entry(2 * timeline().last_sequence() + 1, current_site(),
               {{"code", code}, {"code_name", callee.names->code_name(code)}});
}

void record_fetch(const Activity& transfer, const std::byte* first, const Shape& shape) {
  if (shape.extent.empty() ||
      told_caller.value_or(caller_of_function(site_entry(transfer.origin)->name)) == Caller::vendor)
    return;
  Json entry{{"bytes", shape.extent.bytes()}};
  if (first) {
    // Unlike a digest, this is the same for every pitch, and in every release.
    uLong sum = 0;
    for (std::size_t row = 0; row < shape.extent.rows(); ++row) {
      sum = crc32_z(sum, reinterpret_cast<const Bytef*>(first + shape.row_offset(row)),
                    shape.extent.width);
    }
    const std::span shown(reinterpret_cast<const std::uint8_t*>(first),
                          std::min(shape.extent.width, recorded_first_bytes));
    entry["crc32"] = sum;
    entry["first"] = fmt::format("{:02x}", fmt::join(shown, " "));
  }
  append_entry(2 * transfer.sequence, transfer.origin, std::move(entry));
}

}  // namespace gpumock::core
