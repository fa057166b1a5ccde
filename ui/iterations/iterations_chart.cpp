#include "ui/iterations/iterations_chart.h"

#include <QAreaSeries>
#include <QBoxLayout>
#include <QLabel>
#include <QLineSeries>
#include <QValueAxis>

#include "core/model/text.h"
#include "core/report/summary.h"
#include "ui/common/chart_view.h"
#include "ui/common/plain_text.h"
#include "ui/common/time_axis.h"

namespace cltare {

Histogram histogram_of(const std::vector<Nanos>& times) {
  const auto [low, high] = std::ranges::minmax(times);
  // Never narrower than 1% of the times, or a steady run would look as scattered as a noisy one.
  const Nanos width = std::max(round_step(high - low, 28), round_step(high, 200));
  Histogram histogram{std::max<Nanos>(low / width - 1, 0) * width, width};
  histogram.counts.resize((high - histogram.from) / width + 2);
  for (const Nanos time : times) ++histogram.counts[(time - histogram.from) / width];
  return histogram;
}

IterationsChart::IterationsChart() : title_(bold_label()), spread_(plain_label()), view_(new ChartView) {
  setObjectName("Iterations chart");
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  spread_->setObjectName("Spread");
  spread_->setWordWrap(true);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 6, 8, 4);
  column->setSpacing(1);
  column->addWidget(title_);
  column->addWidget(spread_);
  column->addWidget(view_, 1);
}

void IterationsChart::show_run(const Shown& shown) {
  const Analysis& analysis = shown.current->analysis;
  if (shown.is_running || !analysis.steady) {
    title_->setText("Iterations");
    spread_->setText("How much their times vary.");
    view_->clear();
    return;
  }
  const Spread& spread = analysis.steady->spread;
  title_->setText(to_qt(format_count(std::ssize(analysis.steady->walls), "iteration") + ": median " +
                        format_duration(spread.median) + (spread.is_noisy() ? ", noisy" : "")));
  std::string text = "The middle half took " + format_duration(spread.lower_quartile) + " to " +
                     format_duration(spread.upper_quartile) + ".";
  if (analysis.unprofiled) text += " Unprofiled: " + describe_unprofiled(*analysis.unprofiled) + ".";
  spread_->setText(to_paragraph(text));
  draw(*analysis.steady);
}

void IterationsChart::draw(const Steady& steady) {
  const Histogram histogram = histogram_of(steady.walls);
  const TimeUnit unit = unit_for(steady.spread.median);
  auto* area = new QAreaSeries;
  auto* outline = new QLineSeries(area);
  Nanos edge = histogram.from;
  for (const int count : histogram.counts) {
    outline->append(fraction(edge, unit.size), count);
    edge += histogram.bin_width;
    outline->append(fraction(edge, unit.size), count);
  }
  area->setUpperSeries(outline);
  area->setBrush(QColor(0x8FA3B0));  // No category's colour, since an iteration holds them all.
  area->setPen(QPen(QColor(0x8FA3B0), 1));

  const Nanos step = round_step(edge - histogram.from, std::max(3, width() / 90));
  QValueAxis* times = ChartView::value_axis(fraction(edge, unit.size), fraction(step, unit.size),
                                            ChartView::format_with(unit.name));
  times->setMin(fraction(histogram.from, unit.size));

  const int most = std::ranges::max(histogram.counts);
  QValueAxis* counts = ChartView::value_axis(most, static_cast<double>(round_step(most, 3)), "%g");
  counts->setTitleText("count");
  view_->show_series(area, times, counts);
}

}  // namespace cltare
