#include "ui/program/program_page.h"

#include <QBoxLayout>
#include <QScrollBar>

#include "core/model/text.h"
#include "core/report/rerun.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/model/run_history.h"
#include "ui/program/launch_form.h"
#include "ui/results/advice_panel.h"
#include "ui/results/results_view.h"

namespace cltare {

ProgramPage::ProgramPage(WindowModel& model, FileActions& files, RunHistory& history)
    : model_(model),
      history_(history),
      form_(new LaunchForm(model)),
      error_(new Notice(Notice::Tone::error, "Program error")),
      output_(named(new QPlainTextEdit, "Output")),
      results_(new ResultsView(model.program_selection(), files, output_)) {
  results_->setObjectName("Program results");
  output_->setFrameShape(QFrame::NoFrame);
  output_->setReadOnly(true);
  output_->setMaximumBlockCount(5000);
  output_->setFont(fixed_font());
  output_->setPlaceholderText("What the program prints appears here.");
  QVBoxLayout* column = card_column(this);
  column->addWidget(form_);
  column->addWidget(error_);
  column->addWidget(results_, 1);
  show_program();

  connect(results_, &ResultsView::failed, this, &ProgramPage::show_error);
  connect(form_, &LaunchForm::failed, this, &ProgramPage::show_error);
  connect(form_, &LaunchForm::edited, this, [this] {
    results_->set_stale(form_->has_changed());
    show_error({});
  });
  connect(&history_, &RunHistory::added, this, [this](int number) {
    if (history_.find(number)->run != model_.program().current) return;
    own_run_ = number;
    owes_comparison_ = true;
  });
  connect(&history_, &RunHistory::changed, this, &ProgramPage::compare_with_run_before);
  connect(&results_->advice(), &AdvicePanel::follow_up_asked, this,
          [this] { Q_EMIT comparison_asked(own_run_); });
  connect(&results_->advice(), &AdvicePanel::capture_asked, this,
          [this](const std::string& kernel, std::int64_t launch) {
            try {
              model_.start_capture({form_->launch(), kernel, launch});
            } catch (const Failure& failure) {
              show_error(to_qt(failure.what()));
            }
          });
  connect(&model_, &WindowModel::program_changed, this, &ProgramPage::show_program);
  connect(&model_, &WindowModel::program_wrote, this, [this](const QString& text) {
    QScrollBar* bar = output_->verticalScrollBar();
    const bool follows = bar->value() == bar->maximum();
    QTextCursor end(output_->document());
    end.movePosition(QTextCursor::End);
    end.insertText(text);
    if (follows) bar->setValue(bar->maximum());
  });
}

void ProgramPage::show_program() {
  const Shown& shown = model_.program();
  const bool is_starting = shown.is_running && !shown.current->recording.run;
  if (is_starting || shown.is_opened) output_->clear();
  show_error({});
  tasks_.cancel();
  owes_comparison_ = false;
  results_->advice().show_outcome({});
  results_->show_run(shown, {});
  results_->set_stale(form_->has_changed());
  // A program that failed has probably said why.
  const auto& outcome = shown.current->recording.outcome;
  if (outcome && (outcome->error || outcome->exit_status.value_or(0) != 0) &&
      !was_stopped(shown.current->recording) && !output_->document()->isEmpty())
    results_->turn_to(*output_);
}

void ProgramPage::compare_with_run_before() {
  const SnapshotPointer after = model_.program().current;
  const ListedRun* before = owes_comparison_ ? history_.find(history_.run_before(own_run_)) : nullptr;
  if (before == nullptr || !is_same_program(before->head, after->recording)) return;
  history_.load(before->number);
  if (!before->run) return;
  owes_comparison_ = false;
  tasks_.start([this, earlier = before->run, after](const Task& task) {
    const std::optional<Rerun> rerun = describe_rerun(earlier->analysed(), after->analysed());
    if (!rerun) return;
    task.post([this, found = *rerun] {
      results_->advice().show_outcome(
          {"Since the run before", found.change, found.is_gain, join(found.remarks, " ")});
    });
  });
}

void ProgramPage::show_error(const QString& message) {
  error_->say(
      (message + "\n" + to_qt(form_->has_changed() ? "" : describe_shortfall(model_.program()))).trimmed());
}

}  // namespace cltare
