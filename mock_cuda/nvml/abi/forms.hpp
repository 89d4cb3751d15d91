// What is checked before a body runs, and what it is given. core/calls/form.hpp explains forms.
#pragma once

#include "core/calls/form.hpp"
#include "mock_cuda/nvml/api/system.hpp"
#include "mock_cuda/nvml/device.hpp"

namespace gpumock::nvml {

using Always = core::Plain;

struct Initialised {
  static constexpr std::size_t front = 0, back = 0;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(Own...);
    template <Body* body>
    static Outcome call(Own... own) {
      TRY(require_initialised());
      return body(own...);
    }
  };
};

struct OnDevice {
  static constexpr std::size_t front = 1, back = 0;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(Device&, Own...);
    template <Body* body>
    static Outcome call(nvmlDevice_t device, Own... own) {
      TRY(require_initialised());
      return body(TRY(lookup_device(device)), own...);
    }
  };
};

// A query of a sensor, a link or a label, which the device lacks.
struct Lacking {
  static constexpr std::size_t front = 1, back = 0;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(Device&);
    template <Body* body>
    static Outcome call(nvmlDevice_t device, Own... /*own*/) {
      return OnDevice::With<Outcome>::template call<body>(device);
    }
  };
};

}  // namespace gpumock::nvml
