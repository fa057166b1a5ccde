#include "ui/timeline/timeline_painter.h"

#include <QPainter>

#include "ui/common/plain_text.h"
#include "ui/common/time_axis.h"
#include "ui/look/category_style.h"
#include "ui/look/theme.h"
#include "ui/timeline/item_text.h"

namespace cltare {
namespace {

// Heights are in lines of text.
constexpr double axis_lines = 1.25;
constexpr double tallest_line = 2.1;

std::size_t slots_of(const Lane& lane) {
  return std::min(lane.rows.size(), TimelinePainter::most_rows + 1);
}

double row_lines_of(const Lane& lane) {
  if (lane.kind != Lane::Kind::calls && lane.kind != Lane::Kind::running) return 1.05;
  return lane.rows.size() > 3 ? 1.1 : 1.5;
}

bool begins_device(const Snapshot& run, std::size_t lane) {
  return lane > 0 && run.lanes[lane].device != run.lanes[lane - 1].device;
}

double gap_lines_before(const Snapshot& run, std::size_t lane) {
  return begins_device(run, lane) ? 0.5 : 0.05;
}

double lines_of_lanes(const Snapshot& run) {
  double lines = 0;
  for (std::size_t index = 0; index < run.lanes.size(); ++index) {
    const Lane& lane = run.lanes[index];
    lines += gap_lines_before(run, index) + row_lines_of(lane) * static_cast<double>(slots_of(lane));
  }
  return lines;
}

/// What the names leave of the widget's width.
Viewport viewport_in(const QWidget& widget, const Excerpt& excerpt) {
  const QFontMetrics metrics = widget.fontMetrics();
  const QFontMetrics bold_metrics(bold(widget.font()));
  const Recording& recording = excerpt.run->recording;
  int names = 0;
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device)
    names = std::max(names, bold_metrics.horizontalAdvance(to_qt(recording.device_name(device))));
  for (const Lane& lane : excerpt.run->lanes) {
    for (std::size_t row = 0; row < slots_of(lane); ++row) {
      if (const std::string name = row_name(*excerpt.run, lane, row); !name.empty())
        names = std::max(names, metrics.horizontalAdvance(to_qt(name + "code")));
    }
  }
  const double gutter =
      std::max(std::min(names, widget.width() / 6) + metrics.horizontalAdvance("queued") + 18,
               metrics.horizontalAdvance("from 00.000000 s") + 6);
  return {excerpt.view, gutter, std::max(1.0, widget.width() - gutter - 1)};
}

Interval shown_part(const Excerpt& excerpt) {
  return overlap(excerpt.view, excerpt.only.value_or(excerpt.view));
}

QColor untimed_colour(const QPalette& palette) {
  return faint(palette, 0.045);
}

}  // namespace

TimelinePainter::TimelinePainter(const Excerpt& excerpt, const Selection& selection, const QWidget& widget)
    : run_(*excerpt.run),
      only_(excerpt.only),
      selection_(selection),
      font_(widget.font()),
      metrics_(widget.fontMetrics()),
      palette_(widget.palette()),
      area_(widget.rect()),
      viewport_(viewport_in(widget, excerpt)),
      rows_(run_, viewport_, shown_part(excerpt), selection.filter, widget) {
  double top = axis_lines * metrics_.height();
  const double line =
      std::clamp((area_.height() - top) / lines_of_lanes(run_), 1.0, tallest_line * metrics_.height());
  for (std::size_t index = 0; index < run_.lanes.size(); ++index) {
    const Lane& lane = run_.lanes[index];
    top += gap_lines_before(run_, index) * line;
    bands_.push_back({top, row_lines_of(lane) * line, slots_of(lane)});
    top += bands_.back().row_height * static_cast<double>(slots_of(lane));
  }
}

int TimelinePainter::natural_height(const Snapshot& run, const QFontMetrics& metrics) {
  return static_cast<int>((axis_lines + lines_of_lanes(run)) * metrics.height());
}

std::vector<LegendEntry> TimelinePainter::legend_entries(const Excerpt& excerpt, const QPalette& palette) {
  constexpr Nanos columns = 500;
  const Interval shown = shown_part(excerpt);
  const Nanos column = std::max<Nanos>(1, excerpt.view.length() / columns);
  Budget seen;
  bool is_any_blocked = false;
  const auto add = [&](const Item& item) {
    if (overlap(item.activity.span, shown).empty()) return;
    is_any_blocked = is_any_blocked || item.is_blocked;
    if (!item.is_blocked) seen.add(item.activity.category, 1, item.activity.inferred);
  };
  for (const Lane& lane : excerpt.run->lanes) {
    for (std::size_t row = 0; !lane.is_of_phases() && row < slots_of(lane); ++row) {
      const RowPicture picture = lane.rows[row]->picture(shown, column, column);
      std::ranges::for_each(picture.boxes, add);
      for (const Summary& one : picture.columns) {
        add(one.longest);
        for (const Category category : all_categories)
          seen.add(
              category,
              one.times.at(static_cast<std::size_t>(category)) > static_cast<float>(column) / 50 ? 1 : 0);
      }
    }
  }
  std::vector<LegendEntry> entries;
  for (const auto& [category, inferred, time] : seen.segments())
    entries.push_back({category_colour(palette, category), to_qt(segment_name(category, inferred)),
                       to_qt(segment_meaning(category, inferred)), inferred});
  if (is_any_blocked)
    entries.push_back({palette.color(QPalette::Base), "behind earlier work",
                       "A call or a command that waits for its turn"});
  if (!excerpt.run->is_program() && !excerpt.only)
    entries.push_back({untimed_colour(palette), "not timed", "A step that is left out of every budget"});
  return entries;
}

