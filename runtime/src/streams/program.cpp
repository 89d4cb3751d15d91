// Modules and their functions.
#include "streams/code_image.hpp"
#include "streams/objects.hpp"

namespace gpumock::rt::detail::streams {
namespace {

class stream_program final : public program_impl {
 public:
  stream_program(owned loaded, const context& owner, std::unique_ptr<const std::string> image)
      : program_impl({owner.get_backend(), loaded.get()}, {owner}),
        image_(std::move(image)),
        module_(std::move(loaded)) {}

  // Empty for the application's own module.
  std::string_view image() const { return image_ ? std::string_view(*image_) : ""; }

 private:
  // HIP may read it as late as a kernel's first use.
  std::unique_ptr<const std::string> image_;
  owned module_;
};

struct stream_kernel final : kernel_impl {
  stream_kernel(handle native, const kernel_info& facts, std::optional<program> from)
      : kernel_impl({facts.owner.get_backend(), native}, facts), source(std::move(from)) {}

  // A function ends with its module.
  std::optional<program> source;
};

// Needs the context to be current.
kernel_info describe_kernel(handle native, const context& owner, const std::string& name,
                            std::string_view image) {
  const vendor& api = vendor_of(owner);
  int max_threads = 0;
  api.function_attribute(&max_threads, function_max_threads, native);
  kernel_info facts{.owner = owner,
                    .name = name,
                    .max_group_size = static_cast<std::size_t>(max_threads),
                    .local_memory_is_parameter = false};
  if (auto sizes = api.parameter_sizes(native, name, image)) {
    facts.parameter_count = sizes->size();
    facts.parameter_sizes = std::move(*sizes);
  }
  return facts;
}

}  // namespace

void throw_load_failure(const exception& failure, const std::string& log) {
  if (failure.code() == errc::build) {
    throw build_error(failure, log.empty() ? "the driver gives no log" : log);
  }
  throw failure;
}

program load_program(const context& owner, code_format format, std::string_view code) {
  require_whole_image(format, code);
  const vendor& api = vendor_of(owner);
  // A copy is aligned, and ends with the null that PTX needs.
  auto image = std::make_unique<const std::string>(code);
  owned loaded;
  within(owner, [&] { loaded = {api.load_module(*image), api.unload_module.address}; });
  return access::wrap<program>(
      std::make_shared<stream_program>(std::move(loaded), owner, std::move(image)));
}

kernel find_function(const program& source, const std::string& name) {
  constexpr int not_found = 500;
  const context& owner = info(source).owner;
  const vendor& api = vendor_of(owner);
  std::shared_ptr<stream_kernel> found;
  within(owner, [&] {
    handle native = 0;
    if (const int code = api.get_function.unchecked(&native, handle_of(source), name.c_str())) {
      throw_for_kernel(api.get_function, code, name, not_found, errc::kernel);
    }
    const std::string_view image = impl_as<stream_program>(source).image();
    found = std::make_shared<stream_kernel>(native, describe_kernel(native, owner, name, image),
                                            source);
  });
  return access::wrap<kernel>(std::move(found));
}

program borrow_program(handle native, const context& owner) {
  require_handle(native);
  return access::wrap<program>(
      std::make_shared<stream_program>(owned(native, nullptr), owner, nullptr));
}

kernel borrow_kernel(handle native, const context& owner) {
  require_handle(native);
  std::shared_ptr<stream_kernel> borrowed;
  within(owner, [&] {
    const kernel_info facts = describe_kernel(native, owner, vendor_of(owner).name_of(native), {});
    borrowed = std::make_shared<stream_kernel>(native, facts, std::nullopt);
  });
  return access::wrap<kernel>(std::move(borrowed));
}

}  // namespace gpumock::rt::detail::streams
