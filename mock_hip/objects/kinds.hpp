// The kinds of object that an application can own.
#pragma once

#include <span>

#include "core/ledger/identity.hpp"

namespace gpumock::hip {

std::span<const core::Kind* const> owned_kinds();

}  // namespace gpumock::hip
