#include "engine/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <filesystem>

#include "core/config/options.hpp"
#include "core/support/text.hpp"
#include "engine/plugins.hpp"
#include "engine/serialization.hpp"

namespace gpumock::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_cache_bytes = std::uintmax_t{512} << 20;
// Each subfolder has its own size limit, so that no process has to list the whole cache.
constexpr std::uintmax_t cache_subfolders = 256;
constexpr std::uintmax_t max_subfolder_bytes = max_cache_bytes / cache_subfolders;
constexpr std::uintmax_t disk_block_bytes = 4096;

// An entry is machine code, so none is taken that another user could have written.
std::vector<std::byte> read_own_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return {};
  std::vector<std::byte> bytes;
  if (struct stat file{}; fstat(descriptor, &file) == 0 && file.st_uid == geteuid() &&
                          (file.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
                          static_cast<std::uintmax_t>(file.st_size) <= max_subfolder_bytes) {
    bytes.resize(file.st_size);
    if (read(descriptor, bytes.data(), bytes.size()) != file.st_size) bytes.clear();
    futimens(descriptor, nullptr);  // it is now the last to be evicted
  }
  close(descriptor);
  return bytes;
}

// Writes under a temporary name first, so that no reader sees half a file.
void write_whole(const fs::path& path, std::span<const std::byte> bytes) {
  // Writing past `ulimit -f` would kill the process.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) return;
  std::string temporary = path.native() + ".XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return;
  const bool is_written = write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes);
  close(descriptor);
  if (!is_written || rename(temporary.c_str(), path.c_str()) != 0) unlink(temporary.c_str());
}

// The folder may be one that the user has other files in.
bool is_entry_name(const std::string& name) {
  constexpr std::size_t digits = 30;
  return name.find_first_not_of("0123456789abcdef") >= digits &&
         name.compare(std::min(digits, name.size()), 8, ".gpumock") == 0;
}

void evict_oldest(const fs::path& folder) {
  std::vector<std::tuple<std::int64_t, std::int64_t, std::uintmax_t, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    if (struct stat file{};
        is_entry_name(at->path().filename()) && lstat(at->path().c_str(), &file) == 0)
      files.emplace_back(file.st_mtim.tv_sec, file.st_mtim.tv_nsec,
                         std::max<std::uintmax_t>(file.st_size, disk_block_bytes), at->path());
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [seconds, nanoseconds, size, path] : files) {
    total += size;
    if (total > max_subfolder_bytes) unlink(path.c_str());
  }
}

}  // namespace

std::string cache_key(std::initializer_list<std::string_view> parts) {
  XXH128_hash_t hash = XXH3_128bits(compiler_identity().data(), compiler_identity().size());
  for (const std::string_view part : parts) {
    const XXH128_hash_t both[] = {hash, XXH3_128bits(part.data(), part.size())};
    hash = XXH3_128bits(both, sizeof both);
  }
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Cache Cache::chosen() {
  if (!core::options().cache_folder.empty()) return Cache(core::options().cache_folder);
  if (const std::string caches = core::variable_text("XDG_CACHE_HOME"); caches.starts_with('/'))
    return Cache(caches + "/gpumock");
  const std::string home = core::variable_text("HOME");
  return Cache(home.empty() ? "" : home + "/.cache/gpumock");
}

std::string Cache::path_of(const std::string& key) const {
  return fmt::format("{}/{}/{}.gpumock", folder_, key.substr(0, 2), key.substr(2));
}

template <typename T>
std::optional<T> Cache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  return from_bytes<T>(key, read_own_file(path_of(key)));
}

template <typename T>
void Cache::keep(const std::string& key, const T& value) const {
  if (folder_.empty()) return;
  const std::vector<std::byte> bytes = to_bytes(key, value);
  if (bytes.size() > max_subfolder_bytes) return;
  const fs::path path = path_of(key);
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  write_whole(path, bytes);
  evict_oldest(path.parent_path());
}

template std::optional<Built> Cache::find(const std::string&) const;
template std::optional<CompiledKernel> Cache::find(const std::string&) const;
template void Cache::keep(const std::string&, const Built&) const;
template void Cache::keep(const std::string&, const CompiledKernel&) const;

}  // namespace gpumock::engine
