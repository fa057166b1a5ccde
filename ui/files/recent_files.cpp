#include "ui/files/recent_files.h"

#include <QFileInfo>
#include <QMenu>

#include "ui/common/plain_text.h"
#include "ui/look/settings.h"

namespace cltare {
namespace {

constexpr const char* setting = "window/recent_files";

}  // namespace

void remember_recent_file(const QString& path) {
  constexpr int most_files = 10;
  QSettings settings = open_settings();
  QStringList paths = settings.value(setting).toStringList();
  paths.prepend(QFileInfo(path).absoluteFilePath());
  paths.removeDuplicates();
  settings.setValue(setting, paths.mid(0, most_files));
}

void list_recent_files_in(QMenu& menu, const std::function<void(const QString&)>& open) {
  QObject::connect(&menu, &QMenu::aboutToShow, &menu, [&menu, open] {
    menu.clear();
    for (const QString& path : open_settings().value(setting).toStringList())
      menu.addAction(to_qt(path.toStdString()).replace('&', "&&"), [open, path] { open(path); });
    if (menu.isEmpty()) menu.addAction("Files that you open or save appear here")->setEnabled(false);
  });
}

}  // namespace cltare
