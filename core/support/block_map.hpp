#pragma once

#include <map>

#include "core/support/blocks.hpp"

namespace gpumock::core {

template <typename Key, typename Value>
using BlockMap = std::map<Key, Value, std::less<Key>, BlockAllocator<std::pair<const Key, Value>>>;

}  // namespace gpumock::core
