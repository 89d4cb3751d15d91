#pragma once

#include <span>

#include "core/ledger/identity.hpp"

namespace gpumock::level_zero {

// Of the objects that an application can own.
std::span<const core::Kind* const> owned_kinds();

}  // namespace gpumock::level_zero
