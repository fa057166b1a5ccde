#include "ui/program/program_page.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QLabel>
#include <QScrollBar>

#include "core/model/text.h"
#include "core/report/summary.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/page.h"
#include "ui/program/launch_form.h"
#include "ui/window/results_view.h"

namespace cltare {
namespace {

QString program_headline(const Shown& shown) {
  const Snapshot& run = *shown.current;
  if (shown.is_running)
    return run.recording.run ? to_qt("Running " + describe_subject(run.recording) + "…") : "Starting…";
  if (!run.recording.run)
    return "Choose your OpenCL program and press Run. It needs no changes and no recompiling.";
  return to_paragraph(headline(run.recording, run.analysis) +
                      (run.recording.complete() ? " " + describe_outcome(run.recording) : ""));
}

QString notes_of(const Shown& shown) {
  const Snapshot& run = *shown.current;
  if (!shown.has_results()) return {};
  if (!shown.is_opened) return to_qt(join(run.notes, " "));
  return "This is a recording. " +
         describe_recording(run.recording.run->version, run.recording.run->unix_time) +
         to_qt(" Program: " + describe_subject(run.recording) + ". " + join(run.notes, " "));
}

}  // namespace

ProgramPage::ProgramPage(WindowModel& model, FileActions& files)
    : model_(model),
      headline_(bold_label({}, 1.15)),
      notes_(new Notice(Notice::Tone::note)),
      error_(new Notice(Notice::Tone::error)),
      output_(new QPlainTextEdit),
      results_(new ResultsView(model.program_selection(), files, output_)) {
  headline_->setObjectName("Program headline");
  as_paragraph(headline_);
  headline_->setFixedHeight(3 * headline_->fontMetrics().lineSpacing());
  notes_->setObjectName("Program notes");
  error_->setObjectName("Program error");
  results_->setObjectName("Program results");
  output_->setObjectName("Output");
  output_->setAccessibleName("The program's output");
  output_->setReadOnly(true);
  output_->setMaximumBlockCount(5000);
  output_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  auto* form = new LaunchForm(model);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(10, 0, 10, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{headline_, form, notes_, error_})
    column->addWidget(part);
  column->addWidget(results_, 1);
  show_program();

  connect(results_, &ResultsView::failed, this, &ProgramPage::complain);
  connect(form, &LaunchForm::failed, this, &ProgramPage::complain);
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
  headline_->setText(program_headline(shown));
  notes_->say(notes_of(shown));
  complain({});
  results_->show_run(shown);
}

void ProgramPage::complain(const QString& message) {
  error_->say((message + "\n" + to_qt(describe_shortfall(model_.program()))).trimmed());
}

}  // namespace cltare
