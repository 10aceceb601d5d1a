// Turns statements into instructions. The files under instructions/ say what each opcode means, through this class.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fault.h"
#include "machine/tensor_core.h"
#include "ptx/kernel.h"

namespace gpusim {

struct Type {
  char kind = 'b';  ///< 'b', 'u', 's', 'f', 'p' for a predicate, or 't' for TF32
  unsigned bytes = 4;
};

class Decoder {
 public:
  Decoder(const ptx::Module& module, const ptx::Entry& entry);
  Kernel finish() &&;

  // The current statement's modifiers. One that nobody takes makes the statement an error.
  [[nodiscard]] std::string_view opcode() const { return opcode_; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// Takes one of the modifiers and returns its position in the list, or -1.
  int choose(std::initializer_list<std::string_view> modifiers);
  void ignore(std::initializer_list<std::string_view> modifiers);
  /// Takes the first modifier that begins with `prefix`, and returns the rest of it.
  std::string_view take_prefixed(std::string_view prefix);
  Type take_type();
  [[noreturn]] void refuse(std::string_view why = "the simulator does not know this instruction") const;
  /// Refuses the statement unless the module's target is sm_90 or later, or is exactly sm_90a.
  void require_hopper(bool specific = false) const;

  // Its operands.
  [[nodiscard]] std::size_t count() const { return statement_->operands.size(); }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  Register row(const ptx::Operand& operand);
  Register row(std::size_t index) { return row(operand(index)); }
  /// The members of a list, or the operand alone.
  std::vector<Register> rows(std::size_t index);
  [[nodiscard]] std::uint64_t literal(std::size_t index) const;
  [[nodiscard]] bool is_wide(Register row) const { return kinds_[row] == kWide; }
  [[nodiscard]] bool is_predicate(Register row) const { return kinds_[row] == kPredicate; }
  [[nodiscard]] bool is_variable(std::size_t index) const { return addresses_.contains(operand(index).name); }
  /// Appends an address's base to the instruction's inputs, and sets the offset of the same position.
  void add_address(Instruction& instruction, std::size_t index);
  /// The statement that a label precedes.
  [[nodiscard]] std::uint32_t label(const ptx::Operand& operand) const;
  [[nodiscard]] const std::vector<ptx::Operand>& branch_table(std::size_t index) const;

  /// The host addresses of the .param and .const spaces.
  [[nodiscard]] std::uint64_t parameter_base() const {
    return reinterpret_cast<std::uint64_t>(kernel_.parameter_space.data());
  }
  [[nodiscard]] std::uint64_t constant_base() const {
    return reinterpret_cast<std::uint64_t>(kernel_.variable_space.data());
  }

  /// Says that the kernel may touch part of a word of shared memory.
  void note_narrow_access() { kernel_.has_narrow_accesses = true; }

  Register constant(std::uint64_t bits);
  /// A 64-bit register that lives until the end of the statement.
  Register temporary();
  /// Appends an instruction under the statement's guard. The reference is good until the next call.
  Instruction& emit(Handler handler, std::vector<Register> out = {}, std::vector<Register> in = {});

 private:
  enum Kind : std::uint8_t { kNarrow, kWide, kPredicate };

  void lay_out_variables();
  void decode_statement(const ptx::Statement& statement);
  Register allocate(Kind kind);
  Register named_row(const std::string& name);

  const ptx::Module& module_;
  const ptx::Entry& entry_;
  Kernel kernel_;
  std::unordered_map<std::string, std::uint64_t> addresses_;
  std::vector<std::unordered_map<std::string, Register>> registers_;  // by scope
  std::unordered_map<std::uint64_t, Register> constants_;
  std::vector<Kind> kinds_;  // by row
  std::vector<Register> temporaries_;
  std::size_t temporaries_used_ = 0;

  const ptx::Statement* statement_ = nullptr;
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  Type last_type_;
};

// Each returns false for a statement that is not one of its own.
bool decode_arithmetic(Decoder& d);
bool decode_control(Decoder& d);
bool decode_copy(Decoder& d);
bool decode_floating(Decoder& d);
bool decode_load_or_store(Decoder& d);
bool decode_matrix(Decoder& d);
bool decode_wgmma(Decoder& d);

/// Takes the types of a matrix product's result and factors.
Factors take_factors(Decoder& d);
/// Emits the sign or zero extension of an integer of this type to the whole of the register `to`.
void emit_extension(Decoder& d, Type type, Register to, Register from);
/// Emits the negation of a predicate, and returns the register that holds it.
Register emit_negation(Decoder& d, Register predicate);

}  // namespace gpusim
