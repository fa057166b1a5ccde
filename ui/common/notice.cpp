#include "ui/common/notice.h"

#include <QPainter>
#include <algorithm>

#include "ui/common/plain_text.h"
#include "ui/look/flat_style.h"
#include "ui/look/theme.h"

namespace cltare {

Notice::Notice(Tone tone, const QString& name) : tone_(tone) {
  named(this, name);
  setReadOnly(true);
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::ClickFocus);
  viewport()->setAutoFillBackground(false);
  document()->setDocumentMargin(7);
  hide();
}

void Notice::paintEvent(QPaintEvent* event) {
  {
    QPainter painter(viewport());
    const QColor colour(tone_ == Tone::error ? 0xE03030 : 0xF0B400);
    paint_rounded(painter, viewport()->rect(), 7, tint(palette(), colour, 0.13),
                  tint(palette(), colour, 0.4));
  }
  QPlainTextEdit::paintEvent(event);
}

void Notice::say(const QString& text) {
  if (const QString shown = without_flags(text); shown != toPlainText()) setPlainText(shown);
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
  setFixedHeight(std::clamp(needed, line, 6 * line) + 17);  // Past that it scrolls.
}

}  // namespace cltare
