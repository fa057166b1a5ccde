#include "ui/export/page.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QCoreApplication>
#include <QDateTime>
#include <QLabel>
#include <QPainter>
#include <QSvgGenerator>

#include "ui/common/plain_text.h"

namespace cltare {
namespace {

constexpr int margin = 16;

QPalette paper_palette() {
  QPalette palette(Qt::white, Qt::white);
  palette.setColor(QPalette::AlternateBase, QColor(0xF0F0F0));
  return palette;
}

}  // namespace

Page::Page(const QString& title, const QString& result, const QString& circumstances)
    : column_(new QVBoxLayout(page_.get())) {
  page_->setAttribute(Qt::WA_DontShowOnScreen);
  page_->setAttribute(Qt::WA_QuitOnClose, false);
  page_->setPalette(paper_palette());
  column_->setContentsMargins(margin, 12, margin, 12);
  add_text(bold_label(title, 1.4));
  add_text(bold_label(result));
  add_text(plain_label(circumstances));
}

void Page::add_text(QLabel* label) {
  label->setWordWrap(true);
  add_widget(label);
}

void Page::add_widget(QWidget* widget) {
  column_->addWidget(widget);
}

Picture Page::picture(const QString& file_name) {
  constexpr int width = content_width + 2 * margin;
  page_->setFixedSize(width, column_->totalHeightForWidth(width));
  page_->show();
  // Qt Charts lays itself out only when these arrive, and each layout can ask for another.
  for (int round = 0; round < 3; ++round) QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
  return {file_name, page_};
}

QImage Picture::image(int width) const {
  const double ratio = static_cast<double>(width) / sheet->width();
  QImage image(sheet->size() * ratio, QImage::Format_RGB32);
  image.fill(Qt::white);
  QPainter painter(&image);
  painter.scale(ratio, ratio);
  sheet->render(&painter);
  return image;
}

QByteArray Picture::svg() const {
  QBuffer bytes;
  QSvgGenerator generator;
  generator.setOutputDevice(&bytes);
  generator.setResolution(sheet->logicalDpiX());
  generator.setSize(sheet->size());
  generator.setViewBox(sheet->rect());
  generator.setTitle("cltare");
  generator.setDescription({});
  QPainter painter(&generator);
  sheet->render(&painter);
  painter.end();
  return bytes.data();
}

QString describe_recording(const std::string& version, std::int64_t unix_time) {
  return "Recorded by cltare " + to_qt(version) + " on " +
         QDateTime::fromSecsSinceEpoch(unix_time, Qt::UTC).toString("yyyy-MM-dd HH:mm") + " UTC.";
}

}  // namespace cltare
