#include "ui/devices/devices_page.h"

#include <QGridLayout>
#include <QLabel>

#include "core/report/device_facts.h"
#include "ui/common/plain_text.h"
#include "ui/look/card.h"

namespace cltare {
namespace {

QLabel* paragraph(const std::string& text) {
  return as_paragraph(plain_label(to_paragraph(text)));
}

Card* device_card(const DeviceInfo& device, const std::vector<DeviceInfo>& among, const QString& place) {
  auto* heading = new QHBoxLayout;
  heading->setSpacing(12);
  heading->addWidget(bold_label(to_qt(short_name(device, among)), 1.3));
  heading->addWidget(quiet(line_label(place + to_qt(full_label(device)))), 1);
  auto* grid = new QGridLayout;
  grid->setHorizontalSpacing(18);
  grid->setColumnMinimumWidth(0, 20 * heading->itemAt(1)->widget()->fontMetrics().averageCharWidth());
  grid->setColumnStretch(1, 1);
  for (int row = 0; const Fact& fact : device_facts(device)) {
    grid->addWidget(quiet(plain_label(to_qt(fact.name))), row, 0, Qt::AlignTop);
    grid->addWidget(paragraph(fact.text), row++, 1);
  }
  auto* card = new Card;
  card->column().setContentsMargins(14, 10, 14, 12);
  card->column().setSpacing(6);
  card->column().addLayout(heading);
  card->column().addLayout(grid);
  return card;
}

}  // namespace

DevicesPage::DevicesPage(const WindowModel& model) : model_(model), column_(card_column(this)) {
  setObjectName("Devices");
  fill();
  connect(&model_, &WindowModel::listed, this, &DevicesPage::fill);
}

void DevicesPage::show_recorded(const std::vector<DeviceInfo>& devices) {
  if (devices == recorded_) return;
  recorded_ = devices;
  fill();
}

void DevicesPage::fill() {
  while (const QLayoutItem* old = column_->takeAt(0)) {
    delete old->widget();
    delete old;
  }
  const DeviceList& list = model_.listing();
  const bool is_foreign = !model_.is_listed() || model_.is_foreign(recorded_);
  if (is_foreign) {
    for (const DeviceInfo& device : recorded_)
      column_->addWidget(device_card(device, recorded_, "In the recording: "));
  }
  for (const DeviceInfo& device : list.devices)
    column_->addWidget(device_card(device, list.devices, is_foreign ? "On this machine: " : ""));
  for (const std::string& problem : list.problems) column_->addWidget(new Card(paragraph(problem)));
  if (!model_.is_listed()) column_->addWidget(new Card(paragraph("Looking for devices…")));
  column_->addStretch();
}

}  // namespace cltare
