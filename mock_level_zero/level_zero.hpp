// What every file of the fake Level Zero driver uses.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/ledger/host_memory.hpp"
#include "core/ledger/known_by.hpp"
#include "core/ledger/lookup.hpp"
#include "core/ledger/reject.hpp"
#include "mock_level_zero/abi/tables.hpp"
#include "mock_level_zero/newer_api.hpp"

#define REQUIRE_VALID(condition, ...) \
  REQUIRE(condition, ZE_RESULT_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

namespace gpumock::level_zero {

using core::Failure;
using core::Ref;
using core::Result;
using core::Role;
using core::Rule;

template <typename T, typename... Arguments>
T& create(Arguments&&... arguments) {
  return core::create_with_handle<T>(dispatch_table(), std::forward<Arguments>(arguments)...);
}

// Nothing is counted: a destroyed object is gone for the application, whatever children it left.
Result<> require_undestroyed(const core::Object& object, const Role& role);
Result<core::Object&> lookup_object(const void* handle, const core::Kind& kind, const Role& role);

inline core::Code code_for_bad(const void* handle) {
  return handle ? ZE_RESULT_ERROR_INVALID_ARGUMENT : ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
}

template <typename T>
Result<T&> lookup(typename T::Handle handle, const Role& role = T::role) {
  return static_cast<T&>(TRY(lookup_object(handle, T::kind, role)));
}

template <typename T>
Result<T&> lookup_to_destroy(typename T::Handle handle) {
  return static_cast<T&>(
      TRY(core::lookup_for_release(handle, T::kind, code_for_bad(handle), T::role)));
}

// Raises destroyed-in-use if a child or a command still needs it. The driver destroys it anyway.
void destroy_object(core::Object& object);

template <typename T>
Result<> destroy(typename T::Handle handle) {
  destroy_object(TRY(lookup_to_destroy<T>(handle)));
  return {};
}

// One of the application's structs or outputs, which may not be null.
template <typename T>
Result<T&> given(T* pointer, const Role& role) {
  return TRY(core::host_array(pointer, 1, ZE_RESULT_ERROR_INVALID_NULL_POINTER, role))[0];
}

template <typename T>
Result<std::span<T>> given_array(T* first, size_t count, const Role& role) {
  return core::host_array(first, count, ZE_RESULT_ERROR_INVALID_NULL_POINTER, role);
}

// For an array whose absence the specification blames on the count.
template <typename T>
Result<std::span<T>> counted_array(T* first, size_t count, const Role& role) {
  return core::host_array(first, count, ZE_RESULT_ERROR_INVALID_SIZE, role);
}

template <typename T>
Result<> give(T* output, std::type_identity_t<T> value) {
  TRY(given(output, "the output")) = value;
  return {};
}

template <typename T>
Result<> give_if_asked(T* output, std::type_identity_t<T> value) {
  return output ? give(output, value) : Result<>{};
}

// The protocol of every list: a count of 0 asks how many there are. Returns the items to fill.
template <typename T, typename Count>
Result<std::span<T>> items_to_fill(Count* count_pointer, T* items, size_t available) {
  Count& count = TRY(given(count_pointer, "the count"));
  const bool asks_for_count = count == 0 || !items;
  if (asks_for_count || count > available) count = static_cast<Count>(available);
  return given_array(items, asks_for_count ? 0 : count, "the output");
}

template <typename T>
Result<> give_handles(uint32_t* count, typename T::Handle* handles, const std::vector<T*>& all) {
  const auto output = TRY(items_to_fill(count, handles, all.size()));
  for (size_t i = 0; i < output.size(); ++i) output[i] = handle_of(*all[i]);
  return {};
}

// Cuts the text short if it must, and always ends it.
void copy_text(std::span<char> output, std::string_view text);

template <typename Count>
Result<> give_text(Count* size, char* output, std::string_view text) {
  copy_text(TRY(items_to_fill(size, output, text.size() + 1)), text);
  return {};
}

// Fills a struct of properties, apart from its type and its chain.
template <typename Properties>
void fill_in(Properties& output, Properties values) {
  values.stype = output.stype;
  values.pNext = output.pNext;
  output = values;
}

template <typename Properties>
Result<> give_properties(Properties* output, const Properties& values,
                         const Role& role = "the properties") {
  fill_in(TRY(given(output, role)), values);
  return {};
}

// The struct of that type in a pNext chain; null if there is none.
Result<void*> find_in_chain(const void* next, ze_structure_type_t type, size_t size);

template <typename T = OneValue>
Result<T*> find_extension(const void* next, ze_structure_type_t type) {
  return next ? static_cast<T*>(TRY(find_in_chain(next, type, sizeof(T)))) : nullptr;
}

// Answers an extension that holds one value, if the chain has it.
template <typename T = uint32_t>
Result<> answer_extension(void* next, ze_structure_type_t type, std::type_identity_t<T> value) {
  if (auto* extension = TRY(find_extension<Holding<T>>(next, type))) extension->value = value;
  return {};
}

// For flags and enums. Takes a reference, since the value may be outside the enum's range.
template <typename T>
Result<> require_at_most(const char* name, const T& value, uint32_t most) {
  static_assert(sizeof value == sizeof most);
  const auto number = __builtin_bit_cast(uint32_t, value);
  REQUIRE(number <= most, ZE_RESULT_ERROR_INVALID_ENUMERATION, "{} is {:#x}, but at most {:#x}",
          name, number, most);
  return {};
}

// For a mistake that the specification forbids, but that drivers let pass.
void report_mistake(Rule rule, std::string message,
                    std::initializer_list<const core::Object*> involved = {});

// The same for one that does no harm on Intel's driver, and that runtimes make for correct
// programs.
void warn_of_mistake(std::string message);

}  // namespace gpumock::level_zero
