#include "ui/export/study_pictures.h"

#include <QLabel>

#include "core/report/study_report.h"
#include "ui/common/plain_text.h"
#include "ui/study/study_charts.h"

namespace cltare {
namespace {

QString describe_circumstances(const StudySnapshot& snapshot) {
  const StudyInfo& info = snapshot.study.info;
  QStringList lines{to_qt("Job: " + describe_subject(info) + ".")};
  for (const DeviceInfo& device : info.devices) lines.push_back(to_qt("Device: " + full_label(device) + "."));
  // A build log can be long, so only its first line.
  for (const std::string& trouble : describe_troubles(snapshot.study))
    lines.push_back(to_qt(trouble).section('\n', 0, 0));
  for (const std::string& note : snapshot.result.notes) lines.push_back(to_qt(note));
  lines.push_back("Dots are medians, and whiskers their intervals. " +
                  describe_recording(info.version, info.unix_time));
  return lines.join('\n');
}

}  // namespace

Picture study_picture(const StudySnapshot& snapshot, std::size_t view) {
  const StudyKind kind = snapshot.study.info.kind;
  const std::vector<View>& views = snapshot.result.views;
  Page page(to_qt(question_of(kind)), to_paragraph(snapshot.result.answer), describe_circumstances(snapshot));
  if (views.size() > 1) page.add_text(bold_label(to_qt(views.at(view).name), 1.15));
  StudyCharts* charts = page.add(new StudyCharts);
  charts->setFixedHeight(page.height_of(kind == StudyKind::calls ? 36 : 26));
  charts->show_view(views.at(view));
  return page.picture("study-" + to_qt(word(kind)) + (view > 0 ? QString("-%1").arg(view + 1) : "") + ".png");
}

std::vector<Picture> all_pictures(const StudySnapshot& snapshot) {
  std::vector<Picture> pictures;
  for (std::size_t view = 0; view < snapshot.result.views.size(); ++view)
    pictures.push_back(study_picture(snapshot, view));
  return pictures;
}

}  // namespace cltare
