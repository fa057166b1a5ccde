#include "ui/code/source_pane.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFile>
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

/// With their costs and their numbers, and without the indentation that all those near `shown` have.
QStringList numbered_lines(const std::map<std::uint32_t, SourceLine>& lines, std::uint32_t shown,
                           Nanos least_cost) {
  constexpr std::uint32_t near = 3;
  const auto text_of = [](const SourceLine& line) {
    return printable(replaced(std::string(line.text), "\t", "  "));
  };
  std::size_t indentation = std::string::npos;
  for (const auto& [number, line] : lines) {
    if (number + near >= shown && number <= shown + near)
      indentation = std::min(indentation, text_of(line).find_first_not_of(' '));
  }
  const auto digits = static_cast<int>(std::to_string(lines.rbegin()->first).size());
  QStringList numbered;
  for (const auto& [number, line] : lines) {
    if (!numbered.empty() && !lines.contains(number - 1)) numbered << QString("⋮").rightJustified(digits + 9);
    const std::string text = text_of(line);
    numbered << to_qt(line.cost >= least_cost ? format_duration(line.cost) : "").rightJustified(7) + "  " +
                    QString::number(number).rightJustified(digits) + "  " +
                    to_qt(text.substr(std::min({indentation, text.find_first_not_of(' '), text.size()})));
  }
  return numbered;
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
  text_->setFont(fixed_font());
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
  const auto lines = source_listing(run_->analysis.sites, costs_, shown.file);
  const bool has_source = !shown.source.empty() && lines.contains(shown.line);
  text_->setLineWrapMode(has_source ? QPlainTextEdit::NoWrap : QPlainTextEdit::WidgetWidth);
  Nanos highest = 1;
  for (const auto& [number, line] : lines) highest = std::max(highest, line.cost);
  const Nanos least_cost = 1 + highest / 1000;
  text_->setPlainText(has_source ? numbered_lines(lines, shown.line, least_cost).join('\n')
                                 : why_no_source(shown));
  if (!has_source) return;
  QList<QTextEdit::ExtraSelection> marks;
  QTextBlock block = text_->document()->firstBlock();
  for (const auto& [number, line] : lines) {
    if (number != lines.begin()->first)
      block = lines.contains(number - 1) ? block.next() : block.next().next();
    // The marks are translucent, so that they suit whichever theme is chosen later.
    if (number == shown.line) {
      QTextEdit::ExtraSelection& mark = *marks.insert(0, {QTextCursor(block)});
      mark.format.setBackground(QColor(0x3B, 0x82, 0xF6, 56));
      mark.format.setProperty(QTextFormat::FullWidthSelection, true);
      text_->setTextCursor(mark.cursor);
    }
    if (line.cost < least_cost) continue;
    QTextEdit::ExtraSelection& heat = marks.emplace_back(QTextEdit::ExtraSelection{QTextCursor(block)});
    heat.cursor.movePosition(QTextCursor::Right, QTextCursor::KeepAnchor, 8);
    heat.format.setBackground(
        QColor(0xF9, 0x73, 0x16, 16 + static_cast<int>(150 * fraction(line.cost, highest))));
  }
  text_->setExtraSelections(marks);
  text_->centerCursor();
}

}  // namespace cltare
