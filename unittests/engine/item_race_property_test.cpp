// Random kernels that share memory, against the definition of a race.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "unittests/engine/direct_launch.hpp"
#include "unittests/engine/random_kernel.hpp"

namespace engine_tests {
namespace {

constexpr std::size_t lanes = 8;
constexpr std::size_t group_items = 16;
constexpr std::size_t all_items = 3 * group_items;
constexpr std::size_t array_bytes = 8192;

struct Touch {
  bool is_local;
  bool writes;
  std::size_t bytes;
  std::size_t stride;  // in elements, for each work-item
  std::size_t first;
  std::size_t items;  // of each group that make it
  int barriers;       // before it
  int meetings;       // of sub-groups, likewise

  bool is_made_by(std::size_t item) const { return item % group_items < items; }
  std::size_t offset_for(std::size_t item) const {
    return bytes * (first + stride * (is_local ? item % group_items : item));
  }
};

class SharingKernel {
 public:
  explicit SharingKernel(unsigned seed) : random_(seed) {
    const std::size_t usual_bytes = pick({1, 2, 4, 4, 8, 16});
    const std::size_t usual_stride = pick({1, 1, 2, 3});
    int barriers = 0;
    for (std::size_t count = pick({2, 3, 4, 5}); count > 0; --count) {
      const std::size_t wait = pick({0, 0, 1, 1, seed % 2 == 0 ? 0U : 2U});
      if (wait != 0) body_ += wait == 1 ? "barrier(3);\n" : "sub_group_barrier(3);\n";
      barriers += wait == 1 ? 1 : 0;
      meetings_ += wait == 2 ? 1 : 0;
      const std::size_t bytes = pick({usual_bytes, usual_bytes, usual_bytes, usual_bytes, 1, 8});
      // Some lie across the end of a page.
      add({pick({0, 1}) == 0, pick({0, 1}) == 0, bytes,
           pick({usual_stride, usual_stride, usual_stride, usual_stride, usual_stride, 0}),
           (seed % 3 == 0 ? 4080 / bytes : 0) + pick({0, 0, 0, 1, 5}),
           pick({group_items, group_items, 9, 1}), barriers, meetings_});
    }
  }

  std::string source() const {
    return fmt::format(
        "kernel void k(global uchar* g, global uchar* out) {{\nlocal uchar16 array[{}];\n"
        "local uchar* l = (local uchar*)array; int id = get_global_id(0), lid = get_local_id(0);\n"
        "uchar sum = 0; if (get_local_size(0) == 3) out[id] = l[1] + g[2];\n{}out[id] = sum;\n}}",
        array_bytes / 16, body_);
  }

  bool has_meetings() const { return meetings_ != 0; }

  bool has_race() const {
    for (const Touch& one : touches_) {
      for (const Touch& other : touches_) {
        for (std::size_t pair = 0; pair < all_items * all_items; ++pair) {
          if (race(one, pair / all_items, other, pair % all_items)) return true;
        }
      }
    }
    return false;
  }

 private:
  std::size_t pick(std::initializer_list<std::size_t> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  // No two writes have the same value.
  void add(const Touch& touch) {
    const std::string width = touch.bytes == 1 ? "" : std::to_string(touch.bytes);
    const std::string element = fmt::format(
        "(({} uchar{}*){})[{} + {} * {}]", touch.is_local ? "local" : "global", width,
        touch.is_local ? 'l' : 'g', touch.first, touch.stride, touch.is_local ? "lid" : "id");
    body_ += fmt::format("if (lid < {}) ", touch.items);
    body_ += touch.writes
                 ? fmt::format("{} = (uchar)(id + {});\n", element, 1 + all_items * touches_.size())
             : touch.bytes == 1 ? fmt::format("sum += {};\n", element)
                                : fmt::format("sum += any(as_char{}({}));\n", width, element);
    touches_.push_back(touch);
  }

  static bool race(const Touch& one, std::size_t item, const Touch& other, std::size_t its) {
    const bool share_group = item / group_items == its / group_items;
    const bool are_ordered = item == its || (share_group && one.barriers != other.barriers) ||
                             (item / lanes == its / lanes && one.meetings != other.meetings);
    return one.writes && !are_ordered && one.is_made_by(item) && other.is_made_by(its) &&
           one.is_local == other.is_local && (share_group || !one.is_local) &&
           one.offset_for(item) < other.offset_for(its) + other.bytes &&
           other.offset_for(its) < one.offset_for(item) + one.bytes;
  }

  std::mt19937 random_;
  std::vector<Touch> touches_;
  std::string body_;
  int meetings_ = 0;
};

TEST(EngineItemRaces, AreThoseThatComparingEveryPairFinds) {
  std::array<int, 2> verdicts{};
  for (const unsigned seed : chosen_seeds(40)) {
    const SharingKernel kernel(seed);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, kernel.source()));
    const auto module = module_of(kernel.source(), "");
    const auto findings_with = [&](Code code) {
      DirectLaunch direct;
      direct.launch.geometry = {1, {all_items, 1, 1}, {group_items, 1, 1}};
      direct.add_buffer(array_bytes);
      direct.add_buffer(all_items);
      return findings_in(direct.run(module, code, lanes));
    };
    const std::vector<std::string> findings = findings_with(Code::cheap);
    EXPECT_EQ(findings_with(Code::for_its_group_size), findings);
    // Of many readers, two are remembered. Between meetings, a race may be with a third.
    const bool may_miss = kernel.has_meetings() && findings.empty();
    EXPECT_TRUE(may_miss || findings.empty() != kernel.has_race())
        << testing::PrintToString(findings);
    ++verdicts[findings.empty() ? 0 : 1];
  }
  EXPECT_THAT(verdicts, testing::Each(testing::Gt(5)));
}

}  // namespace

}  // namespace engine_tests
