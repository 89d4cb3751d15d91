#include "mock_cuda/cublas/compute/device_memory.hpp"

#include <algorithm>
#include <cstring>

#include "core/order/in_use.hpp"
#include "core/os/lock.hpp"
#include "core/sim/host_sides.hpp"
#include "core/sim/pool_checks.hpp"
#include "core/sim/virtual_memory.hpp"

namespace gpumock::cublas {
namespace {

// No sizes that an application chooses overflow it.
__extension__ using Wide = __int128;

// In elements, from the pointer.
template <typename Integer = Index>
Integer offset_of(const Operand& operand, Integer row, Integer column) {
  if (operand.storage != Storage::packed)
    return operand.origin + row * operand.row_step + column * operand.column_step;
  if (operand.stored.below <= 0) return row + column * (column + 1) / 2;
  return row + column * (2 * Integer{operand.stored.rows} - column - 1) / 2;
}

struct Columns {
  Index first = 0;
  Index end = 0;
};

// Those with any element.
Columns columns_of(const Band& band) {
  if (band.rows == 0 || band.below < -band.above) return {};
  return {std::max<Index>(0, -band.below),
          band.above >= band.columns - band.rows ? band.columns : band.rows + band.above};
}

bool has_no_element(const Operand& operand) {
  const auto [first, end] = columns_of(operand.stored);
  return first >= end;
}

// The stored elements of one column.
struct ColumnPart {
  Index column;
  Index first_row;
  Index rows;
  std::byte* first;
  Index step;  // in bytes
};

template <typename Visit>
void for_each_column(const Operand& operand, std::byte* bytes, Visit visit) {
  const auto size = static_cast<Index>(find_element_type(operand.pointer.type)->size());
  const Index step = operand.storage == Storage::packed ? size : operand.row_step * size;
  const auto [first, end] = columns_of(operand.stored);
  for (Index column = first; column < end; ++column) {
    const Index row = operand.stored.first_row(column);
    if (const Index rows = operand.stored.end_row(column) - row; rows > 0)
      visit(ColumnPart{column, row, rows, bytes + offset_of(operand, row, column) * size, step});
  }
}

// Calls visit(row, column, bytes) for each stored element.
template <typename Visit>
void for_each_element(const Operand& operand, std::byte* bytes, Visit visit) {
  for_each_column(operand, bytes, [&](const ColumnPart& part) {
    for (Index i = 0; i < part.rows; ++i)
      visit(part.first_row + i, part.column, part.first + i * part.step);
  });
}

void add_to_footprint(core::Footprint& footprint, const Operand& operand, core::Access access) {
  const std::size_t size = find_element_type(operand.pointer.type)->size();
  const std::uintptr_t base = access.offset;
  const auto add = [&](Index start, Index width, Index height, Index pitch) {
    access.offset = base + start * size;
    access.shape = {{width * size, static_cast<std::size_t>(pitch == 0 ? 1 : height)},
                    pitch * size};
    footprint.push_back(access);
  };
  const Band& band = operand.stored;
  if (operand.row_step != 1)
    return add(0, 1, band.rows, band.rows == 1 ? 0 : std::abs(operand.row_step));
  if (operand.storage == Storage::full && band.below >= band.rows && band.above >= band.columns)
    return add(0, band.rows, band.columns, band.columns == 1 ? 0 : operand.column_step);
  const auto [first, end] = columns_of(band);
  for (Index column = first; column < end; ++column) {
    const Index row = band.first_row(column);
    add(offset_of(operand, row, column), band.end_row(column) - row, 1, 0);
  }
}

// What the operand stands for, before any transposition.
Band whole_band(const Operand& operand) {
  Band band = operand.stored;
  band.below = std::clamp<Index>(band.below, 0, band.rows);
  band.above = std::clamp<Index>(band.above, 0, band.columns);
  if (operand.symmetry != Symmetry::none) band.below = band.above = band.below + band.above;
  return band;
}

}  // namespace

Failure DeviceMemory::report(core::Rule rule, const std::string& message,
                             const core::Object* memory) {
  auto& mishap =
      result.mishaps.emplace_back(core::RunResult::Mishap{rule, launch_->kernel + " " + message});
  if (memory && memory->is_retired())
    mishap.after_launch.push_back(
        {fmt::format("{} at", memory->identity().kind->ended), memory->identity().released});
  if (memory) mishap.after_launch.push_back({"created at", memory->identity().created});
  return {CUBLAS_STATUS_EXECUTION_FAILED};
}

Result<DeviceMemory::Target> DeviceMemory::locate(const Operand& operand, const void* pointer,
                                                  Index member_step, bool writes) {
  const ElementType& type = *find_element_type(operand.pointer.type);
  const auto [first, end] = columns_of(operand.stored);
  const Wide shift = Wide{member_} * member_step;
  const auto byte_at = [&](Index row, Index column) {
    constexpr Wide far = Wide{1} << 56;
    const Wide element = std::clamp(offset_of<Wide>(operand, row, column), -far, far) + shift;
    return static_cast<Index>(std::clamp(element, -far, far)) * static_cast<Index>(type.size());
  };
  const Index one_end = byte_at(operand.stored.first_row(first), first);
  const Index other_end = byte_at(operand.stored.end_row(end - 1) - 1, end - 1);
  const auto name = [&] {
    return member_ == 0 ? std::string(operand.name)
                        : fmt::format("member {} of {}", member_, operand.name);
  };

  const core::MachineLock lock;
  core::Allocation* memory = core::find_allocation(pointer);
  if (!memory) {
    return report(core::Rule::out_of_bounds,
                  fmt::format("needs {} in memory that the device can reach, but {} is in none",
                              name(), pointer));
  }
  if (memory->is_retired()) {
    return report(core::Rule::use_after_release,
                  fmt::format("finds {} in {}, which has been freed", name(), memory->describe()),
                  memory);
  }
  if (!(*reach_)(*memory)) {
    return report(core::Rule::wrong_context,
                  fmt::format("finds {} in {}, which is another device's and has no peer access",
                              name(), memory->describe()),
                  memory);
  }
  const auto base = static_cast<Index>(memory->offset_of(pointer));
  const Index low = base + std::min(one_end, other_end);
  const Index high = base + std::max(one_end, other_end) + static_cast<Index>(type.size());
  std::vector<core::Ref<core::Object>> newer_blocks;
  const core::BlockReach reach = core::reach_at(*launch_, *memory, base, newer_blocks)
                                     .value_or(core::BlockReach{.end = memory->size()});
  const core::Object* holder = reach.block ? reach.block : memory;
  if (reach.is_taken_back) {
    return report(
        core::Rule::use_after_release,
        fmt::format("finds {} in {}, which has been taken back", name(), holder->describe()),
        holder);
  }
  if (const auto start = static_cast<Index>(reach.begin);
      low < start || high > static_cast<Index>(reach.end)) {
    return report(core::Rule::out_of_bounds,
                  fmt::format("takes {} to be {} x {} of {}, which is bytes {} to {} of {}", name(),
                              operand.stored.rows, operand.stored.columns, type.name, low - start,
                              high - 1 - start, holder->describe()),
                  holder);
  }
  if (const core::AddressMap* map = memory->address_map()) {
    const core::ByteRange bytes{static_cast<size_t>(low), static_cast<size_t>(high)};
    if (const auto barred = map->find_barred(bytes, launch_->context, writes)) {
      result.has_failed = true;
      return report(barred->obstacle.rule,
                    fmt::format("finds {} at {}", name(), barred->describe()), &barred->holder);
    }
  }
  if (reinterpret_cast<std::uintptr_t>(pointer) % type.part_size != 0) {
    result.has_failed = true;
    return report(core::Rule::kernel_fault,
                  fmt::format("finds {} at byte {} of {}, which is misaligned for {}", name(), base,
                              memory->describe(), type.name),
                  memory);
  }
  const bool is_argument = std::ranges::any_of(
      launch_->arguments,
      [&](const core::Argument& argument) { return argument.memory.owner.get() == memory; });
  if (!is_argument && found_late_.insert(memory).second) {
    core::add_late_use(*launch_->running_task, *memory);
    // No command has declared what the routine may write here.
    core::hand_to_running_command(*memory);
  }
  core::Place place = memory->place_of(pointer);
  place.offset += static_cast<Index>(shift) * type.size();
  return Target{place.bytes(), place.access({}, core::AccessKind::read)};
}

Result<DeviceMemory::Target> DeviceMemory::locate(const Operand& operand, bool writes) {
  if (operand.on_host) return Target{operand.on_host->data()};
  if (!operand.pointer.is_array)
    return locate(operand, operand.pointer.address, operand.batch_step, writes);
  const Operand entry =
      vector(operand.name, Pointer(operand.pointer.address).as(CUDA_R_64I), 1).every(1);
  const void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), TRY(access(entry, core::AccessKind::read)),
              sizeof pointer);
  return locate(operand, pointer, 0, writes);
}

