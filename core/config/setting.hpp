// A value of a JSON file that remembers where it was written, so errors can point at it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpumock::core {

// Every accessor throws InputError, with the file and line, if the value is of another type.
class Setting {
 public:
  static constexpr std::size_t max_values = 20'000;

  // Comments are allowed.
  static Setting parse(std::string_view json, const std::string& file,
                       std::size_t most_values = max_values);

  const std::string& key() const { return key_; }
  bool is_string() const { return type_ == Type::string; }
  bool is_array() const { return type_ == Type::array; }

  bool as_bool() const;
  std::uint64_t as_unsigned(std::uint64_t least = 0, std::uint64_t most = UINT64_MAX) const;
  int as_int(int least) const;
  const std::string& as_string() const;
  const std::vector<Setting>& items() const;
  const std::vector<Setting>& members() const;

  const Setting* find(std::string_view key) const;
  const Setting& at(std::string_view key) const;
  void allow_only(const std::vector<std::string>& keys) const;
  [[noreturn]] void refuse(std::string_view why) const;

  // Objects are merged key by key; any other value is replaced.
  Setting overridden_by(const Setting& overrides) const;
  // Makes `member` one of this object's, in place of any with its key.
  void adopt(const Setting& member);

 private:
  enum class Type { other, boolean, number, negative, string, array, object };
  class Builder;

  void expect(Type type, std::string_view description) const;

  Type type_ = Type::other;
  std::shared_ptr<const std::string> file_;
  std::size_t line_ = 0;
  std::string key_;  // an array's items share its key
  std::uint64_t number_ = 0;
  std::string text_;
  std::vector<Setting> children_;
};

}  // namespace gpumock::core
