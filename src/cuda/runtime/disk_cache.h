// A store of at most 256 MiB that processes share, in $CONVFUSE_CACHE_DIR, $XDG_CACHE_HOME/convfuse or
// ~/.cache/convfuse. It never fails: whatever cannot be read or written is a miss.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace convfuse::cuda {

// 16 hexadecimal digits that change with the text. They guard against accidents, not against forgery.
std::string digest(std::string_view text);

// Empty if there is none.
std::string cache_folder();

std::optional<std::string> read_cache(const std::string& key);

// Makes room by removing the entries that were used longest ago.
void write_cache(const std::string& key, const std::string& value);

}  // namespace convfuse::cuda
