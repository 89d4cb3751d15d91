// Programs and their kernels.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <gpumock/runtime/context.hpp>

namespace gpumock::rt {

// Keeps no arguments between launches, so threads may launch one kernel at the same time.
class kernel : public detail::object {
 public:
  context get_context() const;
  std::string name() const;

 private:
  friend detail::access;
  explicit kernel(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

enum class code_format {
  opencl_c,         // OpenCL
  spirv,            // Level Zero, and OpenCL devices that take it
  ptx,              // CUDA
  cubin,            // CUDA: a cubin or a fatbin
  hip_code_object,  // HIP: a code object or an offload bundle
};

class program : public detail::object {
 public:
  // Builds `code` for every device of the context. Throws build_error if the compiler rejects it.
  program(const context& owner, code_format format, std::string_view code,
          const std::string& build_options = {});
  program(const context& owner, code_format format, std::span<const std::byte> code,
          const std::string& build_options = {});

  context get_context() const;
  // The kernel may outlive the program.
  kernel get_kernel(const std::string& name) const;

 private:
  friend detail::access;
  explicit program(std::shared_ptr<detail::object_impl> impl) : object(std::move(impl)) {}
};

}  // namespace gpumock::rt
