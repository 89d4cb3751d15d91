// CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER, on a machine with one GPU.
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/api_table.hpp"

namespace conformance::visible_devices {

constexpr const char* variable = "CUDA_VISIBLE_DEVICES";

static std::string start() {
  int count = -1;
  const CUresult result = cuInit(0);
  if (result != CUDA_SUCCESS) return show(result);
  cuDeviceGetCount(&count);
  return "count " + show(count);
}

static void try_value(const std::string& shown, const std::string& value,
                      const char* name = variable) {
  in_child([&] {
    setenv(name, value.c_str(), 1);
    say("<" + shown + ">", start());
  });
}

static void try_values(std::initializer_list<const char*> values) {
  for (const char* value : values) try_value(value, value);
}

// As nvidia-smi prints it, less "GPU-". A child asks, so that this process stays uninitialised.
static std::string device_uuid() {
  auto* uuid = static_cast<CUuuid*>(
      mmap(nullptr, sizeof(CUuuid), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  in_child([&] {
    cuInit(0);
    cuDeviceGetUuid(uuid, 0);
  });
  std::string text;
  for (int i = 0; i < 16; ++i) {
    char digits[4];
    std::snprintf(digits, sizeof digits, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x",
                  static_cast<unsigned char>(uuid->bytes[i]));
    text += digits;
  }
  return text;
}

// In each pattern, @ stands for the UUID.
static void try_patterns(std::initializer_list<const char*> patterns) {
  const std::string uuid = device_uuid();
  for (const char* pattern : patterns) {
    std::string value;
    for (const char* letter = pattern; *letter; ++letter)
      value += *letter == '@' ? uuid : std::string(1, *letter);
    try_value(pattern, value);
  }
}

CASE(one_index) {
  try_values({"",
              " ",
              "0",
              "1",
              "-1",
              "-0",
              "+0",
              "00",
              " 0",
              "0 ",
              "\t0",
              "0x0",
              "0x1",
              "0.5",
              "0abc",
              "abc",
              "all",
              "none",
              "NoDevFiles",
              "\"0\"",
              "[0]",
              "4294967296",
              "18446744073709551616"});
}

CASE(index_lists) {
  try_values({"0,1",   "1,0",    "0,0", "0,00", "0, 0",  "0 ,0",  "0,-1",  "-1,0",
              "0,",    ",0",     ",",   "0,,0", "0,abc", "abc,0", "0,1,0", "0,abc,0",
              "0,0,1", "0abc,0", "0;0", "0 0",  "0,1,1", "1,1"});
}

CASE(one_uuid) {
  try_patterns({"GPU-@", "gpu-@", "@", "GPU@", "GPU-@0", "GPU-@x", "GPU-@-", "GPU-@ ", " GPU-@",
                "GPU- @", "GPU--@", "GPU-0@", "GPU-", "GPU", "GPU-x", "MIG-@", "MIG-GPU-@",
                "MIG-GPU-@/1/0", "MIG-"});
}

CASE(uuid_spellings) {
  const std::string uuid = device_uuid();
  for (const size_t length : {1, 2, 3, 8, 9, 10, 35}) {
    try_value("GPU- and " + show(length) + " of its letters", "GPU-" + uuid.substr(0, length));
  }
  try_value("a prefix and x", "GPU-" + uuid.substr(0, 8) + "x");
  try_value("a prefix and a blank", "GPU-" + uuid.substr(0, 8) + " ");
  try_value("a dash in another place", "GPU-" + uuid.substr(0, 2) + "-" + uuid.substr(2));
  try_value("a dash within a byte", "GPU-" + uuid.substr(0, 3) + "-" + uuid.substr(3));
  std::string other = uuid;
  std::ranges::transform(other, other.begin(), [](char letter) { return std::toupper(letter); });
  try_value("capitals", "GPU-" + other);
  other = uuid;
  std::erase(other, '-');
  try_value("no dashes", "GPU-" + other);
  other = uuid;
  other.back() = other.back() == '0' ? '1' : '0';
  try_value("another last digit", "GPU-" + other);
  try_value("a prefix, then the whole", "GPU-" + uuid.substr(0, 8) + ",GPU-" + uuid);
}

CASE(uuid_lists) {
  try_patterns({"GPU-@,GPU-@", "GPU-@,0", "0,GPU-@", "GPU-@,1", "1,GPU-@", "GPU-@,", "GPU-@, GPU-@",
                "GPU-@,GPU-x", "GPU-x,GPU-@", "GPU-@,GPU-x,GPU-@", "GPU-@,GPU-", "0,MIG-@",
                "GPU-@,MIG-@", "MIG-@,0"});
}

CASE(device_order) {
  for (const char* value : {"PCI_BUS_ID", "FASTEST_FIRST", "pci_bus_id", "", "other"}) {
    try_value(value, value, "CUDA_DEVICE_ORDER");
  }
}

CASE(when_the_variable_is_read) {
  setenv(variable, "", 1);
  SEE(cuDriverGetVersion(out));
  SEE(cuDeviceGetCount(out));
  setenv(variable, "0", 1);
  SEE(start());
  setenv(variable, "", 1);
  SEE(start());
}

CASE(start_after_a_failed_start) {
  for (const char* value : {"", "0,0"}) {
    in_child([&] {
      const Label label(show(value));
      setenv(variable, value, 1);
      SEE(start());
      SEE(start());
      SEE(cuDeviceGetCount(out));
      setenv(variable, "0", 1);
      in_child([] { OBSERVE("start() in a child", start()); });
      SEE(start());
    });
  }
}

CASE(calls_with_no_visible_device) {
  setenv(variable, "", 1);
  SEE(cuInit(0));
  for (const Api& api : all_calls()) OBSERVE(api.text, api.call());
  SEE(cuDeviceGetCount(out));
  SEE(cuDriverGetVersion(out));
}

}  // namespace conformance::visible_devices
