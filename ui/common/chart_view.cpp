#include "ui/common/chart_view.h"

#include <QCoreApplication>
#include <QGraphicsLayout>
#include <QPointer>
#include <QValueAxis>

#include "ui/look/theme.h"

namespace cltare {

ChartView::ChartView() {
  setRenderHint(QPainter::Antialiasing);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setBackgroundRole(QPalette::Base);
  setFocusPolicy(Qt::NoFocus);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  setMinimumSize(180, 70);
  chart()->legend()->hide();
  chart()->setBackgroundVisible(false);
  chart()->setLocalizeNumbers(false);
  chart()->setMargins({2, 4, 8, 0});
  chart()->layout()->setContentsMargins(0, 0, 0, 0);
}

void ChartView::clear() {
  chart()->removeAllSeries();
  for (QAbstractAxis* axis : chart()->axes()) {
    chart()->removeAxis(axis);
    delete axis;
  }
  // An axis leaves its labels behind until the event loop next runs, which is after an export has drawn them.
  QList<QPointer<QObject>> drawn;
  for (QGraphicsItem* item : scene()->items()) drawn.append(item->toGraphicsObject());
  for (const QPointer<QObject>& object : drawn) {
    if (object) QCoreApplication::sendPostedEvents(object, QEvent::DeferredDelete);
  }
}

void ChartView::show_series(QAbstractSeries* series, QAbstractAxis* across, QAbstractAxis* up) {
  clear();
  chart()->addSeries(series);
  chart()->addAxis(across, Qt::AlignBottom);
  chart()->addAxis(up, Qt::AlignLeft);
  for (QAbstractAxis* axis : {across, up}) {
    series->attachAxis(axis);
    axis->setLabelsFont(font());
    axis->setTitleFont(font());
    axis->setTruncateLabels(false);
    axis->setGridLineVisible(axis->type() == QAbstractAxis::AxisTypeValue);
  }
  colour_axes();
}

void ChartView::colour_axes() {
  for (QAbstractAxis* axis : chart()->axes()) {
    axis->setLabelsColor(palette().color(role::quiet));
    axis->setTitleBrush(palette().brush(role::quiet));
    const QColor line = faint(palette(), 0.1);
    axis->setGridLineColor(line);
    axis->setLinePenColor(line);
  }
}

void ChartView::changeEvent(QEvent* event) {
  QChartView::changeEvent(event);
  if (event->type() != QEvent::PaletteChange) return;
  colour_axes();
  rebuild();
}

QString ChartView::format_with(const QString& unit) {
  return "%g " + QString(unit).replace("µ", "&micro;");  // Qt Charts garbles all but ASCII here.
}

QValueAxis* ChartView::value_axis(double top, double step, const QString& format) {
  auto* axis = new QValueAxis;
  axis->setRange(0, top);
  axis->setTickType(QValueAxis::TicksDynamic);
  axis->setTickAnchor(0);
  axis->setTickInterval(step);
  axis->setLabelFormat(format);
  return axis;
}

}  // namespace cltare
