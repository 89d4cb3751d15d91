// MessagePack: the format of AMD's metadata, and of the program binaries that the fakes write.
#pragma once

#include <nlohmann/json.hpp>

#include "device_code/bytes.hpp"

namespace gpumock::device_code {

// Takes any bytes, and ignores those after the document. Throws Refusal.
nlohmann::json read_message_pack(Bytes bytes);

// A program binary: the magic string, a checksum and the document.
std::vector<std::byte> seal(std::string_view magic, const nlohmann::json& document);
// Nothing unless seal() wrote the bytes, with this magic string.
std::optional<nlohmann::json> unseal(std::string_view magic, Bytes binary);

}  // namespace gpumock::device_code

// As one string of bytes, rather than an array of numbers.
template <>
struct nlohmann::adl_serializer<std::vector<std::byte>> {
  static void to_json(json& value, const std::vector<std::byte>& bytes) {
    value = gpumock::device_code::as_text(bytes);
  }
  static void from_json(const json& value, std::vector<std::byte>& bytes) {
    const auto text = std::as_bytes(std::span(value.get_ref<const std::string&>()));
    bytes.assign(text.begin(), text.end());
  }
};
