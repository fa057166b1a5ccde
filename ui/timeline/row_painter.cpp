#include "ui/timeline/row_painter.h"

#include <QPainter>
#include <QWidget>
#include <numeric>

#include "ui/common/plain_text.h"
#include "ui/look/category_style.h"

#include "ui/look/theme.h"
#include "ui/timeline/item_text.h"

namespace cltare {
namespace {

// In pixels.
constexpr double column_width = 2;
constexpr double least_box_width = 4;
constexpr double break_width = 24;
constexpr double least_label_width = 110;
constexpr double least_column_height = 5;

/// Fewer items than this can be told apart, and each gets a line of full height.
constexpr std::int64_t least_crowd = 12;

}  // namespace

RowPainter::RowPainter(const Snapshot& run, const Viewport& viewport, Interval shown,
                       const ItemFilter& filter, const QWidget& widget)
    : run_(run),
      viewport_(viewport),
      shown_(shown),
      filter_(filter),
      metrics_(widget.fontMetrics()),
      small_font_(small(widget.font())),
      palette_(widget.palette()),
      pale_(faint(palette_, 0.08)) {
  for (const Category category : all_categories)
    colours_.at(static_cast<std::size_t>(category)) = category_colour(palette_, category);
  colours_.back() = faint(palette_, 0.14);
}

RowPicture RowPainter::picture_of(const Row& row, Interval span) const {
  return row.picture(span, viewport_.time_of_pixels(column_width), viewport_.time_of_pixels(least_box_width));
}

std::optional<Summary> RowPainter::crowd_at(const Row& row, Nanos time) const {
  const RowPicture picture = picture_of(row, {time, time});
  const auto holds_time = [&](const Item& box) { return box.activity.span.contains(time); };
  if (picture.columns.empty() || picture.columns[0].count < 2 ||
      std::ranges::any_of(picture.boxes, holds_time))
    return std::nullopt;
  return picture.columns[0];
}

QRectF RowPainter::box_of(const Canvas& canvas, Interval span) const {
  const Interval part = overlap(span, shown_);
  const double left = std::round(viewport_.x_of(part.begin));
  const double width = part.empty() ? 0 : std::max(1.0, std::round(viewport_.x_of(part.end)) - left);
  return {left, canvas.place.top(), width, canvas.place.height()};
}

const QColor& RowPainter::colour_of(const Canvas& canvas, const Item& item) const {
  const bool is_coloured = !canvas.lane.is_of_phases() && filter_.matches(run_, canvas.lane, item);
  return is_coloured ? colours_.at(Summary::slot_of(item)) : pale_;
}

void RowPainter::paint(QPainter& painter, const Lane& lane, const Row& row, const QRectF& place) const {
  const Canvas canvas{painter, lane, row, place};
  const RowPicture picture = picture_of(row, shown_);
  auto box = picture.boxes.begin();
  const auto paint_boxes_before = [&](Nanos time, const QRectF& room) {
    for (; box != picture.boxes.end() && box->activity.span.begin < time; ++box)
      paint_box({painter, lane, row, room}, *box);
  };
  for (const Stretch& stretch : stretches_of(picture, viewport_.time_of_pixels(break_width))) {
    paint_boxes_before(stretch.span.begin, place);
    paint_boxes_before(stretch.span.end, paint_stretch(canvas, stretch));
  }
  paint_boxes_before(INT64_MAX, place);
}

void RowPainter::paint_work(QPainter& painter, const Lane& lane, const Row& row, const QRectF& place) const {
  const Canvas canvas{painter, lane, row, place};
  RowPicture picture = picture_of(row, shown_);
  for (const Item& item : picture.boxes) {
    if (!item.is_blocked) painter.fillRect(box_of(canvas, item.activity.span), colour_of(canvas, item));
  }
  Categories all{};
  all.fill(true);
  for (Summary& column : picture.columns) {
    column.times.back() = 0;
    paint_column(canvas, column, all);
  }
}

void RowPainter::paint_box(const Canvas& canvas, const Item& item) const {
  QPainter& painter = canvas.painter;
  QRectF box = box_of(canvas, item.activity.span);
  if (box.width() > least_box_width) box.adjust(0, 0, -1, 0);  // It parts neighbours of one colour.
  const QColor& colour = colour_of(canvas, item);
  const bool is_pale = colour == pale_;
  if (item.is_blocked && box.width() > 2) {
    painter.fillRect(box, is_pale ? pale_ : faint(palette_, 0.3));
    painter.fillRect(box.adjusted(1, 1, -1, -1), palette_.base());
  } else {
    painter.fillRect(box, colour);
    if (item.activity.inferred && !is_pale) paint_stripes(painter, box, colour);
  }
  if (box.width() < 5 * metrics_.averageCharWidth() || box.height() < metrics_.ascent()) return;
  painter.setPen(is_pale || item.is_blocked ? palette_.color(role::quiet) : text_colour_on(colour));
  painter.drawText(
      box, Qt::AlignCenter | Qt::TextDontClip,
      elided(to_qt(item_name(run_, canvas.lane, item)), metrics_, static_cast<int>(box.width()) - 4));
}

QRectF RowPainter::paint_stretch(const Canvas& canvas, const Stretch& stretch) const {
  if (stretch.count < least_crowd) {
    canvas.row.walk_from(stretch.span.begin, [&](const Item& item) {
      const Interval& span = item.activity.span;
      const bool is_in_stretch = span.end >= stretch.span.begin && span.begin < stretch.span.end;
      if (is_in_stretch && span.length() < viewport_.time_of_pixels(least_box_width))
        canvas.painter.fillRect(box_of(canvas, span), colour_of(canvas, item));
      return span.end < stretch.span.end;
    });
    return canvas.place;
  }
  // Counting by name takes a while, so it is done only where there is room for a label.
  const bool is_wide = box_of(canvas, stretch.span).width() >= least_label_width;
  const auto name_of = [&](const Item& item) { return tally_name(run_.analysed(), canvas.lane, item); };
  std::vector<Tally> tallies = is_wide && !filter_.is_by_site()
                                   ? canvas.row.tallies(overlap(stretch.span, shown_), name_of)
                                   : std::vector<Tally>{};
  std::erase_if(tallies,
                [&](const Tally& tally) { return !filter_.matches(run_, canvas.lane, tally.example); });
  Categories matching{};
  matching.fill(!filter_.is_active() && !canvas.lane.is_of_phases());
  for (const Tally& tally : tallies)
    matching.at(Summary::slot_of(tally.example)) = !canvas.lane.is_of_phases();
  if (filter_.is_by_site() && !canvas.lane.is_of_phases()) {
    // Nothing is counted by site, so the first items stand for the stretch.
    int items_to_try = 500;
    canvas.row.walk_from(stretch.span.begin, [&](const Item& item) {
      if (stretch.span.contains(item.activity.span.begin) && filter_.matches(run_, canvas.lane, item))
        matching.at(Summary::slot_of(item)) = true;
      return item.activity.span.end < stretch.span.end && --items_to_try > 0;
    });
  }
  const bool has_label = !tallies.empty() && stretch.count > stretch.boxes;
  const Canvas below{canvas.painter, canvas.lane, canvas.row,
                     has_label ? paint_label(canvas, stretch, tallies) : canvas.place};
  for (const Summary& column : stretch.columns) paint_column(below, column, matching);
  for (const Item& item : outliers_of(stretch)) paint_outlier(below, item);
  return below.place;
}

void RowPainter::paint_column(const Canvas& canvas, const Summary& column, const Categories& matching) const {
  const QRectF box = box_of(canvas, column.span);
  const bool longest_matches =
      filter_.is_active() && column.count > 0 && colour_of(canvas, column.longest) != pale_;
  double share = 0;
  double filled = 0;
  for (std::size_t slot = 0; slot < column.times.size(); ++slot) {
    if (column.times.at(slot) <= 0) continue;
    share += column.times.at(slot) / static_cast<double>(column.span.length());
    // However little there is, the row doesn't look empty.
    const double height = std::clamp(std::round(share * box.height()), 1.0, std::max(1.0, box.height()));
    const bool is_coloured =
        matching.at(slot) || (longest_matches && slot == Summary::slot_of(column.longest));
    canvas.painter.fillRect(QRectF(box.left(), box.bottom() - height, box.width(), height - filled),
                            is_coloured ? colours_.at(slot) : colours_.back());
    filled = height;
  }
}

void RowPainter::paint_outlier(const Canvas& canvas, const Item& item) const {
  QPainter& painter = canvas.painter;
  const QRectF box = box_of(canvas, item.activity.span);
  if (box.isEmpty()) return;
  painter.fillRect(box, colour_of(canvas, item));
  const QPointF top(box.center().x(), box.top() - 1);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(palette_.color(QPalette::Base));
  painter.setBrush(palette_.text());
  painter.drawPolygon(QPolygonF({top + QPointF(-4.5, 0), top + QPointF(4.5, 0), top + QPointF(0, 6)}));
  painter.restore();
}

QRectF RowPainter::paint_label(const Canvas& canvas, const Stretch& stretch,
                               const std::vector<Tally>& tallies) const {
  const QFontMetrics metrics(small_font_);
  const double height = metrics.ascent() + 1;
  const bool is_of_work = canvas.lane.kind == Lane::Kind::calls || canvas.lane.kind == Lane::Kind::running;
  if ((!is_of_work && !canvas.lane.is_of_phases()) || canvas.place.height() < height + least_column_height)
    return canvas.place;
  QRectF box = box_of(canvas, stretch.span);
  box.setHeight(height);
  const auto [most, others] = describe_tallies(run_, canvas.lane, tallies);
  QString text = to_qt(most + others);
  const int room = static_cast<int>(box.width()) - 12;
  if (metrics.horizontalAdvance(text) > room)
    text = elided(to_qt(most + (others.empty() ? "" : ", …")), metrics, room);
  QPainter& painter = canvas.painter;
  painter.save();
  painter.setFont(small_font_);
  painter.setPen(palette_.color(QPalette::Text));
  painter.drawText(box.translated(0, -1), Qt::AlignCenter | Qt::TextDontClip, text);
  painter.restore();
  const auto reaches_label = [&](const Summary& column) {
    const double busy = std::accumulate(column.times.begin(), column.times.end(), 0.0);
    return (1 - busy / static_cast<double>(column.span.length())) * canvas.place.height() < height;
  };
  return stretch.boxes > 0 || std::ranges::any_of(stretch.columns, reaches_label)
             ? canvas.place.adjusted(0, height, 0, 0)
             : canvas.place;
}

}  // namespace cltare
