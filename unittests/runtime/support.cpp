#include "support.hpp"

#include <fstream>
#include <span>
#include <sstream>

namespace runtime_tests {
namespace {

void scale_stand_in(const gpumock::Launch& launch, std::span<int> values, int factor) {
  for (int& value : values.first(launch.global_size[0])) value *= factor;
}

void affine_stand_in(const gpumock::Launch& launch, std::span<int> values, Affine map) {
  for (int& value : values.first(launch.global_size[0])) {
    value = map.sign * map.factor * value + static_cast<int>(map.offset) + map.last;
  }
}

void group_sizes_stand_in(const gpumock::Launch& launch, std::span<int> out) {
  EXPECT_EQ(launch.shared_bytes, 2 * sizeof(int));
  out[0] = static_cast<int>(launch.local_size[0]);
  out[1] = static_cast<int>(launch.local_size[1]);
}

void set_stand_ins() {
  gpumock::stand_in("scale", scale_stand_in);
  gpumock::stand_in("affine", affine_stand_in);
  gpumock::stand_in("group_sizes", group_sizes_stand_in);
}

void record_skip(const std::string& reason) { GTEST_SKIP() << reason; }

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
  return build_kernels(context, usual_format(context.get_backend()));
}

rt::program build_kernels(const rt::context& context, rt::code_format format) {
  if (context.get_backend() == cuda || context.get_backend() == hip) set_stand_ins();
  return {context, format, kernels_code(format)};
}

rt::code_format usual_format(rt::backend which) {
  if (which == opencl) return rt::code_format::opencl_c;
  if (which == level_zero) return rt::code_format::spirv;
  return which == cuda ? rt::code_format::ptx : rt::code_format::hip_code_object;
}

std::string kernels_code(rt::code_format format) {
  // In the order of rt::code_format.
  const std::array<std::string, 5> paths{RUNTIME_TESTS_KERNELS "/kernels.cl", RUNTIME_TESTS_SPIRV,
                                         RUNTIME_TESTS_KERNELS "/kernels.ptx", RUNTIME_TESTS_CUBIN,
                                         RUNTIME_TESTS_HIP_CODE};
  const std::string& path = paths.at(static_cast<std::size_t>(format));
  if (path.empty()) skip("the build had no compiler for these kernels");
  std::ostringstream code;
  EXPECT_TRUE(code << std::ifstream(path, std::ios::binary).rdbuf()) << "cannot read " << path;
  return code.str();
}

void skip(const std::string& reason) {
  record_skip(reason);
  // GoogleTest takes this to mean that the result is recorded already.
  throw testing::AssertionException(
      {testing::TestPartResult::kSkip, __FILE__, __LINE__, reason.c_str()});
}

bool is_fake(rt::backend which) { return gpumock::on_fake(rt::to_string(which).data()); }

rt::device test_device(rt::backend which) {
  if (is_fake(which)) {
    if (!gpumock::on_fake()) skip("this run is for the real OpenCL driver");
  } else if (const auto error = error_of([&] { rt::device::first(which); })) {
    skip(error->what());
  }
  rt::device device = rt::device::first(which).get_platform().get_devices().back();
  // A real primary context takes a good part of a second to start, so it stays.
  if (which == cuda && !is_fake(which)) static const rt::context kept(device);
  return device;
}

rt::command_graph new_graph(const rt::queue& like) {
  if (!is_fake(like.get_backend()) && !like.get_device().supports_graphs()) {
    skip(error_of([&] { rt::command_graph{like}; }).value().what());
  }
  return rt::command_graph(like);
}

rt::command_graph new_recording(const rt::queue& like) {
  const rt::graph_options native{.native_recording = true};
  if (!is_fake(like.get_backend()) && !like.get_device().supports_native_recording()) {
    skip(error_of([&] { rt::command_graph{like, native}; }).value().what());
  }
  return rt::command_graph(like, native);
}

void allow_rejected_calls() { gpumock::allow_findings("invalid-call"); }

DeviceTest::Values DeviceTest::download(const rt::buffer& source) const {
  Values result{};
  queue.copy(source, result).wait();
  return result;
}

rt::kernel DeviceTest::kernel(const std::string& name) const {
  return build_kernels(context).get_kernel(name);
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
