#include "ui/window/unsaved_work.h"

#include <QMessageBox>

#include "core/model/text.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

constexpr Nanos long_time = 10 * second;

QString describe_running(Nanos time) {
  return to_qt("what has been running for " + format_duration(time));
}

}  // namespace

void UnsavedWork::add(const Work& work, Nanos took, const QString& name) {
  if (took >= long_time) names_[work] = name + to_qt(", which took " + format_duration(took));
}

bool UnsavedWork::may_discard(const Work& work) {
  const auto found = names_.find(work);
  if (found != names_.end() && !ask({found->second})) return false;
  remove(work);
  return true;
}

bool UnsavedWork::may_abandon(Nanos running_for) {
  return running_for < long_time || ask({describe_running(running_for)});
}

bool UnsavedWork::may_discard_all(Nanos running_for) {
  QStringList names;
  if (running_for >= long_time) names.append(describe_running(running_for));
  for (const auto& [work, name] : names_) names.append(name);
  return names.empty() || ask(names);
}

bool UnsavedWork::ask(const QStringList& names) const {
  QMessageBox box(QMessageBox::Warning, "Unsaved work",
                  "This is not saved:\n\n• " + names.mid(0, 8).join("\n• ") +
                      "\n\nTo keep it, cancel and use File ▸ Save. Earlier runs are on the Compare page.",
                  QMessageBox::Discard | QMessageBox::Cancel, &window_);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(QMessageBox::Cancel);
  return box.exec() == QMessageBox::Discard;
}

}  // namespace cltare
