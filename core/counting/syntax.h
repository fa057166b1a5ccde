// Reads the nodes of clang's syntax tree, as it writes them in JSON.
#pragma once

#include <span>

#include "core/counting/clang.h"
#include "core/model/kernel_counts.h"

namespace cltare::syntax {

using Node = nlohmann::json;

/// Empty if it has no such field.
std::string_view field(const Node& node, const char* name);
inline std::string_view kind(const Node& node) {
  return field(node, "kind");
}
std::span<const Node> children(const Node& node);
/// Past parentheses and the casts that the compiler has added.
const Node& without_implicit_casts(const Node& node);
/// The name of the function that a call names.
std::string callee_of(const Node& call);
bool is_in_clangs_header(const Node& declaration);

// Offsets into the parsed text.
std::size_t begin_of(const Node& node);
std::size_t end_of(const Node& node, std::string_view text);
std::size_t name_offset_of(const Node& declaration);

/// As it can be written in the source.
std::string written_type(const Node& node);
/// With its typedefs resolved.
std::string_view desugared_type(const Node& node, const char* which = "type");

struct Arithmetic {
  bool is_floating = false;
  bool is_double = false;
  bool is_pointer = false;
  int lanes = 1;
};
Arithmetic arithmetic_of(const Node& node, const char* which = "type");

bool is_parameter(const Node& node);
/// Whether it is made of literals, so that the compiler works it out.
bool is_literal(const Node& node);

/// The address space of an object of that type. None for private memory. A generic pointer counts as global,
/// since it may point there.
std::optional<CountedAccess::Space> space_of(std::string_view type);
std::string_view pointee_of(const Node& pointer);
/// An argument as it was before the compiler converted it to its parameter's type.
const Node& as_passed(const Node& pointer);
bool points_to_global_memory(const Node& value);

/// Null for a mere declaration.
const Node* body_of(const Node& function);
bool is_labelled(const Node& node);
/// Whether it picks from a vector, as `v.xy` and `v[i]` do.
bool is_component(const Node& node);

}  // namespace cltare::syntax
