#include "ui/common/panel_header.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>

#include "ui/common/plain_text.h"

namespace cltare {

PanelHeader make_panel_header(const QString& title, const QStringList& choices, QWidget* extra) {
  auto* row = new QHBoxLayout;
  const PanelHeader header{row, new QButtonGroup(row), new ExportButtons(title)};
  row->addWidget(bold_label(title));
  row->addSpacing(10);
  for (int id = 0; id < choices.size(); ++id) {
    auto* button = new QPushButton(choices[id]);
    button->setObjectName(choices[id]);
    button->setCheckable(true);
    // In a dark palette, a pressed button looks like any other.
    QObject::connect(button, &QPushButton::toggled, [button](bool is_chosen) {
      QPalette colours;
      if (is_chosen) {
        colours.setColor(QPalette::Button, colours.color(QPalette::Highlight));
        colours.setColor(QPalette::ButtonText, colours.color(QPalette::HighlightedText));
      }
      button->setPalette(colours);
    });
    header.choices->addButton(button, id);
    row->addWidget(button);
  }
  row->addStretch();
  if (extra != nullptr) row->addWidget(extra);
  row->addWidget(header.export_buttons);
  return header;
}

}  // namespace cltare
