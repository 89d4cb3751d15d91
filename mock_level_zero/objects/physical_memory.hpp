#pragma once

#include "core/sim/virtual_memory.hpp"
#include "mock_level_zero/objects/memory.hpp"

namespace gpumock::level_zero {

class PhysicalMemory : public core::PhysicalMemory {
 public:
  KNOWN_BY(ze_physical_mem_handle_t, "destroyed", "hPhysicalMemory");

  // Of a size, or of another process's pages. It is the host's if `its_device` is null.
  PhysicalMemory(auto bytes, Context& its_context, Device* its_device)
      : core::PhysicalMemory(kind, std::move(bytes), /*is_on_host=*/!its_device),
        context(its_context),
        device(its_device) {
    add_parent(context);
  }

  Context& context;
  Device* const device;
  DeviceBytes device_bytes;
  ExportedFile exported_file;

 private:
  void on_death() override {
    device_bytes.give_back();
    exported_file.close();
  }
};

}  // namespace gpumock::level_zero