std::optional<std::size_t> TimelinePainter::row_in(std::size_t lane, std::size_t slot) const {
  if (slot < most_rows || run_.lanes[lane].rows.size() == most_rows + 1) return slot;
  const std::optional<Pick>& pick = selection_.pick;
  return pick && pick->lane == lane && pick->row >= most_rows ? std::optional(pick->row) : std::nullopt;
}

QRectF TimelinePainter::slot_box(std::size_t lane, std::size_t slot) const {
  const Band& band = bands_[lane];
  return {viewport_.left, std::round(band.top + static_cast<double>(slot) * band.row_height), viewport_.width,
          std::max(1.0, std::round(band.row_height) - 2)};
}

std::optional<TimelinePainter::Place> TimelinePainter::place_at(double y) const {
  for (std::size_t lane = 0; lane < bands_.size(); ++lane) {
    const double slot = (y - bands_[lane].top) / bands_[lane].row_height;
    if (slot >= 0 && slot < static_cast<double>(bands_[lane].slots))
      return Place{lane, row_in(lane, static_cast<std::size_t>(slot))};
  }
  return std::nullopt;
}

std::optional<Pick> TimelinePainter::item_at(QPointF point) const {
  const std::optional<Place> place = place_at(point.y());
  const Nanos time = viewport_.time_at(point.x());
  if (!place || !place->row || point.x() < viewport_.left || (only_ && !only_->contains(time)))
    return std::nullopt;
  const Row& row = *run_.lanes[place->lane].rows[*place->row];
  const std::optional<Summary> crowd = rows_.crowd_at(row, time);
  const std::optional<Item> item = crowd ? crowd->longest : row.near(time, viewport_.time_of_pixels(3));
  return item ? std::optional(Pick{place->lane, *place->row, *item}) : std::nullopt;
}

std::string TimelinePainter::tip_at(QPointF point) const {
  const std::optional<Place> place = place_at(point.y());
  if (place && point.x() < viewport_.left) return describe_lane(run_, run_.lanes[place->lane]);
  const std::optional<Pick> pick = item_at(point);
  if (!pick) return "";
  const Lane& lane = run_.lanes[pick->lane];
  const std::optional<Summary> crowd = rows_.crowd_at(*lane.rows[pick->row], viewport_.time_at(point.x()));
  return (crowd ? describe_crowd(*crowd) + "\n" : "") + item_details(run_, lane, pick->item);
}

void TimelinePainter::paint(QPainter& painter) const {
  paint_untimed_steps(painter);
  paint_axis(painter);
  for (std::size_t index = 0; index < bands_.size(); ++index) {
    const Lane& lane = run_.lanes[index];
    paint_names(painter, index);
    for (std::size_t slot = 0; slot < bands_[index].slots; ++slot) {
      const QRectF box = slot_box(index, slot);
      if (const auto row = row_in(index, slot)) {
        rows_.paint(painter, lane, *lane.rows[*row], box);
        continue;
      }
      painter.fillRect(box, faint(palette_, 0.08));
      painter.setPen(palette_.color(QPalette::Text));
      painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip,
                       to_qt(describe_folded(lane, lane.rows.size() - most_rows)));
    }
  }
  paint_iterations(painter);
  paint_selection(painter);
}

void TimelinePainter::paint_iterations(QPainter& painter) const {
  constexpr double least_width = 30;
  painter.setPen(QPen(palette_.color(role::quiet), 1, Qt::DashLine));
  for (const Loop& loop : run_.analysis.loops) {
    const Nanos least_length = viewport_.time_of_pixels(least_width);
    if (only_ || loop.thread != run_.analysis.loops[0].thread ||
        loop.later.spread.lower_quartile < least_length)
      continue;
    loop.iterations.walk_from(viewport_.view.begin, [&](const Item& iteration) {
      const Interval& span = iteration.activity.span;
      const double x = std::round(viewport_.x_of(span.begin));
      if (viewport_.view.contains(span.begin)) painter.drawLine(QLineF(x, bands_[1].top, x, area_.height()));
      return span.end < viewport_.view.end;
    });
  }
}

