// An entry is a file named after its key's digest. It holds a format line, the whole key, the value's digest and the
// value. It appears by rename, so a reader sees all of one writer's entry or none.
#include "cuda/runtime/disk_cache.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <vector>

#include "cuda/runtime/shared_library.h"

namespace convfuse::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxBytes = std::uintmax_t{256} << 20;
constexpr std::uintmax_t kBlockBytes = 4096;  // what the smallest entry takes on a disk
constexpr std::size_t kDigestLength = 16;
constexpr std::string_view kSuffix = ".convfuse";

fs::path folder() { return cache_folder(); }

fs::path entry_path(const std::string& key) { return folder() / (digest(key) += kSuffix); }

std::string heading(const std::string& key) { return "convfuse cache 1\n" + key + '\0'; }

// Drafts count too, so that those of killed processes go in time. Other files in the folder are left alone.
void trim() {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder(), error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    std::error_code gone;
    Entry entry{file->last_write_time(gone), file->file_size(gone), file->path()};
    if (!gone && entry.path.filename().string().find(kSuffix) == kDigestLength) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::ranges::greater(), &Entry::used);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += std::max(entry.bytes, kBlockBytes);
    if (total > kMaxBytes) fs::remove(entry.path, error);
  }
}

}  // namespace

std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  std::string digits;
  for (; digits.size() < kDigestLength; hash <<= 4) digits += "0123456789abcdef"[hash >> 60];
  return digits;
}

std::string cache_folder() {
  if (std::string own = environment("CONVFUSE_CACHE_DIR"); !own.empty()) return own;
  if (const std::string caches = environment("XDG_CACHE_HOME"); !caches.empty()) return caches + "/convfuse";
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.cache/convfuse";
}

std::optional<std::string> read_cache(const std::string& key) {
  if (folder().empty()) return {};
  const fs::path path = entry_path(key);
  const std::string expected = heading(key);
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (error || bytes > kMaxBytes || bytes < expected.size() + kDigestLength) return {};
  std::string entry(bytes, '\0');
  std::ifstream(path, std::ios::binary).read(entry.data(), static_cast<std::streamsize>(bytes));
  std::string value = entry.substr(expected.size() + kDigestLength);
  if (!entry.starts_with(expected + digest(value))) return {};
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return value;
}

void write_cache(const std::string& key, const std::string& value) {
  if (folder().empty()) return;
  std::error_code error;
  fs::create_directories(folder(), error);
  std::string draft = entry_path(key).string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return;
  const std::string entry = heading(key) + digest(value) + value;
  const bool written = write(descriptor, entry.data(), entry.size()) == static_cast<ssize_t>(entry.size());
  if (close(descriptor) == 0 && written) fs::rename(draft, entry_path(key), error);
  fs::remove(draft, error);
  trim();
}

}  // namespace convfuse::cuda
