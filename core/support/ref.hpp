// Shared ownership of C++ objects. The counts are not atomic: the machine's lock guards them,
// and the making of such an object too.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "core/support/blocks.hpp"

namespace gpumock::core {

class RefCounted : public InBlock {
 public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;
  virtual ~RefCounted() = default;

  void add_owner() { ++owners_; }
  void remove_owner() {
    if (--owners_ == 0) delete_self();
  }

 private:
  void delete_self();

  std::uint32_t owners_ = 0;
};

// Keeps the C++ object in memory, and says nothing of its handle or its storage.
template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_) object_->add_owner();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <typename Derived>
  requires std::is_base_of_v<T, Derived> Ref(const Ref<Derived>& other) : Ref(other.get()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->remove_owner();
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

}  // namespace gpumock::core
