#include "ui/devices/devices_page.h"

#include <QGridLayout>
#include <QLabel>

#include "core/report/device_facts.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

QLabel* paragraph(const std::string& text) {
  QLabel* label = plain_label(to_paragraph(text));
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

}  // namespace

DevicesPage::DevicesPage() {
  setObjectName("Devices");
  setAccessibleName("Devices");
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setWidget(plain_label("Looking for devices…"));
}

void DevicesPage::show_devices(const DeviceList& list) {
  auto* page = new QWidget;
  auto* grid = new QGridLayout(page);
  grid->setHorizontalSpacing(18);
  grid->setColumnStretch(1, 1);
  int row = 0;
  for (const DeviceInfo& device : list.devices) {
    grid->addWidget(bold_label(to_qt(full_label(device)), 1.15), row++, 0, 1, 2);
    for (const Fact& fact : device_facts(device)) {
      grid->addWidget(plain_label(to_qt(fact.name)), row, 0, Qt::AlignTop);
      grid->addWidget(paragraph(fact.text), row++, 1);
    }
    grid->setRowMinimumHeight(row++, fontMetrics().height());
  }
  for (const std::string& problem : list.problems) grid->addWidget(paragraph(problem), row++, 0, 1, 2);
  grid->setRowStretch(row, 1);
  setWidget(page);
}

}  // namespace cltare
