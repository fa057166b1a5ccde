#pragma once

#include <QWidget>

#include "ui/common/status.h"
#include "ui/model/window_model.h"

class QComboBox;
class QLineEdit;
class QPushButton;
class QScrollArea;

namespace cltare {

class ExperimentsChart;
class FigureRow;
class FileActions;
struct KernelFinding;
class KernelSource;
struct KernelVerdict;
class Notice;
class RooflineChart;
class RunButton;

/// "Inside a kernel": a captured launch, its counted lines, and the changes that were tried on it.
class KernelPage : public QWidget {
  Q_OBJECT

 public:
  KernelPage(WindowModel& model, FileActions& files);

  /// With the edited source among its experiments. Null unless there is one that is over.
  [[nodiscard]] InspectionPointer finished() const;
  void show_error(const QString& message);

 Q_SIGNALS:
  void open_asked();
  void split_asked(const std::string& capture);

 private:
  void lay_out(FileActions& files);
  void measure(bool is_edit);
  void show_devices();
  void show_kernel();
  QWidget* make_entry(const Inspection& inspection, const KernelFinding& finding);
  void show_advice(const Inspection* inspection, const KernelVerdict& verdict);
  void show_controls();
  [[nodiscard]] bool is_running() const;
  [[nodiscard]] InspectionPointer with_edit() const;
  [[nodiscard]] Status status() const;

  WindowModel& model_;
  QLabel* name_;
  QLabel* launch_;
  QLabel* status_;
  QComboBox* devices_;
  QLineEdit* seconds_;
  QPushButton* split_;
  RunButton* run_;
  Notice* error_;
  FigureRow* figures_;
  KernelSource* source_;
  ExperimentsChart* chart_;
  RooflineChart* roofline_;
  QLabel* roofline_title_;
  QScrollArea* advice_;
  std::string shown_device_;
  bool owes_edit_ = false;  ///< The file was saved while something else was measured.
};

}  // namespace cltare
