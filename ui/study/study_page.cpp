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
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/page.h"
#include "ui/export/study_pictures.h"
#include "ui/study/study_charts.h"
#include "ui/study/study_table.h"
#include "ui/window/file_actions.h"
#include "ui/window/unsaved_work.h"

namespace cltare {
namespace {

QLabel* one_line() {
  QLabel* label = plain_label();
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  return label;
}

}  // namespace

StudyPage::StudyPage(StudyKind kind, WindowModel& model, FileActions& files, UnsavedWork& unsaved)
    : kind_(kind),
      model_(model),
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
  show_controls();

  connect(&model_, &WindowModel::listed, this, &StudyPage::show_devices);
  connect(&model_, &WindowModel::next_job_changed, this, &StudyPage::show_next_job);
  connect(&model_, &WindowModel::measuring_changed, this, &StudyPage::show_controls);
  connect(&model_, &WindowModel::study_changed, this, [this](StudyKind changed) {
    if (changed == kind_) show_study();
  });
  connect(run_, &QPushButton::clicked, this, [this, &unsaved] {
    try {
      const StudyInfo info = plan();
      if (unsaved.may_discard(shown().finished())) model_.start_study(info);
    } catch (const Failure& failure) {
      complain(to_qt(failure.what()));
    }
  });
  connect(stop_, &QPushButton::clicked, &model_, &WindowModel::stop);
  connect(export_chart_, &ExportButtons::asked, this, [this, &files](Destination destination) {
    files.export_picture(destination, study_picture(*shown().snapshot, view_index()));
  });
  connect(export_csv_, &QPushButton::clicked, this, [this, &files] { files.export_csv(shown().finished()); });
  connect(views_, &QComboBox::activated, this, &StudyPage::show_views);
  connect(devices_, &QComboBox::activated, this, &StudyPage::show_next_job);
  const auto choose = [this](std::size_t trial) {
    const StudyPointer study = shown().snapshot;
    if (study && trial < study->study.trials.size())
      Q_EMIT trial_chosen(study->study.trials[trial]->recording, kind_);
  };
  connect(charts_, &StudyCharts::trial_chosen, this, choose);
  connect(table_, &StudyTable::trial_chosen, this, choose);
}

void StudyPage::lay_out() {
  as_paragraph(answer_);
  seconds_->setRange(1, 3600);
  seconds_->setValue(static_cast<int>(default_time_per_device(kind_) / second));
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

void StudyPage::show_devices() {
  devices_->clear();
  devices_->addItem(kind_ == StudyKind::split ? "The Job page's two devices" : "Every device that suits it");
  devices_->setEnabled(kind_ != StudyKind::split);
  for (const DeviceInfo& device : model_.listing().devices) {
    if (suits(kind_, device)) devices_->addItem(to_qt(full_label(device)), to_qt(device.id));
  }
  show_notes();
  show_controls();
}

StudyInfo StudyPage::plan() const {
  JobOptions options =
      runs_jobs(kind_) ? model_.next_job() : JobOptions{.timeout = model_.next_job().timeout};
  if (kind_ == StudyKind::size) options.size.reset();
  if (kind_ != StudyKind::split) options.devices.clear();
  if (devices_->currentIndex() > 0) options.devices = {devices_->currentData().toString().toStdString()};
  return plan_study(kind_, options, seconds_->value() * second, model_.listing().devices);
}

void StudyPage::show_next_job() {
  try {
    next_job_->setText(to_qt("Run measures: " + describe_subject(plan()) +
                             (runs_jobs(kind_) ? ", as set on the Job page." : ".")));
  } catch (const Failure& failure) {
    next_job_->setText(model_.is_listed() ? "Run can't measure here: " + to_qt(failure.what()) : QString());
  }
}

void StudyPage::show_study() {
  const auto& [study, result] = *shown().snapshot;
  answer_->setText(shown().progress ? to_qt(question_of(kind_)) + " Measuring…"
                                    : to_paragraph(result.answer));
  subject_->setText(to_qt(describe_subject(study.info)));
  show_notes();
  complain({});
  show_controls();
  show_views();
  table_->show_tables(result.tables);
}

void StudyPage::show_notes() {
  const auto& [snapshot, progress] = shown();
  if (!snapshot) return;
  const StudyInfo& info = snapshot->study.info;
  QStringList lines;
  if (model_.is_foreign(info.devices))
    lines << "This is a recording from another machine. " + describe_recording(info.version, info.unix_time);
  for (const std::string& note : snapshot->result.notes) lines << to_qt(note);
  notes_->say(progress ? QString() : lines.join('\n'));
}

void StudyPage::complain(const QString& message) {
  std::vector<std::string> troubles;
  if (const auto& [snapshot, progress] = shown(); snapshot)
    troubles = progress ? describe_failures(snapshot->study) : describe_troubles(snapshot->study);
  error_->say((message + "\n" + to_qt(join(troubles, "\n"))).trimmed());
}

std::size_t StudyPage::view_index() const {
  return std::max(views_->currentIndex(), 0);
}

void StudyPage::show_views() {
  const std::vector<View>& views = shown().snapshot->result.views;
  while (views_->count() > std::ssize(views)) views_->removeItem(views_->count() - 1);
  for (int index = 0; index < std::ssize(views); ++index) {
    if (index == views_->count()) views_->addItem({});
    views_->setItemText(index, to_qt(views[index].name));
  }
  views_->setVisible(views.size() > 1);
  charts_->show_view(views.empty() ? View{} : views[view_index()]);
}

void StudyPage::show_controls() {
  const QString obstacle = model_.obstacle_to(Measurement::study);
  run_->setEnabled(obstacle.isEmpty() && !model_.listing().devices.empty());
  stop_->setEnabled(model_.measuring() == Measurement::study);
  const StudyPointer finished = shown().finished();
  export_chart_->setEnabled(finished && !finished->result.points.empty());
  export_csv_->setEnabled(export_chart_->isEnabled());
  if (const auto& progress = shown().progress) {
    progress_->setValue(static_cast<int>(100 * progress->share));
    progress_->setFormat(QString("round %1").arg(progress->round));
    return;
  }
  const bool is_complete = finished && finished->study.outcome && !finished->study.error();
  progress_->setValue(is_complete ? 100 : 0);
  progress_->setFormat(obstacle);
  if (finished && obstacle.isEmpty()) {
    progress_->setFormat(to_qt((is_complete ? "done: " : "incomplete: ") +
                               format_count(std::ssize(finished->study.trials), "run")));
  }
}

}  // namespace cltare
