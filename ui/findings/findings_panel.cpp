#include "ui/findings/findings_panel.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QScrollArea>

#include "core/report/finding_words.h"
#include "ui/common/plain_text.h"
#include "ui/timeline/viewport.h"

namespace cltare {
namespace {

QLabel* wrapping(QLabel* label) {
  label->setWordWrap(true);
  // Or one long name would widen the card past the panel.
  QSizePolicy policy = label->sizePolicy();
  policy.setHorizontalPolicy(QSizePolicy::Ignored);
  label->setSizePolicy(policy);
  return label;
}

class Card : public QAbstractButton {
 public:
  Card(const Finding& finding, const FindingWords& words, const QString& suffix)
      : is_alarming_(finding.kind < Finding::Kind::first_run) {
    setObjectName(to_qt(finding.id()));
    setAccessibleName(to_qt(words.message));
    setToolTip("Show this on the timeline");
    setCursor(Qt::PointingHandCursor);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);  // A button's own height is fixed.
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(11, 6, 8, 6);
    column->setSpacing(3);
    column->addWidget(wrapping(bold_label(to_qt(finding_heading(finding)) + suffix)));
    for (const std::string& text : {words.message, "→ " + words.advice}) {
      QLabel* label = wrapping(plain_label(to_paragraph(text)));
      label->setForegroundRole(QPalette::Text);
      column->addWidget(label);
    }
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setBrush(underMouse() ? palette().alternateBase() : palette().base());
    painter.setPen(palette().color(hasFocus() ? QPalette::Highlight : QPalette::Midlight));
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    painter.fillRect(0, 0, 4, height(), is_alarming_ ? QColor(0xC00020) : palette().color(QPalette::Mid));
  }

 private:
  bool is_alarming_;
};

const char* text_without_findings(const Shown& shown) {
  if (shown.is_running) return "They appear when the run ends.";
  if (!shown.current->recording.run) return "After a run, this says why time was lost, and what to change.";
  return shown.current->recording.complete() ? "None. Nothing in this run costs enough to matter."
                                             : "None in the part that ran.";
}

}  // namespace

FindingsPanel::FindingsPanel() : scroller_(new QScrollArea) {
  scroller_->setFrameShape(QFrame::NoFrame);
  scroller_->setWidgetResizable(true);
  scroller_->setAccessibleName("Findings");
  scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 4, 0, 0);
  column->setSpacing(7);
  column->addWidget(bold_label("Findings"));
  column->addWidget(scroller_);
}

void FindingsPanel::show_run(const Shown& shown) {
  if (std::exchange(is_waiting_, shown.is_running) && shown.is_running) return;
  auto* cards = new QWidget;
  auto* column = new QVBoxLayout(cards);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(4);
  const auto add = [&](const SnapshotPointer& run, const Finding& finding) {
    auto* card = new Card(finding, words_for(run->recording, finding),
                          run == shown.current ? "" : ", in the cold run");
    connect(card, &Card::clicked, this,
            [this, place = Excerpt{run, padded(finding.place)}] { Q_EMIT place_chosen(place); });
    column->addWidget(card);
  };
  if (!shown.is_running) {
    for (const Finding& finding : shown.current->analysis.findings) add(shown.current, finding);
    // The cold run's bars stay while the slider moves, and so does what explains them.
    for (const Finding& finding : shown.first->analysis.findings) {
      if (shown.first != shown.current && finding.kind == Finding::Kind::first_run) add(shown.first, finding);
    }
  }
  if (column->isEmpty()) column->addWidget(wrapping(plain_label(text_without_findings(shown))));
  column->addStretch();
  scroller_->setWidget(cards);
}

}  // namespace cltare
