#include "ui/job/job_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QFileInfo>
#include <QLabel>
#include <QLineEdit>

#include "core/model/text.h"
#include "ui/common/controls.h"
#include "ui/common/export_buttons.h"
#include "ui/common/plain_text.h"
#include "ui/files/file_names.h"
#include "ui/job/job_status.h"
#include "ui/job/kernel_picker.h"
#include "ui/job/split_control.h"
#include "ui/job/split_slider.h"
#include "ui/model/window_model.h"

namespace cltare {
namespace {

QComboBox* word_dropdown(const auto& words) {
  auto* dropdown = new QComboBox;
  for (const std::string_view one : words) dropdown->addItem(to_qt(one));
  return dropdown;
}

/// `otherwise` is for settings that hold a word which the dropdown lacks.
void choose_word(QComboBox& dropdown, const std::string& chosen, const std::string& otherwise) {
  dropdown.setCurrentText(to_qt(otherwise));
  dropdown.setCurrentText(to_qt(lower_case(trimmed(chosen))));
}

QString describe_unusual(const JobOptions& options) {
  const JobOptions usual;
  QStringList parts;
  const auto add = [&](std::string JobOptions::* field, const char* pattern) {
    if (options.*field != usual.*field)
      parts << QString(pattern).arg(QFileInfo(to_qt(options.*field)).fileName());
  };
  add(options.capture.empty() ? &JobOptions::workload : &JobOptions::capture, "%1");
  add(&JobOptions::batch, "batch of %1");
  add(&JobOptions::precision, "%1");
  add(&JobOptions::kernel, "%1 kernel");
  add(&JobOptions::cores, "cores: %1");
  add(&JobOptions::repeat, "%1 repeats");
  if (options.cold) parts << "cold start";
  return parts.join(", ");
}

}  // namespace

JobPanel::JobPanel(WindowModel& model, const JobOptions& options)
    : model_(model),
      given_(options),
      split_(new SplitControl),
      workload_(word_dropdown(workload_names())),
      size_(short_field({}, "0000x0000x0000")),
      batch_(short_field({}, "000000")),
      precision_(word_dropdown(words_of(Precision{}))),
      kernel_(new KernelPicker),
      transfer_(word_dropdown(words_of(Transfer{}))),
      repeat_(short_field({}, "000000")),
      cores_(short_field({}, "000")),
      cold_(named(new QCheckBox("&Cold start"), "Cold start")),
      unusual_(quiet(line_label())),
      status_(named(line_label(), "Status")),
      export_curve_(new ExportButtons("the split's curve")),
      run_(new RunButton("Run")),
      search_(make_button("Find the best sp&lit")),
      tune_(make_button("Tu&ne…")),
      look_inside_(make_button("Look inside")) {
  lay_out();
  set_fields(options);

  connect(this, &JobPanel::changed, this, &JobPanel::show_settings);
  for (QComboBox* dropdown : {precision_, transfer_})
    connect(dropdown, &QComboBox::activated, this, &JobPanel::changed);
  connect(workload_, &QComboBox::activated, this, &JobPanel::choose_workload);
  for (QLineEdit* field : {size_, batch_, repeat_, cores_}) {
    connect(field, &QLineEdit::textEdited, this, &JobPanel::changed);
    connect(field, &QLineEdit::returnPressed, this, &JobPanel::run_asked);
  }
  connect(cold_, &QCheckBox::clicked, this, &JobPanel::changed);
  connect(kernel_, &KernelPicker::changed, this, &JobPanel::changed);
  connect(split_, &SplitControl::devices_changed, this, &JobPanel::changed);
  connect(run_, &RunButton::run_asked, this, &JobPanel::run_asked);
  connect(run_, &RunButton::stop_asked, this, &JobPanel::stop_asked);
  connect(search_, &QPushButton::clicked, this, &JobPanel::search_asked);
  connect(tune_, &QPushButton::clicked, this, &JobPanel::tune_asked);
  connect(look_inside_, &QPushButton::clicked, this, &JobPanel::look_inside_asked);
  connect(&model_, &WindowModel::listed, this, [this] { split_->set_devices(model_.listing().devices); });
  connect(&model_, &WindowModel::measuring_changed, this, [this] {
    setToolTip(model_.obstacle_to(Measurement::job));
    setEnabled(toolTip().isEmpty());
  });
}

void JobPanel::lay_out() {
  search_->setToolTip("Try some splits, and move the slider to the fastest.");
  status_->setAlignment(Qt::AlignRight);
  auto* buttons = new QVBoxLayout;
  buttons->addStretch();
  buttons->addWidget(run_);
  buttons->addWidget(search_);
  auto* top = new QHBoxLayout;
  top->addWidget(split_, 1);
  top->addSpacing(12);
  top->addLayout(buttons);

  QWidget* more = make_more_options();
  auto* row = new QHBoxLayout;
  add_field(*row, "Si&ze", size_, "N, or MxNxK: C is M×N, A is M×K and B is K×N.\nFor a vector, its length.");
  add_field(*row, "&Transfer", transfer_,
            "pageable: ordinary memory\n"
            "pinned: memory from the driver, which a GPU copies faster\n"
            "mapped: no copy where the device shares the computer's memory\n"
            "resident: the data stays on the device\n"
            "pipelined: pinned, in chunks that are copied while others compute");
  column().addLayout(top, 1);
  column().addSpacing(2);
  column().addLayout(row);
  column().addWidget(more);
  row->addWidget(make_fold("More options", more));
  row->addWidget(unusual_, 1);
  row->addWidget(status_, 1);
  row->addWidget(export_curve_);
}

QWidget* JobPanel::make_more_options() {
  auto* more = new QWidget;
  auto* rows = new QVBoxLayout(more);
  rows->setContentsMargins(0, 2, 0, 0);
  auto* what = new QHBoxLayout;
  auto* how = new QHBoxLayout;
  add_field(*what, "&Workload", workload_, "What to compute. A capture is a launch of your own kernel.");
  add_field(*what, "&Batch", batch_, "Independent multiplies in one launch");
  add_field(*what, "&Precision", precision_, "f32 is float, and f64 is double");
  add_field(*what, "&Kernel", kernel_,
            "naive: straight from the definition\ntiled: shares local memory\ntuned: the fastest");
  what->addWidget(tune_);
  look_inside_->setToolTip("Count what each line of this kernel does, and see what limits it.");
  add_field(*how, "Repe&ats", repeat_, "Iterations after the first");
  add_field(*how, "Cores", cores_, "How many cores each CPU device may use, or all");
  how->addWidget(cold_);
  how->addWidget(look_inside_);
  cold_->setToolTip("Each Run starts a new process with empty driver caches.\nThe first Run always does.");
  tune_->setToolTip("Search for the fastest parameters of the tuned kernel at this size, and remember them.");
  for (QHBoxLayout* row : {what, how}) {
    row->addStretch();
    rows->addLayout(row);
  }
  return more;
}

void JobPanel::focus_run() {
  run_->setFocus();
}

SplitSlider& JobPanel::slider() const {
  return split_->slider();
}

void JobPanel::set_options(const JobOptions& options) {
  split_->choose(options);
  set_fields(options);
}

void JobPanel::set_fields(const JobOptions& options) {
  const JobOptions usual;
  capture_ = options.capture;
  show_workload(options.workload);
  choose_word(*precision_, options.precision, usual.precision);
  choose_word(*transfer_, options.transfer, usual.transfer);
  is_vector_ = workload().is_vector;
  size_->setText(to_qt(options.size.value_or(std::to_string(workload().default_size))));
  batch_->setText(to_qt(options.batch));
  repeat_->setText(to_qt(options.repeat));
  cores_->setText(to_qt(options.cores));
  cold_->setChecked(options.cold);
  kernel_->set_options(options);
  show_settings();
}

/// The built-in ones come first, then the capture if there is one, and last the entry that asks for one.
void JobPanel::show_workload(const std::string& name) {
  const auto built_in = static_cast<int>(built_in_workloads().size());
  while (workload_->count() > built_in) workload_->removeItem(built_in);
  choose_word(*workload_, name, JobOptions().workload);
  if (!capture_.empty()) {
    workload_->addItem(QFileInfo(to_qt(capture_)).fileName().section('.', 0, 0));
    workload_->setCurrentIndex(built_in);
  }
  workload_->addItem("A capture…");
}

void JobPanel::choose_workload(int position) {
  if (position == workload_->count() - 1) {
    show_workload(last_workload_);
    const QString path = QFileDialog::getOpenFileName(this, "Choose a capture", {}, recording_filter);
    if (!path.isEmpty()) take_capture(native(path));
    return;
  }
  if (position < std::ssize(built_in_workloads()) && !std::exchange(capture_, {}).empty()) {
    kernel_->set_options({});
    show_workload(workload_->currentText().toStdString());
  }
  Q_EMIT changed();
}

void JobPanel::take_capture(const std::string& path) {
  JobOptions job{.split = "50", .repeat = options().repeat, .capture = path};
  try {
    const bool can_split = job_of(job).capture.value_or(CapturedLaunch{}).has_source();
    if (!can_split) job.split.reset();
    set_options(job);
    Q_EMIT changed();
  } catch (const Failure& failure) {
    Q_EMIT failed(to_qt(failure.what()));
  }
}

JobOptions JobPanel::options() const {
  const auto text_of = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
  JobOptions options = given_;
  split_->write_to(options);
  options.workload = workload().name;
  options.size = text_of(size_);
  options.batch = is_vector_ ? "1" : text_of(batch_);
  options.precision = precision_->currentText().toStdString();
  kernel_->write_to(options);
  if (is_vector_) {
    options.kernel = word(Kernel::tuned);
    options.local.reset();
  }
  options.capture = capture_;
  if (!capture_.empty()) {
    const JobOptions usual;
    options.size.reset();
    std::tie(options.workload, options.batch, options.precision) =
        std::tie(usual.workload, usual.batch, usual.precision);
  }
  options.transfer = transfer_->currentText().toStdString();
  options.repeat = text_of(repeat_);
  options.cores = text_of(cores_);
  options.cold = cold_->isChecked();
  return options;
}

void JobPanel::show_state(const Shown& shown, bool is_stale) {
  const bool has_devices = !model_.listing().devices.empty();
  run_->setEnabled(has_devices);
  run_->show_progress(shown.is_running ? std::optional(progress_of(*shown.current)) : std::nullopt);
  search_->setEnabled(split_->chosen().size() == 2);
  tune_->setEnabled(has_devices && !shown.is_running && capture_.empty());
  look_inside_->setEnabled(has_devices && !shown.is_running);
  slider().show_curve(is_stale ? SplitCurve() : shown.curve);
  export_curve_->setEnabled(!slider().curve().points().empty() && !shown.is_running);
  job_status(shown, is_stale, split_->chosen()).show_in(*status_);
}

WorkloadFacts JobPanel::workload() const {
  return built_in_workloads()
      .at(workload_->currentIndex() < std::ssize(built_in_workloads()) ? workload_->currentIndex() : 0)
      ->facts();
}

void JobPanel::show_settings() {
  if (workload().is_vector != is_vector_) {
    is_vector_ = !is_vector_;
    const QString size = std::exchange(other_size_, size_->text());
    size_->setText(size.isEmpty() ? QString::number(workload().default_size) : size);
  }
  last_workload_ = workload().name;
  for (QWidget* field : std::initializer_list<QWidget*>{batch_, kernel_})
    field->setEnabled(!is_vector_ && capture_.empty());
  for (QWidget* field : std::initializer_list<QWidget*>{size_, precision_})
    field->setEnabled(capture_.empty());
  // The multiply's size is kept for later, but would pass for the capture's.
  size_->setEchoMode(capture_.empty() ? QLineEdit::Normal : QLineEdit::NoEcho);
  const JobOptions all = options();
  look_inside_->setVisible(!is_vector_ && capture_.empty() && all.kernel != word(Kernel::tuned));
  unusual_->setText(describe_unusual(all));
  try {
    split_->set_job(
        job_of({.size = all.size, .batch = all.batch, .workload = all.workload, .capture = capture_}));
  } catch (const Failure&) {
    split_->set_job(std::nullopt);  // Still being typed. Run says what is wrong.
  }
}

}  // namespace cltare
