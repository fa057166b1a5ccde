#include "ui/export/pictures.h"

#include <QLabel>

#include "core/model/text.h"
#include "core/report/advice.h"
#include "core/report/comparison_report.h"
#include "core/report/site_words.h"
#include "ui/budget/budget_charts.h"
#include "ui/charts/iterations_chart.h"
#include "ui/charts/study_charts.h"
#include "ui/code/flame_view.h"
#include "ui/common/figure_row.h"
#include "ui/common/plain_text.h"
#include "ui/export/captions.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

Page page_of(const QString& title, const Snapshot& run) {
  const QString subject = subject_of_title(run.recording);
  return {subject.isEmpty() ? title : title + ": " + subject, footer_of(run.recording),
          file_stem(run.recording)};
}

void add_timeline(Page& page, const Excerpt& excerpt) {
  auto* nothing_selected = new SelectionModel;
  TimelineView* view = page.add(new TimelineView(*nothing_selected));
  nothing_selected->setParent(view);
  view->show_excerpt(excerpt);
  view->setFixedHeight(view->sizeHint().height() * (excerpt.run->lanes.size() > 5 ? 3 : 4) / 2);
}

/// One for all the page's timelines.
void add_legend(Page& page, const std::vector<Excerpt>& excerpts) {
  Legend* legend = page.add(new Legend);
  std::vector<LegendEntry> entries;
  for (const Excerpt& excerpt : excerpts) {
    for (const LegendEntry& entry : TimelinePainter::legend_entries(excerpt, legend->palette())) {
      if (std::ranges::count(entries, entry.text, &LegendEntry::text) == 0) entries.push_back(entry);
    }
  }
  legend->set_entries(entries);
}

void add_bars(Page& page, const std::vector<BarGroup>& groups, Scale scale) {
  std::size_t rows = 1;
  for (const BarGroup& group : groups) rows = std::max(rows, group.bars.size());
  BudgetCharts* charts = page.add(new BudgetCharts);
  charts->show_groups(groups, scale);
  charts->setFixedHeight(page.height_of(6 + 4 * static_cast<int>(rows)));
}

Chart split_chart(const Shown& shown) {
  const Recording& recording = shown.current->recording;
  const auto dot_of = [](const SplitPoint& point) {
    return Dot{point.percent, static_cast<double>(point.time),
               static_cast<double>(point.spread.lower_quartile),
               static_cast<double>(point.spread.upper_quartile)};
  };
  Chart chart{"",
              {"share on " + recording.device_name(0) + ", with the rest on " + recording.device_name(1),
               Axis::Unit::percent},
              {"each iteration", Axis::Unit::nanoseconds},
              {{"measured, with the spread of the middle half"}}};
  Curve earlier{"measured earlier, or on other cores", 0, Curve::Style::hollow_dots};
  for (const SplitPoint& point : shown.curve.points())
    (point.is_comparable() ? chart.curves[0] : earlier).dots.push_back(dot_of(point));
  if (!earlier.dots.empty()) chart.curves.push_back(earlier);
  if (const SplitPoint* best = shown.curve.best()) {
    chart.curves.push_back({"best: " + describe_split(recording, best->percent) + ", " +
                                format_duration(best->time) +
                                (best->age == SplitPoint::Age::in_search ? " in the search" : ""),
                            0,
                            Curve::Style::mark,
                            {dot_of(*best)}});
  }
  return chart;
}

void add_curve(Page& page, const Shown& shown, int lines) {
  StudyCharts* charts = page.add(new StudyCharts);
  charts->setFixedHeight(page.height_of(lines));
  charts->show_view({"", {split_chart(shown)}});
}

}  // namespace

