#include "core/report/usage.hpp"

#include "core/report/journal.hpp"

namespace gpumock::core {
namespace {

Usage own_usage;
std::uint64_t usage_period = 0;

}  // namespace

const Usage& usage() { return own_usage; }

void restart_usage() {
  own_usage = {};
  ++usage_period;
}

void count_launch() {
  ++own_usage.launches;
  ++journal().counters().launches;
}

void count_copy(std::uint64_t bytes) {
  own_usage.bytes_copied += bytes;
  journal().counters().bytes_copied += bytes;
}

Reservation::Reservation(std::uint64_t bytes) : bytes_(bytes), period_(usage_period) {
  own_usage.device_bytes += bytes;
  if (own_usage.device_bytes <= own_usage.peak_device_bytes) return;
  own_usage.peak_device_bytes = own_usage.device_bytes;
  journal().counters().reach_peak(own_usage.device_bytes);
}

void Reservation::give_back() const {
  if (period_ == usage_period) own_usage.device_bytes -= bytes_;
}

}  // namespace gpumock::core
