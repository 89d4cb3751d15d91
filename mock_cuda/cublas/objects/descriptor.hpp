// cuBLASLt's descriptors. One is either created, and then in the ledger, or initialised in the
// application's own memory.
#pragma once

#include <cstring>
#include <span>

#include "core/ledger/object.hpp"
#include "mock_cuda/cublas/cublas.hpp"

namespace gpumock::cublas {

// What one kind of descriptor holds.
struct Schema {
  struct Attribute {
    int id;
    std::size_t size;
    std::int64_t initial = 0;
  };

  core::Kind kind;
  std::uint32_t mark;  // with which its bytes begin
  std::span<const Attribute> attributes;

  std::size_t size() const;
};

extern const Schema layout_schema, matmul_schema, transform_schema, preference_schema,
    algorithm_schema;

// A view of a descriptor's bytes.
class Descriptor {
 public:
  Descriptor() = default;

  static Result<Descriptor> create(const Schema& schema, void* output);
  static Result<Descriptor> initialise(const Schema& schema, void* bytes, std::size_t size);
  static Result<Descriptor> find(const Schema& schema, const void* pointer, const char* name);
  static Result<> destroy(const Schema& schema, const void* pointer);

  // Empty if there is no such attribute.
  std::span<std::byte> bytes_of(int id) const;

  // T has the attribute's size.
  template <typename T = int>
  T get(int id) const {
    T value{};
    std::memcpy(static_cast<void*>(&value), bytes_of(id).data(), sizeof value);
    return value;
  }
  void set(int id, std::int64_t value) const {
    const auto bytes = bytes_of(id);
    std::memcpy(bytes.data(), &value, bytes.size());
  }

 private:
  Descriptor(const Schema& schema, void* bytes)
      : schema_(&schema), bytes_(static_cast<std::byte*>(bytes)) {}

  const Schema* schema_ = nullptr;
  std::byte* bytes_ = nullptr;
};

}  // namespace gpumock::cublas
