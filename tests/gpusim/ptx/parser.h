// PTX text as a tree. Nothing here knows what an instruction means.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace gpusim::ptx {

struct Operand {
  enum class Literal { kInteger, kFloat, kDouble };

  std::string name;        ///< A register, variable or label; empty for a literal or a list
  std::uint64_t bits = 0;  ///< A literal, or the offset added to `name`
  Literal literal = Literal::kInteger;
  bool negated = false;        ///< !predicate
  std::vector<Operand> items;  ///< The members of {a, b} or a|b, or the coordinates in [map, {x, y}]
};

struct Statement {
  int line = 0;
  int scope = 0;
  Operand guard;
  std::string opcode;  ///< With its modifiers, such as "ld.shared.v4.f32"
  std::vector<Operand> operands;
};

struct Variable {
  std::string name;
  std::string space;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  bool external = false;
  std::vector<std::uint8_t> initializer;
};

/// What one pair of braces declares.
struct Scope {
  int parent = -1;
  std::unordered_map<std::string, std::string> register_types;  ///< By name; "%r<" stands for %r0, %r1, ...
  std::unordered_map<std::string, std::size_t> labels;          ///< The statement that each one precedes
  std::unordered_map<std::string, std::vector<Operand>> branch_tables;
};

/// An entry's performance directives; zero where it has none.
struct Bounds {
  std::array<unsigned, 3> required_threads{};
  unsigned max_threads = 0;
  unsigned min_blocks = 0;
  unsigned max_registers = 0;
};

struct Entry {
  std::string name;
  Bounds bounds;
  std::vector<Variable> parameters;
  std::vector<Variable> variables;
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
};

struct Module {
  std::string target;
  std::vector<Variable> variables;
  std::vector<Entry> entries;
};

Module parse(std::string_view source);

/// The size of a type such as "f32", or 0 if the word is not a type.
std::size_t type_bytes(std::string_view word);

}  // namespace gpusim::ptx
