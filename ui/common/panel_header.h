#pragma once

#include <QStringList>

#include "ui/common/export_buttons.h"

class QButtonGroup;
class QHBoxLayout;

namespace cltare {

/// The row above a chart. Its parts belong to `row`, and to the widget that the row is added to.
struct PanelHeader {
  QHBoxLayout* row;
  QButtonGroup* choices;  ///< Their ids are their positions.
  ExportButtons* export_buttons;
};

/// `extra` may be null.
PanelHeader make_panel_header(const QString& title, const QStringList& choices, QWidget* extra);

}  // namespace cltare