void TimelinePainter::paint_names(QPainter& painter, std::size_t lane) const {
  const QRectF first = slot_box(lane, 0);
  const QRectF place(0, first.top(), viewport_.left - 8, first.height());
  const QString name = to_qt(lane_name(run_, run_.lanes[lane]));
  painter.setPen(palette_.color(role::quiet));
  painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, name);
  const int room = static_cast<int>(place.width()) - metrics_.horizontalAdvance(name) - 6;
  painter.setPen(palette_.color(QPalette::Text));
  for (std::size_t slot = 0; slot < std::min(bands_[lane].slots, most_rows); ++slot) {
    painter.drawText(place.translated(0, slot_box(lane, slot).top() - first.top()),
                     Qt::AlignVCenter | Qt::TextDontClip,
                     elided(to_qt(row_name(run_, run_.lanes[lane], slot)), metrics_, room));
  }
  if (!begins_device(run_, lane)) return;
  const double rule = std::round((first.top() + slot_box(lane - 1, bands_[lane - 1].slots - 1).bottom()) / 2);
  painter.fillRect(QRectF(0, rule, area_.width(), 1), faint(palette_, 0.1));
  painter.setFont(bold(font_));
  painter.drawText(
      place, Qt::AlignVCenter | Qt::TextDontClip,
      elided(to_qt(run_.recording.device_name(run_.lanes[lane].device)), painter.fontMetrics(), room));
  painter.setFont(font_);
}

void TimelinePainter::paint_selection(QPainter& painter) const {
  painter.setClipRect(QRectF(viewport_.left, 0, viewport_.width + 2, area_.height()));
  if (selection_.range && !overlap(*selection_.range, viewport_.view).empty()) {
    QColor haze = palette_.color(QPalette::Highlight);
    painter.setPen(haze);
    haze.setAlpha(50);
    painter.setBrush(haze);
    painter.drawRect(full_height_box(*selection_.range).adjusted(0, -1, 0, 1));
  }
  if (!selection_.pick) return;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(palette_.color(QPalette::Text), 2));
  painter.setBrush(Qt::NoBrush);
  const QRectF box = box_of(*selection_.pick);
  painter.drawRect(box);
  if (const auto call = enqueuer_of(run_, *selection_.pick)) {
    const QRectF from = box_of(*call);
    painter.drawRect(from);
    painter.drawLine(from.bottomLeft(), box.topLeft());
  }
}

QRectF TimelinePainter::box_of(const Pick& pick) const {
  // What is out of view lies just past the edge, so that a line to it still points the right way.
  const auto x_of = [&](Nanos time) {
    return std::clamp(viewport_.x_of(time), viewport_.left - 40, area_.right() + 40);
  };
  QRectF box = slot_box(pick.lane, std::min(pick.row, most_rows));
  box.setLeft(x_of(pick.item.activity.span.begin));
  box.setWidth(std::max(1.0, x_of(pick.item.activity.span.end) - box.left()));
  return box;
}

QRectF TimelinePainter::full_height_box(Interval span) const {
  const auto [left, width] = viewport_.place_of(span);
  return {left, 0, width, area_.height()};
}

void TimelinePainter::paint_axis(QPainter& painter) const {
  const Nanos origin = only_ ? only_->begin : origin_of(run_.analysis);
  const Interval view{viewport_.view.begin - origin, viewport_.view.end - origin};
  const Nanos step = round_step(view.length(), std::max(2, static_cast<int>(viewport_.width / 90)));
  const Nanos first_tick = (std::max<Nanos>(view.begin, 0) + step - 1) / step * step;
  // Far from the start, ticks count from nearby, or they would differ only in their last digits.
  const Nanos base = view.begin > 3 * view.length() ? first_tick : 0;
  painter.setPen(palette_.color(role::quiet));
  if (base > 0)
    painter.drawText(QPointF(0, metrics_.ascent() + 1),
                     to_qt("from " + format_tick(base, step, unit_for(base))));
  for (Nanos tick = first_tick; tick <= view.end; tick += step) {
    const double x = viewport_.x_of(origin + tick);
    painter.fillRect(QRectF(x, 2, 1, area_.height()), faint(palette_, 0.1));
    const QString text =
        to_qt((base > 0 ? "+" : "") + format_tick(tick - base, step, unit_for(view.end - base)));
    const QRectF place(x + 4, 1, metrics_.horizontalAdvance(text) + 2, metrics_.height());
    if (place.right() <= area_.right()) painter.drawText(place, text);
  }
}

void TimelinePainter::paint_untimed_steps(QPainter& painter) const {
  const Nanos pixel = viewport_.time_of_pixels(1);
  for (const Item& step : run_.lanes[0].rows[0]->picture(viewport_.view, pixel, pixel).boxes) {
    if (only_ || is_measured(run_.analysis.outline[step.source].phase)) continue;
    painter.fillRect(full_height_box(step.activity.span).adjusted(0, bands_[0].top, 0, 0),
                     untimed_colour(palette_));
  }
}

}  // namespace cltare
