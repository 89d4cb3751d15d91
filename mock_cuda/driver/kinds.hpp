// The kinds of object that an application can own.
#pragma once

#include <span>

#include "core/ledger/identity.hpp"

namespace gpumock::cuda {

// These two classes are private to their files.
inline constexpr core::Kind link_state_kind{"CUlinkState", "destroyed"};
inline constexpr core::Kind user_object_kind{"CUuserObject"};

std::span<const core::Kind* const> owned_kinds();

}  // namespace gpumock::cuda
