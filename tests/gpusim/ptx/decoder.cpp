#include "ptx/decoder.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpusim {
namespace {

using ptx::Operand;

Register special_register(std::string_view name) {
  constexpr std::pair<std::string_view, Register> kVectors[] = {
      {"%tid.", kThread}, {"%ntid.", kThreads}, {"%ctaid.", kBlock}, {"%nctaid.", kBlocks}};
  for (const auto& [prefix, first] : kVectors) {
    if (name.starts_with(prefix) && name.back() >= 'x' && name.back() <= 'z') return first + (name.back() - 'x');
  }
  return name == "%laneid" ? kLane : name == "%warpid" ? kWarp : name == "%dynamic_smem_size" ? kDynamicBytes : kSink;
}

bool mentions(const ptx::Entry& entry, const std::string& name) {
  return std::ranges::any_of(entry.statements, [&](const ptx::Statement& statement) {
    return std::ranges::any_of(statement.operands, [&](const Operand& operand) { return operand.name == name; });
  });
}

std::size_t append(std::size_t& end, const ptx::Variable& variable) {
  const std::size_t start = round_up(end, variable.alignment);
  end = start + variable.bytes;
  return start;
}

}  // namespace

Kernel decode(const ptx::Module& module, const ptx::Entry& entry) { return Decoder(module, entry).finish(); }

Decoder::Decoder(const ptx::Module& module, const ptx::Entry& entry)
    : module_(module), entry_(entry), registers_(entry.scopes.size()), kinds_(kFirstFreeRow) {
  kernel_.name = entry.name;
  kernel_.bounds = entry.bounds;
  lay_out_variables();
}

void Decoder::lay_out_variables() {
  std::vector<ptx::Variable> variables = entry_.parameters;
  variables.insert(variables.end(), entry_.variables.begin(), entry_.variables.end());
  for (const ptx::Variable& variable : module_.variables) {
    if (mentions(entry_, variable.name)) variables.push_back(variable);
  }
  std::size_t shared = kSharedStart, local = 0, parameters = 0, constants = 0, dynamic_alignment = 1;
  for (const ptx::Variable& variable : variables) {
    if (variable.external) {
      dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
      continue;
    }
    const std::string& space = variable.space;
    addresses_[variable.name] = append(space == "shared"  ? shared
                                       : space == "local" ? local
                                       : space == "param" ? parameters
                                                          : constants,
                                       variable);
  }
  shared = round_up(shared, dynamic_alignment);
  kernel_.static_shared_bytes = shared - kSharedStart;
  kernel_.local_bytes = round_up(local, 16);
  kernel_.parameter_space.resize(parameters / sizeof(Row) + 1);
  kernel_.variable_space.resize(constants / sizeof(Row) + 1);
  for (const ptx::Variable& variable : variables) {
    std::uint64_t& address = addresses_[variable.name];
    if (variable.external) {
      address = shared;
    } else if (variable.space == "param") {
      kernel_.parameters.push_back({address, variable.bytes});
    } else if (variable.space == "const" || variable.space == "global") {
      std::ranges::copy(variable.initializer, reinterpret_cast<std::uint8_t*>(constant_base() + address));
      if (variable.space == "global") address += constant_base();
    }
  }
}

Kernel Decoder::finish() && {
  std::vector<std::uint32_t> starts;
  ptx::Statement last;
  last.opcode = "exit";
  for (std::size_t i = 0; i <= entry_.statements.size(); ++i) {
    starts.push_back(kernel_.code.size());
    decode_statement(i < entry_.statements.size() ? entry_.statements[i] : last);
  }
  for (Instruction& instruction : kernel_.code) {
    if (instruction.flow != Instruction::Flow::kBranch) continue;
    instruction.target = starts[instruction.target];
    kernel_.code[instruction.target].joins = true;
  }
  rank_instructions(kernel_);
  watch_wgmma_registers(kernel_);
  return std::move(kernel_);
}

void Decoder::decode_statement(const ptx::Statement& statement) {
  statement_ = &statement;
  temporaries_used_ = 0;
  modifiers_.clear();
  last_type_ = {};
  std::string_view rest = statement.opcode;
  opcode_ = rest.substr(0, rest.find('.'));
  for (rest.remove_prefix(opcode_.size()); !rest.empty();) {
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));
    rest.remove_prefix(modifiers_.back().size() + 1);
  }
  const bool known = decode_floating(*this) || decode_arithmetic(*this) || decode_load_or_store(*this) ||
                     decode_control(*this) || decode_copy(*this) || decode_matrix(*this) || decode_wgmma(*this);
  if (!known) refuse();
  kernel_.has_atomics |= opcode_ == "atom" || opcode_ == "red";
  if (!modifiers_.empty()) refuse(text("the simulator does not know the modifier .", modifiers_[0], " here"));
}

bool Decoder::has(std::string_view modifier) const { return std::ranges::count(modifiers_, modifier) != 0; }

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

int Decoder::choose(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view& modifier : modifiers) {
    if (take(modifier)) return static_cast<int>(&modifier - modifiers.begin());
  }
  return -1;
}

void Decoder::ignore(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

std::string_view Decoder::take_prefixed(std::string_view prefix) {
  for (const std::string_view modifier : modifiers_) {
    if (modifier.starts_with(prefix) && take(modifier)) return modifier.substr(prefix.size());
  }
  return {};
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    const unsigned bytes = ptx::type_bytes(modifier);
    if (bytes != 0 && modifier.find("f16") == std::string_view::npos && take(modifier))
      return last_type_ = {modifier[0], bytes};
  }
  refuse("the simulator does not know this type");
}

