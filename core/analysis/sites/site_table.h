// The fifth stage of the analysis: which line of the program made each call.
//
// The recording's stacks are of instructions, and an optimiser makes several of those from one line. So they
// are merged into a tree of lines, with a node for each inlined function too. A recursion is folded: a
// chain of callers keeps only the two innermost frames of each line. It costs O(s log s) for s stacks of
// bounded depth, and then O(1) for a call.
#pragma once

#include <map>

#include "core/model/recording.h"

namespace cltare {

/// The zero value means "none". It is the tree's root, with an empty frame.
enum class SiteId : std::uint32_t {};
/// The same for all sites at one line, whoever called it.
enum class LineId : std::uint32_t {};
/// The same for all sites in one function, with its overloads. Code without symbols is one for each file.
enum class FunctionId : std::uint32_t {};

/// A line, as it was reached through one chain of callers. Without debug information it is an instruction.
struct Site {
  const Location* location = nullptr;
  const Frame* frame = nullptr;
  SiteId caller{};
  LineId line{};
  FunctionId function{};
  bool is_runtime = false;  ///< It is in the C or C++ library, or one that is as basic.
  std::uint32_t depth = 0;
  // Each is this one, or one of its callers.
  SiteId shown{};  ///< For a call from here.
  /// For a sample here: the innermost of the user's own lines, or without any, the innermost outside the
  /// runtime.
  SiteId charged{};

  /// Whether it is the user's own code, and known by a line or at least by its function.
  [[nodiscard]] bool is_own() const {
    return !frame->is_library && (frame->line > 0 || !frame->function.empty());
  }
};

/// Borrows the recording's locations.
class SiteTable {
 public:
  SiteTable();
  explicit SiteTable(const Recording& recording);

  /// All ids are below it.
  [[nodiscard]] std::size_t size() const { return sites_.size(); }
  [[nodiscard]] const Site& operator[](SiteId id) const { return sites_[static_cast<std::size_t>(id)]; }

  /// The site to show: the innermost of the user's own, or without any, the innermost.
  [[nodiscard]] SiteId of(const Call& call) const { return (*this)[innermost(call)].shown; }
  /// With the frames inside libraries, which tell apart the calls that one line makes.
  [[nodiscard]] SiteId innermost(const Call& call) const { return stack_of(call.stack); }

  [[nodiscard]] SiteId innermost(const Sample& sample) const { return stack_of(sample.stack); }

  /// The function that a sample's time is charged to.
  [[nodiscard]] FunctionId charged_function(const Sample& sample) const {
    return (*this)[(*this)[innermost(sample)].charged].function;
  }

  /// Without parameters, or "code in libm.so.6". It is not made printable.
  [[nodiscard]] const std::string& function_name(SiteId site) const {
    return functions_[static_cast<std::size_t>((*this)[site].function)];
  }

  /// The innermost site that is both or calls both.
  [[nodiscard]] SiteId common_caller(SiteId a, SiteId b) const;
  /// The next on the way from `caller` in to `site`, or `site` if they are the same.
  [[nodiscard]] SiteId step_toward(SiteId caller, SiteId site) const;
  /// Innermost first.
  [[nodiscard]] std::vector<SiteId> callers(SiteId site) const;

 private:
  using Children = std::map<std::pair<SiteId, LineId>, SiteId>;

  /// For each location, its frames with their lines and functions, outermost first.
  std::vector<std::vector<Site>> sites_of_locations(const Recording& recording);
  SiteId extend(SiteId caller, Site site, Children& children);
  [[nodiscard]] SiteId stack_of(StackId stack) const {
    const auto index = static_cast<std::size_t>(stack);
    return index < stacks_.size() ? stacks_[index] : SiteId{};
  }

  std::vector<Site> sites_;
  std::vector<SiteId> stacks_;          ///< The innermost site of each, by id.
  std::vector<std::string> functions_;  ///< Their names, by id.
};

/// Whether it is a line of Python, whose frames have no module.
bool is_python(const SiteTable& sites, SiteId site);

/// A frame's own line of source, with its indentation. Empty if the recording lacks it.
std::string_view source_line(const Frame& frame);
/// The same without indentation, and joined to the next lines while a parenthesis is open.
std::string source_statement(const Frame& frame);

}  // namespace cltare
