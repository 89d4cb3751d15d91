#include "engine/llvm/ptx/data_type.hpp"

namespace gpumock::engine::ir::ptx {

const DataType* find_type(StringRef name) {
  using enum DataType::Kind;
  static constexpr DataType types[] = {{".b32", bits, 32},
                                       {".u32", unsigned_integer, 32},
                                       {".s32", signed_integer, 32},
                                       {".f32", real, 32, 1, 23},
                                       {".b64", bits, 64},
                                       {".u64", unsigned_integer, 64},
                                       {".s64", signed_integer, 64},
                                       {".f64", real, 64, 1, 52},
                                       {".b16", bits, 16},
                                       {".u16", unsigned_integer, 16},
                                       {".s16", signed_integer, 16},
                                       {".f16", real, 16, 1, 10},
                                       {".b8", bits, 8},
                                       {".u8", unsigned_integer, 8},
                                       {".s8", signed_integer, 8},
                                       {".pred", predicate, 1},
                                       {".b128", bits, 128},
                                       {".u16x2", unsigned_integer, 16, 2},
                                       {".s16x2", signed_integer, 16, 2},
                                       {".f16x2", real, 16, 2, 10},
                                       {".bf16", real, 16, 1, 7},
                                       {".bf16x2", real, 16, 2, 7},
                                       {".tf32", real, 32, 1, 10},
                                       {".e4m3x2", real, 8, 2, 3},
                                       {".e5m2x2", real, 8, 2, 2}};
  const auto* found = find_if(types, [&](const DataType& type) { return type.is(name); });
  return found == std::end(types) ? nullptr : found;
}

}  // namespace gpumock::engine::ir::ptx
