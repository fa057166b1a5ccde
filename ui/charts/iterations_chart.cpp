#include "ui/charts/iterations_chart.h"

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

IterationsChart::IterationsChart() : spread_(quiet(line_label())), view_(new ChartView) {
  spread_->setObjectName("Spread");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 4, 0, 0);
  column->setSpacing(1);
  column->addWidget(spread_);
  column->addWidget(view_, 1);
}

void IterationsChart::show_run(const Shown& shown) {
  const Analysis& analysis = shown.current->analysis;
  steady_ = shown.is_running || analysis.iterations() == nullptr ? std::nullopt
                                                                 : std::optional(*analysis.iterations());
  std::string text = "How much the iterations' times vary.";
  if (steady_) {
    const Spread& spread = steady_->spread;
    text = format_count(std::ssize(steady_->walls), analysis.steady ? "iteration" : "later iteration") +
           ": median " + format_duration(spread.median) + ", middle half " +
           format_duration(spread.lower_quartile) + " to " + format_duration(spread.upper_quartile) +
           (spread.is_noisy() ? ", noisy." : ".");
    if (analysis.unprofiled) text += " Unprofiled: " + describe_unprofiled(*analysis.unprofiled) + ".";
  }
  spread_->setText(to_qt(text));
  if (isVisible()) draw();
}

void IterationsChart::showEvent(QShowEvent* /*event*/) {
  draw();
}

void IterationsChart::draw() {
  if (!steady_) {
    view_->clear();
    return;
  }
  const Steady& steady = *steady_;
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