Picture overview_picture(const Shown& shown) {
  const Snapshot& run = *shown.current;
  Page page = page_of("Where the time went", run);
  page.add(new FigureRow)->show_figures(figures_of(shown));
  if (shown.curve.points().size() > 1) add_curve(page, shown, 14);
  add_bars(page, bars_of_run(shown), Scale::time);
  page.add_text(bold_label(run.is_program() ? "Timeline" : "Timeline of the first result"));
  std::vector excerpts{excerpt_of(shown, run.is_program() ? Focus::everything : Focus::first)};
  add_timeline(page, excerpts[0]);
  if (run.analysis.iterations() != nullptr) {
    page.add_text(bold_label("Timeline of one iteration"));
    add_timeline(page, excerpts.emplace_back(excerpt_of(shown, Focus::iteration)));
  }
  add_legend(page, excerpts);
  QStringList lines;
  for (const Advice& advice : advice_for(shown.analysed())) {
    const std::string place = site_with_caller(run.analysis.sites, advice.finding.site());
    lines << to_paragraph(advice.action + (advice.saving.empty() ? "" : " (" + describe_gain(advice) + ")") +
                          ". " + advice.cause + (place.empty() ? "" : ", at " + place) + ".");
  }
  if (!lines.empty()) {
    page.add_text(bold_label("What to change"));
    page.add_text(plain_label(lines.join('\n')));
  }
  return page.picture("overview.png");
}

Picture timeline_picture(const Excerpt& excerpt) {
  Page page = page_of(excerpt.only ? "Timeline of one iteration" : "Timeline", *excerpt.run);
  add_timeline(page, excerpt);
  add_legend(page, {excerpt});
  return page.picture(excerpt.only ? "timeline-iteration.png" : "timeline.png");
}

Picture budget_picture(const Shown& shown, const std::vector<BarGroup>& groups, Scale scale) {
  Page page = page_of("Overhead against compute", *shown.current);
  add_bars(page, groups, scale);
  return page.picture(scale == Scale::time ? "budget.png" : "budget-percent.png");
}

Picture iterations_picture(const Shown& shown) {
  Page page = page_of("Distribution of the iterations", *shown.current);
  IterationsChart* chart = page.add(new IterationsChart);
  chart->setFixedSize(Page::content_width, page.height_of(18));
  chart->show_run(shown);
  return page.picture("iterations.png");
}

Picture flame_picture(const Snapshot& run, const std::vector<Flame>& flames, bool is_of_selection) {
  Page page = page_of(is_of_selection ? "Flame graph of a selected range" : "Flame graph", run);
  FlameView* view = page.add(new FlameView);
  view->setFixedWidth(Page::content_width);
  view->show_flames(flames);
  page.add(new Legend)->set_entries(view->legend_entries());
  page.add_text(
      quiet(plain_label("Each box is as wide as its time, and stands under its caller. The times of threads "
                        "and devices add up.")));
  return page.picture("flame-graph.png");
}

Picture split_picture(const Shown& shown) {
  Page page = page_of("Time against split", *shown.current);
  add_curve(page, shown, 24);
  return page.picture("split.png");
}

Picture comparison_picture(const Snapshot& before, const Snapshot& after, const Comparison& comparison) {
  Page page("Before and after: " + subject_of_title(after.recording),
            to_qt(describe_differences(comparison)) + " After: " + footer_of(after.recording),
            file_stem(after.recording));
  page.add(new FigureRow)->show_figures(key_figures(comparison));
  add_bars(page, comparison_bars(before, after), Scale::time);
  return page.picture("comparison.png");
}

std::vector<Picture> all_pictures(const Shown& shown) {
  std::vector<Picture> pictures{timeline_picture(excerpt_of(shown, Focus::everything)),
                                budget_picture(shown, bars_of_run(shown), Scale::time),
                                budget_picture(shown, bars_of_run(shown), Scale::percent),
                                overview_picture(shown)};
  if (shown.current->analysis.iterations() != nullptr) {
    pictures.push_back(iterations_picture(shown));
    pictures.push_back(timeline_picture(excerpt_of(shown, Focus::iteration)));
  }
  if (const Snapshot& run = *shown.current; run.has_code())
    pictures.push_back(flame_picture(run, flame_graph(run.analysed(), run.analysis), false));
  if (!shown.curve.points().empty()) pictures.push_back(split_picture(shown));
  return pictures;
}

}  // namespace cltare
