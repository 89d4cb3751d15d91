#include <fmt/core.h>

#include "core/calls/entry_point.hpp"
#include "core/ledger/handles.hpp"
#include "core/ledger/leaks.hpp"
#include "core/ledger/pools.hpp"
#include "core/ledger/real_handles.hpp"
#include "core/os/libraries.hpp"
#include "core/os/lock.hpp"
#include "core/process/test_scope.hpp"
#include "core/sim/allocation.hpp"
#include "core/support/escape.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

// Live or dead; null unless the layer knows it.
core::Object* find_real_object(const void* handle) {
  core::Object* object = core::find_real_handle(handle);
  core::Object* region = core::find_real_region(handle);
  return !object || (region && region->is_live()) ? region : object;
}

core::Object* find_live_object(const void* handle) {
  if (core::Object* real = find_real_object(handle); real && real->is_live()) return real;
  if (const core::HandleSlot* slot = core::find_handle(handle)) return slot->object;
  core::Allocation* allocation = core::find_allocation(handle);
  return allocation && allocation->is_live() ? allocation : nullptr;
}

core::Object& live_object(const void* handle) {
  core::Object* object = find_live_object(handle);
  if (!object) throw core::InputError(fmt::format("{} is no live object of a fake driver", handle));
  return *object;
}

std::vector<std::pair<gpumock_object, std::string>> describe_live_objects() {
  std::vector<std::pair<gpumock_object, std::string>> described;
  for (const core::Object* object : core::Object::all_live()) {
    const core::Identity& identity = object->identity();
    if (object->is_driver_owned() || identity.id <= core::test_start().last_object_id) continue;
    described.emplace_back(gpumock_object{object->address(), identity.id, identity.kind->name,
                                          nullptr, object->references(), object->holds()},
                           core::printable(object->describe()));
  }
  return described;
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

void gpumock_visit_live_objects(void (*visit)(const gpumock_object*, void*), void* user_data) {
  if (!visit) return;
  for (auto& [object, description] : core::with_lock(control::describe_live_objects)) {
    object.description = description.c_str();
    visit(&object, user_data);
  }
}

gpumock_status gpumock_check_kind(const char* kind) {
  return control::status_of([&] {
    const std::string wanted = control::required(kind, "kind");
    core::load_fakes();
    if (wanted == core::PoolBlock::kind.name) return;
    std::vector<std::string> names{core::PoolBlock::kind.name};
    for (const core::Api* api : core::loaded_apis()) {
      for (const core::Kind* known : api->kinds) {
        if (known->name == wanted) return;
        names.emplace_back(known->name);
      }
    }
    throw core::InputError(core::unknown_name("kind", wanted, names));
  });
}

gpumock_handle_state gpumock_inspect(const void* handle, uint32_t* references) {
  const core::MachineLock lock;
  const core::Object* object = control::find_live_object(handle);
  if (references) *references = object ? object->references() : 0;
  if (object) return GPUMOCK_HANDLE_LIVE;
  return core::find_handle(handle) || core::find_allocation(handle) ||
                 control::find_real_object(handle)
             ? GPUMOCK_HANDLE_RELEASED
             : GPUMOCK_HANDLE_UNKNOWN;
}

gpumock_status gpumock_set_label(const void* handle, const char* label) {
  return control::status_of([&] {
    const core::MachineLock lock;
    control::live_object(handle).set_label(control::required(label, "label"));
  });
}

gpumock_status gpumock_allow_leak(const void* handle) {
  return control::status_of([&] {
    const core::MachineLock lock;
    control::live_object(handle).allow_leak();
  });
}

void gpumock_mark_lasting(const void* handle) {
  const core::MachineLock lock;
  if (core::Object* object = control::find_live_object(handle))
    core::mark_references_lasting(*object);
}
