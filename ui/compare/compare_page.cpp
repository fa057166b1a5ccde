#include "ui/compare/compare_page.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QStackedWidget>
#include <QTreeWidget>

#include "core/model/text.h"
#include "core/report/comparison_report.h"
#include "core/report/summary.h"
#include "ui/budget/budget_chart.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/pictures.h"
#include "ui/window/file_actions.h"
#include "ui/window/unsaved_work.h"

namespace cltare {
namespace {

constexpr int title_role = Qt::UserRole;

QString describe_entry(const Snapshot& run, int number, const QString& file) {
  const Recording& recording = run.recording;
  const Nanos wall =
      run.analysis.steady ? run.analysis.steady->spread.median : run.analysis.total.overall.wall();
  const QString when =
      QDateTime::fromSecsSinceEpoch(recording.run ? recording.run->unix_time : 0).toString("HH:mm:ss");
  QString text = QString("#%1, %2, took %3\n%4")
                     .arg(QString::number(number), file.isEmpty() ? when : file,
                          to_qt(format_duration(wall) + (recording.complete() ? "" : ", incomplete")),
                          to_qt(describe_subject(recording)));
  if (recording.job() == nullptr) return text;
  for (const Share& share : recording.job()->shares) {
    if (share.rows > 0) text += to_qt(", " + format_share(share.percent) + " on " + label(share.device));
  }
  return text;
}

QPushButton* button(const QString& text) {
  auto* made = new QPushButton(text);
  made->setObjectName(QString(text).remove('&').remove("…"));
  return made;
}

}  // namespace

ComparePage::ComparePage(FileActions& files, const UnsavedWork& unsaved)
    : unsaved_(unsaved),
      history_(new QListWidget),
      pin_(button("&Pin as baseline")),
      show_(button("Sho&w this run")),
      headline_(bold_label({}, 1.15)),
      differences_(plain_label()),
      error_(new Notice(Notice::Tone::error)),
      export_(new ExportButtons("comparison")),
      charts_(new QStackedWidget),
      changes_(new QTreeWidget) {
  for (const auto& [part, name] : std::initializer_list<std::pair<QWidget*, const char*>>{
           {history_, "History"}, {changes_, "Changes"}}) {
    part->setObjectName(name);
    part->setAccessibleName(name);
  }
  headline_->setObjectName("Comparison");
  differences_->setObjectName("Differences");
  lay_out();
  connect(history_, &QListWidget::currentRowChanged, this, &ComparePage::refresh);
  connect(history_, &QListWidget::itemDoubleClicked, show_, &QPushButton::click);
  connect(pin_, &QPushButton::clicked, this, [this] { pin(chosen()); });
  connect(show_, &QPushButton::clicked, this, [this] { Q_EMIT show_asked(chosen()); });
  connect(&tasks_, &TaskRunner::failed, this, &ComparePage::complain);
  connect(export_, &ExportButtons::asked, this, [this, &files](Destination destination) {
    if (const auto chart = picture()) files.export_picture(destination, *chart);
  });
}

void ComparePage::lay_out() {
  history_->setWordWrap(true);
  history_->setAlternatingRowColors(true);
  history_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  history_->setFixedWidth(48 * fontMetrics().averageCharWidth());
  QPushButton* open = button("&Open a baseline…");
  connect(open, &QPushButton::clicked, this, &ComparePage::baseline_file_asked);
  auto* left = new QVBoxLayout;
  for (QWidget* part :
       std::initializer_list<QWidget*>{bold_label("Runs of this sitting"), history_, pin_, open, show_})
    left->addWidget(part);

  for (QLabel* label : {headline_, differences_}) as_paragraph(label);
  for (const bool has_iterations : {false, true}) charts_->addWidget(new BudgetCharts(has_iterations));
  changes_->setRootIsDecorated(false);
  changes_->setAlternatingRowColors(true);
  changes_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  auto* top = new QHBoxLayout;
  top->addWidget(headline_, 1);
  top->addWidget(export_, 0, Qt::AlignTop);
  auto* right = new QVBoxLayout;
  right->addWidget(error_);
  right->addLayout(top);
  right->addWidget(differences_);
  right->addWidget(charts_, 4);
  right->addWidget(changes_, 5);
  right->addStretch();
  auto* row = new QHBoxLayout(this);
  row->addLayout(left);
  row->addLayout(right, 1);
}

void ComparePage::add(const SnapshotPointer& run, const QString& file) {
  runs_.insert(runs_.begin(), run);
  auto* entry = new QListWidgetItem;
  entry->setData(title_role, describe_entry(*run, ++runs_so_far_, file));
  {
    const QSignalBlocker while_out_of_step(history_);
    history_->insertItem(0, entry);
    history_->setCurrentRow(0);
    forget_old_runs();
  }
  complain({});
  refresh();
}

/// So that an afternoon of large traces doesn't fill the memory.
void ComparePage::forget_old_runs() {
  constexpr int most_runs = 100;
  std::size_t events = 0;
  for (int row = 0; row < history_->count(); ++row) {
    events += runs_[row]->recording.events();
    const bool is_precious = runs_[row] == baseline_ || unsaved_.holds(runs_[row]);
    if (row == 0 || is_precious || (row < most_runs && events <= most_events)) continue;
    runs_.erase(runs_.begin() + row);
    delete history_->takeItem(row--);
  }
}

void ComparePage::pin(const SnapshotPointer& run) {
  if (std::ranges::find(runs_, run) == runs_.end()) add(run, "a study's point");
  baseline_ = run;
  if (chosen() == run && runs_.size() > 1) history_->setCurrentRow(runs_[0] == run ? 1 : 0);
  refresh();
}

void ComparePage::complain(const QString& message) {
  error_->say(message);
}

SnapshotPointer ComparePage::chosen() const {
  const int row = history_->currentRow();
  return row >= 0 && row < std::ssize(runs_) ? runs_[row] : nullptr;
}

std::optional<Picture> ComparePage::picture() const {
  if (!comparison_ || comparison_->changes.empty()) return std::nullopt;
  return comparison_picture(*baseline_, *chosen(), *comparison_);
}

void ComparePage::showEvent(QShowEvent* /*event*/) {
  refresh();
}

void ComparePage::refresh() {
  tasks_.cancel();
  comparison_.reset();
  if (!isVisible()) return;
  for (int row = 0; row < history_->count(); ++row) {
    QListWidgetItem* entry = history_->item(row);
    entry->setText((runs_[row] == baseline_ ? "BASELINE  " : "") + entry->data(title_role).toString());
  }
  const SnapshotPointer after = chosen();
  pin_->setEnabled(after && after != baseline_);
  show_->setEnabled(after != nullptr);
  if (!after) {
    show_comparison(
        {}, "Run a job or a program, pin it here as the baseline, change something and run it again.");
  } else if (!baseline_) {
    show_comparison({},
                    "Choose the earlier run on the left and pin it as the baseline, or open a saved one.");
  } else if (after == baseline_) {
    show_comparison(
        {}, "This is the baseline. Choose another run on the left, or change something and run again.");
  } else {
    tasks_.start([this, before = baseline_, after](const Task& task) {
      const Comparison result =
          compare({before->recording, before->analysis}, {after->recording, after->analysis});
      task.post([this, result] { show_comparison(result, {}); });
    });
  }
}

void ComparePage::show_comparison(std::optional<Comparison> comparison, const QString& otherwise) {
  comparison_ = std::move(comparison);
  const bool has_changes = comparison_ && !comparison_->changes.empty();
  headline_->setText(comparison_ ? to_paragraph(headline(*comparison_)) : otherwise);
  for (QWidget* part : std::initializer_list<QWidget*>{export_, differences_, charts_, changes_})
    part->setVisible(has_changes);
  Q_EMIT changed();
  if (!comparison_ || !has_changes) return;
  const std::vector<std::string>& differences = comparison_->job_differences;
  differences_->setText(differences.empty() ? "The job and the devices are the same."
                                            : to_qt("What differs: " + join(differences, "; ")));
  charts_->setCurrentIndex(baseline_->is_program() ? 0 : 1);
  const auto [left, right] = comparison_bars(*baseline_, *chosen());
  dynamic_cast<BudgetCharts*>(charts_->currentWidget())->show_groups(left, right, Scale::time);

  changes_->clear();
  const std::vector<TableRow> rows = change_rows(*comparison_);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    QTreeWidgetItem* line = row == 0 ? changes_->headerItem() : new QTreeWidgetItem(changes_);
    QFont weight = font();
    weight.setBold(row > 0 && comparison_->changes[row - 1].significant == true);
    for (int column = 0; column < std::ssize(rows[row]); ++column) {
      line->setText(column, " " + to_qt(rows[row][column]) + " ");
      line->setFont(column, weight);
      line->setTextAlignment(
          column, (change_alignment[column] == 'l' ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
    }
  }
}

}  // namespace cltare
