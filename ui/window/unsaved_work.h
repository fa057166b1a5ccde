#pragma once

#include <QString>
#include <map>
#include <memory>

#include "core/model/time.h"

class QWidget;

namespace cltare {

/// The runs, traces and studies that took long and are in no file. It keeps them alive.
class UnsavedWork {
 public:
  using Work = std::shared_ptr<const void>;

  explicit UnsavedWork(QWidget& window) : window_(window) {}

  void add(const Work& work, Nanos took, const QString& name);
  void remove(const Work& work) { names_.erase(work); }
  [[nodiscard]] bool holds(const Work& work) const { return names_.contains(work); }

  // Each asks the user, unless there is nothing to lose.

  bool may_discard(const Work& work);
  /// `running_for` is how long something has been running, or 0.
  bool may_abandon(Nanos running_for);
  bool may_discard_all(Nanos running_for);

 private:
  [[nodiscard]] bool ask(const QStringList& names) const;

  QWidget& window_;
  std::map<Work, QString> names_;
};

}  // namespace cltare
