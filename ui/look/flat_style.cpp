#include "ui/look/flat_style.h"

#include <QPainter>
#include <QStyleOption>

#include "ui/look/theme.h"

namespace cltare {
namespace {

constexpr double control_radius = 5;

bool has_state(const QStyleOption& option, QStyle::State state) {
  return (option.state & state) == state;
}

bool shows_focus(const QStyleOption& option) {
  return has_state(option, QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
}

bool is_filled(const QStyleOptionButton& button) {
  return button.features.testFlag(QStyleOptionButton::DefaultButton) &&
         has_state(button, QStyle::State_Enabled);
}

void paint_button(QPainter& painter, const QStyleOptionButton& button) {
  const QPalette& palette = button.palette;
  const QColor accent = palette.color(QPalette::Active, QPalette::Highlight);
  const bool is_flat = button.features.testFlag(QStyleOptionButton::Flat);
  QColor fill = is_flat ? palette.color(QPalette::Base) : palette.color(QPalette::Button);
  QColor border = is_flat ? Qt::transparent : palette.color(role::border);
  if (is_filled(button)) {
    fill = border = accent;
  } else if (has_state(button, QStyle::State_On) && !is_flat) {
    fill = border = tint(palette, accent, is_dark(palette) ? 0.3 : 0.12);
  }
  if (has_state(button, QStyle::State_MouseOver | QStyle::State_Enabled))
    fill = is_dark(palette) ? fill.lighter(120) : fill.darker(104);
  if (has_state(button, QStyle::State_Sunken)) fill = fill.darker(110);
  if (shows_focus(button)) border = is_filled(button) ? palette.color(QPalette::Text) : accent;
  paint_rounded(painter, button.rect, control_radius, fill, border);
}

void paint_field(QPainter& painter, const QStyleOption& field, QPalette::ColorRole fill) {
  paint_rounded(
      painter, field.rect, control_radius, field.palette.color(fill),
      field.palette.color(has_state(field, QStyle::State_HasFocus) ? QPalette::Highlight : role::border));
}

void paint_chevron(QPainter& painter, QPointF middle, const QColor& colour) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour, 1.4));
  painter.drawPolyline(
      QPolygonF({middle + QPointF(-4, -2), middle + QPointF(0, 2), middle + QPointF(4, -2)}));
  painter.restore();
}

void paint_tab(QPainter& painter, const QStyleOptionTab& tab) {
  const bool is_chosen = has_state(tab, QStyle::State_Selected);
  const QRect& box = tab.rect;
  if (is_chosen)
    painter.fillRect(box.left() + 8, box.bottom() - 1, box.width() - 16, 2, tab.palette.brush(role::accent));
  if (shows_focus(tab))
    paint_rounded(painter, box.adjusted(2, 3, -2, -4), control_radius, Qt::transparent,
                  tab.palette.color(role::accent));
  const QPalette::ColorRole resting = has_state(tab, QStyle::State_MouseOver) ? QPalette::Text : role::quiet;
  painter.setPen(tab.palette.color(is_chosen ? role::accent : resting));
  painter.drawText(box, Qt::AlignCenter | Qt::TextHideMnemonic, tab.text);
}

}  // namespace

void paint_rounded(QPainter& painter, const QRectF& box, double radius, const QColor& fill,
                   const QColor& border) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(border.alpha() > 0 ? QPen(border) : Qt::NoPen);
  painter.setBrush(fill);
  painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
  painter.restore();
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
  const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
  const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
  if (element == PE_PanelButtonCommand && button != nullptr) {
    paint_button(*painter, *button);
  } else if (element == PE_PanelLineEdit && frame != nullptr && frame->lineWidth > 0) {
    paint_field(*painter, *option, QPalette::Base);
  } else if (element == PE_IndicatorCheckBox) {
    // Fusion derives this outline from the window's colour, and in the dark it vanishes.
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    paint_rounded(*painter, option->rect, 2, Qt::transparent, faint(option->palette, 0.45));
  } else if (element != PE_FrameTabBarBase && element != PE_FrameTabWidget) {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
  }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
  const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
  const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
  const QRect& box = option->rect;
  if (element == CE_PushButton && button != nullptr) {
    paint_button(*painter, *button);
    QStyleOptionButton label = *button;
    if (is_filled(label)) {
      label.palette.setColor(QPalette::ButtonText, label.palette.color(QPalette::HighlightedText));
    } else if (label.features.testFlag(QStyleOptionButton::Flat) || has_state(label, State_On)) {
      label.palette.setColor(QPalette::ButtonText, label.palette.color(role::accent));
    }
    QProxyStyle::drawControl(CE_PushButtonLabel, &label, painter, widget);
  } else if (element == CE_TabBarTab && tab != nullptr) {
    paint_tab(*painter, *tab);
  } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
    painter->fillRect(box, option->palette.base());
    painter->fillRect(box.left(), box.bottom(), box.width(), 1, option->palette.brush(role::border));
  } else if (element == CE_MenuBarEmptyArea) {
    painter->fillRect(box, option->palette.base());
  } else if (const auto* menu = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
             element == CE_MenuBarItem && menu != nullptr) {
    painter->fillRect(box, faint(option->palette, has_state(*option, State_Selected) ? 0.1 : 0));
    painter->setPen(option->palette.color(QPalette::Text));
    painter->drawText(box, Qt::AlignCenter | Qt::TextHideMnemonic, menu->text);
  } else if (element != CE_Splitter) {
    QProxyStyle::drawControl(element, option, painter, widget);
  }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
  if (control == CC_ComboBox) {
    paint_field(*painter, *option, QPalette::Button);
    paint_chevron(*painter, QPointF(option->rect.right() - 11, QRectF(option->rect).center().y()),
                  option->palette.color(role::quiet));
  } else if (control == CC_ScrollBar) {
    const QRect handle = subControlRect(control, option, SC_ScrollBarSlider, widget);
    paint_rounded(*painter, handle.adjusted(2, 2, -2, -2), 3,
                  faint(option->palette, has_state(*option, State_MouseOver) ? 0.45 : 0.28), Qt::transparent);
  } else {
    QProxyStyle::drawComplexControl(control, option, painter, widget);
  }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                  const QWidget* widget) const {
  const QSize usual = QProxyStyle::sizeFromContents(type, option, contents, widget);
  if (option == nullptr) return usual;
  const int line = option->fontMetrics.height();
  const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
  const bool is_flat = button != nullptr && button->features.testFlag(QStyleOptionButton::Flat);
  switch (type) {
    case CT_PushButton: return {contents.width() + (is_flat ? 8 : 22), line + (is_flat ? 6 : 10)};
    case CT_LineEdit:
    case CT_ComboBox: return {usual.width() + 4, line + 10};
    case CT_TabBarTab: return {contents.width(), line + 14};
    case CT_ItemViewItem: return usual + QSize(10, 6);
    default: return usual;
  }
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
  return metric == PM_ScrollBarExtent ? 10 : QProxyStyle::pixelMetric(metric, option, widget);
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* result) const {
  if (hint == SH_UnderlineShortcut || hint == SH_EtchDisabledText ||
      hint == SH_DialogButtonBox_ButtonsHaveIcons)
    return 0;
  return QProxyStyle::styleHint(hint, option, widget, result);
}

}  // namespace cltare
