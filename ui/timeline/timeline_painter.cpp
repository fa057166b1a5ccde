#include "ui/timeline/timeline_painter.h"

#include <QPaintEngine>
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
  return {faint(palette, 80), Qt::FDiagPattern};
}

/// The same as a ready-made tile, which an SVG can't hold.
QBrush cut_out_tile(const QPalette& palette) {
  QImage tile(64, 8, QImage::Format_RGB32);
  tile.fill(palette.color(QPalette::Base));
  QPainter(&tile).fillRect(tile.rect(), cut_out_brush(palette));
  return tile;
}

}  // namespace

TimelinePainter::TimelinePainter(const Snapshot& run, Interval view, const QWidget& widget)
    : run_(run), metrics_(widget.fontMetrics()), palette_(widget.palette()), area_(widget.rect()) {
  outline_ = faint(palette_, 110);
  step_colour_ = faint(palette_, 22);
  for (std::size_t index = 0; index < brushes_.size(); ++index)
    brushes_.at(index) = category_brush(palette_, all_categories.at(index / 2), index % 2 == 1);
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
  if (run.analysis.regions.empty()) return {};
  Budget all;
  for (const Budget& budget : run.analysis.total.devices) all += budget;
  all += run.analysis.total.overall;
  // Poisoning the output, while verifying, is the only copy.
  const auto is_fill = [](const Command& command) { return command.kind == CommandKind::fill; };
  if (!run.is_program() && std::ranges::any_of(run.recording.commands, is_fill)) all.add(Category::copy, 1);
  std::vector<LegendEntry> entries;
  for (const Segment& segment : all.segments()) {
    if (segment.category == Category::idle || segment.category == Category::host) continue;  // Left blank.
    entries.push_back({category_brush(palette, segment.category, segment.inferred),
                       to_qt(segment_name(segment.category, segment.inferred)),
                       to_qt(meaning(segment.category))});
  }
  entries.push_back(
      {palette.base(), "behind earlier work", "A thread or a command waits for commands before it"});
  if (run.is_program()) return entries;
  entries.push_back({cut_out_brush(palette), "not timed",
                     "Making inputs, verifying and comparisons are left out of every budget"});
  return entries;
}

std::optional<Pick> TimelinePainter::item_at(QPointF point) const {
  for (const Band& band : bands_) {
    const double depth = (point.y() - band.top) / band.height;
    if (depth < 0 || depth >= 1 || point.x() < viewport_.left) continue;
    const auto row = static_cast<std::size_t>(depth * static_cast<double>(band.lane->rows.size()));
    if (const auto item =
            band.lane->rows[row]->near(viewport_.time_at(point.x()), viewport_.time_of_pixels(3)))
      return Pick{static_cast<std::size_t>(&band - bands_.data()), row, *item};
  }
  return std::nullopt;
}

void TimelinePainter::paint(QPainter& painter, const Selection& selection) const {
  paint_cut_outs(painter);
  paint_axis(painter);
  for (const Band& band : bands_) {
    painter.setPen(palette_.color(QPalette::Text));
    painter.drawText(QRectF(0, band.top, viewport_.left - 6, band.height),
                     Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                     to_qt(lane_name(run_, *band.lane)));
    if (has_heading(*band.lane)) paint_heading(painter, band);
    const double row_height = band.height / static_cast<double>(band.lane->rows.size());
    double top = band.top;
    for (const SharedRow& row : band.lane->rows) {
      for (const Item& item : row->visible(viewport_.view, viewport_.time_of_pixels(1))) {
        const QRectF box = box_of(item.activity.span, top, row_height - 1);
        if (selection.filter.matches(run_, *band.lane, item)) {
          paint_item(painter, *band.lane, item, box);
        } else {
          painter.fillRect(box, step_colour_);
        }
      }
      top += row_height;
    }
  }
  paint_selection(painter, selection);
}

