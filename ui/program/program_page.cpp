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

QString headline_of(const Shown& shown) {
  const Snapshot& run = *shown.current;
  if (shown.is_running)
    return run.trace.run ? to_qt("Running " + describe_subject(run.trace) + "…") : "Starting…";
  if (!run.trace.run)
    return "Choose your OpenCL program and press Run. It needs no changes and no recompiling.";
  return to_paragraph(headline(run.trace, run.analysis) +
                      (run.trace.complete() ? " " + describe_outcome(run.trace) : ""));
}

}  // namespace

ProgramPage::ProgramPage(FileActions& files)
    : headline_(bold_label({}, 1.15)),
      form_(new LaunchForm),
      notes_(new Notice(Notice::Tone::note)),
      error_(new Notice(Notice::Tone::error)),
      output_(new QPlainTextEdit),
      results_(new ResultsView(files, output_)) {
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
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(10, 0, 10, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{headline_, form_, notes_, error_})
    column->addWidget(part);
  column->addWidget(results_, 1);
  show_run({});

  connect(results_, &ResultsView::failed, this, &ProgramPage::complain);
  connect(form_, &LaunchForm::run_asked, this, &ProgramPage::start);
  connect(form_, &LaunchForm::stop_asked, this, &ProgramPage::stop);
  connect(&controller_, &TraceController::updated, this, [this](const Shown& shown) {
    show_run(shown);
    if (shown.has_results()) Q_EMIT finished(shown.current);
  });
  connect(&controller_, &TraceController::wrote, this, [this](const QString& text) {
    QScrollBar* bar = output_->verticalScrollBar();
    const bool follows = bar->value() == bar->maximum();
    QTextCursor end(output_->document());
    end.movePosition(QTextCursor::End);
    end.insertText(text);
    if (follows) bar->setValue(bar->maximum());
  });
}

void ProgramPage::start() {
  try {
    const Launch launch = form_->launch();
    form_->remember();
    output_->clear();
    controller_.run(launch);
  } catch (const Failure& failure) {
    complain(to_qt(failure.what()));
  }
}

void ProgramPage::show_opened(const SnapshotPointer& run) {
  if (shown_.is_running)
    throw Failure(ErrorCode::bad_argument,
                  "A program is running. Stop it, or let it end, and open the file again.");
  output_->clear();
  show_run({run, run, false});
  const RunInfo info = run->trace.run.value_or(RunInfo{});
  notes_->say("This is a recording. " + describe_recording(info.version, info.unix_time) +
              to_qt(" Program: " + describe_subject(run->trace) + ". " + join(run->notes, " ")));
}

void ProgramPage::show_run(const Shown& shown) {
  shown_ = shown;
  const Snapshot& run = *shown.current;
  headline_->setText(headline_of(shown));
  notes_->say(shown.has_results() ? to_qt(join(run.notes, " ")) : QString());
  complain({});
  results_->show_run(shown);
  set_can_run(can_run_);
  Q_EMIT changed();
}

void ProgramPage::complain(const QString& message) {
  error_->say((message + "\n" + to_qt(describe_shortfall(shown_))).trimmed());
}

void ProgramPage::set_can_run(bool can_run) {
  can_run_ = can_run;
  form_->set_state(can_run, shown_.is_running);
}

}  // namespace cltare
