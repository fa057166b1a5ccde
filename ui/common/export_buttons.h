#pragma once

#include <QWidget>

namespace cltare {

/// Where a chart is to go.
enum class Destination : std::uint8_t { clipboard, file };

/// The pair of buttons beside each chart.
class ExportButtons : public QWidget {
  Q_OBJECT

 public:
  explicit ExportButtons(const QString& chart);

 Q_SIGNALS:
  void asked(cltare::Destination destination);
};

}  // namespace cltare
