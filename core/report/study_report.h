// A study as text, JSON and CSV.
#pragma once

#include "core/report/csv.h"
#include "core/study/result.h"

namespace cltare {

/// Sentences on each device that failed or was left out.
std::vector<std::string> describe_failures(const Study& study);
/// Those, and what kept a study that is over from its end.
std::vector<std::string> describe_troubles(const Study& study);

std::string study_text(const Study& study, const StudyResult& result);

/// `error` is the study's own unless something else failed, such as writing its file.
std::string study_json(const Study& study, const StudyResult& result, const std::optional<Error>& error);

/// A row a point.
void write_study_csv(const StudyResult& result, char separator, const TextSink& sink);

}  // namespace cltare
