#include "core/report/current_call.hpp"

namespace gpumock::core {

[[gnu::tls_model("initial-exec")]] constinit thread_local CallFrame* innermost_call = nullptr;

}  // namespace gpumock::core
