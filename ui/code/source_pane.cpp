#include "ui/code/source_pane.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFile>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QTextBlock>

#include "core/model/text.h"
#include "core/report/site_words.h"
#include "ui/code/editor.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

/// With their numbers, and without the indentation that all have.
QString numbered_lines(const Frame& frame) {
  const std::string source = printable_lines(replaced(frame.source, "\t", "    "));
  const std::vector<std::string_view> lines = split(source, '\n');
  std::size_t indentation = std::string::npos;
  for (const std::string_view line : lines) indentation = std::min(indentation, line.find_first_not_of(' '));
  const auto digits = static_cast<int>(std::to_string(frame.source_from + lines.size()).size());
  QStringList numbered;
  for (const std::string_view line : lines) {
    numbered << QString::number(frame.source_from + numbered.size()).rightJustified(digits) + "  " +
                    to_qt(line.substr(std::min(indentation, line.size())));
  }
  return numbered.join('\n');
}

const char* why_no_source(const Frame& frame) {
  if (frame.is_library) return "This is in a library, whose source is not kept.";
  return frame.line == 0
             ? "This code has no debug information. Compile it with -g, and don't strip it, to see its lines."
             : "This file could not be read when the program was traced.";
}

}  // namespace

SourcePane::SourcePane()
    : frames_(named(new QComboBox, "Call stack")),
      open_(make_button("Open in editor")),
      text_(named(new QPlainTextEdit, "Source")) {
  frames_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  frames_->setToolTip("The line, and then its callers");
  text_->setReadOnly(true);
  text_->setFrameShape(QFrame::NoFrame);
  text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  QPushButton* choose = named(make_link("…"), "Choose an editor");
  choose->setToolTip("Choose an editor");
  auto* header = new QHBoxLayout;
  header->addWidget(frames_, 1);
  header->addWidget(open_);
  header->addWidget(choose);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 4, 0, 0);
  column->addLayout(header);
  column->addWidget(text_, 1);

  connect(frames_, &QComboBox::activated, this, &SourcePane::show_frame);
  connect(choose, &QPushButton::clicked, this, [this] { choose_editor(this); });
  connect(open_, &QPushButton::clicked, this, [this] {
    const QString file = QFile::decodeName(QByteArray::fromStdString(frame().file));
    if (const QString problem = open_in_editor(file, frame().line, this); !problem.isEmpty())
      Q_EMIT failed(problem);
  });
}

void SourcePane::show_site(const SnapshotPointer& run, SiteId site) {
  run_ = run;
  const SiteTable& sites = run->analysis.sites;
  stack_ = sites.callers(site);
  stack_.insert(stack_.begin(), site);
  frames_->clear();
  for (const SiteId one : stack_) {
    frames_->addItem(to_qt((one == site ? "" : "from ") + site_with_function(sites, one)));
    if (!sites[one].is_own())
      frames_->setItemData(frames_->count() - 1, palette().color(role::quiet), Qt::ForegroundRole);
  }
  show_frame();
}

const Frame& SourcePane::frame() const {
  return *run_->analysis.sites[stack_[frames_->currentIndex()]].frame;
}

void SourcePane::show_frame() {
  const Frame& shown = frame();
  open_->setEnabled(shown.line > 0);
  open_->setToolTip(as_markup(to_qt(shown.file)));
  text_->setLineWrapMode(shown.source.empty() ? QPlainTextEdit::WidgetWidth : QPlainTextEdit::NoWrap);
  text_->setPlainText(shown.source.empty() ? why_no_source(shown) : numbered_lines(shown));
  const QTextBlock line =
      text_->document()->findBlockByNumber(static_cast<int>(shown.line - shown.source_from));
  if (shown.source.empty() || !line.isValid()) return;
  QTextEdit::ExtraSelection mark{QTextCursor(line)};
  // It lets the ground through, so that it suits whichever colours are chosen later.
  mark.format.setBackground(QColor(0x3B, 0x82, 0xF6, 56));
  mark.format.setProperty(QTextFormat::FullWidthSelection, true);
  text_->setExtraSelections({mark});
  text_->setTextCursor(mark.cursor);
}

}  // namespace cltare
