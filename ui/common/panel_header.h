#pragma once

#include <QStringList>

class QButtonGroup;
class QHBoxLayout;
class QLabel;
class QPushButton;

namespace cltare {

/// The row above a chart. Its parts belong to `row`, and to the widget that the row is added to.
struct PanelHeader {
  QHBoxLayout* row;
  QButtonGroup* choices;  ///< Their ids are their positions.
  QPushButton* export_button;
};

/// `hint` may be null.
PanelHeader make_panel_header(const QString& title, const QStringList& choices, QLabel* hint);

}  // namespace cltare
