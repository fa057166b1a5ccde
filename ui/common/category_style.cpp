#include "ui/common/category_style.h"

#include <QLinearGradient>

namespace cltare {

QColor category_colour(const QPalette& palette, Category category) {
  // The darkest would vanish on a dark background, and idle would glare.
  constexpr auto on_dark = std::to_array<std::pair<Category, QRgb>>({{Category::compute, 0x3F6AF0},
                                                                     {Category::allocate, 0xA8385C},
                                                                     {Category::api, 0x66801A},
                                                                     {Category::idle, 0x3A3A3A},
                                                                     {Category::unexplained, 0xFFFFFF}});
  for (const auto& [one, colour] : on_dark) {
    if (one == category && palette.color(QPalette::Base).lightness() < 128) return {colour};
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
      0xECECEC,  // idle
      0xB9BDB9,  // host
      0x111111,  // unexplained
  };
  return {colours[static_cast<std::size_t>(category)]};
}

QBrush category_brush(const QPalette& palette, Category category, bool inferred) {
  const QColor colour = category_colour(palette, category);
  if (!inferred) return {colour};
  // A gradient, since Qt's hatch patterns have no background and don't scale with the picture.
  const QColor pale = colour.lighter(165);
  QLinearGradient stripes(0, 0, 4, 4);
  stripes.setSpread(QGradient::RepeatSpread);
  stripes.setStops({{0.0, colour}, {0.45, colour}, {0.55, pale}, {0.9, pale}, {1.0, colour}});
  return {stripes};
}

QColor text_colour_on(const QColor& background) {
  return qGray(background.rgb()) > 140 ? Qt::black : Qt::white;
}

}  // namespace cltare
