#include "ui/export/kernel_pictures.h"

#include <QLabel>

#include "core/model/text.h"
#include "core/report/inspection_words.h"
#include "ui/charts/counted_source.h"
#include "ui/charts/experiments_chart.h"
#include "ui/charts/roofline_chart.h"
#include "ui/common/figure_row.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

Page page_with_verdict(const Inspection& inspection, const KernelVerdict& verdict) {
  const QString kernel = to_qt(inspection.launch.kernel);
  Page page("Inside the kernel " + kernel.left(80),
            to_qt(describe_launch(inspection.launch) + " · " + full_label(inspection.device)),
            to_qt(replaced(inspection.launch.kernel, "/", "_")).left(80));
  page.add(new FigureRow)->show_figures(key_figures(inspection));
  for (const KernelFinding& finding : verdict.findings) {
    const KernelAdvice words = advice_for(inspection, finding);
    page.add_text(plain_label(
        to_paragraph(words.action + ". " + words.evidence + " " + words.advice + " " + words.condition)));
  }
  return page;
}

}  // namespace

Picture inspection_picture(const Inspection& inspection) {
  const KernelVerdict verdict = verdict_of(inspection);
  Page page = page_with_verdict(inspection, verdict);
  ExperimentsChart* chart = page.add(new ExperimentsChart);
  chart->setFixedHeight(
      page.height_of(2 * static_cast<int>(std::clamp<std::size_t>(inspection.experiments.size(), 3, 24))));
  chart->show_experiments(inspection, verdict);
  return page.picture("experiments.png");
}

Picture counts_picture(const Inspection& inspection) {
  const KernelVerdict verdict = verdict_of(inspection);
  Page page = page_with_verdict(inspection, verdict);
  page.add(new CountedSource)->show_counts(inspection, verdict, 70);
  if (inspection.counts) page.add_text(quiet(plain_label(to_qt(describe_sample(*inspection.counts)))));
  if (verdict.roofline) {
    RooflineChart* chart = page.add(new RooflineChart);
    chart->setFixedHeight(page.height_of(16));
    chart->show_roofline(inspection, verdict);
  }
  return page.picture("kernel-lines.png");
}

std::vector<Picture> all_pictures(const Inspection& inspection) {
  std::vector<Picture> pictures{inspection_picture(inspection)};
  if (inspection.counts) pictures.insert(pictures.begin(), counts_picture(inspection));
  return pictures;
}

}  // namespace cltare
