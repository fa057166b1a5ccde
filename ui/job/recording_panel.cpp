#include "ui/job/recording_panel.h"

#include <QBoxLayout>
#include <QLabel>
#include <cmath>

#include "core/report/summary.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"
#include "ui/export/captions.h"
#include "ui/job/split_control.h"
#include "ui/job/split_slider.h"

namespace cltare {

RecordingPanel::RecordingPanel() : split_(new SplitControl), label_(as_paragraph(quiet(plain_label()))) {
  label_->setObjectName("Recording");
  QPushButton* leave = make_button("Run a job &here…");
  connect(leave, &QPushButton::clicked, this, &RecordingPanel::leave_asked);
  connect(&split_->slider(), &SplitSlider::moved, this, [this] {
    const auto distance = [&](const SnapshotPointer& run) {
      return std::abs(first_share(*run->recording.job()) - split_->slider().percent());
    };
    if (!dot_runs_.empty()) Q_EMIT run_chosen(std::ranges::min(dot_runs_, {}, distance));
  });
  auto* row = new QHBoxLayout;
  row->addWidget(label_, 1);
  row->addWidget(leave);
  column().addWidget(split_, 1);
  column().addSpacing(2);
  column().addLayout(row);
}

void RecordingPanel::show_run(const Shown& shown, bool is_foreign) {
  const Recording& recording = shown.current->recording;
  const Plan& job = *recording.job();
  const bool fits_slider = job.shares.size() == 1 || job.shares.size() == 2;
  split_->setVisible(fits_slider);
  setSizePolicy(QSizePolicy::Preferred, fits_slider ? QSizePolicy::Preferred : QSizePolicy::Fixed);
  if (fits_slider) split_->show_recorded(job);
  dot_runs_ = shown.dot_runs;
  std::vector<double> stops;
  for (const SnapshotPointer& run : dot_runs_) stops.push_back(first_share(*run->recording.job()));
  split_->slider().set_stops(stops);
  split_->slider().setEnabled(stops.size() > 1);
  split_->slider().show_curve(shown.curve);
  label_->setText(
      QString(is_foreign ? "A recording from another machine, " : "A recording, ") +
      format_date(recording.run->unix_time) +
      to_qt(": " + describe_subject(recording) + (fits_slider ? "" : "; " + describe_shares(recording))) +
      (stops.size() > 1 ? ". Click a dot to see its run." : ""));
}

}  // namespace cltare