Result<std::byte*> DeviceMemory::access(const Operand& operand, core::AccessKind kind) {
  if (has_no_element(operand)) return nullptr;
  Target target = TRY(locate(operand, kind != core::AccessKind::read));
  target.access.kind = kind;
  if (!operand.on_host) add_to_footprint(result.footprint, operand, target.access);
  return target.bytes;
}

Result<> DeviceMemory::check(const Operand& operand) {
  if (!has_no_element(operand)) TRY(locate(operand, /*writes=*/false));
  return {};
}

Result<Matrix> DeviceMemory::load(const Operand& operand) {
  std::byte* bytes = TRY(access(operand, core::AccessKind::read));
  const ElementType& type = *find_element_type(operand.pointer.type);
  Matrix values(whole_band(operand), type.parts == 2, operand.storage == Storage::band);
  const bool is_hermitian = operand.symmetry == Symmetry::hermitian;
  const auto read_element = [&](Index i, Index j, const std::byte* element) {
    Number value = type.read_part(element);
    if (type.parts == 2 && !(is_hermitian && i == j)) {
      const double imaginary = type.read_part(element + type.part_size);
      value.imag(operand.is_conjugated ? -imaginary : imaginary);
    }
    if (operand.symmetry != Symmetry::none)
      values.set(j, i, is_hermitian ? std::conj(value) : value);
    values.set(i, j, value);
  };
  if (type.parts == 1 && operand.symmetry == Symmetry::none) {
    for_each_column(operand, bytes, [&](const ColumnPart& part) {
      type.read_parts(part.first, part.step,
                      values.part_of_column(part.column, part.first_row, part.rows));
    });
  } else {
    for_each_element(operand, bytes, read_element);
  }
  for (Index i = 0; operand.has_unit_diagonal && i < values.rows(); ++i) values.set(i, i, 1);
  if (operand.is_transposed) values.transpose();
  return values;
}

