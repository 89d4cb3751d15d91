// A program binary is the magic, the format version, the module, and a checksum of all these.
// Numbers are 64-bit little-endian; strings and lists follow their length. Applications cache
// binaries, so a change to the fields needs a new version, and old versions must stay readable.
#include <algorithm>
#include <concepts>
#include <limits>

#include "mock_opencl/compiler/compiler.hpp"

namespace gpumock::opencl::compiler {
namespace {

using Bytes = std::span<const unsigned char>;

constexpr unsigned char binary_magic[] = {'G', 'P', 'U', 'M', 'O', 'C', 'K', 'B'};
constexpr std::uint64_t format_version = 2;  // 1 has no variables after the module
constexpr std::size_t number_size = 8;

// FNV-1a, which a change to any one byte is certain to alter.
std::uint64_t checksum_of(Bytes bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

template <typename T, typename Record>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Record>;

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// The layout, for both writing and reading.
void transfer_fields(auto& archive, MaybeConst<Parameter> auto& parameter) {
  archive.fields(parameter.name, parameter.type_name, parameter.kind, parameter.size,
                 parameter.image_type, parameter.access_qualifier, parameter.type_qualifiers);
}

void transfer_fields(auto& archive, MaybeConst<KernelSignature> auto& kernel) {
  auto& [x, y, z] = kernel.required_work_group_size;
  archive.fields(kernel.name, kernel.parameters, kernel.attributes, x, y, z,
                 kernel.local_memory_size, kernel.has_argument_info,
                 kernel.needs_uniform_work_groups);
}

void transfer_fields(auto& archive, MaybeConst<Variable> auto& variable) {
  archive.fields(variable.name, variable.size, variable.initial_bytes);
}

void transfer_fields(auto& archive, MaybeConst<Module> auto& module) {
  archive.fields(module.kind, module.kernels, module.defined_symbols, module.undefined_symbols,
                 module.weak_symbols);
}

constexpr std::uint64_t largest_value(ParameterKind) {
  return static_cast<std::uint64_t>(ParameterKind::sampler);
}
constexpr std::uint64_t largest_value(ModuleKind) {
  return static_cast<std::uint64_t>(ModuleKind::executable);
}
template <std::integral T>
constexpr std::uint64_t largest_value(T) {
  return std::numeric_limits<T>::max();
}

class BinaryWriter {
 public:
  void fields(const auto&... values) { (write(values), ...); }

  std::vector<unsigned char> bytes{std::begin(binary_magic), std::end(binary_magic)};

 private:
  template <typename T>
  void write(const T& value) {
    if constexpr (Number<T>) {
      for (std::size_t i = 0; i < number_size; ++i) {
        bytes.push_back(static_cast<unsigned char>(static_cast<std::uint64_t>(value) >> (8 * i)));
      }
    } else {
      transfer_fields(*this, value);
    }
  }

  void write(const std::string& text) {
    write(text.size());
    bytes.insert(bytes.end(), text.begin(), text.end());
  }

  template <typename T>
  void write(const std::vector<T>& list) {
    write(list.size());
    for (const T& element : list) write(element);
  }
};

// Trusts nothing: a right checksum does not prove that this writer made the bytes.
class BinaryReader {
 public:
  explicit BinaryReader(Bytes bytes) : rest_{bytes} {}

  void fields(auto&... values) { (read(values), ...); }
  bool has_read_exactly_everything() const { return is_valid_ && rest_.empty(); }

 private:
  Bytes take(std::size_t count) {
    is_valid_ &= count <= rest_.size();
    if (!is_valid_) return {};
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  template <typename T>
  void read(T& value) {
    if constexpr (Number<T>) {
      const Bytes bytes = take(number_size);
      std::uint64_t number = 0;
      for (std::size_t i = 0; i < bytes.size(); ++i) number |= std::uint64_t{bytes[i]} << (8 * i);
      is_valid_ &= number <= largest_value(T{});
      if (is_valid_) value = static_cast<T>(number);
    } else {
      transfer_fields(*this, value);
    }
  }

  void read(std::string& text) {
    std::size_t size = 0;
    read(size);
    const Bytes bytes = take(size);
    text.assign(bytes.begin(), bytes.end());
  }

  template <typename T>
  void read(std::vector<T>& list) {
    std::size_t size = 0;
    read(size);
    while (is_valid_ && list.size() < size) read(list.emplace_back());
  }

  Bytes rest_;
  bool is_valid_ = true;
};

}  // namespace

std::vector<unsigned char> to_binary(const Module& module) {
  BinaryWriter writer;
  writer.fields(format_version, module, module.variables);
  writer.fields(checksum_of(writer.bytes));
  return std::move(writer.bytes);
}

std::optional<Module> from_binary(std::span<const unsigned char> binary) {
  if (binary.size() < sizeof binary_magic + number_size) return std::nullopt;
  if (!std::equal(std::begin(binary_magic), std::end(binary_magic), binary.begin()))
    return std::nullopt;

  BinaryReader reader{binary.subspan(sizeof binary_magic)};
  std::uint64_t version = 0;
  reader.fields(version);
  if (version == 0 || version > format_version) return std::nullopt;

  Module module;
  std::uint64_t checksum = 0;
  reader.fields(module);
  if (version >= 2) reader.fields(module.variables);
  reader.fields(checksum);
  if (!reader.has_read_exactly_everything()) return std::nullopt;
  if (checksum != checksum_of(binary.first(binary.size() - number_size))) return std::nullopt;
  return module;
}

}  // namespace gpumock::opencl::compiler
