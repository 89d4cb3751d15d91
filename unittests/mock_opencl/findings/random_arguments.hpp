// Draws good and bad arguments for any OpenCL function, by the types of its parameters.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "unittests/mock_opencl/findings/support.hpp"

namespace gpumock::tests {

using Word = std::uintptr_t;

enum class Shape {
  handle,
  handles,
  number,
  size,
  sizes,
  text,
  texts,
  bytes,
  addresses,
  callback,
  image_format,
  image_description,
  code,
};

struct Parameter {
  Shape shape;
  const char* kind = nullptr;  // of a handle
  Word callback = 0;           // one that does nothing
};

template <typename T>
concept CountedHandle = requires {
  HandleKind<T>::name;
};

template <typename... Arguments>
Word idle_callback(void (* /*type*/)(Arguments...)) {
  return reinterpret_cast<Word>(+[](Arguments...) {});
}

template <typename T>
Parameter parameter_of() {
  using Target = std::remove_const_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_same_v<T, cl_platform_id>) return {Shape::handle, "cl_platform_id"};
  if constexpr (CountedHandle<T>) return {Shape::handle, kind_name<T>};
  if constexpr (CountedHandle<Target>) return {Shape::handles, kind_name<Target>};
  if constexpr (std::is_function_v<Target>) return {Shape::callback, nullptr, idle_callback(T{})};
  if (!std::is_pointer_v<T>) return {sizeof(T) == sizeof(size_t) ? Shape::size : Shape::number};
  if (std::is_same_v<T, cl_int*>) return {Shape::code};
  if (std::is_same_v<Target, char>) return {Shape::text};
  if (std::is_same_v<Target, const char*>) return {Shape::texts};
  if (std::is_pointer_v<Target>) return {Shape::addresses};
  if (std::is_same_v<Target, cl_image_format>) return {Shape::image_format};
  if (std::is_same_v<Target, cl_image_desc>) return {Shape::image_description};
  return {std::is_void_v<Target> ? Shape::bytes : Shape::sizes};
}

// A size is either small enough for the memory behind the drawn pointers, or too large for any: no
// driver can tell an overrun that stays in mapped memory from a correct call.
class RandomArguments {
 public:
  explicit RandomArguments(unsigned seed);
  RandomArguments(const RandomArguments&) = delete;
  RandomArguments& operator=(const RandomArguments&) = delete;
  ~RandomArguments();

  // Handles and SVM pointers to draw from. They stay there after their release.
  void offer(const std::string& kind, const void* handle);
  void forget_offers() { offered_.clear(); }
  bool was_offered_as(const std::string& kind, Word handle);

  std::vector<Word> draw(std::span<const Parameter> parameters);
  size_t below(size_t limit) { return random_() % limit; }

 private:
  bool one_in(size_t times) { return below(times) == 0; }
  Word one_of(const std::vector<Word>& choices) { return choices[below(choices.size())]; }
  Word handle(const std::string& kind);
  Word any_handle();
  Word number();
  Word size();
  Word text();
  Word sizes();
  Word bytes();
  Word image_description();
  Word draw_one(const Parameter& parameter);
  Word in_memory(const std::vector<Word>& words);

  std::mt19937 random_;
  std::map<std::string, std::vector<Word>> offered_;
  char* memory_;
  size_t memory_used_ = 0;
};

}  // namespace gpumock::tests
