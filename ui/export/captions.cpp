#include "ui/export/captions.h"

#include <QDateTime>
#include <QFileInfo>
#include <QRegularExpression>

#include "core/job/job_options.h"
#include "core/model/text.h"
#include "core/report/study_report.h"
#include "core/report/summary.h"
#include "core/workload/description.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

constexpr const char* separator = "  ·  ";

QString provenance(const std::string& version, std::int64_t unix_time) {
  return "cltare " + to_qt(version) + ", " + format_date(unix_time);
}

/// A build log can be long.
QString first_line(const std::string& text) {
  return to_qt(text).section('\n', 0, 0);
}

QString stem_from(const QString& words, std::int64_t unix_time) {
  constexpr int longest = 60;
  static const QRegularExpression between_words("[^\\p{L}\\p{N}_]+");
  const QStringList parts = words.toLower().left(longest).split(between_words, Qt::SkipEmptyParts);
  return (parts + QStringList(QDateTime::fromSecsSinceEpoch(unix_time).toString("yyyyMMdd-HHmmss")))
      .join('-');
}

}  // namespace

QString format_date(std::int64_t unix_time) {
  return QDateTime::fromSecsSinceEpoch(unix_time).toUTC().toString("yyyy-MM-dd HH:mm") + " UTC";
}

QString subject_of_title(const Recording& recording) {
  const Program* program = recording.program();
  if (program != nullptr && !program->arguments.empty())
    return QFileInfo(to_qt(program->arguments[0])).fileName();
  return to_qt(recording.job() != nullptr ? describe_work(*recording.job()) : describe_subject(recording));
}

QString circumstances_line(const Recording& recording) {
  if (!recording.run) return to_qt(describe_outcome(recording));
  const Plan* job = recording.job();
  QStringList parts{to_qt(describe_shares(recording)),
                    to_qt(job != nullptr ? describe_settings(*job) : describe_subject(recording)).left(200)};
  if (recording.run->start == Start::cold) parts << "cold start";
  if (recording.program() != nullptr && recording.program()->is_calls_only)
    parts << "only calls were recorded";
  if (!recording.gaps().empty()) parts << "some work may be missing";
  const bool is_as_usual =
      recording.complete() && (job != nullptr ? job->kernel != Kernel::file || uses_opencl(*job)
                                              : recording.outcome->exit_status.value_or(0) == 0);
  if (!is_as_usual) parts << first_line(describe_outcome(recording));
  parts.removeAll(QString(""));
  return parts.join(separator);
}

QString footer_of(const Recording& recording) {
  return circumstances_line(recording) +
         (recording.run ? separator + provenance(recording.run->version, recording.run->unix_time) : "");
}

QString footer_of(const Study& study) {
  const StudyInfo& info = study.info;
  QStringList parts{to_qt(describe_subject(info)), "dots are medians, and whiskers their intervals"};
  for (const std::string& trouble : describe_troubles(study)) parts << first_line(trouble);
  return (parts << provenance(info.version, info.unix_time)).join(separator);
}

QString file_stem(const Recording& recording) {
  if (!recording.run) return "run";
  const Plan* job = recording.job();
  if (job == nullptr || job->shares.empty())
    return stem_from(subject_of_title(recording), recording.run->unix_time);
  const std::string share = job->shares.size() > 1 ? format_fixed(job->shares[0].percent, 0) : "";
  return stem_from(to_qt(join({job->workload, options_of(*job, {}).size.value_or(""),
                               recording.device_name(0), share, std::string(word(job->transfer))},
                              " ")),
                   recording.run->unix_time);
}

QString file_stem(const Study& study) {
  return stem_from("study " + to_qt(word(study.info.kind)), study.info.unix_time);
}

}  // namespace cltare
