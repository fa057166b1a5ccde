#pragma once

#include <QMainWindow>
#include <optional>

#include "core/job/job_options.h"
#include "ui/files/file_actions.h"
#include "ui/files/unsaved_work.h"
#include "ui/model/run_history.h"
#include "ui/model/window_model.h"
#include "ui/window/file_opener.h"

class QPushButton;
class QTabWidget;

namespace cltare {

class ComparePage;
class DevicesPage;
class JobPage;
class KernelPage;
class ProgramPage;
class StudiesPage;
class Toast;

/// Joins the pages, the menus and the files.
class MainWindow : public QMainWindow {
 public:
  /// In the order of their tabs.
  enum class Tab : std::uint8_t { job, program, kernel, studies, compare, devices };

  /// With no `given` job it shows the one that was last used.
  MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout);

  void open(const QString& path) { opener_.open(path); }
  void turn_to(Tab tab);
  [[nodiscard]] Tab front() const;
  [[nodiscard]] WindowModel& model() { return model_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  // In main_menus.cpp.
  void add_file_menu();
  void add_edit_menu();
  void add_view_menu();
  void add_run_menu();
  void add_help_menu();
  [[nodiscard]] Shown shown_in_front() const;
  [[nodiscard]] Picture picture_in_front() const;
  [[nodiscard]] std::vector<Picture> pictures_in_front() const;
  [[nodiscard]] std::string report_in_front() const;

  void lay_out();
  void connect_model();
  void connect_files();
  void connect_pages();
  /// A job's, or a trace.
  void open_sample(bool is_trace);
  void offer_sample();
  /// A job or a program, each on its own page.
  void show_page(const Shown& page);
  void show_opened(const Shown& page, const QString& path, FileOpener::Purpose purpose);
  void show_study(const StudyPointer& study);
  void remember_file(const Result& result, const QString& path);
  /// Null unless the Studies page is in front, with a study that is over.
  [[nodiscard]] StudyPointer study_in_front() const;
  /// Likewise for the page "Inside a kernel".
  [[nodiscard]] InspectionPointer inspection_in_front() const;
  /// Null if the page in front has none that is over.
  [[nodiscard]] SnapshotPointer run_in_front() const;
  /// Sets the title and the actions.
  void follow_front();
  /// On the page in front.
  void show_error(const QString& message);

  WindowModel model_;
  RunHistory history_{model_};
  FileActions files_{*this, model_};
  UnsavedWork unsaved_{*this, model_, files_};
  FileOpener opener_{*this};
  /// The file that each result was read from or saved to. It keeps none of them alive.
  std::map<std::weak_ptr<const void>, QString, std::owner_less<>> file_names_;
  QTabWidget* pages_;
  Toast* toast_;
  bool is_closing_ = false;  ///< As soon as the program has ended.
  QPushButton* sample_;
  QAction* export_picture_;
  QAction* export_table_ = nullptr;
  JobPage* job_;
  ProgramPage* program_;
  KernelPage* kernel_;
  StudiesPage* studies_;
  ComparePage* compare_;
  DevicesPage* devices_;
  QList<QAction*> actions_on_results_;
  QList<QAction*> actions_on_runs_;
};

}  // namespace cltare
