#include "ui/compare/compare_page.h"

#include <QBoxLayout>
#include <QLabel>

#include "core/report/comparison_report.h"
#include "ui/budget/budget_charts.h"
#include "ui/common/controls.h"
#include "ui/common/figure_row.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/pictures.h"
#include "ui/look/card.h"
#include "ui/window/file_actions.h"
#include "ui/window/unsaved_work.h"

namespace cltare {
namespace {

/// No two runs begin in the same nanosecond.
bool is_same_recording(const Snapshot& a, const Snapshot& b) {
  return whole_span(a) == whole_span(b) && a.recording.run == b.recording.run &&
         a.recording.events() == b.recording.events();
}

void set_cells(QTreeWidgetItem& line, const TableRow& cells) {
  for (int column = 0; column < std::ssize(cells); ++column) {
    const bool follows_number =
        column > 0 && change_alignment[column - 1] == 'r' && change_alignment[column] == 'l';
    line.setText(column, (follows_number ? "    " : "") + to_qt(cells[column]));
    line.setTextAlignment(
        column, (change_alignment[column] == 'l' ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  }
}

}  // namespace

ComparePage::ComparePage(FileActions& files, const UnsavedWork& unsaved)
    : unsaved_(unsaved),
      history_(named(new RunTable, "History")),
      pin_(make_button("&Pin as baseline")),
      show_(make_button("Sho&w this run")),
      error_(new Notice(Notice::Tone::error, "Comparison error")),
      message_(named(as_paragraph(quiet(plain_label())), "Comparison")),
      results_(new QWidget),
      figures_(new FigureRow),
      differences_(named(quiet(line_label()), "Differences")),
      export_(new ExportButtons("comparison")),
      charts_(new BudgetCharts),
      changes_(named(new QTreeWidget, "Changes")) {
  lay_out();
  connect(history_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* line) {
    if (line == nullptr) return;
    chosen_ = runs_.at(history_->indexOfTopLevelItem(line)).run;
    comparison_.reset();
    QMetaObject::invokeMethod(this, &ComparePage::refresh, Qt::QueuedConnection);  // It replaces the line.
  });
  connect(history_, &QTreeWidget::doubleClicked, show_, &QPushButton::click);
  connect(pin_, &QPushButton::clicked, this,
          [this] { pin(pinned_ == chosen_ ? nullptr : SnapshotPointer(chosen_)); });
  connect(show_, &QPushButton::clicked, this, [this] { Q_EMIT show_asked(chosen_); });
  connect(&tasks_, &TaskRunner::failed, this, &ComparePage::complain);
  connect(export_, &ExportButtons::asked, this, [this, &files](Destination destination) {
    if (const auto chart = picture()) files.export_picture(destination, *chart);
  });
}

void ComparePage::lay_out() {
  QPushButton* open = make_button("&Open a baseline…");
  connect(open, &QPushButton::clicked, this, &ComparePage::baseline_file_asked);
  auto* heading = new QHBoxLayout;
  heading->addWidget(bold_label("Runs"), 1);
  for (QPushButton* button : {pin_, open, show_}) heading->addWidget(button);
  auto* runs = new Card;
  runs->column().addLayout(heading);
  runs->column().addWidget(history_);

  auto* title = new QHBoxLayout;
  title->addWidget(differences_, 1);
  title->addWidget(export_);
  auto* bars = new Card;
  bars->column().setSpacing(0);
  bars->column().addLayout(title);
  bars->column().addWidget(charts_, 1);
  style_as_table(*changes_);
  set_cells(*changes_->headerItem(), change_header());
  QVBoxLayout* results = card_column(results_, 0);
  results->addWidget(figures_);
  results->addWidget(new CardSplitter(Qt::Vertical, {{bars, 1}, {new Card(changes_), 1}}), 1);

  message_->setAlignment(Qt::AlignCenter);
  auto* lower = new QWidget;
  QVBoxLayout* either = card_column(lower, 0);
  either->addWidget(message_);
  either->addWidget(results_);
  QVBoxLayout* column = card_column(this);
  column->addWidget(error_);
  column->addWidget(new CardSplitter(Qt::Vertical, {{runs, 3}, {lower, 8}}));
}

std::vector<ListedRun>::iterator ComparePage::find(const Snapshot& run) {
  return std::ranges::find_if(runs_, [&](const ListedRun& one) { return is_same_recording(*one.run, run); });
}

void ComparePage::add(const SnapshotPointer& run, const QString& file) {
  const auto listed = find(*run);
  if (listed == runs_.end()) {
    runs_.insert(runs_.begin(), {run, ++runs_so_far_, file});
  } else {
    if (pinned_ == listed->run) pinned_ = run;
    *listed = {run, listed->number, file};
  }
  chosen_ = run;
  forget_old_runs();
  complain({});
  refresh();
}

/// So that an afternoon of large traces doesn't fill the memory.
void ComparePage::forget_old_runs() {
  constexpr int most_runs = 100;
  int count = 0;
  std::size_t events = 0;
  std::erase_if(runs_, [&](const ListedRun& listed) {
    events += listed.run->recording.events();
    const bool is_precious = listed.run == chosen_ || listed.run == pinned_ || unsaved_.holds(listed.run);
    return (++count > most_runs || events > most_events) && !is_precious;
  });
}

void ComparePage::pin(const SnapshotPointer& run) {
  if (run && std::ranges::count(runs_, run, &ListedRun::run) == 0) {
    const auto listed = find(*run);
    add(run, listed != runs_.end() ? listed->file : "a study's point");
  }
  pinned_ = run;
  if (chosen_ == run && runs_.size() > 1) chosen_ = runs_[runs_[0].run == run ? 1 : 0].run;
  refresh();
}

SnapshotPointer ComparePage::baseline() const {
  if (pinned_ || !chosen_) return pinned_;
  const auto earlier = std::find_if(
      std::next(std::ranges::find(runs_, chosen_, &ListedRun::run)), runs_.end(), [&](const ListedRun& one) {
        return one.run->is_program() == chosen_->is_program() && one.run->recording.complete();
      });
  return earlier != runs_.end() ? earlier->run : nullptr;
}

void ComparePage::complain(const QString& message) {
  error_->say(message);
}

std::optional<Picture> ComparePage::picture() const {
  if (!comparison_ || comparison_->changes.empty()) return std::nullopt;
  return comparison_picture(*baseline(), *chosen_, *comparison_);
}

void ComparePage::showEvent(QShowEvent* /*event*/) {
  refresh();
}

void ComparePage::refresh() {
  tasks_.cancel();
  comparison_.reset();
  if (!isVisible()) return;
  const SnapshotPointer before = baseline();
  history_->show_runs(runs_, before, chosen_, pinned_ != nullptr);
  pin_->setText(chosen_ && chosen_ == pinned_ ? "Un&pin" : "&Pin as baseline");
  for (QPushButton* button : {pin_, show_}) button->setEnabled(chosen_ != nullptr);
  if (!chosen_) {
    show_comparison({},
                    "Run a job or a program, change something, and run it again. The two are compared here.");
  } else if (!before || before == chosen_) {
    show_comparison({}, QString(before ? "This is the baseline." : "No such run came before this one.") +
                            " Choose another above, or change something and run again.");
  } else {
    tasks_.start([this, before, after = chosen_](const Task& task) {
      task.post([this, result = compare(before->analysed(), after->analysed())] {
        show_comparison(result, to_paragraph(headline(result)));
      });
    });
  }
}

void ComparePage::show_comparison(std::optional<Comparison> comparison, const QString& otherwise) {
  comparison_ = std::move(comparison);
  const bool has_changes = comparison_ && !comparison_->changes.empty();
  message_->setText(otherwise);
  message_->setVisible(!has_changes);
  results_->setVisible(has_changes);
  Q_EMIT changed();
  if (!comparison_ || !has_changes || !baseline()) return;
  differences_->setText(to_qt(describe_differences(*comparison_)));
  figures_->show_figures(key_figures(*comparison_));
  charts_->show_groups(comparison_bars(*baseline(), *chosen_), Scale::time);
  fill_changes(*comparison_);
}

void ComparePage::fill_changes(const Comparison& comparison) {
  changes_->clear();
  QList<QTreeWidgetItem*> trivial;
  for (const Change& change : comparison.changes) {
    auto* line = new QTreeWidgetItem;
    set_cells(*line, change_row(change));
    if (is_trivial(comparison, change)) {
      trivial.append(line);
      continue;
    }
    for (int column = 0; change.significant == true && column < line->columnCount(); ++column)
      line->setFont(column, bold(font()));
    changes_->addTopLevelItem(line);
  }
  if (trivial.empty()) return;
  auto* fold = new QTreeWidgetItem(changes_, {to_qt(describe_trivial(trivial.size()))});
  fold->setFirstColumnSpanned(true);
  fold->addChildren(trivial);
}

}  // namespace cltare
