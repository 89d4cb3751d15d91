#include "support.hpp"

#include <span>

namespace runtime_tests {
namespace {

constexpr const char* kernels_source = R"(
  kernel void scale(global int* values, int factor) { values[get_global_id(0)] *= factor; }

  kernel void group_sizes(global int* out, local int* scratch) {
    if (get_global_id(0) != 0 || get_global_id(1) != 0) return;
    scratch[0] = get_local_size(0);
    scratch[1] = get_local_size(1);
    out[0] = scratch[0];
    out[1] = scratch[1];
  })";

void scale_stand_in(const gpumock::Launch& launch, std::span<int> values, int factor) {
  for (int& value : values.first(launch.global_size[0])) value *= factor;
}

void group_sizes_stand_in(const gpumock::Launch& launch, std::span<int> out,
                          gpumock::LocalMemory scratch) {
  EXPECT_EQ(scratch.size, 2 * sizeof(int));
  out[0] = static_cast<int>(launch.local_size[0]);
  out[1] = static_cast<int>(launch.local_size[1]);
}

}  // namespace

Gate::Gate(const rt::context& context)
    : closed_(clCreateUserEvent(native_of(context).get(), nullptr)),
      event_(rt::make_event<opencl>(closed_.get(), context)) {}

void Gate::open(cl_int status) {
  if (!closed_) return;
  EXPECT_EQ(clSetUserEventStatus(closed_.get(), status), CL_SUCCESS);
  closed_.reset();
}

rt::program build_kernels(const rt::context& context) {
  gpumock::stand_in("scale", scale_stand_in);
  gpumock::stand_in("group_sizes", group_sizes_stand_in);
  return {context, rt::code_format::opencl_c, kernels_source};
}

std::optional<rt::exception> error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const rt::exception& error) {
    return error;
  }
  return std::nullopt;
}

testing::AssertionResult throws(rt::errc code, const std::string& text,
                                const std::function<void()>& action) {
  const std::optional<rt::exception> error = error_of(action);
  if (!error) return testing::AssertionFailure() << "nothing was thrown";
  if (error->code() == code && std::string(error->what()).find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "it threw " << error->code() << ": " << error->what();
}

}  // namespace runtime_tests
