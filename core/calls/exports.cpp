#include "core/calls/exports.hpp"

namespace gpumock::core {

[[gnu::tls_model("initial-exec")]] constinit thread_local CalledSymbol called_symbol;

}  // namespace gpumock::core
