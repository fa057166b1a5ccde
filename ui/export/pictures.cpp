#include "ui/export/pictures.h"

#include <QLabel>

#include "core/report/comparison_report.h"
#include "core/report/finding_words.h"
#include "core/report/summary.h"
#include "ui/common/legend.h"
#include "ui/common/plain_text.h"
#include "ui/iterations/iterations_chart.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

QString describe_run(const Recording& recording) {
  if (!recording.run) return to_qt(describe_outcome(recording));
  QStringList lines{to_qt((recording.program() != nullptr ? "Program: " : "Job: ") +
                          describe_subject(recording) + "; " + describe_start(recording.run->start) + ".")};
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device)
    lines.push_back(to_qt("Device: " + describe_device(recording, device) + "."));
  // A build log can be long, so only its first line.
  lines.push_back(to_qt(describe_outcome(recording)).section('\n', 0, 0) + " " +
                  describe_recording(recording.run->version, recording.run->unix_time));
  return lines.join('\n');
}

Page page_of(const QString& title, const Snapshot& run) {
  QString circumstances = describe_run(run.recording);
  for (const std::string& note : run.notes) circumstances += "\n" + to_qt(note);
  return {title, to_paragraph(headline(run.recording, run.analysis)), circumstances};
}

void add_timeline(Page& page, const Excerpt& excerpt) {
  auto* nothing_selected = new SelectionModel;
  TimelineView* view = page.add(new TimelineView(*nothing_selected));
  nothing_selected->setParent(view);
  Legend* legend = page.add(new Legend(1));
  view->show_run(excerpt.run, excerpt.view);
  view->setFixedHeight(view->sizeHint().height() * 5 / 4);
  legend->set_entries(TimelinePainter::legend_entries(*excerpt.run, legend->palette()));
}

BudgetCharts* add_budget(Page& page, const Shown& shown, Scale scale) {
  BudgetCharts* charts = page.add(new BudgetCharts(!shown.current->is_program()));
  charts->setFixedHeight(page.height_of(14 + 3 * static_cast<int>(shown.current->recording.devices.size())));
  charts->show_run(shown, scale);
  return charts;
}

Picture timeline_page(const QString& title, const QString& file_name, const Excerpt& excerpt) {
  Page page = page_of(title, *excerpt.run);
  add_timeline(page, excerpt);
  return page.picture(file_name);
}

Picture overview_picture(const Shown& shown) {
  Page page = page_of("Where the time went", *shown.current);
  add_budget(page, shown, Scale::time);
  page.add_text(bold_label(shown.current->is_program() ? "Timeline" : "Timeline of the first run"));
  add_timeline(page, excerpt_of(shown, Focus::first));
  if (shown.current->analysis.steady) {
    page.add_text(bold_label("Timeline of one iteration"));
    add_timeline(page, excerpt_of(shown, Focus::iteration));
  }
  for (const Finding& finding : shown.current->analysis.findings) {
    const FindingWords words = words_for(shown.current->recording, finding);
    page.add_text(bold_label(to_qt(finding_heading(finding))));
    page.add_text(plain_label(to_paragraph(words.message + " → " + words.advice)));
  }
  return page.picture("overview.png");
}

}  // namespace

Picture timeline_picture(const Excerpt& excerpt) {
  return timeline_page("Timeline", "timeline.png", excerpt);
}

Picture comparison_picture(const Snapshot& before, const Snapshot& after, const Comparison& comparison) {
  Page page("Before and after", to_paragraph(headline(comparison)),
            "Before. " + describe_run(before.recording) + "\nAfter. " + describe_run(after.recording));
  BudgetCharts* charts = page.add(new BudgetCharts(!after.is_program()));
  charts->setFixedHeight(page.height_of(18));
  const auto [left, right] = comparison_bars(before, after);
  charts->show_groups(left, right, Scale::time);
  return page.picture("comparison.png");
}

Picture budget_picture(const Shown& shown, Scale scale, const std::optional<BarGroup>& selection) {
  Page page = page_of("Overhead against compute", *shown.current);
  BudgetCharts* charts = add_budget(page, shown, scale);
  if (selection) charts->show_groups(*selection, steady_bars(shown), scale);
  return page.picture(scale == Scale::time ? "budget.png" : "budget-percent.png");
}

Picture iterations_picture(const Shown& shown) {
  Page page = page_of("Distribution of the iterations", *shown.current);
  IterationsChart* chart = page.add(new IterationsChart);
  chart->setFixedSize(Page::content_width, page.height_of(18));
  chart->show_run(shown);
  return page.picture("iterations.png");
}

std::vector<Picture> all_pictures(const Shown& shown) {
  std::vector<Picture> pictures{timeline_picture(excerpt_of(shown, Focus::everything)),
                                budget_picture(shown, Scale::time), budget_picture(shown, Scale::percent),
                                overview_picture(shown)};
  if (shown.current->analysis.steady) {
    pictures.push_back(iterations_picture(shown));
    pictures.push_back(timeline_page("Timeline of one iteration", "timeline-iteration.png",
                                     excerpt_of(shown, Focus::iteration)));
  }
  return pictures;
}

}  // namespace cltare
