#include "core/rates.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace convfuse {
namespace {

constexpr std::size_t kMostBytes = 1 << 20;
constexpr int kMostChange = 1000;  // which keeps every estimate finite
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMostBytes + 1, '\0');
  if (file) file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) throw std::invalid_argument(std::strerror(errno));
  text.resize(file.gcount());
  if (text.size() > kMostBytes) throw std::invalid_argument("the file is larger than the limit of 1 MiB");
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

// Short and printable, whatever the file held.
std::string quoted_word(std::string word) {
  word.resize(std::min<std::size_t>(word.size(), 60));
  std::ranges::replace_if(word, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return "'" + word + "'";
}

double* find_rate(const std::string& name, std::span<const NamedRates> tables) {
  for (const NamedRates& table : tables) {
    for (const Rate& rate : table.rates->entries()) {
      if (name == std::string(table.name).append(".").append(rate.name)) return rate.value;
    }
  }
  throw std::invalid_argument("this release has no rate named " + quoted_word(name));
}

double parse_value(const std::string& name, const std::string& word, double shipped) {
  std::istringstream text(word);
  text.imbue(std::locale::classic());
  double value = 0;
  if (text >> value && text.eof() && value >= shipped / kMostChange && value <= shipped * kMostChange) return value;
  std::ostringstream message;
  message << name << " is " << quoted_word(word) << ", but must be a number within a factor of " << kMostChange
          << " of " << shipped;
  throw std::invalid_argument(message.str());
}

using Changes = std::vector<std::pair<double*, double>>;

Changes parse(const std::string& text, std::span<const NamedRates> tables) {
  const std::string format = std::to_string(kRatesFormat);
  const std::string needs_heading = "it must begin with the line '" + std::string(kRatesHeading) + " " + format + "'";
  Changes changes;
  bool has_heading = false;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream words(line.substr(0, line.find('#')));
    std::string name;
    std::string value;
    if (!(words >> name)) continue;
    if (!has_heading && name != kRatesHeading) throw std::invalid_argument(needs_heading);
    try {
      if (std::string more; !(words >> value) || words >> more) {
        throw std::invalid_argument("a line must hold a name and a number");
      }
      if (name == kRatesHeading) {  // which may come again, so that files can be joined
        if (value != format) {
          throw std::invalid_argument("the format is " + quoted_word(value) + ", but this release reads " + format);
        }
        has_heading = true;
        continue;
      }
      double* rate = find_rate(name, tables);
      if (std::ranges::count(changes, rate, &Changes::value_type::first) != 0) {
        throw std::invalid_argument(name + " appears twice");
      }
      changes.emplace_back(rate, parse_value(name, value, *rate));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("line " + std::to_string(number) + ": " + error.what());
    }
  }
  if (!has_heading) throw std::invalid_argument(needs_heading);
  return changes;
}

}  // namespace

void load_rates(const std::string& path, std::span<const NamedRates> tables) {
  try {
    for (const auto& [rate, value] : parse(read_text(path), tables)) *rate = value;
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error("CONVFUSE_RATES: " + path + ": " + error.what());
  }
}

}  // namespace convfuse
