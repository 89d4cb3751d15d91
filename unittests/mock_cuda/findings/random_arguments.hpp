// Draws good and bad arguments for any CUDA function, by the types of its parameters.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <random>
#include <typeindex>

#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests {

using Word = std::uintptr_t;

struct Parameter {
  std::type_index type;  // with no const, and for a pointer to data, what it points at
  bool is_pointer;
};

template <typename T>
Parameter parameter_of() {
  using Target = std::remove_const_t<std::remove_pointer_t<T>>;
  // A handle points at a type that is never defined.
  if constexpr (std::is_pointer_v<T> && (std::is_void_v<Target> || requires { sizeof(Target); })) {
    return {typeid(Target), true};
  } else {
    return {typeid(T), false};
  }
}

// A size is either small enough for the memory behind the drawn pointers, or too large for any: no
// driver can tell an overrun that stays in mapped memory from a correct call.
class RandomArguments {
 public:
  static constexpr size_t most_parameters = 11;

  explicit RandomArguments(unsigned seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }
  // A handle, an address or a callback to draw. It stays on offer after its end.
  template <typename T>
  void offer(T value) {
    offered_[typeid(T)].push_back(std::bit_cast<Word>(value));
  }
  // A struct that is valid. One of its words past the first is often changed.
  template <typename T>
  void offer_example(const T& example) {
    const auto* bytes = reinterpret_cast<const char*>(&example);
    examples_[typeid(T)].assign(bytes, bytes + sizeof example);
  }
  void forget_offers() { offered_.clear(); }

  Word draw(const Parameter& parameter, size_t position);
  // After a call that succeeded: offers what it wrote, if that is a new handle or address.
  void absorb(const Parameter& parameter, Word argument);

 private:
  static constexpr size_t words_per_argument = 1024;

  Word one_of(const std::vector<Word>& choices) { return choices[below(choices.size())]; }
  Word value(std::type_index type);

  std::mt19937 random_;
  std::map<std::type_index, std::vector<Word>> offered_;
  std::map<std::type_index, std::vector<char>> examples_;
  std::vector<Word> memory_ = std::vector<Word>((most_parameters + 1) * words_per_argument);
};

}  // namespace gpumock::cuda_tests
