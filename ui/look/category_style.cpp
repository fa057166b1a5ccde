#include "ui/look/category_style.h"

#include <QPainter>

#include "ui/look/theme.h"

namespace cltare {

QColor category_colour(const QPalette& palette, Category category) {
  // The darkest would vanish on a dark background, and idle would glare.
  constexpr auto on_dark = std::to_array<std::pair<Category, QRgb>>({{Category::compute, 0x3F6AF0},
                                                                     {Category::allocate, 0xA8385C},
                                                                     {Category::api, 0x66801A},
                                                                     {Category::idle, 0x393D45},
                                                                     {Category::unexplained, 0xFFFFFF}});
  for (const auto& [one, colour] : on_dark) {
    if (one == category && is_dark(palette)) return {colour};
  }
  // They differ in lightness as well as hue, so that they stay apart under each kind of colour blindness.
  constexpr std::array<QRgb, category_count> colours{
      0x1238B4,  // compute
      0xF0A000,  // upload
      0xF7F056,  // download
      0xF6C9A0,  // copy
      0xD24A00,  // compile
      0xD070C0,  // startup
      0x7A1F3D,  // allocate
      0x009E73,  // launch
      0x6CCBFF,  // sync
      0x3A4A00,  // api
      0x6B6F85,  // wait
      0xE9EAED,  // idle
      0xB9BDB9,  // host
      0x111111,  // unexplained
  };
  return {colours[static_cast<std::size_t>(category)]};
}

void paint_stripes(QPainter& painter, const QRectF& box, const QColor& colour) {
  constexpr int pitch = 9;
  const QRectF inside = box.adjusted(1, 1, -1, -1);
  const double rise = inside.height();
  QList<QLineF> stripes;
  for (auto foot = static_cast<int>(inside.left() - rise); foot < inside.right(); foot += pitch) {
    const double from = std::max(0.0, inside.left() - foot);
    const double to = std::min(rise, inside.right() - foot);
    if (from < to) stripes.append({foot + from, inside.bottom() - from, foot + to, inside.bottom() - to});
  }
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour.lighter(140), 2, Qt::SolidLine, Qt::FlatCap));
  painter.drawLines(stripes);
  painter.restore();
}

QColor text_colour_on(const QColor& background) {
  return qGray(background.rgb()) > 140 ? Qt::black : Qt::white;
}

}  // namespace cltare
