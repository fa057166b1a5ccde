#include "ui/devices/devices_page.h"

#include <QGridLayout>
#include <QLabel>

#include "core/report/device_facts.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

QLabel* paragraph(const std::string& text) {
  return as_paragraph(plain_label(to_paragraph(text)));
}

}  // namespace

DevicesPage::DevicesPage(const WindowModel& model) : model_(model) {
  setObjectName("Devices");
  setAccessibleName("Devices");
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setWidget(plain_label("Looking for devices…"));
  connect(&model_, &WindowModel::listed, this, &DevicesPage::fill);
}

void DevicesPage::show_recorded(const std::vector<DeviceInfo>& devices) {
  if (devices == recorded_) return;
  recorded_ = devices;
  fill();
}

void DevicesPage::fill() {
  auto* page = new QWidget;
  auto* grid = new QGridLayout(page);
  grid->setHorizontalSpacing(18);
  grid->setColumnStretch(1, 1);
  int row = 0;
  const auto add_device = [&](const DeviceInfo& device, const std::string& place) {
    grid->addWidget(bold_label(to_qt(place + full_label(device)), 1.15), row++, 0, 1, 2);
    for (const Fact& fact : device_facts(device)) {
      grid->addWidget(plain_label(to_qt(fact.name)), row, 0, Qt::AlignTop);
      grid->addWidget(paragraph(fact.text), row++, 1);
    }
    grid->setRowMinimumHeight(row++, fontMetrics().height());
  };
  const DeviceList& list = model_.listing();
  const bool is_foreign = !model_.is_listed() || model_.is_foreign(recorded_);
  if (is_foreign) {
    for (const DeviceInfo& device : recorded_) add_device(device, "In the recording: ");
  }
  for (const DeviceInfo& device : list.devices) add_device(device, is_foreign ? "On this machine: " : "");
  for (const std::string& problem : list.problems) grid->addWidget(paragraph(problem), row++, 0, 1, 2);
  grid->setRowStretch(row, 1);
  setWidget(page);
}

}  // namespace cltare