void TimelinePainter::paint_selection(QPainter& painter, const Selection& selection) const {
  painter.setClipRect(QRectF(viewport_.left, 0, viewport_.width + 2, area_.height()));
  if (selection.range && !overlap(*selection.range, viewport_.view).empty()) {
    QColor tint = palette_.color(QPalette::Highlight);
    painter.setPen(tint);
    tint.setAlpha(50);
    painter.setBrush(tint);
    painter.drawRect(box_of(*selection.range, -1, area_.height() + 2));
  }
  if (!selection.pick) return;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(palette_.color(QPalette::Text), 2));
  painter.setBrush(Qt::NoBrush);
  const QRectF box = box_of(*selection.pick);
  painter.drawRect(box);
  if (const auto call = enqueuer_of(run_, *selection.pick)) {
    const QRectF from = box_of(*call);
    painter.drawRect(from);
    painter.drawLine(from.bottomLeft(), box.topLeft());
  }
}

QRectF TimelinePainter::box_of(const Pick& pick) const {
  const Band& band = bands_[pick.lane];
  const double height = band.height / static_cast<double>(band.lane->rows.size());
  // What is out of view lies just past the edge, so that a line to it still points the right way.
  const auto x_of = [&](Nanos time) {
    return std::clamp(viewport_.x_of(time), viewport_.left - 40, area_.right() + 40);
  };
  const double left = x_of(pick.item.activity.span.begin);
  return {left, band.top + static_cast<double>(pick.row) * height,
          std::max(1.0, x_of(pick.item.activity.span.end) - left), height - 1};
}

QRectF TimelinePainter::box_of(Interval span, double top, double height) const {
  const auto [left, width] = viewport_.place_of(span);
  return {left, top, width, height};
}

void TimelinePainter::paint_axis(QPainter& painter) const {
  const Nanos origin = origin_of(run_.analysis);
  const Interval view{viewport_.view.begin - origin, viewport_.view.end - origin};
  const Nanos step = round_step(view.length(), std::max(2, static_cast<int>(viewport_.width / 80)));
  const Nanos first_tick = (std::max<Nanos>(view.begin, 0) + step - 1) / step * step;
  // Far from the start, ticks count from nearby, or they would differ only in their last digits.
  Nanos base = 0;
  if (view.begin > 3 * view.length()) {
    const auto next = std::ranges::lower_bound(run_.analysis.regions, viewport_.view.begin, {},
                                               [](const Region& one) { return one.span.begin; });
    const bool has_step_nearby =
        next != run_.analysis.regions.end() && next->span.begin - viewport_.view.begin < step;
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
  const QBrush hatching = painter.paintEngine()->type() == QPaintEngine::Raster ? cut_out_tile(palette_)
                                                                                : cut_out_brush(palette_);
  for (const Item& item : steps.lane->rows[0]->visible(viewport_.view, viewport_.time_of_pixels(1))) {
    if (is_measured(run_.analysis.regions[item.source].phase)) continue;
    painter.fillRect(box_of(item.activity.span, steps.top, area_.height()), hatching);
  }
}

void TimelinePainter::paint_heading(QPainter& painter, const Band& band) const {
  painter.setPen(palette_.color(QPalette::Text));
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
  if (lane.kind == Lane::Kind::regions || item.is_blocked) {
    painter.fillRect(box, outline_);
    if (box.width() > 2)
      painter.fillRect(box.adjusted(1, 1, -1, -1),
                       item.is_blocked ? palette_.color(QPalette::Base) : step_colour_);
  } else {
    // A hairline between neighbours of one colour.
    if (box.width() > 6) box.adjust(0, 0, -1, 0);
    const QBrush& brush =
        brushes_.at(2 * static_cast<std::size_t>(activity.category) + (activity.inferred ? 1 : 0));
    painter.fillRect(box, brush);
    text = activity.inferred ? Qt::black : text_colour_on(brush.color());
  }
  if (box.width() < 5 * metrics_.averageCharWidth() || box.height() < metrics_.ascent()) return;
  const QString name = to_qt(item_name(run_, lane, item));
  painter.setPen(text);
  painter.drawText(box.adjusted(3, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip,
                   metrics_.elidedText(name, Qt::ElideRight, static_cast<int>(box.width()) - 5));
}

}  // namespace cltare
