#include "access.hpp"

namespace gpumock::rt {
namespace {

program create_checked_program(const context& owner, code_format format, std::string_view code,
                               const std::string& build_options) {
  if (code.empty()) throw exception(errc::invalid, "the program's code is empty");
  return driver_of(owner).create_program(owner, format, code, build_options);
}

}  // namespace

program::program(const context& owner, code_format format, std::string_view code,
                 const std::string& build_options)
    : program(create_checked_program(owner, format, code, build_options)) {}

program::program(const context& owner, code_format format, std::span<const std::byte> code,
                 const std::string& build_options)
    : program(owner, format,
              std::string_view(reinterpret_cast<const char*>(code.data()), code.size()),
              build_options) {}

context program::get_context() const { return detail::info(*this).owner; }

kernel program::get_kernel(const std::string& name) const {
  return driver_of(*this).create_kernel(*this, name);
}

context kernel::get_context() const { return detail::info(*this).owner; }
std::string kernel::name() const { return detail::info(*this).name; }

}  // namespace gpumock::rt
