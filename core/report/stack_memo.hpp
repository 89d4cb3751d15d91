// Recognises a stack that was unwound before, at the cost of one comparison for each frame.
//
// A return address fixes the size of the frame that it returns to, and so where the next return
// address lies. If the stack pointer is the same and each of those words holds what it held, it is
// therefore the same stack. A frame that has a frame pointer may vary in size, so that pointer is
// compared too, where a callee has saved it.
#pragma once

#include <span>

#include "core/report/site.hpp"

namespace gpumock::core {

// `frame` is the address of the caller's own frame. Gives no_site for a stack that is not known.
SiteId recall_site(const Callee& entry, const void* frame);
// For a stack that has just been unwound, from that same frame. It is learnt if it keeps coming.
void offer_site(const Callee& entry, const void* frame, std::span<void* const> return_addresses,
                SiteId site);

}  // namespace gpumock::core
