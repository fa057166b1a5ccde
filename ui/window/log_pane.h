#pragma once

#include <QDockWidget>
#include <QTimer>

class QPlainTextEdit;

namespace cltare {

/// The end of the engine's log file. It follows the file only while it is shown.
class LogPane : public QDockWidget {
 public:
  LogPane();

 private:
  void read_file();

  QPlainTextEdit* text_;
  QTimer timer_;
  qint64 size_read_ = -1;
};

}  // namespace cltare
