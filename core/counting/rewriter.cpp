#include "core/counting/rewriter.h"

#include <fmt/format.h>

#include "core/counting/built_ins.h"
#include "core/counting/syntax.h"
#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

using namespace syntax;
using Space = CountedAccess::Space;
using AccessKind = CountedAccess::Kind;

class Rewriter {
 public:
  explicit Rewriter(const ParsedSource& parsed) : parsed_(parsed) {
    for (const Node& one : children(parsed.tree)) {
      if (kind(one) == "FunctionDecl" && !is_in_clangs_header(one))
        declarations_[std::string(field(one, "name"))].push_back(&one);
    }
  }

  RewrittenKernel rewrite(const std::string& kernel) && {
    if (!is_defined(kernel))
      throw Failure(ErrorCode::build_failed, "clang finds no kernel " + in_quotes(kernel) + " in the source");
    reached_ = {kernel};
    for (std::size_t index = 0; index < reached_.size(); ++index) {
      for (const Node* declaration : declarations_[reached_[index]]) add_function(*declaration, index == 0);
    }
    for (const auto& [name, declarations] : declarations_) {
      if (std::ranges::count(reached_, name) == 0)
        never_run_.insert(never_run_.end(), declarations.begin(), declarations.end());
    }
    for (const Node* node : never_run_) pass_null_row(*node);
    // At one offset, an outer opening was inserted before an inner one, and an inner closing before an outer.
    std::ranges::stable_sort(edits_, {}, &Edit::offset);
    std::size_t done = 0;
    for (const Edit& edit : edits_) {
      result_.source += parsed_.text.substr(done, edit.offset - done) + edit.text;
      done = edit.offset + edit.erased;
    }
    result_.source += parsed_.text.substr(done);
    return std::move(result_);
  }

 private:
  struct Edit {
    std::size_t offset = 0;
    std::string text;
    std::size_t erased = 0;
  };

  [[nodiscard]] bool is_defined(const std::string& name) const {
    const auto found = declarations_.find(name);
    return found != declarations_.end() &&
           std::ranges::any_of(found->second, [](const Node* one) { return body_of(*one) != nullptr; });
  }

  [[nodiscard]] std::size_t end_of(const Node& node) const { return syntax::end_of(node, parsed_.text); }
  [[nodiscard]] const SourcePlace& place_of(const Node& node) const {
    return parsed_.place_at(begin_of(node));
  }

  [[nodiscard]] std::string text_of(const Node& node) const {
    constexpr std::size_t longest = 160;
    std::string text;
    for (std::size_t at = begin_of(node); at < end_of(node) && text.size() < longest; ++at) {
      const bool is_space = parsed_.text[at] <= ' ' && parsed_.text[at] >= 0;
      if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : parsed_.text[at];
    }
    return text;
  }

  void open(const Node& node, std::string text) { edits_.push_back({begin_of(node), std::move(text)}); }
  void close(const Node& node, std::string text) { edits_.push_back({end_of(node), std::move(text)}); }
  std::size_t take_slots(std::size_t count) {
    return std::exchange(result_.row_slots, result_.row_slots + count);
  }
  static std::string counting_call(std::size_t slot) {
    return fmt::format("cltare_count(cltare_row, {})", slot);
  }

  /// Puts `text` first among the parameters or arguments that open after that offset.
  void prepend_to_list(std::size_t offset, const std::string& text, bool is_alone) {
    const std::size_t first = parsed_.text.find('(', offset) + 1;
    // A lone `void` goes.
    edits_.push_back(
        {first, is_alone ? text : text + ", ", is_alone ? parsed_.text.find(')', first) - first : 0});
  }

  void add_function(const Node& function, bool is_kernel) {
    prepend_to_list(name_offset_of(function), "global ulong* cltare_row",
                    std::ranges::count(children(function), "ParmVarDecl", kind) == 0);
    const Node* body = body_of(function);
    if (body == nullptr) return;
    result_.functions.push_back({place_of(function), parsed_.place_at(end_of(*body) - 1)});
    if (is_kernel) {
      edits_.push_back({begin_of(*body) + 1,
                        "cltare_row = cltare_own_row(cltare_row); " + counting_call(take_slots(1)) + ";"});
    }
    is_in_kernel_ = is_kernel;
    add_block(*body);
  }

  void pass_null_row(const Node& node) {
    if (kind(node) == "CallExpr" && std::ranges::count(reached_, callee_of(node)) > 0)
      prepend_to_list(end_of(children(node)[0]), "0", children(node).size() == 1);
    for (const Node& child : children(node)) pass_null_row(child);
  }

