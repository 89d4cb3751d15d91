#include "cublas_cases/fixture.hpp"

#include <cmath>
#include <cstdio>

namespace conformance {
namespace {

constexpr size_t margin = 256;  // in bytes, before each pointer
constexpr size_t room_for_operand = 64 << 10;
constexpr size_t most_operands = 12;

CUdeviceptr operand_memory;

template <class T>
void append_part(Bytes& bytes, double value) {
  const T part = static_cast<T>(value);
  const char* first = reinterpret_cast<const char*>(&part);
  bytes.insert(bytes.end(), first, first + sizeof part);
}

template <class T>
double read_part(const char* bytes) {
  T part;
  std::memcpy(static_cast<void*>(&part), bytes, sizeof part);
  return static_cast<double>(part);
}

struct Format {
  const char* name;
  size_t parts;
  size_t part_size;
  void (*append)(Bytes&, double);
  double (*read)(const char*);

  size_t size() const { return parts * part_size; }
  Number decode(const char* bytes) const {
    return {read(bytes), parts == 2 ? read(bytes + part_size) : 0};
  }
};

template <class T>
Format format_of(const char* name, size_t parts) {
  return {name, parts, sizeof(T), append_part<T>, read_part<T>};
}

const std::map<cudaDataType, Format> formats = {
    {CUDA_R_16F, format_of<__half>("f16", 1)},  {CUDA_R_16BF, format_of<__nv_bfloat16>("bf16", 1)},
    {CUDA_R_32F, format_of<float>("f32", 1)},   {CUDA_C_32F, format_of<float>("c32", 2)},
    {CUDA_R_64F, format_of<double>("f64", 1)},  {CUDA_C_64F, format_of<double>("c64", 2)},
    {CUDA_R_8I, format_of<int8_t>("i8", 1)},    {CUDA_C_8I, format_of<int8_t>("ci8", 2)},
    {CUDA_R_32I, format_of<int32_t>("i32", 1)}, {CUDA_R_64I, format_of<int64_t>("i64", 1)}};

// No part is 0, so that any element can be a divisor.
std::vector<Number> numbers_for(const std::string& name, size_t count) {
  constexpr double parts[] = {1, -2, 2, 3, -1, 1, -3, 2, -1, 4, 1};
  unsigned state = 0;
  for (const char letter : name) state = state * 31 + letter;
  const auto next = [&] {
    state = state * 1664525 + 1013904223;
    return parts[(state >> 16) % std::size(parts)];
  };
  std::vector<Number> numbers(count);
  for (Number& number : numbers) number = {next(), next()};
  return numbers;
}

}  // namespace

std::string show(cublasStatus_t status) {
  const std::string name = cublasGetStatusName(status);
  const std::string prefix = "CUBLAS_STATUS_";
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

std::string show(cudaDataType type) { return formats.at(type).name; }

void set_up_cublas() {
  set_up();
  operand_memory = new_memory(most_operands * room_for_operand);
  cublasCreate(&h);
}

Bytes encode(cudaDataType type, const std::vector<Number>& numbers) {
  const Format& format = formats.at(type);
  Bytes bytes;
  for (const Number& number : numbers) {
    format.append(bytes, number.real());
    if (format.parts == 2) format.append(bytes, number.imag());
  }
  return bytes;
}

Operands::Operand& Operands::make(const std::string& name, cudaDataType type, const Bytes& first) {
  static std::map<std::tuple<std::string, cudaDataType, size_t>, Bytes> usual_contents;
  const size_t count = margin / formats.at(type).size() + elements_;
  Bytes& usual = usual_contents[{name, type, count}];
  if (usual.empty()) usual = encode(type, numbers_for(name, count));
  Bytes bytes = usual;
  if (name == filled_with_nan) std::fill(bytes.begin(), bytes.end(), '\xff');
  std::copy(first.begin(), first.end(), bytes.begin() + margin);
  return operands_[name] = {type, bytes};
}

CUdeviceptr Operands::upload(const Bytes& bytes) {
  const CUdeviceptr address = operand_memory + uploads_++ * room_for_operand;
  cuMemcpyHtoD(address, bytes.data(), bytes.size());
  cuCtxSynchronize();
  return address;
}

char* Operands::on_device(const std::string& name, cudaDataType type, const Bytes& first) {
  if (!operands_.contains(name)) {
    Operand& operand = make(name, type, first);
    operand.address = upload(operand.before);
  }
  return host(operands_.at(name).address + margin);
}

char* Operands::on_host(const std::string& name, cudaDataType type, const Bytes& first) {
  if (!operands_.contains(name)) {
    Operand& operand = make(name, type, first);
    operand.host_bytes = operand.before;
  }
  return operands_.at(name).host_bytes.data() + margin;
}

char* Operands::pointers_into(const std::string& name, cudaDataType type, size_t count,
                              size_t stride) {
  Bytes bytes(count * sizeof(char*));
  for (size_t i = 0; i < count; ++i) {
    const char* part = on_device(name, type) + (count - 1 - i) * stride * formats.at(type).size();
    std::memcpy(&bytes[i * sizeof part], static_cast<const void*>(&part), sizeof part);
  }
  return host(upload(bytes));
}

std::string Operands::outcome_of(cublasStatus_t status, int digits) const {
  if (cuCtxSynchronize() != CUDA_SUCCESS) {
    cuDevicePrimaryCtxReset(0);
    set_up_cublas();
    return show(status) + " then a fault";
  }
  std::string text = show(status);
  for (const auto& [name, operand] : operands_) {
    Bytes after = operand.host_bytes;
    after.resize(operand.before.size());
    if (operand.address != 0) cuMemcpyDtoH(after.data(), operand.address, after.size());
    if (after == operand.before) continue;
    const Format& format = formats.at(operand.type);
    size_t count = 0;
    double sum = 0;
    for (size_t at = 0; at < after.size(); at += format.size()) {
      if (std::memcmp(&after[at], &operand.before[at], format.size()) == 0) continue;
      const Number number = format.decode(&after[at]);
      // A result that is nearly exact must count as the exact one does.
      const Number old = format.decode(&operand.before[at]);
      if (std::abs(number - old) < 1e-3 || (std::isnan(number.real()) && std::isnan(old.real())))
        continue;
      const auto weight = static_cast<double>(1 + at / format.size() % 13);
      sum += weight * (number.real() + 3 * number.imag());
      ++count;
    }
    if (count == 0) continue;
    char figure[32] = "nan";
    // The nudge keeps a result's last bits from deciding a tie.
    if (!std::isnan(sum)) std::snprintf(figure, sizeof figure, "%.*g", digits, sum * (1 + 1e-9));
    text += " " + name + ":" + show(count) + ":" + figure;
  }
  return text;
}

}  // namespace conformance
