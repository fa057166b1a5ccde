// .cltare files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <variant>

#include "core/io/output_file.h"
#include "core/model/study.h"

namespace cltare {

/// What a file holds. A capture gives an inspection with no experiments, and its memories are not read.
using FileContent = std::variant<Recording, StudyRecords, Inspection>;

/// "a study".
std::string_view describe_content(const FileContent& content);
/// With no experiments yet.
Inspection inspection_of(const Capture& capture);

/// Reads a stream from `next_bytes`, which returns nothing at the end. A cut-off stream gives the records
/// up to its last whole frame. Throws Failure, with a message that continues "The file ...".
FileContent read_stream(const std::function<std::string()>& next_bytes, std::size_t most = most_events);

/// Throws Failure (unreadable_file) with a message that names the file and the cause.
/// `on_progress` gets the share that is read, and may throw Failure (interrupted).
FileContent load_file(const std::filesystem::path& path, const std::function<void(double)>& on_progress = {});

// Each throws Failure, and then leaves an earlier file as it was.

void save_recording(const std::filesystem::path& path, const Recording& recording);
/// The run that is shown comes first, so that a file which is cut off loses only earlier ones.
void save_page(const std::filesystem::path& path, const SavedPage& page,
               const std::vector<const Recording*>& runs);
/// The file should be private, since this holds the kernel's source.
void save_inspection(OutputFile& file, const Inspection& inspection);
void save_study(const std::filesystem::path& path, const StudyInfo& info,
                const std::vector<const Recording*>& runs, const std::optional<Outcome>& outcome);

}  // namespace cltare