  void add_block(const Node& block) {
    std::size_t slot = 0;
    bool needs_slot = true;
    for (const Node& one : children(block)) {
      if (is_labelled(one) || kind(one) == "CompoundStmt") {
        add_branch(one);
      } else {
        if (std::exchange(needs_slot, false)) {
          slot = take_slots(1);
          open(one, counting_call(slot) + ";");
        }
        add_statement(one, slot);
      }
      if (kind(one).ends_with("Stmt") && kind(one) != "DeclStmt") needs_slot = true;
    }
  }

  /// A statement that has no braces round it, so that nothing can simply go before it.
  void add_branch(const Node& node) {
    if (kind(node) == "CompoundStmt") {
      add_block(node);
    } else if (is_labelled(node)) {
      add_branch(children(node).back());
    } else {
      const std::size_t slot = take_slots(1);
      open(node, " if (" + counting_call(slot) + ", 0) {} else ");
      add_statement(node, slot);
    }
  }

  void add_statement(const Node& node, std::size_t slot) {
    const std::span parts = children(node);
    const std::string_view what = kind(node);
    if (what == "IfStmt" && is_in_kernel_) open_guards_.push_back(result_.statements.size());
    if (what != "NullStmt") result_.statements.push_back({place_of(node), slot});
    if (what == "IfStmt" || what == "SwitchStmt") {
      add_expression(parts[0], slot);
      for (const Node& branch : parts.subspan(1)) add_branch(branch);
    } else if (what == "ForStmt" || what == "WhileStmt" || what == "DoStmt") {
      add_loop(node, slot);
    } else if (what == "AttributedStmt") {
      add_statement(parts.back(), slot);
    } else {
      add_expression(node, slot);
    }
  }

  void add_loop(const Node& loop, std::size_t slot) {
    const std::span parts = children(loop);
    const Node& body = kind(loop) == "DoStmt" ? parts.front() : parts.back();
    const auto [first_access, barriers] = std::pair(result_.accesses.size(), barriers_);
    for (const Node& part : parts) {
      if (&part == &body) {
        add_branch(part);
      } else if (kind(loop) == "ForStmt" && &part == parts.data()) {
        add_expression(part, slot);
      } else {
        add_conditional(part);
      }
    }
    for (auto& one : std::span(result_.accesses).subspan(first_access))
      one.counted.waits_in_loop = one.counted.waits_in_loop || barriers_ > barriers;
  }

  /// An expression that runs more or less often than its statement. It needs a counter only if it has
  /// operations.
  void add_conditional(const Node& node) {
    if (node.empty()) return;
    const std::size_t opening = edits_.size();
    open(node, "");
    constexpr std::size_t undecided = SIZE_MAX;
    const std::size_t first = result_.operations.size();
    add_expression(node, undecided);
    for (RewrittenKernel::Operation& one : std::span(result_.operations).subspan(first)) {
      if (one.slot != undecided) continue;
      if (edits_[opening].text.empty()) {
        edits_[opening].text = "(" + counting_call(take_slots(1)) + ", ";
        close(node, ")");
      }
      one.slot = result_.row_slots - 1;
    }
  }

  void add_expression(const Node& node, std::size_t slot) {
    const std::string_view what = kind(node);
    const std::string_view sign = field(node, "opcode");
    const std::span parts = children(node);
    if (what == "CompoundStmt") return add_block(node);
    if (what == "CallExpr") return add_call(node, slot);
    if (what == "UnaryExprOrTypeTraitExpr" || what == "ConstantExpr") return never_run_.push_back(&node);
    if (what == "VarDecl" && space_of(desugared_type(node)) == Space::constant) return;
    if (what == "VarDecl" || what == "MemberExpr" || what == "ArraySubscriptExpr" || what == "DeclRefExpr")
      result_.declares_doubles |= arithmetic_of(node).is_double;
    add_operator(node, slot);
    if (what == "ArraySubscriptExpr" && !is_literal(parts[1]) &&
        field(parts[0], "castKind") == "ArrayToPointerDecay" && !space_of(desugared_type(node)))
      add_operation(node, slot, {}, 0, CostlyOperation::Kind::private_index);
    std::optional<AccessKind> access;
    if (field(node, "castKind") == "LValueToRValue") access = AccessKind::read;
    if (sign == "=") access = AccessKind::write;
    if (what == "CompoundAssignOperator" || sign == "++" || sign == "--") access = AccessKind::read_write;
    // With vectors, these work out both sides.
    const bool is_choice =
        (what == "ConditionalOperator" || sign == "&&" || sign == "||") && arithmetic_of(parts[0]).lanes == 1;
    for (const Node& part : parts) {
      if (&part == parts.data() && access) {
        add_lvalue(part, *access, slot);
      } else if (&part != parts.data() && is_choice) {
        add_conditional(part);
      } else {
        add_expression(part, slot);
      }
    }
  }

