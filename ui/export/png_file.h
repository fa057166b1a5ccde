// Writing pictures, from any thread. Each throws Failure, and a failed save leaves an earlier file whole.
#pragma once

#include <QImage>
#include <filesystem>

namespace cltare {

void save_png(const std::filesystem::path& path, const QImage& image);

/// Makes the folder if need be, and checks that it can be written to.
void prepare_folder(const std::filesystem::path& folder);

}  // namespace cltare
