#include "core/counting/built_ins.h"

#include <algorithm>
#include <charconv>

#include "core/model/text.h"

namespace cltare {
namespace {

bool is_among(std::string_view name, std::string_view names) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

}  // namespace

std::optional<VectorAccess> vector_access_of(std::string_view function) {
  if (!function.starts_with("vload") && !function.starts_with("vstore")) return std::nullopt;
  VectorAccess access{function.starts_with("vstore"), function.find("_half") != std::string_view::npos};
  if (const std::size_t digit = function.find_first_of("12348"); digit != std::string_view::npos)
    std::from_chars(&function[digit], function.data() + function.size(), access.lanes);
  access.pitch = access.lanes == 3 && function.find("a_half") != std::string_view::npos ? 4 : access.lanes;
  return access;
}

bool is_atomic(std::string_view function) {
  return (function.starts_with("atomic_") || function.starts_with("atom_")) && !function.ends_with("fence");
}

int flops_of(std::string_view function) {
  if (is_among(function, "mad fma dot length fast_length")) return 2;
  if (is_among(function, "mix cross distance fast_distance normalize fast_normalize")) return 3;
  const bool is_one =
      cost_of(function) || function.starts_with("native_") || function.starts_with("half_") ||
      is_among(function, "rsqrt fmin fmax min max clamp floor ceil round rint trunc fdim fract modf");
  return is_one ? 1 : 0;
}

std::optional<CostlyOperation::Kind> cost_of(std::string_view name) {
  using enum CostlyOperation::Kind;
  if (name == "sqrt") return division;
  if (is_among(name, "pow powr pown rootn tgamma lgamma")) return power;
  if (name.starts_with("native_") && cost_of(name.substr(7)) > integer_division) return native;
  constexpr std::string_view others =
      "exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan sincos sinpi cospi tanpi asin acos atan atan2 "
      "sinh cosh tanh asinh acosh atanh erf erfc cbrt hypot fmod remainder";
  return is_among(name, others) ? std::optional(function) : std::nullopt;
}

std::size_t lane_of(std::string_view component) {
  std::size_t lane = std::string_view::npos;
  if (component.size() == 1)
    lane = std::min(std::string_view("xyzw").find(component), std::string_view("rgba").find(component));
  if (const std::string name = lower_case(component); name.size() == 2 && name[0] == 's')
    lane = std::string_view("0123456789abcdef").find(name[1]);
  return lane != std::string_view::npos ? lane : 0;
}

}  // namespace cltare
