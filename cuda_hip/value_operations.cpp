#include "cuda_hip/value_operations.hpp"

#include <thread>

#include "core/config/options.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/sim/executor.hpp"
#include "cuda_hip/calls.hpp"

namespace gpumock::cuda_hip {
namespace {

constexpr std::chrono::microseconds value_poll_interval{200};

std::uint64_t times_abandoned = 0;

Result<Operand> resolve_word(const Driver& driver, const void* address, std::size_t size,
                             bool for_graph) {
  REQUIRE_VALID(reinterpret_cast<std::uintptr_t>(address) % size == 0,
                "addr is {}, which is not aligned to {}", address, size);
  Operand word = TRY(resolve(driver, {"addr", address, true}, {size}, for_graph));
  REQUIRE_VALID(word.location() != Location::managed, "addr is managed memory");
  return word;
}

template <typename Word>
bool satisfies(Word found, Word value, Comparison comparison) {
  switch (comparison) {
    case Comparison::equal:
      return found == value;
    case Comparison::any_bit_set:
      return (found & value) != 0;
    case Comparison::any_bit_clear:
      return static_cast<Word>(~(found | value)) != 0;
    default:
      // Counters wrap around.
      return static_cast<std::make_signed_t<Word>>(found - value) >= 0;
  }
}

// The host may write the word without a call, so it has to be polled.
template <typename Word>
void await_value(Memory& memory, const void* address, const std::function<bool(Word)>& is_met) {
  const std::uint64_t abandoned_before = with_lock([] { return times_abandoned; });
  for (;; std::this_thread::sleep_for(value_poll_interval)) {
    const MachineLock lock;
    if (times_abandoned != abandoned_before) return;
    const auto* word = reinterpret_cast<const Word*>(memory.place_of(address).bytes());
    if (is_met(__atomic_load_n(word, __ATOMIC_ACQUIRE))) {
      note_acquiring_load(word);
      // What comes next follows the command that wrote it, whichever that was.
      return Timeline::learn_users_of(memory);
    }
    // The command that writes it may be one that the schedule has put off.
    if (options().schedule != Schedule::manual) executor().run_all();
    // Or a kernel that did not run.
    if (memory.has_unknown_contents) return Timeline::learn_users_of(memory);
  }
}

}  // namespace

template <typename Word>
Result<Command> wait_for_value(const Driver& driver, void* address, Word value,
                               Comparison comparison, bool for_graph) {
  return wait_until<Word>(
      driver, address, [=](Word found) { return satisfies(found, value, comparison); }, for_graph);
}

template <typename Word>
Result<Command> wait_until(const Driver& driver, void* address,
                           const std::function<bool(Word)>& is_met, bool for_graph) {
  Memory* memory = TRY(resolve_word(driver, address, sizeof(Word), for_graph)).memory();
  return Command{HostCall{[=] { await_value(*memory, address, is_met); }, /*only_polls=*/true},
                 {memory}};
}

template <typename Word>
Result<Command> write_value(const Driver& driver, void* address, Word value, bool for_graph) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  Operand word = TRY(resolve_word(driver, address, sizeof value, for_graph));
  if (word.is_on_host()) {
    // A host that spins on the word learns what has finished, just as from a host function.
    const auto store = [=] {
      note_releasing_store(address);
      __atomic_store_n(static_cast<Word*>(address), value, __ATOMIC_RELEASE);
    };
    return Command{HostCall{store}, {word.place.owner}};
  }
  return Command{Fill{std::move(word.place), {sizeof value}, {bytes.begin(), bytes.end()}}};
}

template Result<Command> wait_for_value(const Driver&, void*, std::uint32_t, Comparison, bool);
template Result<Command> wait_for_value(const Driver&, void*, std::uint64_t, Comparison, bool);
template Result<Command> write_value(const Driver&, void*, std::uint32_t, bool);
template Result<Command> write_value(const Driver&, void*, std::uint64_t, bool);

template Result<Command> wait_until(const Driver&, void*, const std::function<bool(std::uint32_t)>&,
                                    bool);
template Result<Command> wait_until(const Driver&, void*, const std::function<bool(std::uint64_t)>&,
                                    bool);

void abandon_value_waits() { ++times_abandoned; }

bool wait_or_give_up(std::span<const Ref<Task>> tasks) {
  if (executor().wait(tasks)) return true;
  abandon_value_waits();
  return false;
}

}  // namespace gpumock::cuda_hip
