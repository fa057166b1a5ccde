#include "ui/study/study_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>
#include <QSplitter>

#include "core/model/text.h"
#include "core/report/study_report.h"
#include "ui/common/has_device.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/page.h"
#include "ui/study/study_charts.h"
#include "ui/study/study_table.h"

namespace cltare {
namespace {

QLabel* one_line() {
  QLabel* label = plain_label();
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  return label;
}

}  // namespace

StudyPage::StudyPage(StudyKind kind)
    : kind_(kind),
      answer_(bold_label(to_qt(question_of(kind)) + " Press Run to find out.", 1.15)),
      next_job_(one_line()),
      subject_(one_line()),
      devices_(new QComboBox),
      seconds_(new QSpinBox),
      run_(new QPushButton("&Run")),
      stop_(new QPushButton("St&op")),
      progress_(new QProgressBar),
      notes_(new Notice(Notice::Tone::note)),
      error_(new Notice(Notice::Tone::error)),
      views_(new QComboBox),
      export_chart_(new ExportButtons(to_qt(word(kind)) + " chart")),
      export_csv_(new QPushButton("Export CSV…")),
      charts_(new StudyCharts),
      table_(new StudyTable) {
  for (const auto& [part, name] :
       std::initializer_list<std::pair<QWidget*, const char*>>{{answer_, "Answer"},
                                                               {devices_, "Devices"},
                                                               {seconds_, "Seconds"},
                                                               {run_, "Run"},
                                                               {stop_, "Stop"},
                                                               {progress_, "Progress"},
                                                               {error_, "Error"},
                                                               {views_, "View"},

                                                               {export_csv_, "Export CSV"},
                                                               {charts_, "Charts"},
                                                               {table_, "Table"}}) {
    part->setObjectName(to_qt(word(kind)) + ": " + name);
    part->setAccessibleName(name);
  }
  lay_out();
  set_busy(Busy::no);

  connect(run_, &QPushButton::clicked, this, &StudyPage::run_asked);
  connect(stop_, &QPushButton::clicked, this, &StudyPage::stop_asked);
  connect(export_chart_, &ExportButtons::asked, this, &StudyPage::chart_asked);
  connect(export_csv_, &QPushButton::clicked, this, &StudyPage::csv_asked);
  connect(views_, &QComboBox::activated, this, &StudyPage::show_views);
  connect(devices_, &QComboBox::activated, this, &StudyPage::show_next_job);
  const auto choose = [this](std::size_t trial) {
    if (study_ && trial < study_->study.trials.size())
      Q_EMIT trial_chosen(study_->study.trials[trial]->trace);
  };
  connect(charts_, &StudyCharts::trial_chosen, this, choose);
  connect(table_, &StudyTable::trial_chosen, this, choose);
}

void StudyPage::lay_out() {
  as_paragraph(answer_);
  seconds_->setRange(1, 3600);
  seconds_->setValue(static_cast<int>(default_time_a_device(kind_) / second));
  seconds_->setSuffix(" s a device");
  seconds_->setToolTip("After this time, no point is measured again. More time gives tighter intervals.");
  devices_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  devices_->setMinimumContentsLength(24);
  views_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  views_->hide();
  progress_->setAlignment(Qt::AlignCenter);
  next_job_->setForegroundRole(QPalette::PlaceholderText);

  auto* controls = new QHBoxLayout;
  for (QWidget* part : std::initializer_list<QWidget*>{run_, stop_, devices_, seconds_})
    controls->addWidget(part);
  controls->addWidget(progress_, 1);
  auto* header = new QHBoxLayout;
  header->addWidget(views_);
  header->addWidget(subject_, 1);
  header->addWidget(export_chart_);
  header->addWidget(export_csv_);
  auto* results = new QSplitter(Qt::Vertical);
  results->setChildrenCollapsible(false);
  results->addWidget(charts_);
  results->addWidget(table_);
  results->setSizes({kind_ == StudyKind::calls ? 3000 : 1700, 1000});

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addLayout(controls);
  for (QWidget* part : std::initializer_list<QWidget*>{next_job_, answer_, notes_, error_})
    column->addWidget(part);
  column->addLayout(header);
  column->addWidget(results, 1);
}

void StudyPage::set_devices(const std::vector<DeviceInfo>& devices) {
  listing_ = devices;
  devices_->clear();
  devices_->addItem(kind_ == StudyKind::split ? "The Job page's two devices" : "Every device that suits it");
  devices_->setEnabled(kind_ != StudyKind::split);
  for (const DeviceInfo& device : devices) {
    if (suits(kind_, device)) devices_->addItem(to_qt(full_label(device)), to_qt(device.id));
  }
  show_next_job();
  show_notes();
}

void StudyPage::set_job(const JobOptions& job) {
  job_ = job;
  show_next_job();
}

void StudyPage::set_busy(Busy busy) {
  run_->setEnabled(busy == Busy::no && !listing_.empty());
  stop_->setEnabled(busy == Busy::with_study);
  if (is_running_) return;
  show_progress(std::nullopt);
  if (busy != Busy::no)
    progress_->setFormat(busy == Busy::with_other ? "a job or a program is running"
                                                  : "another study is running");
}

StudyInfo StudyPage::plan() const {
  JobOptions options = runs_jobs(kind_) ? job_ : JobOptions{.timeout = job_.timeout};
  if (kind_ == StudyKind::size) options.size.reset();
  if (kind_ != StudyKind::split) options.devices.clear();
  if (devices_->currentIndex() > 0) options.devices = {devices_->currentData().toString().toStdString()};
  return plan_study(kind_, options, seconds_->value() * second, listing_);
}

void StudyPage::show_next_job() {
  try {
    next_job_->setText(to_qt("Run measures: " + describe_subject(plan()) +
                             (runs_jobs(kind_) ? ", as set on the Job page." : ".")));
  } catch (const Failure& failure) {
    next_job_->setText(listing_.empty() ? QString() : "Run can't measure here: " + to_qt(failure.what()));
  }
}

void StudyPage::show_study(const StudyPointer& study, const std::optional<StudyProgress>& progress) {
  study_ = study;
  is_running_ = progress.has_value();
  const StudyResult& result = study->result;
  answer_->setText(is_running_ ? to_qt(question_of(kind_)) + " Measuring…" : to_paragraph(result.answer));
  subject_->setText(to_qt(describe_subject(study->study.info)));
  show_notes();
  complain({});
  show_progress(progress);
  show_views();
  table_->show_tables(result.tables);
}

void StudyPage::show_notes() {
  if (!study_) return;
  const StudyInfo& info = study_->study.info;
  QStringList lines;
  const auto is_here = [&](const DeviceInfo& device) { return has_device(listing_, device); };
  if (!listing_.empty() && !std::ranges::all_of(info.devices, is_here))
    lines << "This is a recording from another machine. " + describe_recording(info.version, info.unix_time);
  for (const std::string& note : study_->result.notes) lines << to_qt(note);
  notes_->say(is_running_ ? QString() : lines.join('\n'));
}

void StudyPage::complain(const QString& message) {
  std::vector<std::string> troubles;
  if (study_) troubles = is_running_ ? describe_failures(study_->study) : describe_troubles(study_->study);
  error_->say((message + "\n" + to_qt(join(troubles, "\n"))).trimmed());
}

std::size_t StudyPage::view_index() const {
  return std::max(views_->currentIndex(), 0);
}

void StudyPage::show_views() {
  const std::vector<View>& views = study_->result.views;
  while (views_->count() > std::ssize(views)) views_->removeItem(views_->count() - 1);
  for (int index = 0; index < std::ssize(views); ++index) {
    if (index == views_->count()) views_->addItem({});
    views_->setItemText(index, to_qt(views[index].name));
  }
  views_->setVisible(views.size() > 1);
  charts_->show_view(views.empty() ? View{} : views[view_index()]);
}

void StudyPage::show_progress(const std::optional<StudyProgress>& progress) {
  const bool has_results = finished_study() && !study_->result.points.empty();
  export_chart_->setEnabled(has_results);
  export_csv_->setEnabled(has_results);
  const bool is_complete = finished_study() && study_->study.outcome && !study_->study.error();
  if (progress) {
    progress_->setValue(static_cast<int>(100 * progress->share));
    progress_->setFormat(QString("round %1").arg(progress->round));
  } else if (study_) {
    progress_->setValue(is_complete ? 100 : 0);
    progress_->setFormat(to_qt((is_complete ? "done: " : "incomplete: ") +
                               format_count(std::ssize(study_->study.trials), "run")));
  } else {
    progress_->setValue(0);
    progress_->setFormat("");
  }
}

}  // namespace cltare
