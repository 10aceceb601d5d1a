#include "ptx/parser.h"

#include <bit>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "fault.h"

namespace gpusim::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$' || c == '%'; }

class Tokens {
 public:
  explicit Tokens(std::string_view source) : rest_(source) { next(); }

  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] int line() const { return line_; }

  std::string_view next() {
    skip_blanks();
    const std::string_view taken = std::exchange(token_, rest_.substr(0, token_length()));
    if (taken.empty() && token_.empty() && std::exchange(ended_, true)) refuse("the text ends too soon");
    rest_.remove_prefix(token_.size());
    return taken;
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(text("expected ", token));
  }

  void skip_line() {
    for (const int line = line_; line_ == line && !token_.empty();) next();
  }

  /// Skips to the end of a declaration, or of its body if it has one.
  void skip_definition() {
    for (int depth = 0;;) {
      const std::string_view token = next();
      depth += (token == "{") - (token == "}");
      if (depth == 0 && (token == "}" || token == ";")) return;
    }
  }

  [[noreturn]] void refuse(const std::string& why) const {
    fail(kUnsupported, "PTX line ", line_, ", at '", token_, "': ", why);
  }

 private:
  void skip_blanks() {
    while (!rest_.empty()) {
      std::size_t length = std::isspace(static_cast<unsigned char>(rest_[0])) ? 1 : 0;
      if (rest_.starts_with("//")) length = rest_.find('\n');
      if (rest_.starts_with("/*")) length = rest_.substr(0, rest_.find("*/")).size() + 2;
      if (length == 0) return;
      const std::string_view blank = rest_.substr(0, length);
      for (const char c : blank) line_ += c == '\n';
      rest_.remove_prefix(blank.size());
    }
  }

  // An opcode keeps its dotted modifiers; a directive ends at the next dot.
  [[nodiscard]] std::size_t token_length() const {
    if (rest_.empty()) return 0;
    if (rest_[0] == '"') return rest_.substr(0, rest_.find('"', 1)).size() + 1;
    const bool directive = rest_[0] == '.';
    std::size_t length = 1;
    while ((directive || in_word(rest_[0])) && length < rest_.size()) {
      if (rest_.substr(length, 2) == "::") {
        length += 2;
      } else if (in_word(rest_[length]) || (rest_[length] == '.' && !directive)) {
        ++length;
      } else {
        break;
      }
    }
    return length;
  }

  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;
  bool ended_ = false;
};

Operand literal(Tokens& tokens) {
  const bool minus = tokens.accept("-");
  if (tokens.peek().empty() || !is_digit(tokens.peek()[0])) tokens.refuse("expected a number");
  const std::string digits(tokens.next());
  const int radix = digits.size() > 2 && digits[0] == '0' ? std::tolower(digits[1]) : 0;
  Operand result;
  if (radix == 'f' || radix == 'd') {
    result.literal = radix == 'f' ? Operand::Literal::kFloat : Operand::Literal::kDouble;
    result.bits = std::strtoull(&digits[2], nullptr, 16) ^ (std::uint64_t{minus} << (radix == 'f' ? 31 : 63));
  } else if (digits.find('.') != std::string::npos) {
    result.literal = Operand::Literal::kDouble;
    result.bits = std::bit_cast<std::uint64_t>(std::strtod(digits.c_str(), nullptr) * (minus ? -1 : 1));
  } else {
    result.bits = radix == 'b' ? std::strtoull(&digits[2], nullptr, 2) : std::strtoull(digits.c_str(), nullptr, 0);
    if (minus) result.bits = -result.bits;
  }
  return result;
}

Operand operand(Tokens& tokens);

std::vector<Operand> operands(Tokens& tokens, std::string_view closer) {
  std::vector<Operand> list;
  while (!tokens.accept(closer)) {
    if (!list.empty()) tokens.expect(",");
    list.push_back(operand(tokens));
  }
  return list;
}

Operand operand(Tokens& tokens) {
  Operand result;
  if (tokens.accept("{")) {
    result.items = operands(tokens, "}");
  } else if (tokens.accept("(")) {
    result.items = operands(tokens, ")");
  } else if (tokens.accept("[")) {
    result = operand(tokens);
    if (tokens.accept(",")) result.items = operand(tokens).items;
    tokens.expect("]");
  } else {
    result.negated = tokens.accept("!");
    if (tokens.peek().empty() || is_digit(tokens.peek()[0]) || !in_word(tokens.peek()[0])) {
      result = literal(tokens);
    } else {
      result.name = tokens.next();
    }
    while (tokens.accept("+") || tokens.peek() == "-") result.bits += literal(tokens).bits;
    if (tokens.accept("|")) {
      Operand pair;
      pair.items = {result, operand(tokens)};
      return pair;
    }
  }
  return result;
}

// Reads "[.align N] .type name[N] [= values]", after the state space.
Variable variable(Tokens& tokens, std::string_view space) {
  Variable result;
  result.space = space.substr(1);
  std::size_t element = 0;
  for (bool pointer = false; tokens.peek().starts_with('.');) {
    const std::string_view word = tokens.next().substr(1);
    pointer |= word == "ptr";  // An alignment after this one is that of the memory pointed to.
    if (word == "align") {
      const std::size_t alignment = literal(tokens).bits;
      if (!pointer) result.alignment = alignment;
    }
    if (type_bytes(word) != 0) element = type_bytes(word);
  }
  if (element == 0) tokens.refuse("expected a type");
  result.name = tokens.next();
  result.alignment = std::max(result.alignment, element);
  result.bytes = element;
  while (tokens.accept("[")) {
    result.bytes *= tokens.peek() == "]" ? 0 : literal(tokens).bits;
    tokens.expect("]");
  }
  if (tokens.accept("=")) {
    const Operand values = operand(tokens);
    for (const Operand& value : values.items.empty() ? std::vector{values} : values.items) {
      if (!value.name.empty()) tokens.refuse("an address in an initializer");
      for (std::size_t i = 0; i < element; ++i) result.initializer.push_back(value.bits >> (8 * i));
    }
    result.bytes = std::max(result.bytes, result.initializer.size());
  }
  return result;
}

