// What one thread needs to run its part of a launch. Generated code calls back into it.
#pragma once

#include "engine/run/fault.hpp"
#include "engine/run/group.hpp"
#include "engine/run/images.hpp"
#include "engine/run/memory.hpp"
#include "engine/run/shadow_checks.hpp"
#include "engine/run/texture_unit.hpp"

namespace gpumock::engine {

class Worker : public abi::State {
 public:
  enum class Ending : std::uint8_t { none, fault, interruption, no_memory, wave_called_off };
  enum class Role : std::uint8_t {
    own,          // the launch's main worker, which alone reports mistakes
    speculative,  // it runs part of a wave, and calls that off at any problem
    garbage       // it runs a stretch again on an overlay, and leaves no other trace
  };

  // One call of run_units() or, if `code` is null, `count` calls of resume_parked(). A garbage run
  // replays these.
  struct Step {
    const Variant* code;
    std::size_t first;
    std::size_t count;
  };

  // Workers are kept between launches, for the memory that they hold.
  struct GiveBack {
    void operator()(Worker* worker) const;
  };
  using Lease = std::unique_ptr<Worker, GiveBack>;
  static Lease hire(Setting& setting) { return hire(setting, Role::own, {}); }
  static Lease hire_to_speculate(Setting& setting, UndoLog& undo) {
    return hire(setting, Role::speculative, {.undo = &undo});
  }
  static Lease hire_for_garbage(Setting& setting, Overlay& overlay) {
    return hire(setting, Role::garbage, {.overlay = &overlay});
  }

  // Returns how many units it has started. That is fewer than `count` if the launch ends, or if a
  // group is parked because its turn did not finish it.
  std::size_t run_units(std::size_t first, std::size_t count, const Variant& code);
  // Gives each parked group a turn.
  void resume_parked();
  void report_parked_as_stuck();

  // For a Group and for the services. Those that end the launch leave by a long jump, which runs no
  // destructors.
  const Setting& setting() const { return *setting_; }
  const Plan& plan() const { return code_->plan; }
  Role role() const { return role_; }
  void enter(Group& group);
  void spend_fuel();
  // For a group in the cheap variant: the optimised variant to continue with, once the group has
  // run for long enough. Otherwise null.
  const Variant* code_for_long_group();
  void note(Fault fault, std::uint32_t location, std::size_t item);
  void note(const Fault& placed);
  [[noreturn]] void end(Ending why);
  // Call this before each in-bounds access.
  void touch(const abi::Region& region, std::uint32_t site, core::AccessKind kind, std::size_t item,
             std::uint64_t address, std::size_t bytes);
  std::byte* access(std::uint32_t number, std::size_t item, std::uint64_t address,
                    std::size_t bytes, std::uint32_t object, std::uint64_t base);

  // The group with that rank in the cluster of the one that is running. Null unless it is under
  // way.
  const Group* peer(std::size_t rank) const;
  bool has_peer_started(std::size_t rank) const { return index_of_peer(rank) < started_groups_; }

  ShadowChecks shadows{*this};
  Memory memory;
  Ending ending = Ending::none;
  std::vector<Fault> faults;
  Fault::Kind last_fault{};
  std::string output;
  std::vector<std::unique_ptr<Group>> parked;
  Clock::time_point deadline;    // for a speculative worker
  std::vector<Step> steps;       // of the stretch
  std::uint64_t ticks = 0;       // likewise
  std::uint64_t most_ticks = 0;  // a garbage run is abandoned after this many

 private:
  void raise_now_if_stopping(Fault& fault) const;
  Worker();
  static Lease hire(Setting& setting, Role role, Memory::Aids aids);

  template <typename Body>
  void run_guarded(const Variant& code, const Body& body);
  void run_items(std::size_t first, std::size_t count, const Variant& code);
  void note_step(const Step& step);
  void mark_slowly(Track& track, core::AccessKind kind, core::ByteRange range);
  void prepare_pages(const Track& track, core::AccessKind kind, core::ByteRange range);
  std::byte* refuse_access(const Site& site, std::size_t item, std::uint64_t address,
                           std::size_t bytes, const abi::Region& region);

  void refuse_image(const Site& site, std::size_t item, std::size_t argument);

  const abi::Region* find(std::uint32_t site, std::uint64_t address);
  bool note_runs(std::size_t count, std::size_t iterations, std::size_t first_item,
                 std::size_t item_step);
  void mark_run(const abi::Run& run, std::size_t count);
  void watch(const abi::Region* region, std::uint32_t site, std::size_t item, std::uint64_t address,
             std::size_t bytes) {
    if (shadows.is_on()) shadows.check(*region, site, item, address, bytes);
  }
  void publish(std::size_t item, bool is_for_all_groups) {
    shadows.publish(item, is_for_all_groups);
  }
  std::int64_t tick();
  void stop(std::uint32_t number, std::size_t item);
  void use_image(std::uint32_t number, std::size_t item, std::size_t argument,
                 std::uint32_t sampler);
  int print(std::uint32_t site, std::size_t item, std::uint64_t format, std::size_t count);
  std::string_view read_text(std::uint32_t site, std::size_t item, std::uint64_t address,
                             std::size_t most);

  int print_packed(std::uint32_t site, std::size_t item, std::uint64_t format,
                   std::uint64_t packed);
  void fail_assertion(std::uint32_t site, std::size_t item, std::uint64_t text, std::uint64_t file,
                      unsigned line, std::uint64_t function);
  std::uint64_t allocate(std::size_t bytes);
  void release(std::uint32_t site, std::size_t item, std::uint64_t address);
  std::uint64_t round(abi::RoundedOperation operation, abi::Rounding rounding, std::uint64_t a,
                      std::uint64_t b, std::uint64_t c);
  std::uint64_t call_runtime(std::size_t item, abi::RuntimeCall function, std::uint64_t a,
                             std::uint64_t b, std::uint64_t c, std::uint64_t d, std::uint64_t e,
                             std::uint64_t f);

  void set_condition(std::uint32_t site, std::size_t item, std::uint64_t handle,
                     std::uint32_t value);
  void use_texture(std::uint32_t site, std::size_t item, std::uint64_t handle, std::uint64_t form);

  TextureUnit* find_texture(std::uint32_t site, std::size_t item, std::uint64_t handle);
  void act_for_good();
  void describe_grid(const CudaGrid& grid);
  const abi::Region& region_at(std::uint64_t address);
  std::size_t index_of_peer(std::size_t rank) const;

  Setting* setting_ = nullptr;
  const Group* running_ = nullptr;
  std::size_t started_groups_ = 0;
  std::string assertion_;
  const Variant* code_ = nullptr;
  Role role_{};
  const Overlay* overlay_ = nullptr;
  Clock::time_point last_tick_;
  Duration unbilled_time_{};  // between ticks, since it last began a group
  std::unique_ptr<Group> group_;
  std::vector<std::optional<Image>> images_;       // by argument
  std::map<std::uint64_t, TextureUnit> textures_;  // by handle
  // A bad read gets zeros from decoys_[0], and a bad write goes to decoys_[1]. Outgrown buffers are
  // kept, since generated code may still point into them.
  std::vector<std::vector<std::byte>> decoys_[2];
};

inline constexpr std::size_t largest_unflushed_output = std::size_t{1} << 20;
void flush_output(std::string& output);

}  // namespace gpumock::engine
