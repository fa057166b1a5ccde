#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/report/comparison_report.h"

namespace cltare {
namespace {

constexpr int regression_status = 3;

Comparison compare_files(const std::string& before_path, const std::string& after_path) {
  const FileContent first = load_file(before_path);
  const FileContent second_one = load_file(after_path);
  const auto* before = std::get_if<Recording>(&first);
  const auto* after = std::get_if<Recording>(&second_one);
  if (before == nullptr || after == nullptr) {
    return {in_quotes(before == nullptr ? before_path : after_path) + " holds " +
            std::string(describe_content(before == nullptr ? first : second_one)) +
            ", and only runs and traces are compared."};
  }
  return compare({*before, analyse(*before)}, {*after, analyse(*after)});
}

}  // namespace

int compare_command(const Arguments& arguments) {
  const Comparison comparison = compare_files(arguments.baseline, arguments.input.value_or(""));
  const auto& gate = arguments.fail_above;
  std::optional<Error> error;
  if (!comparison.obstacle.empty()) {
    error = {ErrorCode::not_comparable, comparison.obstacle};
  } else if (gate && !comparison.is_same_work) {
    error = {ErrorCode::not_comparable,
             "--fail-above can't judge runs of different work (" + comparison.job_differences.front() + ")."};
  }
  // With no gate to say how much matters, only a change that is known not to be noise counts.
  const bool is_regression = !error && comparison.is_same_work &&
                             comparison.is_regression(gate.value_or(0)) &&
                             (gate || comparison.judged().significant == true);
  const Error* problem = error ? &*error : nullptr;
  print_result(arguments.json ? comparison_json(comparison, is_regression, problem)
                              : comparison_text(comparison));
  if (error) print_message(error->message);
  if (!gate || error) return exit_status(problem);
  if (!comparison.job_differences.empty())
    print_message("note: the two also differ in " + join(comparison.job_differences, "; "));
  if (comparison.judged().exceeds(*gate)) print_message(describe_verdict(comparison, is_regression));
  return is_regression ? regression_status : 0;
}

}  // namespace cltare
