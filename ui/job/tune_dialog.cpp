#include "ui/job/tune_dialog.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include "core/model/text.h"
#include "ui/common/plain_text.h"

namespace cltare {

TuneDialog::TuneDialog(QWidget* parent, WindowModel& model, const std::vector<Plan>& jobs, Nanos time)
    : QDialog(parent), model_(model) {
  model_.start_tuning(jobs, time);
  setWindowTitle("Tune the multiply");
  setObjectName("Tuning");
  setModal(true);
  setAttribute(Qt::WA_DeleteOnClose);
  QLabel* label = as_paragraph(plain_label());
  label->setObjectName("Tuning text");
  label->setAlignment(Qt::AlignTop);
  label->setMinimumSize(90 * fontMetrics().averageCharWidth(),
                        5 * static_cast<int>(jobs.size()) * fontMetrics().lineSpacing());
  auto* progress = new QProgressBar;
  progress->setValue(0);
  auto* button = new QPushButton("&Stop");
  auto* column = new QVBoxLayout(this);
  column->addWidget(
      bold_label(to_qt("Trying tilings of the tuned kernel, for up to " + format_duration(time))));
  column->addWidget(progress);
  column->addWidget(label, 1);
  column->addWidget(button, 0, Qt::AlignRight);
  connect(button, &QPushButton::clicked, this, &TuneDialog::reject);
  connect(&model_, &WindowModel::tuning_progressed, this, [=, this](double share, const QString& text) {
    if (!was_stopped_) progress->setValue(static_cast<int>(100 * share));
    label->setText(text);
    if (model_.measuring() != Measurement::tuning) button->setText("&Close");
  });
}

void TuneDialog::reject() {
  if (model_.measuring() == Measurement::tuning && !std::exchange(was_stopped_, true)) {
    model_.stop();
  } else {
    QDialog::reject();
  }
}

}  // namespace cltare
