// The folder of recent runs. Each is a .cltare file, and an index lets them be listed without reading them.
#pragma once

#include <QString>
#include <filesystem>

#include "ui/model/snapshot.h"

namespace cltare {

/// A line of the history.
struct ListedRun {
  int number = 0;
  Recording head;  ///< Without its tables. It is empty for a file that the index lacks, until that is read.
  QString took;
  QString name;  ///< The user's, or a file's that was opened.
  std::filesystem::path path;
  bool is_kept = false;       ///< Its file is one of the folder's, or will be.
  SnapshotPointer run;        ///< Null until it is read.
  std::optional<Shown> page;  ///< What a job that was read was shown with.

  void take(const SnapshotPointer& snapshot);
};

/// Empty if it can't be written. Only its owner can enter it, since traces hold source lines.
std::filesystem::path make_runs_folder();
/// A file's name that begins with the time, so that names sort by age.
std::string kept_stem(const std::string& subject);

/// The newest first, and without their numbers.
std::vector<ListedRun> list_kept_runs();
void write_to_index(const ListedRun& listed);
/// Its file and its entry.
void delete_kept_run(const ListedRun& listed);

}  // namespace cltare
