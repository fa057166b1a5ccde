#include "ui/window/log_pane.h"

#include <QFile>
#include <QPlainTextEdit>

#include "core/model/user_folders.h"
#include "ui/common/plain_text.h"

namespace cltare {

LogPane::LogPane() : QDockWidget("Log of this machine's engine"), text_(new QPlainTextEdit) {
  text_->setObjectName("Log");
  text_->setAccessibleName("The engine's log");
  text_->setReadOnly(true);
  text_->setFont(fixed_font());
  text_->setPlaceholderText("The log is empty. Run a job, and the engine says here what it does.");
  setWidget(text_);
  connect(&timer_, &QTimer::timeout, this, &LogPane::read_file);
  connect(this, &QDockWidget::visibilityChanged, this, [this](bool is_visible) {
    timer_.stop();
    if (!is_visible) return;
    timer_.start(500);
    read_file();
  });
}

void LogPane::read_file() {
  constexpr qint64 most_bytes = 32 << 10;
  QFile file(log_file());
  if (!file.open(QIODevice::ReadOnly) || std::exchange(size_read_, file.size()) == file.size()) return;
  if (file.size() > most_bytes && file.seek(file.size() - most_bytes)) file.readLine();
  text_->setPlainText(to_qt(file.readAll().trimmed().toStdString()));
  text_->moveCursor(QTextCursor::End);
}

}  // namespace cltare
