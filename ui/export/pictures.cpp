#include "ui/export/pictures.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDateTime>
#include <QLabel>

#include "core/report/summary.h"
#include "ui/common/plain_text.h"
#include "ui/iterations/iterations_chart.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

constexpr int page_width = 1100;

QPalette paper_palette() {
  QPalette palette(Qt::white, Qt::white);
  palette.setColor(QPalette::AlternateBase, QColor(0xF0F0F0));
  return palette;
}

QString describe_run(const Trace& trace) {
  if (!trace.run) return to_qt(describe_outcome(trace));
  QStringList lines{
      to_qt("Job: " + describe_job(trace.plan()) + "; " + describe_start(trace.run->start) + ".")};
  for (const Share& share : trace.plan().shares)
    lines.push_back(to_qt("Device: " + describe_share(share) + "."));
  const QDateTime recorded = QDateTime::fromSecsSinceEpoch(trace.run->unix_time, Qt::UTC);
  // A build log can be long, so only its first line.
  lines.push_back(to_qt(describe_outcome(trace)).section('\n', 0, 0) + " Recorded by cltare " +
                  to_qt(trace.run->version) + " on " + recorded.toString("yyyy-MM-dd HH:mm") + " UTC.");
  return lines.join('\n');
}

/// Fresh widgets that are never shown, so a picture doesn't depend on the window's size or theme.
class Page {
 public:
  Page(const QString& title, const Snapshot& run) : column_(new QVBoxLayout(&page_)) {
    page_.setAttribute(Qt::WA_DontShowOnScreen);
    page_.setAttribute(Qt::WA_QuitOnClose, false);
    page_.setPalette(paper_palette());
    column_->setContentsMargins(16, 12, 16, 12);
    add_text(bold_label(title, 1.4));
    add_text(bold_label(to_paragraph(headline(run.trace, run.analysis))));
    add_text(plain_label(describe_run(run.trace)));
  }

  void add_text(QLabel* label) {
    label->setWordWrap(true);
    column_->addWidget(label);
  }

  void add_timeline(const Excerpt& excerpt) {
    auto* view = new TimelineView;
    auto* legend = new Legend(1);
    column_->addWidget(view);
    column_->addWidget(legend);
    view->show_run(excerpt.run, excerpt.view);
    view->setFixedHeight(view->sizeHint().height() * 5 / 4);
    legend->set_entries(TimelinePainter::legend_entries(*excerpt.run, page_.palette()));
  }

  void add_budget(const Shown& shown, Scale scale) {
    auto* charts = new BudgetCharts;
    column_->addWidget(charts);
    const auto devices = static_cast<int>(shown.current->trace.plan().shares.size());
    charts->setFixedHeight((14 + 3 * devices) * page_.fontMetrics().height());
    charts->show_run(shown, scale);
  }

  void add_iterations(const Shown& shown) {
    auto* chart = new IterationsChart;
    column_->addWidget(chart);
    chart->setFixedSize(page_width - 32, 18 * page_.fontMetrics().height());
    chart->show_run(shown);
  }

  Picture picture(const QString& file_name) {
    page_.setFixedSize(page_width, column_->totalHeightForWidth(page_width));
    page_.show();
    // Qt Charts lays itself out only when these arrive, and each layout can ask for another.
    for (int round = 0; round < 3; ++round)
      QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    const double ratio = 2 * qApp->devicePixelRatio();
    QImage image(page_.size() * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    image.fill(Qt::white);
    page_.render(&image);
    return {file_name, image};
  }

 private:
  QWidget page_;
  QVBoxLayout* column_;
};

Picture timeline_page(const QString& title, const QString& file_name, const Excerpt& excerpt) {
  Page page(title, *excerpt.run);
  page.add_timeline(excerpt);
  return page.picture(file_name);
}

Picture overview_picture(const Shown& shown) {
  Page page("Where the time went", *shown.current);
  page.add_budget(shown, Scale::time);
  page.add_text(bold_label("Timeline of the first run"));
  page.add_timeline(excerpt_of(shown, Focus::first));
  if (shown.current->analysis.steady) {
    page.add_text(bold_label("Timeline of one iteration"));
    page.add_timeline(excerpt_of(shown, Focus::iteration));
  }
  for (const Finding& finding : shown.current->analysis.findings) {
    page.add_text(bold_label(to_qt(finding_title(finding))));
    page.add_text(plain_label(to_paragraph(finding.message + " → " + finding.advice)));
  }
  return page.picture("overview.png");
}

}  // namespace

Picture timeline_picture(const Excerpt& excerpt) {
  return timeline_page("Timeline", "timeline.png", excerpt);
}

Picture budget_picture(const Shown& shown, Scale scale) {
  Page page("Overhead against compute", *shown.current);
  page.add_budget(shown, scale);
  return page.picture(scale == Scale::time ? "budget.png" : "budget-percent.png");
}

Picture iterations_picture(const Shown& shown) {
  Page page("Distribution of the iterations", *shown.current);
  page.add_iterations(shown);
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
