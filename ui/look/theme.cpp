#include "ui/look/theme.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenu>

#include "ui/look/flat_style.h"
#include "ui/look/settings.h"

namespace cltare {
namespace {

constexpr const char* theme_setting = "window/theme";

struct RoleColours {
  QPalette::ColorRole role;
  QRgb light;
  QRgb dark;
};

constexpr auto role_colours = std::to_array<RoleColours>({
    {QPalette::Window, 0xF2F3F6, 0x16181C},
    {QPalette::Base, 0xFFFFFF, 0x23262C},
    {QPalette::AlternateBase, 0xF7F8FA, 0x292C33},
    {QPalette::Button, 0xFFFFFF, 0x2D3138},
    {QPalette::Text, 0x1B2130, 0xE8EAEE},
    {QPalette::WindowText, 0x1B2130, 0xE8EAEE},
    {QPalette::ButtonText, 0x1B2130, 0xE8EAEE},
    {QPalette::Highlight, 0x2057D4, 0x3B6FE8},
    {QPalette::HighlightedText, 0xFFFFFF, 0xFFFFFF},
    {role::quiet, 0x636B7B, 0xA0A7B4},
    {role::accent, 0x2057D4, 0x8AB0FF},
    {role::good, 0x0A7A48, 0x4FD096},
    {role::bad, 0xC0202C, 0xFF8A8A},
    {role::border, 0xD5D9E0, 0x3F444E},
});

QPalette themed_palette(bool wants_dark) {
  QPalette palette(QColor(wants_dark ? 0x2D3138 : 0xF2F3F6));
  for (const auto& [role, light, dark] : role_colours)
    palette.setColor(role, QColor(wants_dark ? dark : light));
  for (const auto role :
       {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, role::accent, role::quiet})
    palette.setColor(QPalette::Disabled, role, faint(palette, 0.5));
  return palette;
}

QString chosen_theme() {
  return open_settings().value(theme_setting, "System").toString();
}

void apply_theme(const QString& theme) {
  static const bool is_desktop_dark = is_dark(QApplication::palette());
  QApplication::setPalette(themed_palette(theme == "Dark" || (theme != "Light" && is_desktop_dark)));
}

}  // namespace

QPalette light_palette() {
  return themed_palette(false);
}

bool is_dark(const QPalette& palette) {
  return palette.color(QPalette::Base).lightness() < 128;
}

QColor tint(const QPalette& palette, const QColor& colour, double share) {
  const QColor base = palette.color(QPalette::Base);
  const auto mix = [&](int own, int behind) { return behind + static_cast<int>((own - behind) * share); };
  return {mix(colour.red(), base.red()), mix(colour.green(), base.green()), mix(colour.blue(), base.blue())};
}

QColor faint(const QPalette& palette, double share) {
  return tint(palette, palette.color(QPalette::Active, QPalette::Text), share);
}

void apply_look() {
  apply_theme(chosen_theme());
  QApplication::setStyle(new FlatStyle);
}

void add_theme_actions(QMenu& menu) {
  auto* group = new QActionGroup(&menu);
  for (const QString theme : {"System", "Light", "Dark"}) {
    QAction* action = menu.addAction(theme + " colours", [theme] {
      open_settings().setValue(theme_setting, theme);
      apply_theme(theme);
    });
    action->setCheckable(true);
    action->setChecked(theme == chosen_theme());
    group->addAction(action);
  }
}

}  // namespace cltare
