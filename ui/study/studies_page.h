#pragma once

#include <QWidget>

#include "ui/model/snapshot.h"

class QListWidget;

namespace cltare {

class FileActions;
class StudyPage;
class UnsavedWork;
class WindowModel;

/// The questions, and a page for each.
class StudiesPage : public QWidget {
  Q_OBJECT

 public:
  StudiesPage(WindowModel& model, FileActions& files, UnsavedWork& unsaved);

  void turn_to(StudyKind kind);
  [[nodiscard]] StudyPage& current_page() const;

 Q_SIGNALS:
  void page_turned();
  void trial_chosen(const cltare::Recording& recording);

 private:
  std::vector<StudyPage*> pages_;
  QListWidget* questions_;
};

}  // namespace cltare