void Decoder::refuse(std::string_view why) const {
  fail(kUnsupported, why, "; ", statement_->opcode, " at PTX line ", statement_->line, " of ", entry_.name);
}

void Decoder::require_hopper(bool specific) const {
  if (specific ? module_.target != "sm_90a" : std::stoi(module_.target.substr(3)) < 90) {
    refuse(text("this needs ", specific ? "sm_90a" : "sm_90", ", but the target is ", module_.target));
  }
}

const Operand& Decoder::operand(std::size_t index) const {
  if (index >= count()) refuse("an operand is missing");
  return statement_->operands[index];
}

Register Decoder::allocate(Kind kind) {
  kinds_.push_back(kind);
  if (kind == kWide) kinds_.push_back(kNarrow);
  return std::exchange(kernel_.rows, static_cast<Register>(kinds_.size()));
}

Register Decoder::constant(std::uint64_t bits) {
  const auto [place, is_new] = constants_.try_emplace(bits);
  if (is_new) {
    place->second = allocate(kWide);
    kernel_.constants.emplace_back(place->second, bits);
  }
  return place->second;
}

Register Decoder::temporary() {
  if (temporaries_used_ == temporaries_.size()) temporaries_.push_back(allocate(kWide));
  return temporaries_[temporaries_used_++];
}

Register Decoder::named_row(const std::string& name) {
  if (name == "_") return kSink;
  const std::string family = name.substr(0, name.find_last_not_of("0123456789") + 1) + '<';
  for (int scope = statement_->scope; scope >= 0; scope = entry_.scopes[scope].parent) {
    const auto& declared = entry_.scopes[scope].register_types;
    const auto found = declared.contains(name) ? declared.find(name) : declared.find(family);
    if (found == declared.end()) continue;
    const auto [place, is_new] = registers_[scope].try_emplace(name);
    if (is_new)
      place->second = allocate(found->second == "pred"               ? kPredicate
                               : ptx::type_bytes(found->second) == 8 ? kWide
                                                                     : kNarrow);
    return place->second;
  }
  if (name == "WARP_SZ") return constant(kLanes);
  if (special_register(name) == kSink) refuse(text("the simulator does not know the name ", name));
  return special_register(name);
}

Register Decoder::row(const Operand& operand) {
  if (operand.items.size() == 1 && operand.name.empty()) return row(operand.items[0]);
  if (operand.name.empty()) {
    if (!operand.items.empty()) refuse("a list stands where one value must");
    if (last_type_.kind == 'f' && last_type_.bytes == 4 && operand.literal == Operand::Literal::kDouble) {
      return constant(std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(operand.bits))));
    }
    if (last_type_.kind == 'f' && last_type_.bytes == 8 && operand.literal == Operand::Literal::kFloat) {
      return constant(std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(std::uint32_t(operand.bits))}));
    }
    return constant(operand.bits);
  }
  if (const auto found = addresses_.find(operand.name); found != addresses_.end()) {
    return constant(found->second + operand.bits);
  }
  if (operand.bits != 0) refuse("an offset on a register outside an address");
  return operand.negated ? emit_negation(*this, named_row(operand.name)) : named_row(operand.name);
}

std::vector<Register> Decoder::rows(std::size_t index) {
  if (operand(index).items.empty()) return {row(index)};
  std::vector<Register> result;
  for (const Operand& item : operand(index).items) result.push_back(row(item));
  return result;
}

std::uint64_t Decoder::literal(std::size_t index) const {
  if (!operand(index).name.empty()) refuse("a register stands where a number must");
  return operand(index).bits;
}

void Decoder::add_address(Instruction& instruction, std::size_t index) {
  const Operand& address = operand(index);
  const auto variable = addresses_.find(address.name);
  const bool fixed = address.name.empty() || variable != addresses_.end();
  instruction.offset.at(instruction.in.size()) = address.bits + (variable != addresses_.end() ? variable->second : 0);
  instruction.in.push_back(fixed ? constant(0) : named_row(address.name));
}

std::uint32_t Decoder::label(const Operand& operand) const {
  for (int scope = statement_->scope; scope >= 0; scope = entry_.scopes[scope].parent) {
    const auto& labels = entry_.scopes[scope].labels;
    if (const auto found = labels.find(operand.name); found != labels.end()) return found->second;
  }
  refuse(text("there is no label ", operand.name));
}

const std::vector<Operand>& Decoder::branch_table(std::size_t index) const {
  const auto& tables = entry_.scopes[statement_->scope].branch_tables;
  const auto found = tables.find(operand(index).name);
  if (found == tables.end() || !statement_->guard.name.empty()) refuse();
  return found->second;
}

Instruction& Decoder::emit(Handler handler, std::vector<Register> out, std::vector<Register> in) {
  if (handler == nullptr) refuse();
  kernel_.origins.push_back({statement_->line, statement_->opcode});
  Instruction& instruction = kernel_.code.emplace_back();
  instruction.run = handler;
  instruction.out = std::move(out);
  instruction.in = std::move(in);
  if (!statement_->guard.name.empty()) instruction.guard = named_row(statement_->guard.name);
  instruction.guard_flip = statement_->guard.negated ? kAllLanes : 0;
  return instruction;
}

}  // namespace gpusim