  void add_operator(const Node& node, std::size_t slot) {
    std::string_view sign = field(node, "opcode");
    const bool is_compound = kind(node) == "CompoundAssignOperator";
    if (is_compound) sign.remove_suffix(1);
    if ((sign == "++" || sign == "--") && arithmetic_of(node).is_floating)
      add_operation(node, slot, arithmetic_of(node), 1, std::nullopt);
    if (children(node).size() != 2 || sign.size() != 1 || sign.find_first_of("+-*/%") != 0) return;
    const auto type = arithmetic_of(node, is_compound ? "computeResultType" : "type");
    // An integer divisor could be a constant only if it comes from outside.
    const Node& divisor = children(node)[1];
    const bool divides =
        (sign == "/" || sign == "%") && (type.is_floating ? !is_literal(divisor) : is_parameter(divisor));
    if ((!type.is_floating && !divides) || is_literal(node)) return;
    using enum CostlyOperation::Kind;
    add_operation(node, slot, type, type.is_floating ? 1 : 0,
                  divides ? std::optional(type.is_floating ? division : integer_division) : std::nullopt);
  }

  void add_operation(const Node& node, std::size_t slot, const Arithmetic& type, int flops,
                     std::optional<CostlyOperation::Kind> cost) {
    RewrittenKernel::Operation one{place_of(node), slot, flops * type.lanes, type.is_double};
    if (cost) one.costly = {text_of(node), *cost, static_cast<double>(type.lanes), type.is_double};
    result_.operations.push_back(one);
  }

  /// Adds an access, and gives the start of a call that logs it.
  std::string start_logging_call(const Node& shown, std::string_view function, std::string_view type,
                                 AccessKind how, const std::string& image = {}) {
    const std::size_t slot = take_slots(slots_per_access);
    const Space space = image.empty() ? space_of(type).value_or(Space::global) : Space::image;
    result_.accesses.push_back({place_of(shown), slot, {text_of(shown), space, how}, image});
    if (how != AccessKind::read && space != Space::local) confirm_guards();
    return fmt::format("cltare_{}{}(cltare_row, {}, ",
                       type.find("__generic") != std::string_view::npos ? "generic_" : "", function, slot);
  }

  void confirm_guards() {
    for (const std::size_t index : std::exchange(open_guards_, {})) result_.statements[index].is_guard = true;
  }

  void add_lvalue(const Node& whole, AccessKind how, std::size_t slot) {
    // A vector's components have no address, so the vector's is taken.
    const Node* object = &whole;
    std::vector<const Node*> indexes;
    for (; kind(*object) == "ParenExpr" || is_component(*object); object = children(*object).data()) {
      if (children(*object).size() > 1) indexes.push_back(&children(*object)[1]);
    }
    const bool is_through_arrow = field(*object, "valueCategory") != "lvalue";
    const std::string_view type = is_through_arrow ? pointee_of(*object) : desugared_type(*object);
    // A constant that has a name is compiled in.
    if (!space_of(type) || (kind(*object) == "DeclRefExpr" && space_of(type) == Space::constant))
      return add_expression(whole, slot);
    const std::string pointer = written_type(*object) + (is_through_arrow ? "" : "*");
    std::string size = fmt::format("0, sizeof(*({})0)", pointer);
    if (const Node& part = without_implicit_casts(whole); is_component(part)) {
      const std::string text = text_of(part);
      const std::size_t lane = lane_of(text.substr(text.find_last_of(".>") + 1));
      size = fmt::format("{1} * sizeof((*({0})0).s0), {2} * sizeof((*({0})0).s0)", pointer, lane,
                         arithmetic_of(part).lanes);
    }
    open(*object,
         fmt::format("({}({}){}{}, (size_t){}(", is_through_arrow ? "" : "*", pointer,
                     start_logging_call(whole, "access", type, how), size, is_through_arrow ? "" : "&"));
    add_expression(*object, slot);
    close(*object, ")))");
    for (const Node* index : indexes) add_expression(*index, slot);
  }

