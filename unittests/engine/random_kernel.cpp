#include "unittests/engine/random_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

namespace engine_tests {
namespace {

using fmt::format;
using std::string;

constexpr long slots = 12;  // the words of `out` that each work-item has to itself
constexpr long private_words = 9;
constexpr long words_of_sums = 64;

constexpr const char* prelude = R"(#pragma OPENCL FP_CONTRACT OFF
#ifdef RECORD
void note(global uchar* record, int plane, long at, long bytes, long size) {
  if (at < 0 || at + bytes > size) record[4 << 16] = 1;
  else if (plane >= 0) for (long i = 0; i < bytes; ++i) record[(plane << 16) + at + i] = 1;
}
#define NOTE(...) note(record, __VA_ARGS__)
#else
#define NOTE(...)
#endif
kernel void k(global const uint* in, global uint* out, global uint* sums, global uchar* record,
              local uint* shared, int zero, int three) {
)";

// An int expression, and bounds on its value.
struct Index {
  string text;
  long low = 0;
  long high = 0;
};

class KernelWriter {
 public:
  KernelWriter(unsigned seed, Flavour flavour) : random_(seed), flavour_(flavour) {}

  RandomKernel write() {
    choose_range();
    const long sizes[] = {in_words_, items_ * slots, words_of_sums};
    for (std::size_t which = 0; which < 3; ++which) {
      kernel_.buffers[which].resize(sizes[which]);
      std::ranges::generate(kernel_.buffers[which], std::ref(random_));
    }
    kernel_.shared_bytes = 4 * group_items_;
    kernel_.source = prelude;
    declare();
    for (long count = between(1, 4); count > 0; --count) statement(2, true);
    line("done:;");
    if (has_private_array_)
      line(format("for (int i = 0; i < {}; ++i) h = h * 3 + own[i];", private_words));
    line(format("{{ long at = {}; NOTE(2, at * 4, 4, {}); out[at] = h + a + 3 * b + 5 * c; }}",
                slot({"0"}), 4 * items_ * slots));
    kernel_.source += "}\n";
    return kernel_;
  }

