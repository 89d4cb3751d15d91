// Commands that write a word, or wait until one has a value.
#pragma once

#include <cstdint>

#include "cuda_hip/memory.hpp"

namespace gpumock::cuda_hip {

// As both APIs number them.
enum class Comparison : std::uint8_t { at_least, equal, any_bit_set, any_bit_clear };

// `Word` has 32 or 64 bits.
template <typename Word>
Result<Command> wait_for_value(const Driver& driver, void* address, Word value,
                               Comparison comparison, bool for_graph);
// The same for any test of the word. It must capture no Ref.
template <typename Word>
Result<Command> wait_until(const Driver& driver, void* address,
                           const std::function<bool(Word)>& is_met, bool for_graph);
template <typename Word>
Result<Command> write_value(const Driver& driver, void* address, Word value, bool for_graph);

// Ends the waits that are under way, whatever their words hold.
void abandon_value_waits();
// As Executor::wait(). After a deadlock it ends those waits, as a GPU's watchdog would.
bool wait_or_give_up(std::span<const Ref<Task>> tasks);

}  // namespace gpumock::cuda_hip
