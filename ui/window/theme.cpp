#include "ui/window/theme.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenu>

#include "ui/common/settings.h"

namespace cltare {
namespace {

constexpr const char* theme_setting = "window/theme";

QPalette palette_of(const QString& theme) {
  if (theme == "System") return {};
  const bool is_dark = theme == "Dark";
  QPalette palette(is_dark ? QColor(0x4A4D52) : QColor(0xEFEFEF),
                   is_dark ? QColor(0x3A3C40) : QColor(0xEFEFEF));
  palette.setColor(QPalette::Base, is_dark ? QColor(0x1D1F21) : Qt::white);
  palette.setColor(QPalette::AlternateBase, is_dark ? QColor(0x2A2C2F) : QColor(0xF5F5F5));
  palette.setColor(QPalette::Highlight, QColor(0x2A7FC9));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, is_dark ? QColor(0x7DB8FF) : QColor(0x0040C0));
  palette.setColor(QPalette::PlaceholderText, is_dark ? QColor(0xA0A0A0) : QColor(0x6C6C6C));
  palette.setColor(QPalette::Mid, QColor(0x909090));
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
    palette.setColor(QPalette::Disabled, role, QColor(0x8C8C8C));
  return palette;
}

}  // namespace

void add_theme_actions(QMenu& menu) {
  auto* group = new QActionGroup(&menu);
  const QString chosen = open_settings().value(theme_setting, "System").toString();
  for (const QString theme : {"System", "Light", "Dark"}) {
    QAction* action = menu.addAction(theme + " colours", [theme] {
      open_settings().setValue(theme_setting, theme);
      QApplication::setPalette(palette_of(theme));
    });
    action->setCheckable(true);
    action->setChecked(theme == chosen);
    group->addAction(action);
    if (theme == chosen) QApplication::setPalette(palette_of(theme));
  }
}

}  // namespace cltare
