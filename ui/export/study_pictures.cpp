#include "ui/export/study_pictures.h"

#include "ui/charts/study_charts.h"
#include "ui/common/figure_row.h"
#include "ui/common/plain_text.h"
#include "ui/export/captions.h"

namespace cltare {

Picture study_picture(const StudySnapshot& snapshot, std::size_t view) {
  const StudyKind kind = snapshot.study.info.kind;
  const std::vector<View>& views = snapshot.result.views;
  Page page(to_qt(question_of(kind)) + (views.size() > 1 ? " " + to_qt(views.at(view).name) : ""),
            footer_of(snapshot.study), file_stem(snapshot.study));
  if (!snapshot.result.key_figures.empty())
    page.add(new FigureRow)->show_figures(snapshot.result.key_figures);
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
