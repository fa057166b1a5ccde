#include "ui/timeline/timeline_painter.h"

#include <QPainter>

#include "ui/common/category_style.h"
#include "ui/common/plain_text.h"
#include "ui/common/time_axis.h"
#include "ui/timeline/item_text.h"

namespace cltare {
namespace {

// Heights are in lines of text.
constexpr double axis_lines = 1.3;
constexpr double heading_lines = 1.25;
constexpr double lane_gap_lines = 0.15;

double lines_of(const Lane& lane) {
  return lane.kind == Lane::Kind::waiting ? 2.0 : 1.35 * static_cast<double>(lane.rows.size());
}

bool has_heading(const Lane& lane) {
  return !lane.heading.empty();
}

double lines_of_lanes(const Snapshot& run) {
  double lines = 0;
  for (const Lane& lane : run.lanes) lines += lines_of(lane) + lane_gap_lines;
  return lines;
}

double lines_of_text(const Snapshot& run) {
  return axis_lines + heading_lines * static_cast<double>(std::ranges::count_if(run.lanes, has_heading));
}

/// Opaque, like the hatching, since blending takes several times as long to paint.
QColor faint(const QPalette& palette, int strength) {
  const QColor text = palette.color(QPalette::Text);
  const QColor base = palette.color(QPalette::Base);
  const auto mix = [&](int own, int behind) { return behind + (own - behind) * strength / 255; };
  return {mix(text.red(), base.red()), mix(text.green(), base.green()), mix(text.blue(), base.blue())};
}

QBrush cut_out_brush(const QPalette& palette) {
  QImage tile(64, 8, QImage::Format_RGB32);
  tile.fill(palette.color(QPalette::Base));
  QPainter(&tile).fillRect(tile.rect(), QBrush(faint(palette, 80), Qt::FDiagPattern));
  return tile;
}

}  // namespace

TimelinePainter::TimelinePainter(const Snapshot& run, Interval view, const QWidget& widget)
    : run_(run), metrics_(widget.fontMetrics()), palette_(widget.palette()), area_(widget.rect()) {
  const double gutter = metrics_.horizontalAdvance("from 00.000000 s") + 10;
  viewport_ = {view, gutter, std::max(1.0, area_.width() - gutter - 6)};
  const double line = metrics_.height();
  const double lane_line =
      std::clamp((area_.height() - lines_of_text(run) * line) / lines_of_lanes(run), 1.0, 2 * line);
  double top = axis_lines * line;
  for (const Lane& lane : run.lanes) {
    if (has_heading(lane)) top += heading_lines * line;
    bands_.push_back({&lane, top, lines_of(lane) * lane_line});
    top += (lines_of(lane) + lane_gap_lines) * lane_line;
  }
}

int TimelinePainter::natural_height(const Snapshot& run, const QFontMetrics& metrics) {
  return static_cast<int>((lines_of_text(run) + lines_of_lanes(run)) * metrics.height());
}

std::vector<LegendEntry> TimelinePainter::legend_entries(const Snapshot& run, const QPalette& palette) {
  if (run.analysis.steps.empty()) return {};
  Budget all;
  for (const Budget& budget : run.analysis.total.devices) all += budget;
  all += run.analysis.total.overall;
  // Poisoning the output, while verifying, is the only copy.
  const auto is_fill = [](const Command& command) { return command.kind == CommandKind::fill; };
  if (std::ranges::any_of(run.trace.commands, is_fill)) all.add(Category::copy, 1);
  std::vector<LegendEntry> entries;
  for (const Segment& segment : all.segments()) {
    if (segment.category == Category::idle || segment.category == Category::host) continue;  // Left blank.
    entries.push_back({category_brush(segment.category, segment.inferred),
                       to_qt(segment_name(segment.category, segment.inferred)),
                       to_qt(meaning(segment.category))});
  }
  entries.push_back(
      {palette.base(), "behind earlier work", "A thread or a command waits for commands before it"});
  if (run.analysis.program) return entries;
  entries.push_back({cut_out_brush(palette), "not timed",
                     "Making inputs, verifying and comparisons are left out of every budget"});
  return entries;
}

std::optional<TimelinePainter::Hit> TimelinePainter::item_at(QPointF point) const {
  for (const Band& band : bands_) {
    const double depth = (point.y() - band.top) / band.height;
    if (depth < 0 || depth >= 1 || point.x() < viewport_.left) continue;
    const Row& row =
        band.lane->rows[static_cast<std::size_t>(depth * static_cast<double>(band.lane->rows.size()))];
    if (const Item* item = item_near(row, viewport_.time_at(point.x()), viewport_.time_of_pixels(3))) {
      return Hit{band.lane, item};
    }
  }
  return std::nullopt;
}

void TimelinePainter::paint(QPainter& painter) const {
  paint_cut_outs(painter);
  paint_axis(painter);
  for (const Band& band : bands_) {
    paint_names(painter, band);
    const double row_height = band.height / static_cast<double>(band.lane->rows.size());
    double top = band.top;
    for (const Row& row : band.lane->rows) {
      for (const Item* item : visible_items(row, viewport_.view, viewport_.time_of_pixels(1))) {
        paint_item(painter, *band.lane, *item, box_of(item->activity.span, top, row_height - 1));
      }
      top += row_height;
    }
  }
}

QRectF TimelinePainter::box_of(Interval span, double top, double height) const {
  const Interval shown = overlap(span, viewport_.view);
  const double left = viewport_.x_of(shown.begin);
  return {left, top, std::max(1.0, viewport_.x_of(shown.end) - left), height};
}

void TimelinePainter::paint_axis(QPainter& painter) const {
  const Nanos origin = run_.analysis.steps.front().span.begin;
  const Interval view{viewport_.view.begin - origin, viewport_.view.end - origin};
  const Nanos step = round_step(view.length(), std::max(2, static_cast<int>(viewport_.width / 80)));
  const Nanos first_tick = (std::max<Nanos>(view.begin, 0) + step - 1) / step * step;
  // Far from the start, ticks count from nearby, or they would differ only in their last digits.
  Nanos base = 0;
  if (view.begin > 3 * view.length()) {
    const auto next = std::ranges::lower_bound(run_.analysis.steps, viewport_.view.begin, {},
                                               [](const Step& one) { return one.span.begin; });
    const bool has_step_nearby =
        next != run_.analysis.steps.end() && next->span.begin - viewport_.view.begin < step;
    base = has_step_nearby ? next->span.begin - origin : first_tick;
  }
  const double height = metrics_.height();
  painter.setPen(palette_.color(QPalette::Text));
  painter.drawText(QPointF(4, metrics_.ascent() + 2),
                   base > 0 ? to_qt("from " + format_tick(base, step, unit_for(base))) : "time");
  for (Nanos tick = base > 0 ? base : first_tick; tick <= view.end; tick += step) {
    const double x = viewport_.x_of(origin + tick);
    painter.fillRect(QRectF(x, 2, 1, area_.height()), faint(palette_, 28));
    const QString text =
        to_qt((base > 0 ? "+" : "") + format_tick(tick - base, step, unit_for(view.end - base)));
    const QRectF place(x + 4, 2, metrics_.horizontalAdvance(text) + 2, height);
    if (place.right() <= area_.right()) painter.drawText(place, text);
  }
}

void TimelinePainter::paint_cut_outs(QPainter& painter) const {
  const Band& steps = bands_.front();
  const QBrush hatching = cut_out_brush(palette_);
  for (const Item* item : visible_items(steps.lane->rows[0], viewport_.view, viewport_.time_of_pixels(1))) {
    if (is_measured(run_.analysis.steps[item->source].phase)) continue;
    painter.fillRect(box_of(item->activity.span, steps.top, area_.height()), hatching);
  }
}

void TimelinePainter::paint_names(QPainter& painter, const Band& band) const {
  painter.setPen(palette_.color(QPalette::Text));
  const QRectF gutter(0, band.top, viewport_.left - 6, band.height);
  painter.drawText(gutter, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                   to_qt(lane_name(run_, *band.lane)));
  if (!has_heading(*band.lane)) return;
  const double height = heading_lines * metrics_.height();
  const QRectF heading(0, band.top - height, area_.width(), height - 2);
  painter.fillRect(heading, palette_.alternateBase());
  painter.save();
  QFont bold = painter.font();
  bold.setBold(true);
  painter.setFont(bold);
  painter.drawText(heading.adjusted(4, 0, 0, 0), Qt::AlignVCenter, to_qt(band.lane->heading));
  painter.restore();
}

void TimelinePainter::paint_item(QPainter& painter, const Lane& lane, const Item& item, QRectF box) const {
  const Activity& activity = item.activity;
  QColor text = palette_.color(QPalette::Text);
  if (lane.kind == Lane::Kind::steps || item.is_blocked) {
    painter.fillRect(box, faint(palette_, 110));
    if (box.width() > 2)
      painter.fillRect(box.adjusted(1, 1, -1, -1), faint(palette_, item.is_blocked ? 0 : 14));
  } else {
    // A hairline between neighbours of one colour.
    if (box.width() > 6) box.adjust(0, 0, -1, 0);
    painter.fillRect(box, category_brush(activity.category, activity.inferred));
    if (!activity.inferred) text = text_colour_on(category_colour(activity.category));
  }
  if (box.width() < 5 * metrics_.averageCharWidth() || box.height() < metrics_.ascent()) return;
  const QString name = to_qt(item_name(run_, lane, item));
  painter.setPen(text);
  painter.drawText(box.adjusted(3, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip,
                   metrics_.elidedText(name, Qt::ElideRight, static_cast<int>(box.width()) - 5));
}

}  // namespace cltare
