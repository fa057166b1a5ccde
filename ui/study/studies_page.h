#pragma once

#include <QWidget>

#include "ui/common/export_buttons.h"
#include "ui/study/study_controller.h"

class QListWidget;

namespace cltare {

class StudyPage;

/// The questions, a page for each, and the one study that can run at a time.
class StudiesPage : public QWidget {
  Q_OBJECT

 public:
  StudiesPage();

  void set_devices(const std::vector<DeviceInfo>& devices);
  void set_job(const JobOptions& job);
  /// A job or a traced program, which would spoil a study's times.
  void set_other_running(bool is_running);
  [[nodiscard]] bool is_running() const { return running_ != nullptr; }
  void stop() { controller_.stop(); }
  /// It is asked before a page's study is replaced.
  void set_guard(std::function<bool(const StudyPointer&)> may_replace) {
    may_replace_ = std::move(may_replace);
  }

  /// Turns to its page, unless the user keeps the study that is there. Throws Failure if that study is
  /// running, or is of no known kind.
  bool show_opened(const StudyPointer& study);
  [[nodiscard]] StudyPage& current_page() const;

 Q_SIGNALS:
  /// A study began or ended, or another page is shown.
  void changed();
  void chart_asked(const cltare::StudyPointer& study, std::size_t view, cltare::Destination destination);
  void csv_asked(const cltare::StudyPointer& study);
  void finished(const cltare::StudyPointer& study, cltare::Nanos took);
  void trial_chosen(const cltare::Trace& trace, cltare::StudyKind kind);

 private:
  void add_page(StudyKind kind);
  void start(StudyPage& page);
  void refresh();

  std::vector<DeviceInfo> devices_;
  std::vector<StudyPage*> pages_;
  QListWidget* questions_;
  StudyPage* running_ = nullptr;
  bool is_other_running_ = false;
  std::function<bool(const StudyPointer&)> may_replace_;
  Nanos began_ = 0;
  StudyController controller_;
};

}  // namespace cltare
