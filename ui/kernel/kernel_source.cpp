#include "ui/kernel/kernel_source.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>
#include <QScrollArea>
#include <QScrollBar>

#include "core/io/descriptor.h"
#include "core/io/output_file.h"
#include "core/job/kernel_file.h"
#include "core/model/text.h"
#include "core/report/count_words.h"
#include "core/workload/capture/source_words.h"
#include "ui/charts/counted_source.h"
#include "ui/code/editor.h"
#include "ui/common/controls.h"
#include "ui/common/export_buttons.h"
#include "ui/common/plain_text.h"
#include "ui/files/file_names.h"

namespace cltare {

KernelSource::KernelSource()
    : title_(line_label("Source")),
      edit_(make_button("Edit it…")),
      export_(new ExportButtons("the counted lines")),
      lines_(named(new CountedSource, "Kernel source")),
      scroller_(named(plain_scroll_area(), "Kernel lines")),
      hint_(quiet(line_label())) {
  title_->setFont(bold(font()));
  edit_->setToolTip(
      "Each time that you save the file, it runs on the captured data.\nA double click on a line opens it "
      "there.");
  edit_->setEnabled(false);
  export_->setEnabled(false);
  scroller_->setWidget(lines_);
  scroller_->setMinimumHeight(3 * fontMetrics().height());
  auto* heading = new QHBoxLayout;
  heading->addWidget(title_, 1);
  heading->addWidget(edit_);
  heading->addWidget(export_);
  column().addLayout(heading);
  column().addWidget(scroller_, 1);
  column().addWidget(hint_);
  debounce_.setSingleShot(true);
  debounce_.setInterval(60);
  connect(edit_, &QPushButton::clicked, this, [this] { edit(place_.first, place_.second); });
  connect(lines_, &CountedSource::line_chosen, this, &KernelSource::edit);
  // Many editors put a new file in the old one's place, which only its folder shows.
  for (const auto changed : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged})
    connect(&watcher_, changed, this, [this] { debounce_.start(); });
  connect(&debounce_, &QTimer::timeout, this, &KernelSource::read_again);
}

void KernelSource::show_source(const Inspection* inspection, const KernelVerdict& verdict) {
  if (launch_ != (inspection != nullptr ? std::optional(inspection->launch) : std::nullopt)) {
    launch_ = inspection != nullptr ? std::optional(inspection->launch) : std::nullopt;
    last_read_ = captured_ = inspection != nullptr ? inspection->source : "";
    file_.clear();
    includes_.clear();
    place_ = {};
  }
  const bool has_counts = inspection != nullptr && inspection->counts && !inspection->counts->lines.empty();
  const QString file = file_.isEmpty() ? own_file() : file_;
  const QString name = QFileInfo(file.isEmpty() && launch_ ? to_qt(launch_->source_file) : file).fileName();
  title_->setText(name.isEmpty() ? "Source" : name);
  edit_->setText(file.isEmpty() ? "Edit it…" : "Open in editor");
  edit_->setEnabled(!captured_.empty());
  export_->setEnabled(has_counts);
  hint_->setText(((has_counts ? to_qt(describe_sample(*inspection->counts)) : "") +
                  (launch_ && captured_.empty() ? "The capture has no source to show." : "") +
                  (file_.isEmpty() ? "" : " Saving the file measures it again."))
                     .trimmed());
  Place place{"", launch_ ? SourceWords(last_read_, "", launch_->kernel).kernels_line() : 0};
  if (has_counts) {
    lines_->show_counts(*inspection, verdict);
    note_includes(*inspection->counts);
    const auto blame = std::ranges::find_if(verdict.findings, &KernelFinding::line);
    const CountedLine& line = blame != verdict.findings.end() ? *blame->line : inspection->counts->lines[0];
    place = {line.file, line.line};
  } else {
    lines_->show_text(last_read_);
  }
  // The user's own scrolling stands while there is nothing new to show.
  if (std::exchange(has_counts_, has_counts) != has_counts || place != place_)
    show_line(place.first, place.second);
  place_ = place;
}

void KernelSource::show_line(const std::string& file, std::uint32_t line) {
  lines_->resize(lines_->width(), lines_->minimumHeight());
  const int position = lines_->position_of(file, line);
  const int room = has_counts_ ? scroller_->viewport()->height() / 2 : 0;
  scroller_->verticalScrollBar()->setValue(position - room);
}

QString KernelSource::own_file() const {
  const QString file = launch_ ? QFile::decodeName(launch_->source_file.c_str()) : QString();
  return QFileInfo::exists(file) ? file : QString();
}

void KernelSource::edit(const std::string& file, std::uint32_t line) {
  if (!launch_ || captured_.empty()) return;
  const QString named_file = QFile::decodeName(file.c_str());
  if (file_.isEmpty() && !own_file().isEmpty()) follow(own_file());
  // An included file needs no copy.
  const bool is_other =
      QFileInfo(named_file).isAbsolute() && QFileInfo::exists(named_file) && named_file != own_file();
  if (file_.isEmpty() && !is_other) {
    follow(QFileDialog::getSaveFileName(this, "Name a new file for the source, or choose your own",
                                        to_qt(launch_->kernel) + ".cl", "OpenCL C (*.cl);;All files (*)",
                                        nullptr, QFileDialog::DontConfirmOverwrite));
  }
  if (file_.isEmpty() && !is_other) return;
  if (const QString problem = open_in_editor(is_other ? named_file : file_, std::max(line, 1U), this);
      !problem.isEmpty())
    Q_EMIT failed(problem);
}

void KernelSource::follow(const QString& path) {
  if (path.isEmpty()) return;
  try {
    if (!QFileInfo::exists(path)) save_file(native(path), {file_kinds::own, true}, captured_);
  } catch (const Failure& failure) {
    Q_EMIT failed(to_qt(failure.what()));
    return;
  }
  file_ = path;
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.empty())
    watcher_.removePaths(watched);
  watcher_.addPath(QFileInfo(path).absolutePath());
  Q_EMIT followed();
  read_again();
}

void KernelSource::note_includes(const KernelCounts& counts) {
  for (const CountedLine& line : counts.lines) {
    if (!includes_.contains(line.file) && watch_include(line.file))
      includes_[line.file] = content_of(line.file);
  }
}

bool KernelSource::watch_include(const std::string& path) {
  const QFileInfo file(QFile::decodeName(path.c_str()));
  if (!file.isAbsolute() || !file.isFile() || file == QFileInfo(file_)) return false;
  watcher_.addPaths({file.absolutePath(), file.filePath()});
  return true;
}

bool KernelSource::read_includes_again() {
  bool has_changed = false;
  for (auto& [path, text] : includes_) {
    if (!watch_include(path)) continue;
    const std::string before = std::exchange(text, content_of(path));
    has_changed = has_changed || before != text;
  }
  return has_changed;
}

void KernelSource::read_again() {
  if (!QFileInfo::exists(file_)) return;
  if (!watcher_.files().contains(file_)) watcher_.addPath(file_);
  try {
    const std::string source = read_kernel_source(native(file_));
    const std::string before = replaced(std::exchange(last_read_, source), "\r", "");
    if (read_includes_again() || trimmed(before) != trimmed(source)) Q_EMIT saved();
  } catch (const Failure& failure) {
    Q_EMIT failed(to_qt(failure.what()));
  }
}

}  // namespace cltare
