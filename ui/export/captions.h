// The words around a picture, and the names that are suggested for files.
#pragma once

#include <QString>

#include "ui/model/snapshot.h"

namespace cltare {

/// "2030-01-31 12:00 UTC".
QString format_date(std::int64_t unix_time);

/// "1024×1024×1024 multiply", or a program's name.
QString subject_of_title(const Recording& recording);

/// The settings, the devices, the start, and any gap in the recording, on one line.
QString circumstances_line(const Recording& recording);
/// That, with the version and the date.
QString footer_of(const Recording& recording);
QString footer_of(const Study& study);

/// What tells a run's files from another's: "gemm-1024-h100-70-pinned-20300131-120000".
QString file_stem(const Recording& recording);
QString file_stem(const Study& study);

}  // namespace cltare
