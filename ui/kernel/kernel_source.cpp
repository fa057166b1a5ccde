#include "ui/kernel/kernel_source.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QFontDatabase>
#include <QLabel>
#include <QPlainTextEdit>
#include <QScrollBar>

#include "core/io/output_file.h"
#include "core/job/kernel_file.h"
#include "core/model/text.h"
#include "core/workload/capture/source_text.h"
#include "ui/code/editor.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"
#include "ui/files/file_names.h"

namespace cltare {

KernelSource::KernelSource()
    : title_(line_label()),
      edit_(make_button("Edit it…")),
      text_(named(new QPlainTextEdit, "Kernel source")),
      hint_(quiet(line_label())) {
  title_->setFont(bold(font()));
  edit_->setToolTip(
      "Name a new file for this source, or choose your own.\nEach time that you save it, it runs on the "
      "captured data.");
  text_->setReadOnly(true);
  text_->setFrameShape(QFrame::NoFrame);
  text_->setLineWrapMode(QPlainTextEdit::NoWrap);
  text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  text_->setMinimumHeight(3 * fontMetrics().height());
  auto* heading = new QHBoxLayout;
  heading->addWidget(title_, 1);
  heading->addWidget(edit_);
  column().addLayout(heading);
  column().addWidget(text_, 1);
  column().addWidget(hint_);
  calm_.setSingleShot(true);
  calm_.setInterval(60);
  connect(edit_, &QPushButton::clicked, this, &KernelSource::edit);
  // Many editors put a new file in the old one's place, which only its folder shows.
  for (const auto changed : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged})
    connect(&watcher_, changed, this, [this] { calm_.start(); });
  connect(&calm_, &QTimer::timeout, this, &KernelSource::read_again);
  edit_->setEnabled(false);
  title_->setText("Source");
}

void KernelSource::show_source(const Inspection* inspection) {
  if (launch_ == (inspection != nullptr ? std::optional(inspection->launch) : std::nullopt)) return;
  launch_ = inspection != nullptr ? std::optional(inspection->launch) : std::nullopt;
  captured_ = inspection != nullptr ? inspection->source : "";
  file_.clear();
  title_->setText("Source");
  edit_->setText("Edit it…");
  edit_->setEnabled(!captured_.empty());
  hint_->setText(launch_ && captured_.empty() ? "The capture has no source to show." : "");
  show_text(captured_);
}

void KernelSource::show_text(const std::string& source) {
  const std::string plain = printable_lines(replaced(source, "\r\n", "\n"));
  QStringList lines;
  for (const std::string_view line : split(plain, '\n'))
    lines << QString::number(lines.size() + 1).rightJustified(4) + "  " +
                 QString::fromUtf8(line).replace('\t', "    ");
  text_->setPlainText(source.empty() ? QString() : lines.join('\n'));
  if (launch_)
    text_->verticalScrollBar()->setValue(
        static_cast<int>(SourceWords(source, "", launch_->kernel).kernels_line()) - 1);
}

void KernelSource::edit() {
  if (file_.isEmpty() && launch_) {
    follow(QFileDialog::getSaveFileName(this, "Name a new file for the source, or choose your own",
                                        to_qt(launch_->kernel) + ".cl", "OpenCL C (*.cl);;All files (*)",
                                        nullptr, QFileDialog::DontConfirmOverwrite));
  }
  if (file_.isEmpty() || !launch_) return;
  const std::uint32_t line = SourceWords(last_read_, "", launch_->kernel).kernels_line();
  if (const QString problem = open_in_editor(file_, std::max(line, 1U), this); !problem.isEmpty())
    Q_EMIT failed(problem);
}

void KernelSource::follow(const QString& path) {
  if (path.isEmpty()) return;
  const bool is_new = !QFileInfo::exists(path);
  try {
    if (is_new) save_file(native(path), {file_kinds::own, true}, captured_);
    last_read_ = is_new ? read_kernel_source(native(path)) : "";
  } catch (const Failure& failure) {
    Q_EMIT failed(to_qt(failure.what()));
    return;
  }
  file_ = path;
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.empty())
    watcher_.removePaths(watched);
  watcher_.addPath(QFileInfo(path).absolutePath());
  title_->setText(QFileInfo(path).fileName());
  edit_->setText("Open in editor");
  hint_->setText("Saving the file measures it again.");
  read_again();
}

void KernelSource::read_again() {
  if (!QFileInfo::exists(file_)) return;
  if (!watcher_.files().contains(file_)) watcher_.addPath(file_);
  try {
    const std::string source = read_kernel_source(native(file_));
    if (std::exchange(last_read_, source) == source) return;
    show_text(source);
    Q_EMIT saved();
  } catch (const Failure& failure) {
    Q_EMIT failed(to_qt(failure.what()));
  }
}

}  // namespace cltare
