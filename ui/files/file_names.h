#pragma once

#include <QFile>
#include <filesystem>

namespace cltare {

constexpr const char* recording_filter = "cltare recordings (*.cltare);;All files (*)";

inline std::filesystem::path native(const QString& path) {
  return QFile::encodeName(path).toStdString();
}

}  // namespace cltare
