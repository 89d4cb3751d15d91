// Platforms and devices.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gpumock/runtime/object.hpp>

namespace gpumock::rt {

class device;

class platform : public detail::object {
 public:
  // A back end whose driver is not installed has no platforms.
  static std::vector<platform> get_platforms();
  static std::vector<platform> get_platforms(backend which);

  std::vector<device> get_devices() const;

  std::string name() const;
  std::string vendor() const;
  std::string version() const;
  bool has_extension(std::string_view extension) const;

 private:
  friend detail::access;
  explicit platform(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

enum class device_type { cpu, gpu, accelerator, custom };

class device : public detail::object {
 public:
  // The back end's first device. If it has none, throws errc::platform with the reason.
  static device first(backend which);

  platform get_platform() const;

  std::string name() const;
  device_type type() const;
  std::uint32_t compute_units() const;
  std::uint64_t memory_size() const;
  std::size_t max_work_group_size() const;
  // Whether the device or its platform advertises it.
  bool has_extension(std::string_view extension) const;

  // Whether a command_graph can be made for it, without and with `native_recording`.
  bool supports_graphs() const;
  bool supports_native_recording() const;

  bool is_sub_device() const;
  bool can_partition() const;
  // Splits the device into as many parts of this size as fit.
  std::vector<device> create_sub_devices(std::uint32_t compute_units_each) const;

 private:
  friend detail::access;
  explicit device(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

}  // namespace gpumock::rt