void declare_registers(Tokens& tokens, Scope& scope) {
  const std::string_view type = tokens.next().substr(1);
  if (type_bytes(type) == 0) tokens.refuse("a register of an unknown type");
  for (;; tokens.expect(",")) {
    std::string name(tokens.next());
    if (tokens.accept("<")) {
      name += '<';
      literal(tokens);
      tokens.expect(">");
    }
    scope.register_types[name] = type;
    if (tokens.accept(";")) return;
  }
}

void statement_or_label(Tokens& tokens, Entry& entry, int scope) {
  Statement statement;
  statement.line = tokens.line();
  statement.scope = scope;
  if (tokens.accept("@")) statement.guard = operand(tokens);
  statement.opcode = tokens.next();
  if (!tokens.accept(":")) {
    while (tokens.peek().starts_with('.')) statement.opcode += tokens.next();
    statement.operands = operands(tokens, ";");
    entry.statements.push_back(std::move(statement));
  } else if (tokens.accept(".branchtargets")) {
    entry.scopes[scope].branch_tables[statement.opcode] = operands(tokens, ";");
  } else {
    entry.scopes[scope].labels[statement.opcode] = entry.statements.size();
  }
}

void body(Tokens& tokens, Entry& entry, int parent) {
  const int scope = static_cast<int>(entry.scopes.size());
  entry.scopes.emplace_back().parent = parent;
  while (!tokens.accept("}")) {
    const std::string_view token = tokens.peek();
    if (tokens.accept("{")) {
      body(tokens, entry, scope);
    } else if (tokens.accept(".reg")) {
      declare_registers(tokens, entry.scopes[scope]);
    } else if (token == ".shared" || token == ".local") {
      entry.variables.push_back(variable(tokens, tokens.next()));
      tokens.expect(";");
    } else if (token == ".loc") {
      tokens.skip_line();
    } else if (token == ".pragma") {
      tokens.skip_definition();
    } else if (token.starts_with('.')) {
      tokens.refuse(token == ".param" ? "function calls are not simulated" : "an unknown directive");
    } else if (!tokens.accept(";")) {
      statement_or_label(tokens, entry, scope);
    }
  }
}

std::array<unsigned, 3> extents(Tokens& tokens) {
  std::array<unsigned, 3> result{1, 1, 1};
  for (unsigned& extent : result) {
    extent = literal(tokens).bits;
    if (!tokens.accept(",")) break;
  }
  return result;
}

Entry entry(Tokens& tokens) {
  Entry result;
  result.name = tokens.next();
  tokens.expect("(");
  while (!tokens.accept(")")) {
    if (!result.parameters.empty()) tokens.expect(",");
    result.parameters.push_back(variable(tokens, tokens.next()));
  }
  while (!tokens.accept("{")) {
    const std::string_view directive = tokens.next();
    if (directive == ".maxntid" || directive == ".reqntid") {
      const auto threads = extents(tokens);
      result.bounds.max_threads = threads[0] * threads[1] * threads[2];
      if (directive == ".reqntid") result.bounds.required_threads = threads;
    } else if (directive == ".minnctapersm") {
      result.bounds.min_blocks = literal(tokens).bits;
    } else if (directive == ".maxnreg") {
      result.bounds.max_registers = literal(tokens).bits;
    } else {
      tokens.refuse(text("the directive ", directive, " is not simulated"));
    }
  }
  body(tokens, result, -1);
  return result;
}

}  // namespace

std::size_t type_bytes(std::string_view word) {
  if (word == "pred" || word == "tf32" || word == "f16x2") return 4;
  if (word.empty() || std::string_view("busf").find(word[0]) == std::string_view::npos) return 0;
  word.remove_prefix(1);
  return word == "8" ? 1 : word == "16" ? 2 : word == "32" ? 4 : word == "64" ? 8 : 0;
}

Module parse(std::string_view source) {
  Tokens tokens(source);
  Module module;
  while (!tokens.peek().empty()) {
    const bool external = tokens.accept(".extern");
    const std::string_view token = tokens.peek();
    if (token == ".version" || token == ".address_size" || token == ".file") {
      tokens.skip_line();
    } else if (tokens.accept(".target")) {
      module.target = tokens.peek();
      tokens.skip_line();
    } else if (token == ".func" || token == ".section" || token == ".pragma") {
      tokens.skip_definition();
    } else if (tokens.accept(".entry")) {
      module.entries.push_back(entry(tokens));
    } else if (token == ".shared" || token == ".global" || token == ".const") {
      module.variables.push_back(variable(tokens, tokens.next()));
      module.variables.back().external = external;
      tokens.expect(";");
    } else if (!tokens.accept(".visible") && !tokens.accept(".weak")) {
      tokens.refuse("this is not PTX that the simulator knows");
    }
  }
  if (!module.target.starts_with("sm_")) tokens.refuse("the module has no .target");
  return module;
}

}  // namespace gpusim::ptx
