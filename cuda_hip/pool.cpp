#include "cuda_hip/pool.hpp"

#include "core/support/immortal.hpp"
#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {
namespace {

struct LivePools : std::vector<Pool*> {};

enum PoolAttribute {
  first_reuse_policy = 1,
  last_reuse_policy = 3,
  threshold_attribute,
  reserved_now_attribute,
  reserved_high_attribute,
  used_now_attribute,
  used_high_attribute,
};

bool is_reuse_policy(int attribute) {
  return attribute >= first_reuse_policy && attribute <= last_reuse_policy;
}

}  // namespace

void Pool::Gauge::set(std::size_t value) {
  current = value;
  high = std::max(high, value);
}

Result<> Pool::Gauge::reset_high(const void* value) {
  const auto wanted = TRY(given_as<std::uint64_t>(value, "value"));
  REQUIRE_VALID(wanted == 0, "value is {}, but a high-water mark can only be set to 0", wanted);
  high = current;
  return {};
}

Pool::Pool(const Kind& kind, Device& device, Location location, std::size_t max_size)
    : Object(kind),
      device_(device),
      location_(location),
      max_size_(max_size == 0 ? SIZE_MAX : round_up(max_size, device.driver().pool_granule)) {
  immortal<LivePools>().push_back(this);
}

Result<> Pool::require_own() const {
  REQUIRE_VALID(!is_imported, "{} is imported, so only its exporter can do this", describe());
  return {};
}

Result<> Pool::take(std::size_t size) {
  TRY(require_own());
  const Driver& driver = device_.driver();
  const std::size_t occupied = saturating_add(occupied_, round_up(size, driver.alignment));
  const std::size_t needed = std::max(round_up(occupied, driver.pool_granule), reserved.current);
  if (needed > max_size_) return Failure{codes::out_of_memory};
  if (location_ == Location::device) TRY(device_.take_memory(needed - reserved.current));
  occupied_ = occupied;
  reserved.set(needed);
  used.set(used.current + size);
  return {};
}

void Pool::give_back(std::size_t size) {
  occupied_ -= round_up(size, device_.driver().alignment);
  used.set(used.current - size);
  if (!is_live()) trim_to(0);
}

void Pool::trim_to(std::size_t bytes_to_keep) {
  const std::size_t kept =
      std::min(round_up(std::max(bytes_to_keep, occupied_), device_.driver().pool_granule),
               reserved.current);
  if (location_ == Location::device) device_.return_memory(reserved.current - kept);
  reserved.set(kept);
}

Result<> Pool::get_attribute(int attribute, void* value) const {
  if (is_reuse_policy(attribute)) {
    const auto set = reuse_policies_.find(attribute);
    return give_as<int>(value, set == reuse_policies_.end() || set->second ? 1 : 0);
  }
  switch (attribute) {
    case threshold_attribute:
      return give_as<std::uint64_t>(value, release_threshold);
    case reserved_now_attribute:
      return give_as<std::uint64_t>(value, reserved.current);
    case reserved_high_attribute:
      return give_as<std::uint64_t>(value, reserved.high);
    case used_now_attribute:
      return give_as<std::uint64_t>(value, used.current);
    case used_high_attribute:
      return give_as<std::uint64_t>(value, used.high);
    default:
      return reject_value("attr", attribute);
  }
}

Result<> Pool::set_attribute(int attribute, const void* value) {
  if (is_reuse_policy(attribute)) {
    reuse_policies_[attribute] = TRY(given_as<int>(value, "value")) != 0;
    return {};
  }
  switch (attribute) {
    case threshold_attribute:
      release_threshold = TRY(given_as<std::uint64_t>(value, "value"));
      return {};
    case reserved_high_attribute:
      return reserved.reset_high(value);
    case used_high_attribute:
      return used.reset_high(value);
    default:
      return reject_value("attr", attribute);
  }
}

void Pool::on_death() {
  std::erase(immortal<LivePools>(), this);
  if (device_.chosen_pool == this) device_.chosen_pool = nullptr;
  trim_to(0);
}

Result<> destroy_pool(Pool& pool) {
  REQUIRE_VALID(!pool.is_driver_owned(), "a device's default pool cannot be destroyed");
  pool.release();
  return {};
}

void release_unused_pool_memory(const Driver& driver) {
  for (Pool* pool : immortal<LivePools>()) {
    if (&pool->device().driver() == &driver) pool->trim_to(pool->release_threshold);
  }
}

}  // namespace gpumock::cuda_hip
