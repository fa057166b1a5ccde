#include "core/counting/syntax.h"

#include <charconv>

#include "core/model/text.h"

namespace cltare::syntax {
namespace {

/// Only the macros of clang's header are left. Their arguments lie in the text, and all else at their name.
const Node* token_in_text(const Node& location) {
  if (!location.contains("expansionLoc")) return &location;
  const Node& spelling = location.at("spellingLoc");
  const bool is_argument = location.at("expansionLoc").contains("isMacroArgExpansion");
  return is_argument && !spelling.contains("includedFrom") ? &spelling : &location.at("expansionLoc");
}

}  // namespace

std::string_view field(const Node& node, const char* name) {
  const auto found = node.find(name);
  return found != node.end() ? found->get_ref<const std::string&>() : std::string_view();
}

std::span<const Node> children(const Node& node) {
  // An array's initial values lie there if they don't fill it.
  const auto found = node.find(node.contains("array_filler") ? "array_filler" : "inner");
  return found != node.end() ? found->get_ref<const Node::array_t&>() : std::span<const Node>();
}

const Node& without_implicit_casts(const Node& node) {
  return kind(node) == "ParenExpr" || kind(node) == "ImplicitCastExpr"
             ? without_implicit_casts(children(node)[0])
             : node;
}

std::string callee_of(const Node& call) {
  const Node& callee = without_implicit_casts(children(call)[0]);
  return std::string(callee.contains("referencedDecl") ? field(callee.at("referencedDecl"), "name") : "");
}

bool is_in_clangs_header(const Node& declaration) {
  const Node& token = *token_in_text(declaration.at("loc"));
  return token.contains("includedFrom") || !token.contains("offset") || declaration.contains("isImplicit");
}

std::size_t begin_of(const Node& node) {
  return token_in_text(node.at("range").at("begin"))->at("offset");
}

std::size_t end_of(const Node& node, std::string_view text) {
  const Node& location = node.at("range").at("end");
  const Node& token = *token_in_text(location);
  std::size_t end = token.at("offset").get<std::size_t>() + token.at("tokLen").get<std::size_t>();
  const bool is_macro = location.contains("expansionLoc") && &token == &location.at("expansionLoc");
  if (!is_macro || !trimmed(text.substr(end)).starts_with('(')) return end;
  // The macro's arguments belong to it.
  for (int depth = 0; end < text.size(); ++end) {
    depth += text[end] == '(' ? 1 : 0;
    if (text[end] == ')' && --depth == 0) return end + 1;
  }
  return end;
}

std::size_t name_offset_of(const Node& declaration) {
  return token_in_text(declaration.at("loc"))->at("offset");
}

std::string written_type(const Node& node) {
  // Not every compiler has this word, and it is the default where it has.
  return replaced(std::string(field(node.at("type"), "qualType")), "__generic", "");
}

std::string_view desugared_type(const Node& node, const char* which) {
  if (!node.contains(which)) return {};
  const std::string_view plain = field(node.at(which), "desugaredQualType");
  return plain.empty() ? field(node.at(which), "qualType") : plain;
}

Arithmetic arithmetic_of(const Node& node, const char* which) {
  const std::string_view type = desugared_type(node, which);
  Arithmetic found{.is_pointer = type.find('*') != std::string_view::npos};
  if (found.is_pointer) return found;
  for (const std::string_view word : split(type, ' ')) {
    found.is_double = found.is_double || word == "double";
    found.is_floating = found.is_floating || word == "double" || word == "float" || word == "half";
  }
  constexpr std::string_view vector = "ext_vector_type(";
  if (const std::size_t at = type.find(vector); at != std::string_view::npos)
    std::from_chars(type.data() + at + vector.size(), type.data() + type.size(), found.lanes);
  return found;
}

bool is_parameter(const Node& node) {
  return without_implicit_casts(node).contains("referencedDecl") &&
         kind(without_implicit_casts(node).at("referencedDecl")) == "ParmVarDecl";
}

bool is_literal(const Node& node) {
  if (kind(node).ends_with("Literal") || kind(node) == "UnaryExprOrTypeTraitExpr") return true;
  return kind(node) != "CallExpr" && !children(node).empty() &&
         std::ranges::all_of(children(node), is_literal);
}

std::optional<CountedAccess::Space> space_of(std::string_view type) {
  // What follows the last star is about the pointer itself.
  type.remove_prefix(type.rfind('*') + 1);
  const auto has = [&](std::string_view word) { return type.find(word) != std::string_view::npos; };
  if (has("__global") || has("__generic")) return CountedAccess::Space::global;
  if (has("__constant")) return CountedAccess::Space::constant;
  return has("__local") ? std::optional(CountedAccess::Space::local) : std::nullopt;
}

std::string_view pointee_of(const Node& pointer) {
  const std::string_view type = desugared_type(pointer);
  return type.substr(0, type.rfind('*'));
}

const Node& as_passed(const Node& pointer) {
  const std::string_view cast = kind(pointer) == "ImplicitCastExpr" ? field(pointer, "castKind") : "";
  const bool is_fitted = cast == "NoOp" || cast == "BitCast" || cast == "AddressSpaceConversion";
  return is_fitted ? as_passed(children(pointer)[0]) : pointer;
}

bool points_to_global_memory(const Node& value) {
  return arithmetic_of(value).is_pointer &&
         space_of(pointee_of(as_passed(value))) == CountedAccess::Space::global;
}

const Node* body_of(const Node& function) {
  const auto found = std::ranges::find(children(function), "CompoundStmt", kind);
  return found != children(function).end() ? &*found : nullptr;
}

bool is_labelled(const Node& node) {
  return kind(node) == "CaseStmt" || kind(node) == "DefaultStmt" || kind(node) == "LabelStmt";
}

bool is_component(const Node& node) {
  return kind(node) == "ExtVectorElementExpr" ||
         (kind(node) == "ArraySubscriptExpr" && arithmetic_of(children(node)[0]).lanes > 1);
}

}  // namespace cltare::syntax
