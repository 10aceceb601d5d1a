// Checks of a caller's arguments. Each throws std::invalid_argument with the argument, its value and the rule.
#pragma once

#include <cstddef>
#include <string>

#include "convfuse/problem.h"
#include "core/arithmetic.h"

namespace convfuse {

[[noreturn]] void refuse(const std::string& message);
// "name[index]"
std::string entry(const std::string& name, std::size_t index);
// "[1, 2, 3]"
std::string listed(const Dims& dims);

void check_range(Index value, const std::string& name, Index least);
void check_range(const Dims& dims, const std::string& name, Index least, std::size_t first = 0);
void check_length(const Dims& dims, const std::string& name, std::size_t length);
void check_rank(const Dims& shape, const std::string& name);
void check_volume(const Dims& shape, const std::string& name);
void check_op(Op op, const std::string& name);
void check_type(Type type, const char* name);
void check_epsilon(double epsilon, const std::string& name);
void check_threads(int threads);

// An empty list becomes `fallback`, and any other must be as long.
void fill_list(Dims& dims, const std::string& name, const Dims& fallback, Index least);

void require(const void* pointer, const char* name);
void require_packed(const void* packed);

}  // namespace convfuse
