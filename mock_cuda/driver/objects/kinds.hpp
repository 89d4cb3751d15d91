// The kinds of object that an application can own.
#pragma once

#include <span>

#include "core/ledger/identity.hpp"

namespace gpumock::cuda {

// Its class is private to its file.
inline constexpr core::Kind link_state_kind{"CUlinkState", "destroyed"};

std::span<const core::Kind* const> owned_kinds();

}  // namespace gpumock::cuda
