#pragma once

class QWidget;

namespace cltare {

/// Opens the installed manual in a window of its own, which needs neither a browser nor a network.
void show_manual(QWidget& parent);

}  // namespace cltare