  void note_uncounted(const std::string& function) {
    if (std::ranges::count(result_.uncounted_calls, function) == 0)
      result_.uncounted_calls.push_back(function);
  }

  /// What goes before and after some of a call's arguments.
  using Wraps = std::map<const Node*, std::pair<std::string, std::string>>;

  Wraps add_built_in(const Node& call, const std::string& name, std::size_t slot) {
    const std::span arguments = children(call).subspan(1);
    const auto vector = vector_access_of(name);
    Wraps wraps;
    if (arguments.empty()) return wraps;
    if (vector && space_of(pointee_of(as_passed(arguments.back())))) {
      const Node& pointer = as_passed(arguments.back());
      const std::string type = written_type(pointer);
      const std::string element = vector->is_half ? "2" : "sizeof(*(" + type + ")0)";
      const std::string log = start_logging_call(call, "indexed", pointee_of(pointer),
                                                 vector->is_store ? AccessKind::write : AccessKind::read);
      wraps[&arguments[arguments.size() - 2]] = {fmt::format("0, ({}){}{} * {}, {} * {}, ", type, log,
                                                             vector->pitch, element, vector->lanes, element),
                                                 ""};
      wraps[&arguments.back()] = {"(size_t)(", "))"};
    } else if (is_atomic(name) && space_of(pointee_of(as_passed(arguments[0])))) {
      const Node& pointer = as_passed(arguments[0]);
      const std::string type = written_type(pointer);
      const std::string log = start_logging_call(call, "access", pointee_of(pointer), AccessKind::atomic);
      wraps[arguments.data()] = {fmt::format("({0}){1}0, sizeof(*({0})0), (size_t)(", type, log), "))"};
    } else if (name.starts_with("read_image") || name.starts_with("write_image")) {
      const Node& place =
          arguments[desugared_type(arguments[1]).find("sampler") != std::string_view::npos ? 2 : 1];
      const auto type = arithmetic_of(place);
      const std::string function = fmt::format("pixel_{}{}", type.is_floating ? "float" : "int",
                                               type.lanes > 1 ? std::to_string(type.lanes) : "");
      const AccessKind how = name.starts_with("read") ? AccessKind::read : AccessKind::write;
      wraps[&place] = {start_logging_call(call, function, "", how, text_of(arguments[0])), ")"};
    } else if (flops_of(name) > 0) {
      const auto type = arithmetic_of(arguments[0]);
      if (type.is_floating && !std::ranges::all_of(arguments, is_literal))
        add_operation(call, slot, type, flops_of(name), cost_of(name));
    }
    if (wraps.empty() && name != "prefetch" && std::ranges::any_of(arguments, points_to_global_memory))
      note_uncounted(name);
    return wraps;
  }

  void add_call(const Node& call, std::size_t slot) {
    const std::string name = callee_of(call);
    const std::span arguments = children(call).subspan(1);
    Wraps wraps;
    barriers_ += name.ends_with("barrier") ? 1 : 0;
    if (is_defined(name)) {
      if (std::ranges::count(reached_, name) == 0) reached_.push_back(name);
      prepend_to_list(end_of(children(call)[0]), "cltare_row", arguments.empty());
      confirm_guards();
    } else if (declarations_.contains(name)) {
      note_uncounted(name);
    } else {
      wraps = add_built_in(call, name, slot);
    }
    for (const Node& argument : arguments) {
      if (wraps.contains(&argument)) open(argument, wraps[&argument].first);
      add_expression(argument, slot);
      if (wraps.contains(&argument)) close(argument, wraps[&argument].second);
    }
  }

  const ParsedSource& parsed_;
  std::map<std::string, std::vector<const Node*>> declarations_;
  std::vector<std::string> reached_;
  /// Other kernels, and what sizeof looks at. They still have to build.
  std::vector<const Node*> never_run_;
  std::vector<Edit> edits_;
  std::vector<std::size_t> open_guards_;  ///< The `if` statements after which no write has come yet.
  bool is_in_kernel_ = false;
  int barriers_ = 0;
  RewrittenKernel result_;
};

}  // namespace

RewrittenKernel rewrite_to_count(const ParsedSource& parsed, const std::string& kernel) try {
  return Rewriter(parsed).rewrite(kernel);
} catch (const nlohmann::json::exception&) {
  throw Failure(ErrorCode::build_failed, "clang's syntax tree is not as versions from 14 on write it");
}

}  // namespace cltare
