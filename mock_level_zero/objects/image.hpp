#pragma once

#include "core/sim/place.hpp"
#include "device_code/signature.hpp"
#include "mock_level_zero/objects/context.hpp"
#include "mock_level_zero/objects/image_format.hpp"

namespace gpumock::level_zero {

class Image : public core::Object {
 public:
  KNOWN_BY(ze_image_handle_t, "destroyed", "hImage");

  struct Shape {
    ze_image_type_t type{};
    ImageFormat format;
    std::array<size_t, 3> bounds{1, 1, 1};  // an array's layers follow its last dimension

    core::Extent extent() const { return {bounds[0] * format.element_size, bounds[1], bounds[2]}; }
  };

  // A view, and an image in a buffer, lie in `foreign` bytes. Any other has its own.
  Image(Context& context, Shape shape, core::Place foreign);

  Context& context() const { return context_; }
  const Shape& shape() const { return shape_; }
  const ImageFormat& format() const { return shape_.format; }
  const core::ImageLayout& layout() const { return layout_; }
  bool fits(device_code::ImageShape parameter) const;
  // Of its first element, with its pitches.
  core::Place place();
  size_t size() { return place().span_of(shape_.extent()); }
  bool is_usable() const override { return references() > 0; }

  DeviceBytes device_bytes;

 private:
  void on_death() override { device_bytes.give_back(); }
  void on_retire() override { storage_.release(); }

  Context& context_;
  Shape shape_;
  core::ImageLayout layout_;
  core::Place foreign_;
  core::Storage storage_;
};

// All zeros if the device has no images.
ze_device_image_properties_t image_limits();

}  // namespace gpumock::level_zero
