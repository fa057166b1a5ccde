#include "ui/model/kept_runs.h"

#include <unistd.h>

#include <QDateTime>
#include <QDir>
#include <QSettings>

#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/model/user_folders.h"
#include "ui/common/plain_text.h"

namespace cltare {
namespace {

QString folder_name() {
  return QFile::decodeName(runs_folder().c_str());
}

QSettings open_index() {
  return {folder_name() + "/index.ini", QSettings::IniFormat};
}

QString key_of(const ListedRun& listed) {
  return QFile::decodeName(listed.path.filename().c_str());
}

/// Empty if the bytes are missing or damaged, and then the file itself says what it is.
Recording head_in(std::string bytes) try {
  FileContent content = read_stream([&] { return std::exchange(bytes, {}); });
  auto* head = std::get_if<Recording>(&content);
  return head != nullptr ? std::move(*head) : Recording();
} catch (const Failure&) {
  return {};
}

}  // namespace

void ListedRun::take(const SnapshotPointer& snapshot) {
  run = snapshot;
  head.run = run->recording.run;
  head.devices = run->recording.devices;
  head.outcome = run->recording.outcome;
  const auto& steady = run->analysis.steady;
  took = to_qt(steady ? format_duration(steady->typical.overall.wall()) + " each"
                      : format_duration(run->analysis.total.overall.wall()));
  if (!run->recording.complete()) took = was_stopped(run->recording) ? "stopped" : "incomplete";
}

std::filesystem::path make_runs_folder() {
  std::filesystem::path folder = runs_folder();
  std::error_code error;
  if (create_directories(folder, error)) permissions(folder, std::filesystem::perms::owner_all, error);
  return !error && access(folder.c_str(), W_OK) == 0 ? folder : "";
}

std::string kept_stem(const std::string& subject) {
  return QDateTime::currentDateTimeUtc().toString("yyyyMMdd-HHmmss-zzz-").toStdString() + subject;
}

std::vector<ListedRun> list_kept_runs() {
  if (runs_folder().empty()) return {};
  const QSettings index = open_index();
  std::vector<ListedRun> runs;
  for (const QString& file :
       QDir(folder_name())
           .entryList({"[0-9]*-[0-9]*-[0-9]*-*.cltare"}, QDir::Files, QDir::Name | QDir::Reversed)) {
    runs.push_back({.head = head_in(index.value(file + "/head").toByteArray().toStdString()),
                    .took = index.value(file + "/took").toString(),
                    .name = index.value(file + "/name").toString(),
                    .path = runs_folder() / QFile::encodeName(file).toStdString(),
                    .is_kept = true});
  }
  return runs;
}

void write_to_index(const ListedRun& listed) {
  QSettings index = open_index();
  index.beginGroup(key_of(listed));
  index.setValue("head", QByteArray::fromStdString(stream_header() + encode(listed.head)));
  index.setValue("took", listed.took);
  index.setValue("name", listed.name);
}

void delete_kept_run(const ListedRun& listed) {
  std::error_code ignored;
  remove(listed.path, ignored);
  open_index().remove(key_of(listed));
}

}  // namespace cltare
