// What can be told from a kernel's source by its words alone. It errs toward saying that a word is used.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cltare {

/// The name of the source's first kernel, or nothing.
std::string first_kernel_in(std::string_view source);

class SourceWords {
 public:
  using Words = std::set<std::string, std::less<>>;
  struct Parameter {
    std::string name;
    Words type;  ///< With all that its typedefs, structs and macros name.
  };

  /// The options give macros too.
  SourceWords(std::string_view source, std::string_view options, std::string kernel);

  /// Those of the kernel, and of all that it calls or expands.
  [[nodiscard]] Words used() const;
  /// Where conditions or macros hide some, their count is not the kernel's.
  [[nodiscard]] std::vector<Parameter> parameters() const;
  /// For NaN, infinity or a compensated sum. Anywhere in the source, since an option holds for all its
  /// kernels.
  [[nodiscard]] bool needs_exact_maths() const;
  /// 0 if it is not found.
  [[nodiscard]] std::uint32_t kernels_line() const { return line_; }

 private:
  struct Token {
    std::string text;
    std::uint32_t line = 0;
  };

  void add_macro(std::string_view definition);
  void add_definitions(const std::vector<Token>& tokens);
  void add_definition(std::span<const Token> tokens);
  [[nodiscard]] Words with_definitions(Words words) const;

  std::string kernel_;
  std::map<std::string, Words, std::less<>> definitions_;
  Words all_;
  std::vector<Words> parameter_types_;
  std::vector<std::string> parameter_names_;
  std::uint32_t line_ = 0;
  bool is_balanced_ = true;
  bool has_exact_idiom_ = false;  ///< One that relaxed maths would optimise away.
};

}  // namespace cltare
