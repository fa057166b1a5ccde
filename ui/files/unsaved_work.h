#pragma once

#include <map>

#include "ui/files/file_actions.h"
#include "ui/model/window_model.h"

namespace cltare {

/// The runs, traces and studies that took long and are in no file. It keeps them alive, and asks before one
/// is lost.
class UnsavedWork : public QObject {
 public:
  /// What took less than `long_time` is quick to measure again.
  UnsavedWork(QWidget& window, WindowModel& model, FileActions& files, Nanos long_time = 10 * second);

  // Each asks the user, unless there is nothing to lose.

  bool may_discard(const Result& result);
  bool may_abandon_job();
  /// If the user chooses to save, it returns false, and closes the window once all is saved.
  bool may_close();

 private:
  enum class Answer : std::uint8_t { save, discard, cancel };

  void add(const Result& result, Nanos took, const std::string& name);
  [[nodiscard]] bool is_measuring_long() const;
  [[nodiscard]] QString describe_running() const;
  [[nodiscard]] Answer ask(const QStringList& names, bool offers_save) const;
  void save_next();

  QWidget& window_;
  WindowModel& model_;
  FileActions& files_;
  Nanos long_time_;
  std::map<Result, QString> names_;
  bool is_closing_ = false;
  bool is_saving_ = false;  ///< One result at a time, on the way to closing.
};

}  // namespace cltare
