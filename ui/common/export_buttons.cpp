#include "ui/common/export_buttons.h"

#include <QBoxLayout>
#include <QToolButton>

namespace cltare {

ExportButtons::ExportButtons(const QString& chart) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  const auto add = [&](const QString& text, const QString& tip, Destination destination) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(tip);
    button->setObjectName(QString(text).remove("…") + " " + chart);
    button->setAccessibleName(button->objectName());
    connect(button, &QToolButton::clicked, this, [this, destination] { Q_EMIT asked(destination); });
    row->addWidget(button);
  };
  add("Copy", "Copy this chart as a picture", Destination::clipboard);
  add("Export…", "Save this chart as PNG or SVG", Destination::file);
}

}  // namespace cltare
