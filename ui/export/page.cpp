#include "ui/export/page.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QCoreApplication>
#include <QLabel>
#include <QPainter>
#include <QSvgGenerator>

#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

constexpr int page_margin = 16;

}  // namespace

Page::Page(const QString& title, QString footer, QString stem)
    : column_(new QVBoxLayout(page_.get())), footer_(std::move(footer)), stem_(std::move(stem)) {
  page_->setAttribute(Qt::WA_DontShowOnScreen);
  page_->setAttribute(Qt::WA_QuitOnClose, false);
  QPalette paper = light_palette();
  paper.setColor(QPalette::Window, Qt::white);
  page_->setPalette(paper);
  column_->setContentsMargins(page_margin, 12, page_margin, 12);
  add_text(bold_label(title, 1.4));
}

void Page::add_text(QLabel* label) {
  label->setWordWrap(true);
  add_widget(label);
}

void Page::add_widget(QWidget* widget) {
  // In the window a chart takes what room is left, but a page is only as tall as its parts ask.
  if (QSizePolicy policy = widget->sizePolicy(); policy.verticalPolicy() == QSizePolicy::Ignored) {
    policy.setVerticalPolicy(QSizePolicy::Preferred);
    widget->setSizePolicy(policy);
  }
  column_->addWidget(widget);
}

Picture Page::picture(const QString& file_name) {
  constexpr int width = content_width + 2 * page_margin;
  QLabel* footer = quiet(plain_label(footer_));
  footer->setObjectName("Footer");
  column_->addSpacing(4);
  add_text(footer);
  page_->setFixedSize(width, column_->totalHeightForWidth(width));
  page_->show();
  // Qt Charts lays itself out only when these arrive, and each layout can ask for another.
  for (int round = 0; round < 3; ++round) QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
  return {file_name, stem_, page_};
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

}  // namespace cltare
