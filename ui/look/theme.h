// The window's colours. Widgets take all of theirs from the palette, so that they follow a change of theme.
#pragma once

#include <QPalette>

class QMenu;

namespace cltare {

/// What the palette's roles mean here, beyond Qt's own uses. Cards are `Base`, and lie on `Window`.
namespace role {
constexpr QPalette::ColorRole quiet = QPalette::PlaceholderText;
constexpr QPalette::ColorRole accent = QPalette::Link;
constexpr QPalette::ColorRole good = QPalette::LinkVisited;
constexpr QPalette::ColorRole bad = QPalette::BrightText;
constexpr QPalette::ColorRole border = QPalette::Mid;
}  // namespace role

QPalette light_palette();
bool is_dark(const QPalette& palette);

/// `share` of `colour` over a card. It is opaque, since blending takes several times as long to paint.
QColor tint(const QPalette& palette, const QColor& colour, double share);
/// The same for the text's colour.
QColor faint(const QPalette& palette, double share);

/// Gives the application its style and the colours that were last chosen. Call it before making widgets.
void apply_look();
/// Adds the choice of colours.
void add_theme_actions(QMenu& menu);

}  // namespace cltare
