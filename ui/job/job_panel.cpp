#include "ui/job/job_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>

#include "core/model/text.h"
#include "core/report/summary.h"
#include "ui/common/plain_text.h"
#include "ui/job/kernel_picker.h"
#include "ui/job/split_control.h"
#include "ui/model/window_model.h"

namespace cltare {
namespace {

template <class Enum>
QComboBox* word_dropdown(const std::string& chosen, Enum otherwise) {
  auto* dropdown = new QComboBox;
  for (const std::string_view one : words_of(Enum{})) dropdown->addItem(to_qt(one));
  dropdown->setCurrentIndex(
      static_cast<int>(from_word<Enum>(lower_case(trimmed(chosen))).value_or(otherwise)));
  return dropdown;
}

std::uint32_t repeats_of(const Snapshot& run) {
  return run.recording.job() != nullptr ? std::min(run.recording.job()->repeat, most_repeats) : 0;
}

/// The progress bar's text.
std::string activity(const Snapshot& run) {
  if (run.analysis.regions.empty()) return "starting";
  const Region& step = run.analysis.regions.back();
  const bool is_iterating = step.phase == Phase::iteration || step.phase == Phase::unprofiled;
  if (!is_iterating) return std::string(word(step.phase));
  const std::size_t done = run.analysis.steady ? run.analysis.steady->spread.count : 0;
  return "iteration " + std::to_string(done + 1) + " of " + std::to_string(repeats_of(run));
}

}  // namespace

JobPanel::JobPanel(WindowModel& model, const JobOptions& options)
    : model_(model),
      given_(options),
      split_(new SplitControl),
      workload_(new QComboBox),
      size_(new QLineEdit),
      batch_(new QSpinBox),
      precision_(word_dropdown(options.precision, Precision::f32)),
      kernel_(new KernelPicker(options)),
      transfer_(word_dropdown(options.transfer, Transfer::pageable)),
      repeat_(new QSpinBox),
      cores_(new QSpinBox),
      cold_(new QCheckBox("&Cold start")),
      run_(new QPushButton("&Run")),
      stop_(new QPushButton("St&op")),
      tune_(new QPushButton("Tu&ne…")),
      progress_(new QProgressBar) {
  for (const std::string& name : workload_names()) workload_->addItem(to_qt(name));
  workload_->setCurrentText(to_qt(JobOptions{}.workload));
  workload_->setCurrentText(to_qt(lower_case(trimmed(options.workload))));
  is_vector_ = workload().is_vector;
  size_->setText(to_qt(options.size.value_or(std::to_string(workload().default_size))));
  batch_->setRange(1, static_cast<int>(largest_side));
  batch_->setValue(to_qt(options.batch).toInt());
  repeat_->setRange(0, most_repeats);
  repeat_->setValue(to_qt(options.repeat).toInt());
  cores_->setSpecialValueText("all");
  cores_->setRange(0, 999);
  cores_->setValue(to_qt(options.cores).toInt());
  cold_->setChecked(options.cold);
  lay_out();
  show_workload();
  show_progress();

  connect(workload_, &QComboBox::activated, this, &JobPanel::show_workload);
  connect(batch_, &QSpinBox::valueChanged, this, &JobPanel::show_rows);
  connect(size_, &QLineEdit::textChanged, this, &JobPanel::show_rows);
  connect(size_, &QLineEdit::returnPressed, run_, &QPushButton::click);
  connect(run_, &QPushButton::clicked, this, &JobPanel::run_asked);
  connect(stop_, &QPushButton::clicked, &model_, &WindowModel::stop);
  connect(tune_, &QPushButton::clicked, this, &JobPanel::tune_asked);
  connect(split_, &SplitControl::auto_asked, this, &JobPanel::run_asked);
  connect(split_, &SplitControl::moved, this, &JobPanel::split_moved);
  connect(&model_, &WindowModel::listed, this, [this] {
    split_->set_devices(model_.listing().devices);
    show_progress();
  });
  connect(&model_, &WindowModel::measuring_changed, this, [this] {
    setToolTip(model_.obstacle_to(Measurement::job));
    setEnabled(toolTip().isEmpty());
  });
}

void JobPanel::lay_out() {
  auto* row = new QHBoxLayout;
  const auto add = [&](const QString& caption, QWidget* field, const QString& tip) {
    QLabel* label = plain_label(caption);
    label->setBuddy(field);
    field->setObjectName(QString(caption).remove('&'));
    field->setToolTip(tip);
    row->addWidget(label);
    row->addWidget(field);
  };
  add("&Workload", workload_, "What to compute");
  add("Si&ze", size_, "N, or MxNxK: C is M×N, A is M×K and B is K×N.\nFor a vector, its length.");
  add("&Batch", batch_, "Independent multiplies in one launch");
  batch_->setMaximumWidth(fontMetrics().horizontalAdvance("00000000000"));
  add("&Precision", precision_, "f32 is float, and f64 is double");
  add("&Kernel", kernel_,
      "naive: straight from the definition\ntiled: shares local memory\ntuned: the fastest");
  add("&Transfer", transfer_,
      "pageable: ordinary memory\npinned: memory from the driver, which a GPU copies faster\nmapped: no copy "
      "where the device shares the host's memory\nresident: the data stays on the device\npipelined: pinned, "
      "in chunks that are copied while others compute");
  add("Cores", cores_, "How many cores each CPU device may use");
  add("Repe&ats", repeat_, "Iterations after the first. Their median is the steady state.");
  size_->setMaximumWidth(fontMetrics().horizontalAdvance("00000x00000x00000"));
  cold_->setObjectName("Cold start");
  cold_->setToolTip("Each Run starts a new process with empty driver caches.\nThe first Run always does.");
  run_->setObjectName("Run");
  stop_->setObjectName("Stop");
  tune_->setObjectName("Tune");
  tune_->setToolTip("Search for the fastest parameters of the tuned kernel at this size, and remember them.");
  progress_->setObjectName("Progress");
  progress_->setAlignment(Qt::AlignCenter);
  row->addWidget(cold_);
  row->addStretch();

  progress_->setMinimumWidth(fontMetrics().horizontalAdvance("setting up a comparison") + 24);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setColumnStretch(0, 1);
  grid->addWidget(split_, 0, 0, 2, 1);
  grid->addWidget(run_, 0, 1);
  grid->addWidget(stop_, 0, 2);
  grid->addWidget(tune_, 0, 3);
  grid->addWidget(progress_, 1, 1, 1, 3, Qt::AlignTop);
  grid->addLayout(row, 2, 0, 1, 4);
}

void JobPanel::focus_run() {
  run_->setFocus();
}

void JobPanel::choose_devices(const JobOptions& options) {
  split_->choose(options);
}

void JobPanel::show_job(const Plan& plan) {
  workload_->setCurrentText(to_qt(plan.workload));
  show_workload();
  const Shape& shape = plan.shape;
  const bool is_cube = shape.m == shape.n && shape.m == shape.k;
  size_->setText(is_vector_ || is_cube ? QString::number(shape.m) : to_qt(format_shape(shape)));
  precision_->setCurrentText(to_qt(word(plan.precision)));
  transfer_->setCurrentText(to_qt(word(plan.transfer)));
  cores_->setValue(static_cast<int>(plan.cores));
  if (is_vector_) return;
  batch_->setValue(static_cast<int>(plan.batch));
  kernel_->show_kernel(plan);
}

JobOptions JobPanel::options() const {
  JobOptions options = given_;
  split_->write_to(options);
  options.workload = workload().name;
  options.size = size_->text().toStdString();
  options.batch = is_vector_ ? "1" : std::to_string(batch_->value());
  options.precision = precision_->currentText().toStdString();
  kernel_->write_to(options);
  if (is_vector_) {
    options.kernel = word(Kernel::tuned);
    options.local.reset();
  }
  options.transfer = transfer_->currentText().toStdString();
  options.repeat = std::to_string(repeat_->value());
  options.cores = cores_->value() > 0 ? std::to_string(cores_->value()) : "all";
  options.cold = cold_->isChecked();
  return options;
}

void JobPanel::show_progress() {
  const Shown& shown = model_.job();
  const Snapshot& run = *shown.current;
  if (run.recording.split_choice && !shown.is_opened) split_->show_chosen_split(*run.recording.job());
  run_->setEnabled(!model_.listing().devices.empty() && !shown.is_running);
  stop_->setEnabled(shown.is_running);
  tune_->setEnabled(run_->isEnabled());
  const std::size_t results =
      (run.analysis.first ? 1 : 0) + (run.analysis.steady ? run.analysis.steady->spread.count : 0);
  progress_->setRange(0, static_cast<int>(repeats_of(run)) + 1);
  progress_->setValue(static_cast<int>(results));
  if (shown.is_running) {
    progress_->setFormat(to_qt(activity(run)));
  } else if (run.recording.complete()) {
    const Plan plan = first_plan(run.recording);
    progress_->setFormat(plan.kernel == Kernel::file && !uses_opencl(plan) ? "kernel not run" : "verified");
  } else {
    progress_->setFormat(run.recording.run ? "incomplete" : "");
  }
}

WorkloadFacts JobPanel::workload() const {
  return all_workloads().at(workload_->currentIndex())->facts();
}

void JobPanel::show_workload() {
  if (workload().is_vector != is_vector_) {
    is_vector_ = !is_vector_;
    const QString size = std::exchange(other_size_, size_->text());
    size_->setText(size.isEmpty() ? QString::number(workload().default_size) : size);
  }
  batch_->setEnabled(!is_vector_);
  kernel_->setEnabled(!is_vector_);
  show_rows();
}

void JobPanel::show_rows() {
  const JobOptions all = options();
  try {
    split_->set_job(job_of({.size = all.size, .batch = all.batch, .workload = all.workload}));
  } catch (const Failure&) {
    split_->set_job(std::nullopt);  // Still being typed. Run says what is wrong.
  }
}

}  // namespace cltare
