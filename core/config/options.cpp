#include "core/config/options.hpp"

namespace gpumock::core {

const Options* running_options = nullptr;

}  // namespace gpumock::core
