#include "mock_level_zero/level_zero.hpp"

#include "core/order/in_use.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"

namespace gpumock::level_zero {
namespace {

constexpr int max_chain_length = 64;

const core::Object* child_left_by(const core::Object& parent) {
  if (parent.holds() == 0) return nullptr;
  for (const core::Object* object : core::Object::all_live()) {
    if (!object->is_driver_owned() && std::ranges::count(object->parents(), &parent) != 0) {
      return object;
    }
  }
  return nullptr;
}

}  // namespace

Result<> require_undestroyed(const core::Object& object, const Role& role) {
  if (object.references() > 0) return {};
  return core::reject_use_of(object, ZE_RESULT_ERROR_INVALID_ARGUMENT, role);
}

Result<core::Object&> lookup_object(const void* handle, const core::Kind& kind, const Role& role) {
  core::Object& object = TRY(core::lookup(handle, kind, code_for_bad(handle), role));
  TRY(require_undestroyed(object, role));
  return object;
}

void destroy_object(core::Object& object) {
  if (const core::Object* child = child_left_by(object)) {
    report_mistake(Rule::destroyed_in_use,
                   fmt::format("{} is destroyed before {}, which was made from it",
                               object.describe(), child->describe()),
                   {&object, child});
  } else {
    core::report_if_in_use(object, "destroyed");
  }
  object.release();
}

void copy_text(std::span<char> output, std::string_view text) {
  if (!output.empty()) output[text.copy(output.data(), output.size() - 1)] = '\0';
}

Result<void*> find_in_chain(const void* next, ze_structure_type_t type, size_t size) {
  for (int length = 0; next; ++length) {
    REQUIRE_VALID(length < max_chain_length, "the pNext chain has no end");
    const auto& link = TRY(given(static_cast<const ze_base_desc_t*>(next), "pNext"));
    if (__builtin_bit_cast(uint32_t, link.stype) == type) {
      TRY(core::require_host_range(next, size, ZE_RESULT_ERROR_INVALID_ARGUMENT, "pNext"));
      break;
    }
    next = link.pNext;
  }
  return const_cast<void*>(next);
}

void report_mistake(Rule rule, std::string message,
                    std::initializer_list<const core::Object*> involved) {
  core::reject_as_error(rule, ZE_RESULT_SUCCESS, std::move(message), involved);
}

void warn_of_mistake(std::string message) {
  core::raise(Rule::invalid_call, std::move(message), {{"called at", core::current_site()}});
}

}  // namespace gpumock::level_zero
