#include "support.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gpumock::device_code::cuda {

template <class T>
static T find_named(const Outcome& outcome, const std::vector<T>& items, std::string_view name) {
  for (const T& item : items) {
    if (item.name == name) return item;
  }
  throw std::runtime_error("the image has no " + std::string(name) + ". " + outcome.reason);
}

KernelSignature kernel_of(const Outcome& outcome, std::string_view name) {
  return find_named(outcome, outcome.image.kernels, name);
}

Variable variable_of(const Outcome& outcome, std::string_view name) {
  return find_named(outcome, outcome.image.variables, name);
}

std::string layout_of(const KernelSignature& kernel) {
  std::string text;
  for (const Parameter& parameter : kernel.parameters)
    text += (text.empty() ? "" : " ") + std::to_string(parameter.size) + "@" +
            std::to_string(parameter.offset);
  return text;
}

std::string hex_of(const Variable& variable) {
  std::string text;
  for (const std::byte byte : variable.initial_bytes) {
    for (const int shift : {4, 0}) text += "0123456789abcdef"[static_cast<int>(byte) >> shift & 15];
  }
  text.resize(2 * variable.size, '0');
  return text;
}

void expect_test_kernels(const Outcome& outcome) {
  EXPECT_EQ(outcome.image.kernels.size(), 4U);
  EXPECT_EQ(layout_of(kernel_of(outcome, "large")), "1@0 20000@1 4@20004");
  EXPECT_EQ(layout_of(kernel_of(outcome, "aligned")), "1@0 64@48 2@112");
  const KernelSignature bounded = kernel_of(outcome, "bounded"), busy = kernel_of(outcome, "busy");
  EXPECT_EQ(bounded.max_group_size, 128U);
  EXPECT_EQ(bounded.required_cluster, (Extents{2, 1, 1}));
  EXPECT_TRUE(bounded.needs_cluster);
  EXPECT_EQ(bounded.shared_bytes, 0U);
  EXPECT_EQ(busy.shared_bytes, 1024U + 48U);
  EXPECT_GE(busy.private_bytes, 80U);
  EXPECT_EQ(hex_of(variable_of(outcome, "counter")), "07000000");
  EXPECT_EQ(hex_of(variable_of(outcome, "zeroed")), std::string(80, '0'));
  EXPECT_EQ(hex_of(variable_of(outcome, "table")), "010002000300");
  EXPECT_EQ(hex_of(variable_of(outcome, "managed")), "0000c03f");
  EXPECT_TRUE(variable_of(outcome, "managed").is_managed);
  EXPECT_FALSE(variable_of(outcome, "counter").is_managed);
  EXPECT_EQ(outcome.image.constant_bytes, 6U);
  EXPECT_EQ(outcome.image.ptx_target, 90U);
  EXPECT_EQ(outcome.image.binary_target, 90U);
}

void BuiltImages::SetUp() {
  if (built("kernels.cubin").empty()) GTEST_SKIP() << "building the images needs nvcc";
}

std::string BuiltImages::built(const std::string& name) {
  std::ostringstream data;
  data << std::ifstream(GPUMOCK_BUILT_IMAGES "/" + name, std::ios::binary).rdbuf();
  return data.str();
}

}  // namespace gpumock::device_code::cuda
