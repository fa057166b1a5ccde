#include "ui/export/png_file.h"

#include <QBuffer>

#include "core/io/output_file.h"
#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {

void save_png(const std::filesystem::path& path, const QImage& image) {
  QBuffer png;
  if (!image.save(&png, "PNG")) {
    throw Failure(ErrorCode::write_failed, "Can't make the picture " + in_quotes(path.string()) + ".");
  }
  save_file(path, {file_kinds::png}, {png.data().data(), static_cast<std::size_t>(png.data().size())});
}

void prepare_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw Failure(ErrorCode::bad_argument, "Can't make the folder " + in_quotes(folder.string()) + ": " +
                                               error.message() + ". Name a folder that you may write to.");
  }
  OutputFile(folder / "budget.png", {file_kinds::png}).discard();
}

}  // namespace cltare
