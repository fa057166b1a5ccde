#include "ui/common/notice.h"

#include <algorithm>

namespace cltare {

Notice::Notice(Tone tone) {
  setReadOnly(true);
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::ClickFocus);
  QPalette colours = palette();
  colours.setColor(QPalette::Base, QColor(tone == Tone::error ? 0xFBE3E0 : 0xFFF6D6));
  colours.setColor(QPalette::Text, Qt::black);
  setPalette(colours);
  hide();
}

void Notice::say(const QString& text) {
  if (text != toPlainText()) setPlainText(text);
  setVisible(!text.isEmpty());
  fit_height();
}

void Notice::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  fit_height();
}

void Notice::fit_height() {
  const int line = fontMetrics().lineSpacing();
  const int needed =
      fontMetrics().boundingRect(0, 0, width() - 30, 0, Qt::TextWordWrap, toPlainText()).height();
  setFixedHeight(std::clamp(needed, line, 6 * line) + 12);  // Past that it scrolls.
}

}  // namespace cltare
