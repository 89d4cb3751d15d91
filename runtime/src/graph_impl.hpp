// A graph's nodes and recordings, for any back end.
#pragma once

#include "access.hpp"

namespace gpumock::rt::detail {

// A queue's mutex is taken before a graph's.
class graph_impl final : public described<graph_info> {
 public:
  graph_impl(const graph_info& where, const graph_options& options);
  ~graph_impl() override;

  std::uint64_t public_id() const;
  // Null unless the driver does the recording.
  native_recording* native() const { return native_.get(); }

  void begin_recording(const queue& source);
  void end_recording();
  // Takes a checked command in place of its queue, whose mutex is held.
  event record(const queue& source, const command& work, std::span<const event> after);

  node add(const command& given, std::span<const node> after);
  node node_of(const event& recorded) const;
  std::size_t node_count() const;
  executable_graph finalize();

 private:
  enum class native_state { unused, recording, recorded, failed };

  node append(const command& work, std::span<const node> after);
  void require_own(const node& value) const;
  void release_queue(const queue& source);

  // Recursive, since a native command's callable may use its queue.
  mutable std::recursive_mutex mutex_;
  std::vector<queue> recording_queues_;
  keep_alive kept_;
  std::vector<graph_node> nodes_;
  std::unique_ptr<native_recording> native_;
  native_state native_state_ = native_state::unused;
  std::uint64_t public_id_ = 0;
};

}  // namespace gpumock::rt::detail
