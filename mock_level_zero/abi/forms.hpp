// The forms of Level Zero's bodies. core/calls/form.hpp explains them.
#pragma once

#include "core/calls/form.hpp"
#include "mock_level_zero/api/command_list.hpp"
#include "mock_level_zero/objects/build_log.hpp"
#include "mock_level_zero/objects/driver.hpp"
#include "mock_level_zero/objects/executable_graph.hpp"
#include "mock_level_zero/objects/fence.hpp"
#include "mock_level_zero/objects/image.hpp"
#include "mock_level_zero/objects/kernel.hpp"
#include "mock_level_zero/objects/sampler.hpp"

namespace gpumock::level_zero {

using core::Plain;

// The first argument is the handle of a T, which the body gets instead.
template <typename T>
struct On {
  static constexpr size_t front = 1, back = 0;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(T&, Own...);
    template <Body* body>
    static Outcome call(typename T::Handle handle, Own... own) {
      return body(TRY(lookup<T>(handle)), own...);
    }
  };
};

// A command for a list that can take one, with its events last.
struct Appends {
  static constexpr size_t front = 1, back = 3;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(CommandList&, Own..., EventHandles);
    template <Body* body>
    static Outcome call(ze_command_list_handle_t list, Own... own, ze_event_handle_t signal,
                        uint32_t wait_count, ze_event_handle_t* waits) {
      return body(TRY(lookup_open_list(list)), own..., {signal, wait_count, waits});
    }
  };
};

}  // namespace gpumock::level_zero
