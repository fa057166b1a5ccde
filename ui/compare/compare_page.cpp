#include "ui/compare/compare_page.h"

#include <QBoxLayout>
#include <QInputDialog>
#include <QLabel>
#include <QMessageBox>

#include "core/report/comparison_report.h"
#include "ui/budget/budget_charts.h"
#include "ui/common/controls.h"
#include "ui/common/figure_row.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/common/table_style.h"
#include "ui/export/pictures.h"
#include "ui/files/file_actions.h"
#include "ui/look/card.h"

namespace cltare {
namespace {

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

ComparePage::ComparePage(FileActions& files, RunHistory& history)
    : history_(history),
      table_(named(new RunTable, "History")),
      keeping_(named(quiet(line_label()), "Keeping")),
      name_(make_button("&Name…")),
      remove_(make_button("Remo&ve")),
      pin_(make_button("&Pin as baseline")),
      show_(make_button("Sho&w this run")),
      error_(new Notice(Notice::Tone::error, "Comparison error")),
      message_(named(as_paragraph(quiet(plain_label())), "Comparison")),
      results_(new QWidget),
      figures_(new FigureRow),
      differences_(named(as_paragraph(quiet(plain_label())), "Differences")),
      export_(new ExportButtons("comparison")),
      charts_(new BudgetCharts),
      changes_(named(new QTreeWidget, "Changes")) {
  lay_out();
  connect(table_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* line) {
    if (line == nullptr) return;
    chosen_ = line->text(1).toInt();
    show_error({});
    comparison_.reset();
    QMetaObject::invokeMethod(this, &ComparePage::refresh, Qt::QueuedConnection);  // It replaces the line.
  });
  connect(table_, &QTreeWidget::doubleClicked, show_, &QPushButton::click);
  connect(pin_, &QPushButton::clicked, this, [this] { pin(history_.pinned() == chosen_ ? 0 : chosen_); });
  connect(name_, &QPushButton::clicked, this, &ComparePage::ask_for_name);
  connect(remove_, &QPushButton::clicked, this, &ComparePage::remove_chosen);
  connect(&history_, &RunHistory::added, this, &ComparePage::choose);
  connect(&history_, &RunHistory::changed, this, &ComparePage::refresh);
  connect(&history_, &RunHistory::failed, this, &ComparePage::show_error);
  connect(show_, &QPushButton::clicked, this, [this] { Q_EMIT show_asked(chosen()); });
  connect(&tasks_, &TaskRunner::failed, this, &ComparePage::show_error);
  connect(export_, &ExportButtons::asked, this, [this, &files](Destination destination) {
    if (const auto chart = picture()) files.export_picture(destination, *chart);
  });
}

void ComparePage::lay_out() {
  QPushButton* open = make_button("&Open a baseline…");
  connect(open, &QPushButton::clicked, this, &ComparePage::baseline_file_asked);
  auto* heading = new QHBoxLayout;
  heading->addWidget(bold_label("Runs"));
  heading->addWidget(keeping_, 1);
  for (QPushButton* button : {name_, remove_, pin_, open, show_}) heading->addWidget(button);
  auto* runs = new Card;
  runs->column().addLayout(heading);
  runs->column().addWidget(table_);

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

void ComparePage::choose(int number) {
  chosen_ = number;
  show_error({});
  refresh();
}

void ComparePage::pin(int number) {
  history_.pin(number);
  const std::vector<ListedRun>& all = history_.runs();
  if (chosen_ == number && all.size() > 1) chosen_ = all[all[0].number == number ? 1 : 0].number;
  refresh();
}

SnapshotPointer ComparePage::run_of(int number) const {
  const ListedRun* listed = history_.find(number);
  return listed != nullptr ? listed->run : nullptr;
}

int ComparePage::baseline() const {
  return history_.pinned() != 0 ? history_.pinned() : history_.run_before(chosen_);
}

void ComparePage::ask_for_name() {
  const int number = chosen_;
  bool is_accepted = false;
  const QString name =
      QInputDialog::getText(this, "Name the run", "A run with a name is kept until you remove it.",
                            QLineEdit::Normal, history_.find(number)->name, &is_accepted);
  if (is_accepted) history_.rename(number, name);
}

void ComparePage::remove_chosen() {
  const ListedRun listed = *history_.find(chosen_);
  if (listed.is_kept && !listed.name.isEmpty() &&
      QMessageBox::question(this, "Remove the run", "This run has a name. Delete it for good?") !=
          QMessageBox::Yes)
    return;
  // The next older one is chosen, so that several can go in turn.
  const auto older =
      std::ranges::find_if(history_.runs(), [&](const ListedRun& one) { return one.number < listed.number; });
  chosen_ = older != history_.runs().end() ? older->number : 0;
  show_error({});
  history_.remove(listed.number);
}

void ComparePage::show_error(const QString& message) {
  error_->say(message);
}

std::optional<Picture> ComparePage::picture() const {
  if (!comparison_ || comparison_->changes.empty()) return std::nullopt;
  return comparison_picture(*compared_[0], *compared_[1], *comparison_);
}

void ComparePage::showEvent(QShowEvent* /*event*/) {
  refresh();
}

void ComparePage::refresh() {
  tasks_.cancel();
  comparison_.reset();
  if (history_.find(chosen_) == nullptr)
    chosen_ = history_.runs().empty() ? 0 : history_.runs().front().number;
  compared_ = {};
  if (!isVisible()) return;
  const int before = baseline();
  compared_ = {run_of(before), chosen()};
  table_->show_runs(history_, before, chosen_);
  keeping_->setText(history_.trouble().isEmpty()
                        ? QString("The last %1 jobs and %1 traces are kept, within %2 MB.")
                              .arg(RunHistory::most_of_a_kind)
                              .arg(RunHistory::most_bytes / 1'000'000)
                        : history_.trouble());
  pin_->setText(chosen_ != 0 && chosen_ == history_.pinned() ? "Un&pin" : "&Pin as baseline");
  for (QPushButton* button : {name_, remove_, pin_}) button->setEnabled(chosen_ != 0);
  show_->setEnabled(chosen() != nullptr);
  for (const int number : {chosen_, before}) history_.load(number);
  if (chosen_ == 0) {
    show_comparison({},
                    "Run a job or a program, change something, and run it again. The two are compared here.");
  } else if (before == 0 || before == chosen_) {
    show_comparison({}, QString(before != 0 ? "This is the baseline." : "No such run came before this one.") +
                            " Choose another above, or change something and run again.");
  } else if (!compared_[0] || !compared_[1]) {
    show_comparison({}, "The two are compared once they have been read.");
  } else {
    tasks_.start([this, runs = compared_](const Task& task) {
      task.post([this, result = compare(runs[0]->analysed(), runs[1]->analysed())] {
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
  if (!comparison_ || !has_changes) return;
  differences_->setText(to_qt(describe_differences(*comparison_)));
  figures_->show_figures(key_figures(*comparison_));
  charts_->show_groups(comparison_bars(*compared_[0], *compared_[1]), Scale::time);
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
