#include "ui/export/kernel_pictures.h"

#include <QLabel>

#include "core/model/text.h"
#include "core/report/inspection_words.h"
#include "ui/charts/experiments_chart.h"
#include "ui/common/figure_row.h"
#include "ui/common/plain_text.h"

namespace cltare {

Picture inspection_picture(const Inspection& inspection) {
  const QString kernel = to_qt(inspection.launch.kernel);
  Page page("Inside the kernel " + kernel.left(80),
            to_qt(describe_launch(inspection.launch) + " · " + full_label(inspection.device)),
            to_qt(replaced(inspection.launch.kernel, "/", "_")).left(80));
  page.add(new FigureRow)->show_figures(key_figures(inspection));
  for (const KernelFinding& finding : verdict_of(inspection).findings) {
    const KernelAdvice words = advice_for(inspection, finding);
    page.add_text(plain_label(to_paragraph(words.action + ". " + words.evidence + " " + words.condition)));
  }
  ExperimentsChart* chart = page.add(new ExperimentsChart);
  chart->setFixedHeight(
      page.height_of(2 * static_cast<int>(std::clamp<std::size_t>(inspection.experiments.size(), 3, 24))));
  chart->show_experiments(inspection);
  return page.picture("experiments.png");
}

}  // namespace cltare
