#include "ui/job/split_control.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>

#include "core/job/device_choice.h"
#include "core/model/error.h"
#include "core/report/summary.h"
#include "core/workload/description.h"
#include "ui/common/plain_text.h"
#include "ui/job/split_slider.h"

namespace cltare {
namespace {

QComboBox* device_dropdown(const QString& name) {
  auto* dropdown = named(new QComboBox, name);
  dropdown->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  dropdown->setMinimumWidth(24 * dropdown->fontMetrics().averageCharWidth());
  dropdown->setPlaceholderText("Looking for devices…");
  return dropdown;
}

QLabel* share_label(const QString& name, Qt::Alignment side) {
  QLabel* label = line_label({}, 0.75);
  label->setObjectName(name);
  label->setFont(bold(label->font()));
  label->setAlignment(side);
  return label;
}

QString type_prefix(const DeviceInfo& device) {
  if (device.type == DeviceType::gpu) return "GPU: ";
  return device.type == DeviceType::cpu ? "CPU: " : "";
}

}  // namespace

SplitControl::SplitControl()
    : first_(device_dropdown("First device")),
      second_(device_dropdown("Second device")),
      slider_(new SplitSlider),
      first_share_(share_label("First share", Qt::AlignLeft)),
      second_share_(share_label("Second share", Qt::AlignRight)) {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setHorizontalSpacing(10);
  grid->setVerticalSpacing(4);
  grid->setRowStretch(0, 1);
  grid->setColumnStretch(1, 1);
  grid->addWidget(first_share_, 1, 0);
  grid->addWidget(first_, 2, 0);
  grid->addWidget(slider_, 0, 1, 3, 1);
  grid->addWidget(second_share_, 1, 2);
  grid->addWidget(second_, 2, 2);

  for (QComboBox* dropdown : {first_, second_})
    connect(dropdown, &QComboBox::activated, this, [this, dropdown] { keep_devices_apart(dropdown); });
  connect(slider_, &SplitSlider::moved, this, [this] {
    earlier_percent_ = slider_->percent();
    show_shares();
  });
  slider_->setEnabled(false);
}

void SplitControl::set_devices(std::vector<DeviceInfo> devices) {
  devices_ = std::move(devices);
  for (QComboBox* dropdown : {first_, second_}) {
    dropdown->clear();
    dropdown->setPlaceholderText("No device");
    for (const DeviceInfo& device : devices_) {
      dropdown->addItem(type_prefix(device) + to_qt(short_name(device, devices_)), to_qt(device.id));
      dropdown->setItemData(dropdown->count() - 1, as_markup(to_qt(full_label(device))), Qt::ToolTipRole);
    }
  }
  second_->addItem("No second device", QString());
  show_choice(default_devices(devices_), earlier_percent_);
}

void SplitControl::choose(const JobOptions& options) {
  const std::vector<DeviceInfo> devices = choose_devices(options, devices_);
  if (devices.size() > 2) {
    throw Failure(ErrorCode::bad_argument,
                  "The window splits a job over two devices, and " + std::to_string(devices.size()) +
                      " were named. Record it with `cltare run -o FILE`, and open that file here.");
  }
  show_choice(devices,
              options.split && !is_auto(options.split) ? parse_split(*options.split, 2).front() : 50);
}

void SplitControl::write_to(JobOptions& options) const {
  options.devices.clear();
  for (const DeviceInfo& device : chosen()) options.devices.push_back(device.id);
  options.split.reset();
  if (options.devices.size() == 2) options.split = format_share(slider_->percent());
}

void SplitControl::set_job(std::optional<Plan> job) {
  job_ = std::move(job);
  show_shares();
}

void SplitControl::show_recorded(const Plan& job) {
  job_.reset();
  set_devices(devices_of(job));
  show_choice(devices_, job.shares[0].percent);
  for (QComboBox* dropdown : {first_, second_}) dropdown->setEnabled(false);
  for (const auto& [label, share] :
       {std::pair(first_share_, job.shares.begin()), {second_share_, job.shares.begin() + 1}}) {
    if (share != job.shares.end())
      label->setText(to_qt(format_share(share->percent) + " · " + format_rows(job, share->rows)));
  }
}

std::vector<DeviceInfo> SplitControl::chosen() const {
  std::vector<DeviceInfo> devices;
  for (const int index : {first_->currentIndex(), second_->currentIndex()}) {
    if (index >= 0 && index < std::ssize(devices_)) devices.push_back(devices_[index]);
  }
  return devices;
}

void SplitControl::show_choice(const std::vector<DeviceInfo>& devices, double percent) {
  first_->setCurrentIndex(devices.empty() ? -1 : first_->findData(to_qt(devices[0].id)));
  second_->setCurrentIndex(devices.size() < 2 ? second_->count() - 1
                                              : second_->findData(to_qt(devices[1].id)));
  earlier_first_ = first_->currentData().toString();
  earlier_second_ = second_->currentData().toString();
  earlier_percent_ = percent;
  for (QComboBox* dropdown : {first_, second_})
    dropdown->setToolTip(dropdown->currentData(Qt::ToolTipRole).toString());
  slider_->setEnabled(devices.size() == 2);
  slider_->show_percent(devices.size() == 2 ? percent : 100);
  show_shares();
}

/// Choosing the device that the other dropdown has swaps the two.
void SplitControl::keep_devices_apart(QComboBox* changed) {
  if (first_->currentIndex() == second_->currentIndex()) {
    if (changed == first_) {
      second_->setCurrentIndex(second_->findData(earlier_first_));
    } else if (!earlier_second_.isEmpty()) {
      first_->setCurrentIndex(first_->findData(earlier_second_));
    } else {
      second_->setCurrentIndex(second_->count() - 1);
    }
  }
  show_choice(chosen(), earlier_percent_);
  Q_EMIT devices_changed();
}

void SplitControl::show_shares() {
  const std::vector<DeviceInfo> devices = chosen();
  std::vector percents{slider_->percent(), 100 - slider_->percent()};
  percents.resize(devices.size());
  const std::array labels{first_share_, second_share_};
  for (std::size_t index = 0; index < labels.size(); ++index) {
    std::string text = index < devices.size() ? format_share(percents[index]) : "";
    if (job_ && !text.empty())
      text += " · " + format_rows(*job_, share_out(*job_, devices, percents).shares[index].rows);
    labels.at(index)->setText(to_qt(text));
  }
}

}  // namespace cltare
