#include "ui/common/panel_header.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>

#include "ui/common/plain_text.h"

namespace cltare {

PanelHeader make_panel_header(const QString& title, const QStringList& choices, QLabel* hint) {
  auto* row = new QHBoxLayout;
  const PanelHeader header{row, new QButtonGroup(row), new QPushButton("Export PNG…")};
  row->addWidget(bold_label(title));
  row->addSpacing(10);
  for (int id = 0; id < choices.size(); ++id) {
    auto* button = new QPushButton(choices[id]);
    button->setObjectName(choices[id]);
    button->setCheckable(true);
    header.choices->addButton(button, id);
    row->addWidget(button);
  }
  if (hint != nullptr) {
    hint->setForegroundRole(QPalette::PlaceholderText);
    row->addSpacing(10);
    row->addWidget(hint);
  }
  row->addStretch();
  header.export_button->setObjectName("Export " + title);
  row->addWidget(header.export_button);
  return header;
}

}  // namespace cltare
