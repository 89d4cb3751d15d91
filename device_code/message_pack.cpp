#include "device_code/message_pack.hpp"

namespace gpumock::device_code {
namespace {

// The library's parser recurses without a limit, so a first pass refuses what would exhaust the
// stack.
struct NestingCheck {
  static constexpr int max_depth = 16;
  int depth = 0;

  bool start_array(std::size_t /*size*/) {
    if (++depth > max_depth) malformed("the metadata is nested too deeply");
    return true;
  }
  bool end_array() { return --depth >= 0; }
  bool start_object(std::size_t size) { return start_array(size); }
  bool end_object() { return end_array(); }
  static bool parse_error(std::size_t at, const auto&... /*details*/) {
    malformed("the metadata is not MessagePack at byte {}", at);
  }

  static constexpr auto skip = [](const auto&... /*value*/) { return true; };
  static constexpr auto key = skip, string = skip, binary = skip, null = skip, boolean = skip,
                        number_integer = skip, number_unsigned = skip, number_float = skip;
};

std::size_t checksum_of(Bytes bytes) { return std::hash<std::string_view>{}(as_text(bytes)); }

}  // namespace

nlohmann::json read_message_pack(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  NestingCheck check;
  nlohmann::json::sax_parse(text, &check, nlohmann::json::input_format_t::msgpack,
                            /*strict=*/false);
  return nlohmann::json::from_msgpack(text, /*strict=*/false);
}

std::vector<std::byte> seal(std::string_view magic, const nlohmann::json& document) {
  const std::vector<std::uint8_t> packed = nlohmann::json::to_msgpack(document);
  const Bytes content = std::as_bytes(std::span(packed));
  const std::size_t checksum = checksum_of(content);
  std::vector<std::byte> binary;
  for (const Bytes part : {Bytes(std::as_bytes(std::span(magic))),
                           Bytes(std::as_bytes(std::span(&checksum, 1))), content}) {
    binary.insert(binary.end(), part.begin(), part.end());
  }
  return binary;
}

std::optional<nlohmann::json> unseal(std::string_view magic, Bytes binary) try {
  const std::size_t header_size = magic.size() + sizeof(std::size_t);
  if (binary.size() < header_size || !as_text(binary).starts_with(magic)) return std::nullopt;
  const Bytes content = binary.subspan(header_size);
  if (read_at<std::size_t>(binary, magic.size(), "the checksum") != checksum_of(content)) {
    return std::nullopt;
  }
  return read_message_pack(content);
} catch (const Refusal&) {
  return std::nullopt;
}

}  // namespace gpumock::device_code
