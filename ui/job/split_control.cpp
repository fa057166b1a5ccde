#include "ui/job/split_control.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QProxyStyle>
#include <QPushButton>
#include <QSlider>
#include <cmath>

#include "core/job/device_choice.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/report/summary.h"
#include "core/workload/description.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

/// Makes a click on the groove move the handle there.
class JumpingStyle : public QProxyStyle {
 public:
  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* result) const override {
    return hint == SH_Slider_AbsoluteSetButtons ? int{Qt::LeftButton}
                                                : QProxyStyle::styleHint(hint, option, widget, result);
  }
};

QComboBox* device_dropdown(const QString& name) {
  auto* dropdown = new QComboBox;
  dropdown->setObjectName(name);
  dropdown->setAccessibleName(name);
  dropdown->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  dropdown->setPlaceholderText("Looking for devices…");
  return dropdown;
}

QLabel* share_label(const QString& name, Qt::Alignment side) {
  QLabel* label = plain_label();
  label->setObjectName(name);
  label->setAlignment(side | Qt::AlignVCenter);
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  return label;
}

void show_share(QLabel* label, const DeviceInfo& device, double percent, const std::string& rows) {
  const QString share = to_qt(": " + format_share(percent) + (rows.empty() ? "" : ", " + rows));
  const QFontMetrics metrics = label->fontMetrics();
  const int room = label->width() - metrics.horizontalAdvance(share) - 4;
  label->setText(metrics.elidedText(to_qt(cltare::label(device)), Qt::ElideRight, room) + share);
}

}  // namespace

SplitControl::SplitControl()
    : first_(device_dropdown("First device")),
      second_(device_dropdown("Second device")),
      slider_(new QSlider(Qt::Horizontal)),
      auto_(new QPushButton("A&uto")),
      first_share_(share_label("First share", Qt::AlignLeft)),
      second_share_(share_label("Second share", Qt::AlignRight)),
      note_(share_label("Split note", Qt::AlignHCenter)) {
  auto* style = new JumpingStyle;
  style->setParent(this);
  slider_->setStyle(style);
  slider_->setObjectName("Split");
  slider_->setAccessibleName("The first device's share of the rows");
  slider_->setRange(0, 100);
  slider_->setTickInterval(10);
  slider_->setTickPosition(QSlider::TicksBelow);
  slider_->setToolTip(
      "Drag to run again with another split. The part left of the handle is the first device's.");

  auto_->setObjectName("Auto");
  auto_->setToolTip("Try some splits, and move the slider to the fastest.");

  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setVerticalSpacing(3);
  grid->addWidget(first_, 0, 0, 1, 2);
  grid->addWidget(second_, 0, 2, 1, 2);
  auto* row = new QHBoxLayout;
  row->addWidget(slider_, 1);
  row->addWidget(auto_);
  grid->addLayout(row, 1, 0, 1, 4);
  grid->addWidget(first_share_, 2, 0);
  grid->addWidget(note_, 2, 1, 1, 2);
  grid->addWidget(second_share_, 2, 3);
  for (int column = 0; column < 4; ++column) grid->setColumnStretch(column, column % 3 == 0 ? 3 : 2);

  for (QComboBox* dropdown : {first_, second_}) {
    connect(dropdown, &QComboBox::activated, this, [this, dropdown] { keep_devices_apart(dropdown); });
  }
  connect(auto_, &QPushButton::clicked, this, [this] {
    awaits_auto_ = true;
    refresh();
    Q_EMIT auto_asked();
  });
  connect(slider_, &QSlider::valueChanged, this, [this](int value) {
    percent_ = value;
    awaits_auto_ = false;
    refresh();
    Q_EMIT moved();
  });
  refresh();
}

void SplitControl::set_devices(std::vector<DeviceInfo> devices) {
  devices_ = std::move(devices);
  for (QComboBox* dropdown : {first_, second_}) {
    dropdown->clear();
    dropdown->setPlaceholderText("No device");
    for (const DeviceInfo& device : devices_) dropdown->addItem(to_qt(full_label(device)), to_qt(device.id));
  }
  second_->addItem("none", QString());
  show_choice(default_devices(devices_), percent_);
}

void SplitControl::choose(const JobOptions& options) {
  const std::vector<DeviceInfo> devices = choose_devices(options, devices_);
  if (devices.size() > 2) {
    throw Failure(ErrorCode::bad_argument,
                  "The window splits a job over two devices, and " + std::to_string(devices.size()) +
                      " were named. Record it with `cltare run -o FILE`, and open that file here.");
  }
  const double percent =
      options.split && !is_auto(options.split) ? parse_split(*options.split, 2).front() : 50;
  awaits_auto_ = is_auto(options.split);
  show_choice(devices, percent);
}

void SplitControl::write_to(JobOptions& options) const {
  options.devices.clear();
  for (const DeviceInfo& device : chosen()) options.devices.push_back(device.id);
  options.split.reset();
  if (options.devices.size() == 2) options.split = awaits_auto_ ? "auto" : format_share(percent_);
}

void SplitControl::show_chosen_split(const Plan& plan) {
  if (!awaits_auto_ || !std::ranges::equal(chosen(), plan.shares, {}, {}, &Share::device)) return;
  awaits_auto_ = false;
  percent_ = plan.shares[0].percent;
  refresh();
}

void SplitControl::set_job(std::optional<Plan> job) {
  job_ = std::move(job);
  refresh();
}

void SplitControl::resizeEvent(QResizeEvent* /*event*/) {
  refresh();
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
  percent_ = percent;
  refresh();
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
  refresh();
}

void SplitControl::refresh() {
  earlier_first_ = first_->currentData().toString();
  earlier_second_ = second_->currentData().toString();
  const std::vector<DeviceInfo> devices = chosen();
  const bool is_split = devices.size() == 2;
  const std::vector percents{is_split ? percent_ : 100, is_split ? 100 - percent_ : 0};
  const auto rows_of = [&](std::size_t index) {
    return job_ ? format_rows(*job_, share_out(*job_, devices, percents).shares[index].rows) : "";
  };
  {
    const QSignalBlocker not_the_user(slider_);
    slider_->setEnabled(is_split);
    auto_->setEnabled(is_split);
    slider_->setValue(static_cast<int>(std::lround(percents[0])));
  }
  const std::array labels{first_share_, second_share_};
  for (std::size_t index = 0; index < labels.size(); ++index) {
    labels[index]->clear();
    if (index < devices.size()) show_share(labels[index], devices[index], percents[index], rows_of(index));
  }
  const bool is_one_processor = is_split && devices[0].is_processor() && devices[1].is_processor();
  if (is_split && awaits_auto_) {
    note_->setText("The run measures which split is fastest.");
    return;
  }
  note_->setText(is_one_processor      ? "These two share one processor, so they compete for its cores."
                 : devices.size() == 1 ? "Choose a second device to split the job."
                                       : "");
}

}  // namespace cltare
