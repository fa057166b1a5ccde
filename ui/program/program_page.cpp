#include "ui/program/program_page.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QScrollBar>

#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/program/launch_form.h"
#include "ui/results/results_view.h"

namespace cltare {

ProgramPage::ProgramPage(WindowModel& model, FileActions& files)
    : model_(model),
      form_(new LaunchForm(model)),
      error_(new Notice(Notice::Tone::error, "Program error")),
      output_(named(new QPlainTextEdit, "Output")),
      results_(new ResultsView(model.program_selection(), files, output_)) {
  results_->setObjectName("Program results");
  output_->setFrameShape(QFrame::NoFrame);
  output_->setReadOnly(true);
  output_->setMaximumBlockCount(5000);
  output_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  output_->setPlaceholderText("What the program prints appears here.");
  QVBoxLayout* column = card_column(this);
  column->addWidget(form_);
  column->addWidget(error_);
  column->addWidget(results_, 1);
  show_program();

  connect(results_, &ResultsView::failed, this, &ProgramPage::complain);
  connect(form_, &LaunchForm::failed, this, &ProgramPage::complain);
  connect(form_, &LaunchForm::edited, this, [this] { results_->set_stale(form_->has_changed()); });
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
  complain({});
  results_->show_run(shown, {});
  results_->set_stale(form_->has_changed());
  // A program that failed has probably said why.
  const auto& outcome = shown.current->recording.outcome;
  if (outcome && (outcome->error || outcome->exit_status.value_or(0) != 0) && !output_->document()->isEmpty())
    results_->turn_to(*output_);
}

void ProgramPage::complain(const QString& message) {
  error_->say((message + "\n" + to_qt(describe_shortfall(model_.program()))).trimmed());
}

}  // namespace cltare
