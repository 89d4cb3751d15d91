// The answers to a platform's or a device's queries, already in the form that a query returns.
#pragma once

#include <cstring>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mock_opencl/query.hpp"

namespace gpumock::core {
class Setting;
}

namespace gpumock::opencl {

class Properties {
 public:
  Result<> answer(const Query& query) const;
  bool has(cl_uint name) const { return values_.contains(name) && !withheld_.contains(name); }

  template <typename T>
  std::vector<T> list(cl_uint name) const {
    const std::string& bytes = values_.at(name);
    std::vector<T> items(bytes.size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), bytes.data(), bytes.size());
    return items;
  }
  template <typename T>
  T get(cl_uint name, size_t index = 0) const {
    T value;
    std::memcpy(&value, values_.at(name).data() + index * sizeof value, sizeof value);
    return value;
  }
  std::string text(cl_uint name) const;
  // For a list of cl_name_version.
  std::vector<std::string> names(cl_uint name) const;
  bool lists(cl_uint name, std::string_view item) const;

  template <typename T>
  void set_list(cl_uint name, const std::vector<T>& items) {
    const auto* bytes = reinterpret_cast<const char*>(items.data());
    values_[name].assign(bytes, bytes + items.size() * sizeof(T));
  }
  template <typename T>
  void set(cl_uint name, std::type_identity_t<T> value) {
    set_list<T>(name, {value});
  }
  void set_text(cl_uint name, const std::string& text) { values_[name] = text + '\0'; }
  void remove(cl_uint name) { values_.erase(name); }
  // The query fails from now on, but the fake itself still goes by the value.
  void withhold(cl_uint name) { withheld_.insert(name); }
  void set_extensions(cl_uint as_text, cl_uint as_list, const std::vector<cl_name_version>& items);

 private:
  std::map<cl_uint, std::string> values_;
  std::set<cl_uint> withheld_;
};

// The keys are the queries' names. These throw core::InputError.
Properties read_platform_properties(const core::Setting& platform);
Properties read_device_properties(const core::Setting& device);
// Each of `names` is a query of the one or of the other.
void withhold_queries(const core::Setting& names, Properties& platform, Properties& device);

}  // namespace gpumock::opencl
