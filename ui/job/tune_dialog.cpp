#include "ui/job/tune_dialog.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include "core/model/text.h"
#include "core/report/tuning_report.h"
#include "ui/common/plain_text.h"

namespace cltare {

TuneDialog::TuneDialog(QWidget* parent, const std::vector<Plan>& jobs, Nanos time)
    : QDialog(parent), text_(plain_label()), progress_(new QProgressBar), button_(new QPushButton) {
  setWindowTitle("Tune the multiply");
  setObjectName("Tuning");
  setModal(true);
  setAttribute(Qt::WA_DeleteOnClose);
  text_->setObjectName("Tuning text");
  as_paragraph(text_);
  text_->setAlignment(Qt::AlignTop);
  text_->setMinimumSize(90 * fontMetrics().averageCharWidth(),
                        5 * static_cast<int>(jobs.size()) * fontMetrics().lineSpacing());
  auto* column = new QVBoxLayout(this);
  column->addWidget(
      bold_label(to_qt("Trying tilings of the tuned kernel, for up to " + format_duration(time))));
  column->addWidget(progress_);
  column->addWidget(text_, 1);
  column->addWidget(button_, 0, Qt::AlignRight);
  connect(button_, &QPushButton::clicked, this, &TuneDialog::reject);
  show_progress(0, {}, false);

  thread_.start([this, jobs, time] {
    const auto publish = [this](double share, const std::string& text, bool is_over) {
      QMetaObject::invokeMethod(
          this, [=, this] { show_progress(share, to_qt(text), is_over); }, Qt::QueuedConnection);
    };
    const auto on_progress = [&](double share, const DeviceTuning& so_far) {
      publish(share, describe_progress(so_far) + ".", false);
    };
    std::vector<std::string> results;
    try {
      for (const DeviceTuning& one : tune(jobs, time, {on_progress, [this] { return should_stop_.load(); }}))
        results.push_back(describe_tuning(one));
    } catch (const std::exception& error) {
      results.emplace_back(error.what());
    }
    publish(1, join(results, "\n\n"), true);
  });
}

void TuneDialog::reject() {
  if (should_stop_.exchange(true) || is_over_) QDialog::reject();
}

void TuneDialog::show_progress(double share, const QString& text, bool is_over) {
  is_over_ = is_over;
  if (!should_stop_) progress_->setValue(static_cast<int>(100 * share));
  text_->setText(text);
  button_->setText(is_over ? "&Close" : "&Stop");
}

}  // namespace cltare
