#pragma once

#include <QString>
#include <functional>

class QMenu;

namespace cltare {

void remember_recent_file(const QString& path);

/// Fills the menu anew each time that it opens.
void list_recent_files_in(QMenu& menu, const std::function<void(const QString&)>& open);

}  // namespace cltare