 private:
  long between(long low, long high) {
    return low + static_cast<long>(random_() % (high - low + 1));
  }
  bool one_in(long chances) { return between(1, chances) == 1; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  void line(const string& text) { kernel_.source += "  " + text + '\n'; }
  string variable() { return pick({"a", "b", "c"}); }

  void choose_range() {
    kernel_.dimensions = pick({1, 1, 1, 2, 2, 3});
    for (unsigned axis = 0; axis < kernel_.dimensions; ++axis) {
      const long size = axis > 0                  ? between(1, 3)
                        : kernel_.dimensions == 1 ? pick({1, 7, 16, 33, 64, 100})
                                                  : pick({3, 8, 16});
      const long rest = flavour_ != Flavour::portable && one_in(4) ? between(0, size - 1) : 0;
      kernel_.local_size[axis] = size;
      kernel_.global_size[axis] = size * between(1, axis == 0 ? 3 : 2) + rest;
      kernel_.offset[axis] = one_in(3) ? between(1, 40) : 0;
      items_ *= static_cast<long>(kernel_.global_size[axis]);
      group_items_ *= size;
    }
  }

  void declare() {
    for (unsigned axis = 0; axis < 3; ++axis) {
      line(format("int g{0} = get_global_id({0});", axis));
      const auto first = static_cast<long>(kernel_.offset[axis]);
      const auto size = static_cast<long>(kernel_.global_size[axis]);
      if (axis < kernel_.dimensions)
        known_.push_back({format("g{}", axis), first, first + size - 1});
    }
    line(
        "int id = g0 - get_global_offset(0) + get_global_size(0) * (g1 - get_global_offset(1) + "
        "get_global_size(1) * (g2 - get_global_offset(2)));");
    known_.push_back({"id", 0, items_ - 1});
    if (has_groups_) {
      line(
          "int lid = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * "
          "get_local_id(2)), group = get_group_id(0);");
      line(format("local uint tile[{}];", group_items_));
      known_.push_back({"lid", 0, group_items_ - 1});
      known_.push_back({"group", 0, 3});
    }
    line(format("uint h = 1, a = id, b = {}u, c = id * 2654435761u;", random_()));
    if (has_private_array_)
      line(format("uint own[{0}]; for (int i = 0; i < {0}; ++i) own[i] = c + i;", private_words));
  }

  // The compiler knows some constants, and not others.
  Index constant(long low, long high) {
    const long value = between(low, high);
    return {one_in(3) ? format("(three + {})", value - 3) : format("({})", value), value, value};
  }

  Index leaf() {
    if (one_in(12)) return {format("(int)({} & 31)", variable()), 0, 31};
    return one_in(2) ? known_.back() : known_[between(0, std::ssize(known_) - 1)];
  }

  Index index(int depth) {
    if (depth == 0) return leaf();
    Index x = index(depth - 1);
    const long reach = std::max(-x.low, x.high);
    if (reach > 100'000) return x;
    const auto with = [&](const char* operation, const Index& y) {
      return format("({} {} {})", x.text, operation, y.text);
    };
    switch (between(0, 13)) {
      case 0:
      case 1: {
        const Index y = one_in(3) ? constant(-40, 40) : index(depth - 1);
        return {with("+", y), x.low + y.low, x.high + y.high};
      }
      case 2: {
        const Index y = one_in(3) ? constant(-40, 40) : index(depth - 1);
        return {with("-", y), x.low - y.high, x.high - y.low};
      }
      case 3:
      case 4: {
        const Index y = constant(-5, 9);
        return {with("*", y), std::min(x.low * y.low, x.high * y.low),
                std::max(x.low * y.low, x.high * y.low)};
      }
      case 5: {
        const Index y = constant(1, 40);
        return {with("/", y), x.low / y.low, x.high / y.low};
      }
      case 6: {
        const Index y = constant(1, 40);
        return {with("%", y), x.low < 0 ? 1 - y.low : 0, y.low - 1};
      }
      case 7: {
        const Index y = constant(0, 6);
        return {with(">>", y), x.low >> y.low, x.high >> y.low};
      }
      case 8: {
        const long mask = pick({1, 15, 31, 63, 255, 0x30, 0x7c, 0xf0, 0x55});
        return {format("({} & {})", x.text, mask), 0, mask};
      }
      case 9: {
        const Index y = one_in(3) ? leaf() : constant(x.low, x.high);
        if (one_in(2))
          return {format("min({}, {})", x.text, y.text), std::min(x.low, y.low),
                  std::min(x.high, y.high)};
        return {format("max({}, {})", x.text, y.text), std::max(x.low, y.low),
                std::max(x.high, y.high)};
      }
      case 10: {
        const Index y = index(depth - 1);
        return {format("({} ? {} : {})", condition(), x.text, y.text), std::min(x.low, y.low),
                std::max(x.high, y.high)};
      }
      case 11: {
        const bool is_signed = one_in(2);
        return {format("(int)({})({} + {})", is_signed ? "char" : "uchar", x.text, between(0, 255)),
                is_signed ? -128 : 0, is_signed ? 127 : 255};
      }
      case 12: {
        // It wraps, or changes its sign, in the middle of the range.
        const auto bias = static_cast<std::uint32_t>(pick({0L, 1L << 31}) - between(x.low, x.high));
        const Index y = constant(1, 100);
        return {format("(int)(({})((uint){} + {}u) % {})", pick({"uint", "int", "ulong"}), x.text,
                       bias, y.text),
                1 - y.low, y.low - 1};
      }
      default:
        if (one_in(2)) return {format("(int)abs({})", x.text), 0, reach};
        return {format("(~{})", x.text), -x.high - 1, -x.low - 1};
    }
  }

  string condition() {
    if (one_in(5)) return format("({} & {})", variable(), pick({1, 4, 6}));
    if (one_in(6)) return format("({} {} {})", condition(), pick({"&&", "||"}), condition());
    const Index x = index(static_cast<int>(between(0, 1)));
    const Index y = one_in(4) ? leaf() : constant(x.low, x.high);
    return format("(({0}){1} {2} ({0}){3})", pick({"int", "int", "uint", "long", "ulong", "char"}),
                  x.text, pick({"<", "<=", ">", ">=", "==", "!="}), y.text);
  }

  // How far an access is moved towards an end of its array.
  long slip() { return flavour_ == Flavour::overrunning && one_in(3) ? between(1, 3) : 0; }

  // Opens a block in which `at` is an index of an array of that many elements.
  string open_at(long count) {
    const Index x = index(static_cast<int>(between(0, 3)));
    const long over = slip();
    const long room = count - 1 - (x.high - x.low);
    if (room >= 0 && !one_in(6)) {
      const long shift = pick({-over, room + over, between(0, room)}) - x.low;
      if (over == 0 && one_in(3))
        return format("{{ long at = (uint){} + {}u;", x.text, static_cast<std::uint32_t>(shift));
      return format("{{ long at = ({}){} + {};", pick({"int", "long"}), x.text, shift);
    }
    switch (between(0, 3)) {
      case 0:
        return format("{{ long at = clamp({}, 0, {});", x.text, count - 1 + over);
      case 1:
        return format("{{ long at = (uint){} % {};", x.text, count + over);
      case 2:
        return format("if ((uint){0} < {1}) {{ long at = {0};", x.text, count + over);
      default:
        return format("if ({0} >= {1} && {0} < {2}) {{ long at = {0};", x.text, -over, count);
    }
  }

  string slot(const Index& which) const {
    switch (layout_) {
      case 0:
        return format("id * {} + {}", slots, which.text);
      case 1:
        return format("{} * {} + id", which.text, items_);
      default:
        return format("{} - id - {} * {}", items_ * slots - 1, which.text, items_);
    }
  }

  string own_slot() {
    Index x = one_in(2) ? known_.back() : one_in(2) ? constant(0, slots - 1) : index(1);
    if (x.low < 0 || x.high >= slots) x.text = format("(int)((uint){} % {})", x.text, slots);
    return format("{} + {}", slot(x), slip() * pick({-1, 1}));
  }

  string value(int depth) {
    if (depth == 0) return one_in(4) ? format("(uint){}", leaf().text) : variable();
    const string x = value(depth - 1);
    const string y = one_in(3) ? format("{}u", random_()) : value(depth - 1);
    switch (between(0, 7)) {
      case 0:
        return format("({} {} {})", x, pick({"<<", ">>"}), y);
      case 1:
        return format("({} {} ({} >> 20 | 1))", x, pick({"/", "%"}), y);
      case 2:
        return format("(uint)((int){} {} (int)({} >> 20 | 1))", x, pick({"/", "%"}), y);
      case 3:
        return format("({} ? {} : {})", condition(), x, y);
      default:
        return format("({} {} {})", x, pick({"+", "-", "*", "^", "|", "&"}), y);
    }
  }

  // Every load feeds `h`, so that none is dead.
  string use(const string& loaded) {
    return format("h = h * 33 + {};{}", loaded, one_in(3) ? format(" {} ^= h;", variable()) : "");
  }

  void read_input() {
    struct Element {
      const char* type;
      long bytes;
      const char* folded;
    };
    const auto [type, bytes, folded] = pick<Element>({{"uint", 4, "v"},
                                                      {"uint", 4, "v"},
                                                      {"char", 1, "v"},
                                                      {"ushort", 2, "v"},
                                                      {"ulong", 8, "(uint)(v ^ v >> 32)"},
                                                      {"uint4", 16, "(v.x ^ v.y ^ v.z ^ v.w)"}});
    const bool is_hidden = flavour_ == Flavour::any && one_in(5);
    line(format("{0} NOTE(0, at * {1}, {1}, {2}); {3} v = ((global const {3}*){4})[at]; {5} }}",
                open_at(4 * in_words_ / bytes), bytes, 4 * in_words_, type,
                is_hidden ? "((ulong)in ^ zero)" : "in", use(folded)));
  }

  void walk_input() {
    const long step = pick({-3, -1, 1, 2, 5});
    const long count = between(1, 20);
    const long span = std::abs(step) * count;
    line(format("{} global const uint* p = in + at + {};", open_at(in_words_ - span),
                step < 0 ? span : 0));
    line(format("for (int n = {}; n > 0; --n, p += {}) {{ NOTE(0, (p - in) * 4, 4, {}); {} }} }}",
                constant(count, count).text, constant(step, step).text, 4 * in_words_, use("*p")));
  }

  void use_output() {
    const long bytes = 4 * items_ * slots;
    const string at = format("{{ long at = {};", own_slot());
    switch (between(0, 3)) {
      case 0:
        return line(format("{} NOTE(1, at * 4, 4, {}); {} }}", at, bytes, use("out[at]")));
      case 1:
        return line(
            format("{} at = at * 4 + {}; NOTE(2, at, 1, {}); ((global uchar*)out)[at] = h + {}; }}",
                   at, between(0, 3), bytes, value(1)));
      case 2:
        return line(format("{} NOTE(2, at * 4, 4, {}); out[at] += h; }}", at, bytes));
      default:
        return line(format("{} NOTE(2, at * 4, 4, {}); out[at] = h ^ {}; }}", at, bytes, value(2)));
    }
  }

  void compute_integers() {
    const int width = pick({1, 1, 2, 3, 4, 8, 16});
    const string lanes = width == 1 ? "" : std::to_string(width);
    const string type =
        pick({"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"}) + lanes;
    const auto operand = [&] {
      std::vector<string> factors(width);
      for (string& factor : factors)
        factor = format("{}{:09}ul", random_() | 1, random_() % 1'000'000'000);
      return format("convert_{}{}((ulong{})({}) * {} >> {})", type, one_in(5) ? "_sat" : "", lanes,
                    fmt::join(factors, ", "), value(0), pick({0, 30, 55}));
    };
    const char* call =
        pick({"add_sat(x, y)", "sub_sat(x, y)", "hadd(x, y)", "rhadd(x, y)", "mul_hi(x, y)",
              "rotate(x, y)", "min(x, y)", "max(x, y)", "clz(x)", "popcount(x)", "x < y", "x >> y",
              "bitselect(x, y, z)", "select(x, y, z)", "mad_sat(x, y, z)", "x ^ ~y",
              "clamp(x, min(y, z), max(y, z))"});
    line(format("{{ {} x = {}, y = {}, z = {};", type, operand(), operand(), operand()));
    line(format("ulong{0} r = convert_ulong{0}({1});", lanes, call));
    for (int lane = 0; lane < width; ++lane)
      line(format("h = h * 5 + (uint)(r{0} ^ r{0} >> 32);",
                  width == 1 ? "" : format(".s{:x}", lane)));
    line("}");
  }

  void compute_reals() {
    const char* rounding = pick({"rte", "rtz", "rtp", "rtn"});
    line(format("{{ {} x = (int)({} & 1023) - 512, y = ((int)({} & 255) - 128) * 0.125f;",
                pick({"float", "double"}), value(1), value(1)));
    line(format("h += convert_{}_sat_{}({}) + as_uint(convert_float_{}({})); }}",
                pick({"char", "ushort", "int", "uint"}), rounding,
                pick({"x * y", "x - y", "fma(x, y, y)", "floor(y) * x", "rint(y)", "fmin(x, y)",
                      "copysign(y, x)", "round(y) + trunc(y)", "fabs(y) + ceil(y)"}),
                rounding, value(1)));
  }

  // Any value is right that does not depend on how the kernel is compiled.
  void compute_inexactly() {
    const auto operand = [&] {
      return one_in(2) ? format("{}.37f", between(-9, 99)) : format("(int){} * 1e-8f", value(0));
    };
    line(format(
        "{{ {0} x = {1}, y = {2}; double r = {3};", pick({"float", "double"}), operand(), operand(),
        pick({"sin(x) + y", "exp(x) / y", "pow(x, y)", "x / y / 3", "sqrt(x) * y", "log(x)",
              "fmod(x, y)", "mad(x, y, x)", "native_cos((float)x)", "rsqrt(x)", "atan2(x, y)",
              "fmax(x * 0, y * 0)", "(int)(x * 1e9f)", "pow(x, 2)", "exp2(x)", "tanh(x)"})));
    line("h += isnan(r) ? 1 : as_uint2(r).x ^ as_uint2(r).y; }");
  }

  // All work-items agree on `b` until a branch or a loop of their own changes it.
  void step_constantly() {
    if (one_in(2)) return line(format("b = b * 3 + {};", constant(1, 99).text));
    line(format("switch ({}) {{ case 0: b += 7; break; case 1: a ^= b; case 3: b = 5; }}",
                index(1).text));
  }

  void exchange_in_group() {
    if (flavour_ != Flavour::portable && one_in(3)) {
      return line(use(format("{}({})",
                             pick({"sub_group_reduce_add", "sub_group_scan_inclusive_max",
                                   "work_group_reduce_min", "work_group_scan_exclusive_add"}),
                             value(1))));
    }
    const char* array = pick({"tile", "shared"});
    line(format("{{ long at = {} + {}; NOTE(-1, at, 1, {}); {}[at] = {}; }}",
                one_in(2) ? "lid" : format("{} - lid", group_items_ - 1), slip(), group_items_,
                array, value(1)));
    line("barrier(CLK_LOCAL_MEM_FENCE);");
    line(format("{} NOTE(-1, at, 1, {}); {} }}", open_at(group_items_), group_items_,
                use(format("{}[at]", array))));
    line("barrier(CLK_LOCAL_MEM_FENCE);");
  }

  void block(int depth, bool is_uniform) {
    for (long count = between(1, 3); count > 0; --count) statement(depth - 1, is_uniform);
  }

  void loop(int depth, bool is_uniform) {
    const string name = format("i{}", depth);
    const bool varies = one_in(3);
    const bool leaves_early = one_in(5);
    const Index first = varies && one_in(2) ? leaf() : constant(-10, 10);
    const long trips = between(0, depth == 2 ? 40 : 12);
    const Index step = constant(1, 4);
    const long span = trips * step.low;
    const string end = varies
                           ? format("{} + (int)((uint){} % {})", first.text, leaf().text, span + 1)
                           : format("{} + {}", first.text, constant(span, span).text);
    line(format("{{ int first = {}, end = {};", first.text, end));
    switch (between(0, 3)) {
      case 0:
        line(format("for (int {0} = end; {0} > first; {0} -= {1}) {{", name, step.text));
        break;
      case 1:
        line(format("for (int {0} = first; {0} <= end; {0} += 1 + ({0} - first) / 2) {{", name));
        break;
      default:
        line(format("for (int {0} = first; {0} < end; {0} += {1}) {{", name, step.text));
    }
    known_.push_back({name, first.low, first.high + span});
    if (leaves_early) line(format("if ({}) {};", condition(), pick({"break", "continue"})));
    block(depth, is_uniform && !varies && !leaves_early);
    known_.pop_back();
    line("} }");
  }

  void branch(int depth, bool is_uniform) {
    const bool stays_uniform = has_groups_ && is_uniform && one_in(3);
    line(format("if ({}) {{", stays_uniform ? "group != zero" : condition()));
    block(depth, stays_uniform);
    if (one_in(2)) {
      line("} else {");
      block(depth, stays_uniform);
    }
    line("}");
  }

  // All work-items of a group come to a uniform statement together.
  void statement(int depth, bool is_uniform) {
    if (depth > 0 && one_in(3)) return loop(depth, is_uniform);
    if (depth > 0 && one_in(4)) return branch(depth, is_uniform);
    if (has_groups_ && is_uniform && one_in(3)) return exchange_in_group();
    if (has_private_array_ && one_in(4)) {
      return line(format("{} NOTE(-1, at, 1, {}); {} }}", open_at(private_words), private_words,
                         one_in(2) ? use("own[at]") : format("own[at] = {};", value(1))));
    }
    switch (between(0, 14)) {
      case 0:
        return line(format("{} = {};", variable(), value(2)));
      case 1:
        return compute_integers();
      case 2:
        return flavour_ != Flavour::portable && one_in(2) ? compute_inexactly() : compute_reals();
      case 3:
        return line(format("{} NOTE(3, at * 4, 4, {}); atomic_{}(&sums[at], {}); }}",
                           open_at(words_of_sums), 4 * words_of_sums, atomic_, value(1)));
      case 4:
        return walk_input();
      case 5:
      case 6:
        return use_output();
      case 7:
      case 8:
        return step_constantly();
      case 9:
        if (!has_groups_) return line(format("if ({}) goto done;", condition()));
        return read_input();
      default:
        return read_input();
    }
  }

  std::mt19937 random_;
  Flavour flavour_;
  long in_words_ = pick({260, 1024, 3000});
  long layout_ = between(0, 2);
  bool has_groups_ = one_in(2);
  bool has_private_array_ = one_in(4);
  const char* atomic_ = pick({"add", "xor", "max"});
  long items_ = 1;
  long group_items_ = 1;
  std::vector<Index> known_;
  RandomKernel kernel_;
};

unsigned number_from(const char* variable, unsigned otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoul(text) : otherwise;
}

}  // namespace

std::string RandomKernel::describe() const {
  return format("range {}, groups of {}, offset {}\n{}", fmt::join(global_size, "x"),
                fmt::join(local_size, "x"), fmt::join(offset, ","), source);
}

RandomKernel random_kernel(unsigned seed, Flavour flavour) {
  return KernelWriter(seed, flavour).write();
}

std::vector<unsigned> chosen_seeds(unsigned usual_count) {
  std::vector<unsigned> seeds(number_from("RANDOM_KERNELS_COUNT", usual_count));
  std::iota(seeds.begin(), seeds.end(), number_from("RANDOM_KERNELS_SEED", 1));
  return seeds;
}

}  // namespace engine_tests
