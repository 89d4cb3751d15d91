// The two protocols by which OpenCL returns data, and the one by which it takes properties.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "mock_opencl/opencl.hpp"

namespace gpumock::opencl {

// The last four parameters of a clGet*Info function.
struct Query {
  cl_uint name;
  size_t capacity;
  void* value;
  size_t* size_out;

  template <typename T>
  Result<> answer(std::type_identity_t<T> result) const {
    return answer_bytes(&result, sizeof result);
  }
  template <typename List>
  Result<> answer_list(const List& items) const {
    return answer_bytes(items.data(), items.size() * sizeof(*items.data()));
  }
  Result<> answer_text(const std::string& text) const {
    return answer_bytes(text.c_str(), text.size() + 1);
  }
  Result<> answer_bytes(const void* bytes, size_t size) const;
  Failure unknown() const;
};

// For the calls that fill as much of an array as it has room for, and give the full count.
template <typename T>
Result<> give_items(const std::vector<T>& items, cl_uint capacity, T* array, cl_uint* count_out) {
  REQUIRE(!array || capacity > 0, CL_INVALID_VALUE, "num_entries is 0, but an array is given");
  if (array) {
    const size_t count = std::min<size_t>(capacity, items.size());
    TRY(core::host_array(array, count, CL_INVALID_VALUE, "the array for the results"));
    std::copy_n(items.begin(), count, array);
  }
  if (count_out) *count_out = static_cast<cl_uint>(items.size());
  return {};
}

// Name and value pairs that end with 0, kept as given because they can be queried back.
template <typename T>
class PropertyList {
 public:
  // Fails with `code` for a name that is not in `known`, or is given twice.
  static Result<PropertyList> read(const T* given, std::initializer_list<T> known, cl_int code) {
    PropertyList list;
    for (; given; given += 2) {
      TRY(core::host_array(given, 1, code, "properties"));
      if (*given == 0) {
        list.words_.push_back(0);
        break;
      }
      REQUIRE(std::ranges::find(known, *given) != known.end(), code,
              "property {:#x} is not one that this call takes", *given);
      REQUIRE(!list.find(*given), code, "property {:#x} is given twice", *given);
      const auto pair = TRY(core::host_array(given, 2, code, "properties"));
      list.words_.insert(list.words_.end(), pair.begin(), pair.end());
    }
    return list;
  }

  const T* find(T name) const {
    for (size_t i = 0; i + 1 < words_.size(); i += 2) {
      if (words_[i] == name) return &words_[i + 1];
    }
    return nullptr;
  }
  T value_or(T name, T fallback) const { return find(name) ? *find(name) : fallback; }
  const std::vector<T>& words() const { return words_; }

 private:
  std::vector<T> words_;
};

}  // namespace gpumock::opencl
