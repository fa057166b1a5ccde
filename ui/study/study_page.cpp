#include "ui/study/study_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "core/model/text.h"
#include "core/report/study_report.h"
#include "ui/charts/study_charts.h"
#include "ui/common/controls.h"
#include "ui/common/figure_row.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/captions.h"
#include "ui/export/study_pictures.h"
#include "ui/files/file_actions.h"
#include "ui/files/unsaved_work.h"
#include "ui/look/card.h"
#include "ui/study/study_table.h"

namespace cltare {

StudyPage::StudyPage(StudyKind kind, WindowModel& model, FileActions& files, UnsavedWork& unsaved)
    : kind_(kind),
      model_(model),
      figures_(new FigureRow),
      answer_(as_paragraph(plain_label())),
      next_job_(quiet(line_label({}, 0.8))),
      subject_(as_paragraph(quiet(plain_label()))),
      devices_(new QComboBox),
      seconds_(short_field(QString::number(default_time_per_device(kind) / second), "0000")),
      run_(new RunButton("Run")),
      status_(line_label()),
      answer_fold_(make_fold("In words", answer_)),
      error_(new Notice(Notice::Tone::error, "Error")),
      views_(named(new QComboBox, "View")),
      export_chart_(new ExportButtons(to_qt(word(kind)) + " chart")),
      export_csv_(make_button("Export CSV…")),
      charts_(named(new StudyCharts, "Charts")),
      table_(named(new StudyTable, "Table")) {
  answer_->setObjectName("Answer");
  status_->setObjectName("Status");
  lay_out();
  show_answer();
  // The pages are alike, so their parts' names say whose they are.
  for (QWidget* part : std::initializer_list<QWidget*>{answer_, devices_, seconds_, run_, status_, error_,
                                                       views_, export_csv_, charts_, table_, veil_})
    part->setObjectName(to_qt(word(kind)) + ": " + part->objectName());
  show_controls();

  connect(&model_, &WindowModel::listed, this, &StudyPage::show_devices);
  connect(&model_, &WindowModel::next_job_changed, this, &StudyPage::show_next_job);
  connect(&model_, &WindowModel::measuring_changed, this, &StudyPage::show_controls);
  connect(&model_, &WindowModel::study_changed, this, [this](StudyKind changed) {
    if (changed == kind_) show_study();
  });
  connect(run_, &RunButton::run_asked, this, [this, &unsaved] {
    try {
      const StudyInfo info = plan();
      if (!unsaved.may_discard(shown().finished())) return;
      model_.start_study(info);
      started_with_ = settings();
    } catch (const Failure& failure) {
      show_error(to_qt(failure.what()));
    }
  });
  connect(run_, &RunButton::stop_asked, &model_, &WindowModel::stop);
  connect(export_chart_, &ExportButtons::asked, this, [this, &files](Destination destination) {
    files.export_picture(destination, study_picture(*shown().snapshot, view_index()));
  });
  connect(export_csv_, &QPushButton::clicked, this, [this, &files] { files.export_csv(shown().finished()); });
  connect(views_, &QComboBox::activated, this, &StudyPage::show_views);
  connect(devices_, &QComboBox::activated, this, &StudyPage::show_next_job);
  connect(seconds_, &QLineEdit::textChanged, this, &StudyPage::show_next_job);
  const auto choose = [this](std::size_t trial) {
    const StudyPointer study = shown().snapshot;
    if (!study || trial >= study->study.trials.size()) return;
    const bool was_fresh = started_with_ == settings();
    Q_EMIT trial_chosen(study->study.trials[trial]->recording);
    // That set the job to one of the study's own points, which doesn't outdate the study.
    if (was_fresh) started_with_ = settings();
    show_controls();
  };
  connect(charts_, &StudyCharts::trial_chosen, this, choose);
  connect(table_, &StudyTable::trial_chosen, this, choose);
}

void StudyPage::lay_out() {
  devices_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  views_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  views_->hide();
  status_->setAlignment(Qt::AlignRight);
  auto* row = new QHBoxLayout;
  row->addWidget(bold_label(to_qt(question_of(kind_)), 1.2), 1);
  add_field(*row, "Devices", devices_, {});
  add_field(
      *row, "Seconds", seconds_,
      "For each device. After this time, no point is measured again.\nMore time gives tighter intervals.");
  row->addWidget(run_);
  auto* controls = new Card;
  controls->column().addLayout(row);
  auto* state = new QHBoxLayout;
  state->addWidget(next_job_, 2);
  state->addWidget(status_, 1);
  controls->column().addLayout(state);

  auto* header = new QHBoxLayout;
  header->addWidget(views_);
  header->addWidget(subject_, 1);
  header->addWidget(answer_fold_);
  header->addWidget(export_csv_);
  header->addWidget(export_chart_);
  auto* charts = new Card;
  charts->column().addLayout(header);
  charts->column().addWidget(answer_);
  charts->column().addWidget(charts_, 1);

  auto* results = new QWidget;
  veil_ = new Veil(*results);
  QVBoxLayout* evidence = card_column(results, 0);
  evidence->addWidget(figures_);
  evidence->addWidget(
      new CardSplitter(Qt::Vertical, {{charts, kind_ == StudyKind::calls ? 7 : 4}, {new Card(table_), 2}}),
      1);
  QVBoxLayout* column = card_column(this, 0);
  column->addWidget(controls);
  column->addWidget(error_);
  column->addWidget(results, 1);
}

void StudyPage::show_devices() {
  devices_->clear();
  devices_->addItem(kind_ == StudyKind::split ? "The split's two devices" : "Every device that suits it");
  devices_->setEnabled(kind_ != StudyKind::split);
  for (const DeviceInfo& device : model_.listing().devices) {
    if (suits(kind_, device))
      devices_->addItem(to_qt(short_name(device, model_.listing().devices)), to_qt(device.id));
  }
  show_answer();
  show_controls();
}

StudyPage::Settings StudyPage::settings() const {
  JobOptions options =
      runs_jobs(kind_) ? model_.next_job() : JobOptions{.timeout = model_.next_job().timeout};
  if (kind_ == StudyKind::size) options.size.reset();
  if (kind_ != StudyKind::split) options.devices.clear();
  if (devices_->currentIndex() > 0) options.devices = {devices_->currentData().toString().toStdString()};
  options.split.reset();  // No study takes it.
  return {options, seconds_->text()};
}

StudyInfo StudyPage::plan() const {
  const auto [options, seconds] = settings();
  return plan_study(kind_, options, parse_seconds("time", seconds.toStdString()), model_.listing().devices);
}

void StudyPage::show_next_job() {
  try {
    next_job_->setText(to_qt("Run measures: " + describe_subject(plan()) +
                             (runs_jobs(kind_) ? ", as set on the first page." : ".")));
  } catch (const Failure& failure) {
    next_job_->setText(model_.is_listed() ? "Run can't measure here: " + to_qt(failure.what()) : QString());
  }
  show_controls();
}

void StudyPage::show_study() {
  const StudyResult& result = shown().snapshot->result;
  if (!shown().progress && !std::exchange(was_running_, false)) started_with_.reset();
  was_running_ = shown().progress.has_value();
  show_answer();
  show_error({});
  show_controls();
  show_views();
  table_->show_tables(result.tables);
}

void StudyPage::show_answer() {
  const auto& [snapshot, progress] = shown();
  answer_fold_->setEnabled(snapshot && !progress);
  if (!snapshot) {
    figures_->show_figures({{"The answer", "", "Press Run to find out."}});
    return;
  }
  const StudyInfo& info = snapshot->study.info;
  const QString source = model_.is_foreign(info.devices)
                             ? "A recording from another machine, " + format_date(info.unix_time) + ": "
                             : "";
  subject_->setText(source + to_qt(describe_subject(info)));
  const StudyResult& result = snapshot->result;
  const std::string in_words = progress ? "Measuring…" : result.answer;
  answer_->setText(
      to_paragraph(in_words + (progress || result.notes.empty() ? "" : "\n" + join(result.notes, "\n"))));
  const std::vector<KeyFigure> answer_alone{{"The answer", "", in_words}};
  figures_->show_figures(result.key_figures.empty() ? answer_alone : result.key_figures);
}

void StudyPage::show_error(const QString& message) {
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

Status StudyPage::status() const {
  if (const auto& progress = shown().progress) return {QString("Running: round %1").arg(progress->round)};
  const StudyPointer finished = shown().finished();
  if (const QString obstacle = model_.obstacle_to(Measurement::study); !obstacle.isEmpty() || !finished)
    return {obstacle};
  if (!veil_->isHidden()) return stale_status();
  const QString runs = to_qt(format_count(std::ssize(finished->study.trials), "run"));
  return finished->study.outcome && !finished->study.error() ? Status{"✓ Done, in " + runs, role::good}
                                                             : Status{"Incomplete, after " + runs, role::bad};
}

void StudyPage::show_controls() {
  const auto& progress = shown().progress;
  const StudyPointer finished = shown().finished();
  run_->show_progress(progress ? std::optional(progress->share) : std::nullopt);
  run_->show_obstacle(progress ? QString() : model_.obstacle_to(Measurement::study));
  if (model_.listing().devices.empty()) run_->setEnabled(false);
  export_chart_->setEnabled(finished && !finished->result.points.empty());
  export_csv_->setEnabled(export_chart_->isEnabled());
  veil_->setVisible(finished && started_with_ && started_with_ != settings());
  status().show_in(*status_);
}

}  // namespace cltare