Result<> DeviceMemory::store(const Operand& operand, const Matrix& values) {
  std::byte* bytes = TRY(access(operand, core::AccessKind::write));
  const ElementType& type = *find_element_type(operand.pointer.type);
  if (type.parts == 1 && !operand.is_transposed && values.has_real_columns()) {
    for_each_column(operand, bytes, [&](const ColumnPart& part) {
      type.write_parts(part.first, part.step,
                       values.part_of_column(part.column, part.first_row, part.rows));
    });
    return {};
  }
  for_each_element(operand, bytes, [&](Index i, Index j, std::byte* element) {
    const Number value = operand.is_transposed ? values(j, i) : values(i, j);
    type.write_part(element, value.real());
    const bool is_real = operand.symmetry == Symmetry::hermitian && i == j;
    if (type.parts == 2) type.write_part(element + type.part_size, is_real ? 0 : value.imag());
  });
  return {};
}

Result<std::vector<std::byte>> DeviceMemory::load_bits(const Operand& operand) {
  const std::size_t size = find_element_type(operand.pointer.type)->size();
  std::vector<std::byte> bits;
  for_each_element(operand, TRY(access(operand, core::AccessKind::read)),
                   [&](Index, Index, const std::byte* element) {
                     bits.insert(bits.end(), element, element + size);
                   });
  return bits;
}

Result<> DeviceMemory::store_bits(const Operand& operand, const std::vector<std::byte>& bits) {
  const std::size_t size = find_element_type(operand.pointer.type)->size();
  for_each_element(
      operand, TRY(access(operand, core::AccessKind::write)),
      [&](Index row, Index, std::byte* element) { std::memcpy(element, &bits[row * size], size); });
  return {};
}

}  // namespace gpumock::cublas
