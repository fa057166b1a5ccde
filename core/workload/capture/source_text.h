// What can be told from a kernel's source by its words alone. It errs toward saying that a word is used.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>

#include "core/model/capture.h"

namespace cltare {

/// Gives a file's text, if there is one at that path.
using FileLookup = std::function<std::optional<std::string>(const std::string& path)>;

/// With each file that it includes in the place of that directive, so that it builds anywhere. Its lines keep
/// their numbers. A file that is not found stays a directive. `path` is its own, or empty. Throws Failure.
std::string with_includes(const ProgramText::Part& part, const std::string& path, const std::string& folder,
                          const FileLookup& lookup);

/// Among the files that the capture holds.
FileLookup stored_files(const Capture& capture);

/// Sets `#line 1` for that file.
std::string first_line_of(const std::string& path);

/// The name of its first kernel, or nothing.
std::string first_kernel_in(std::string_view source);

/// Of each `-I dir` and `-Idir`, or likewise for another flag.
std::vector<std::string> values_of_flag(std::string_view options, std::string_view flag);

/// Those that its conditions test, and that neither it nor the options define.
std::set<std::string> macros_from_outside(std::string_view source, std::string_view options);

/// Its lines by file and number, as its `#line` marks give them. Its own have no file.
std::map<std::string, std::map<std::uint32_t, std::string_view>> numbered_lines(std::string_view source);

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
  /// Anywhere in the source, since an option holds for all its kernels.
  [[nodiscard]] bool handles_nan() const;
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
  bool compares_with_itself_ = false;
};

}  // namespace cltare
