#include "ui/charts/counted_source.h"

#include <QHelpEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QToolTip>

#include "core/model/text.h"
#include "core/report/count_words.h"
#include "ui/common/plain_text.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

QString as_code(std::string_view line) {
  return to_qt(replaced(std::string(line.substr(0, line.find('\r'))), "\t", "    "));
}

/// A row of 32 elements fills the picture. What lies further apart is squeezed in, with the gaps kept in
/// view.
std::vector<std::pair<double, double>> marks_of(const CountedAccess& access, const DeviceInfo& device) {
  std::vector<double> offsets(access.neighbours.begin(), access.neighbours.end());
  if (follows_loop(access, device) && access.loop_stride) {
    offsets.clear();
    for (int turn = 0; turn < 8; ++turn)
      offsets.push_back(turn * std::abs(static_cast<double>(*access.loop_stride)));
  }
  std::vector<std::pair<double, double>> marks;
  if (offsets.empty()) return marks;
  const double bytes = std::max(access.bytes, 1U);
  const double whole = std::max(32 * bytes, std::ranges::max(offsets) * 32 / 31);
  marks.reserve(offsets.size());
  for (const double offset : offsets) marks.emplace_back(offset / whole, offset / whole + 1.0 / 32);
  return marks;
}

void paint_code(QPainter& painter, const QPalette& palette, const QString& code, bool is_in_comment,
                QRect area) {
  static const QRegularExpression tokens(
      R"((//.*|/\*.*?(?:\*/|$))|\b((?:__)?(?:kernel|global|local|constant|private)|const|restrict|volatile|static|)"
      R"(inline|struct|typedef|unsigned|void|bool|size_t|if|else|for|while|do|switch|case|default|break|continue|)"
      R"(return|(?:u?(?:char|short|int|long)|half|float|double)\d*)\b|\b(\d[\w.]*))");
  const QString shown = painter.fontMetrics().elidedText(code, Qt::ElideRight, area.width());
  qsizetype done = 0;
  const auto paint_to = [&](qsizetype end, QPalette::ColorRole colour) {
    const QString part = shown.mid(done, end - done);
    painter.setPen(palette.color(colour));
    painter.drawText(area, Qt::AlignVCenter, part);
    done = end;
    area.setLeft(area.right() - area.width() + 1 + painter.fontMetrics().horizontalAdvance(part));
  };
  if (is_in_comment) paint_to(shown.contains("*/") ? shown.indexOf("*/") + 2 : shown.size(), role::quiet);
  for (const QRegularExpressionMatch& token : tokens.globalMatch(shown, done)) {
    paint_to(token.capturedStart(), QPalette::Text);
    paint_to(token.capturedEnd(),
             std::array{role::quiet, role::accent, role::good}.at(token.lastCapturedIndex() - 1));
  }
  paint_to(shown.size(), QPalette::Text);
}

}  // namespace

CountedSource::CountedSource() {
  setBackgroundRole(QPalette::Base);
}

void CountedSource::show_text(const std::string& source) {
  std::vector<Row> rows;
  for (const std::string_view line : source.empty() ? std::vector<std::string_view>{} : split(source, '\n'))
    rows.push_back({"", static_cast<std::uint32_t>(rows.size() + 1), as_code(line)});
  set_rows(std::move(rows), false);
}

void CountedSource::show_counts(const Inspection& inspection, const KernelVerdict& verdict,
                                std::size_t most_rows) {
  if (!inspection.counts) return;
  std::vector<Row> rows{
      {.code = "", .runs = "runs", .pattern = "what 8 neighbours touch", .use = "bytes used"}};
  const CountedLine* previous = nullptr;
  for (const CountedLine* line : busiest_lines(*inspection.counts, verdict, most_rows, SIZE_MAX)) {
    if (previous != nullptr && (line->file != previous->file || line->line != previous->line + 1))
      rows.push_back(
          {.code = line->file != previous->file ? to_qt(split(place_of(*line), ':').front()) : "⋮"});
    previous = line;
    const auto blame = std::ranges::find(verdict.findings, line, &KernelFinding::line);
    const bool is_blamed = blame != verdict.findings.end();
    rows.push_back({line->file, line->line, as_code(line->source),
                    line->executions ? to_qt(format_tally(*line->executions)) : "", false, is_blamed});
    for (const CountedAccess& one : line->accesses) {
      rows.push_back({line->file, line->line, as_code(one.text), to_qt(describe_kind(one)), true, is_blamed,
                      is_blamed && blame->cause && blame->cause->access == &one, false,
                      to_qt(describe_pattern(one, inspection.device)),
                      to_qt(describe_use(one, *inspection.counts, inspection.device)),
                      marks_of(one, inspection.device)});
    }
  }
  set_rows(std::move(rows), true);
}

void CountedSource::set_rows(std::vector<Row> rows, bool has_counts) {
  rows_ = std::move(rows);
  has_counts_ = has_counts;
  QStringList description;
  bool is_in_comment = false;
  for (Row& row : rows_) {
    description << QStringList{row.code, row.runs, row.pattern, row.use}.join(' ').trimmed();
    if (row.is_access) continue;
    row.is_in_comment = is_in_comment && row.line > 0;
    const qsizetype opening = row.code.section("//", 0, 0).lastIndexOf("/*");
    const qsizetype closing = row.code.lastIndexOf("*/");
    is_in_comment = opening == closing ? row.is_in_comment : opening > closing;
  }
  setAccessibleDescription(description.join('\n'));
  setMinimumHeight(static_cast<int>(std::min<std::size_t>(rows_.size() * row_height(), QWIDGETSIZE_MAX)));
  update();
}

int CountedSource::position_of(const std::string& file, std::uint32_t line) const {
  const auto found =
      std::ranges::find_if(rows_, [&](const Row& row) { return row.file == file && row.line == line; });
  return found != rows_.end() ? static_cast<int>(found - rows_.begin()) * row_height() : 0;
}

const CountedSource::Row* CountedSource::row_at(int y) const {
  return y >= 0 && y / row_height() < std::ssize(rows_) ? &rows_[y / row_height()] : nullptr;
}

void CountedSource::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const Row* row = row_at(event->pos().y()); row != nullptr && row->line > 0)
    Q_EMIT line_chosen(std::string(row->file), row->line);
}

bool CountedSource::event(QEvent* event) {
  const auto* help = event->type() == QEvent::ToolTip ? dynamic_cast<QHelpEvent*>(event) : nullptr;
  const Row* row = help != nullptr ? row_at(help->y()) : nullptr;
  if (row == nullptr) return QWidget::event(event);
  QToolTip::showText(help->globalPos(), row->line > 0 ? as_markup(row->code.trimmed()) : QString(), this);
  return true;
}

void CountedSource::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  for (int y = event->rect().top() / row_height() * row_height(); y <= event->rect().bottom();
       y += row_height()) {
    if (const Row* row = row_at(y)) paint_row(painter, *row, {0, y, width(), row_height()});
  }
  // The columns' headings stay in view while it scrolls.
  const QRect top(0, std::max(-y(), 0), width(), row_height());
  if (!has_counts_ || top.y() == 0) return;
  painter.fillRect(top, palette().base());
  paint_row(painter, rows_[0], top);
}

void CountedSource::paint_row(QPainter& painter, const Row& row, const QRect& area) const {
  const int digit = fontMetrics().horizontalAdvance('0');
  // The columns are cut off from the right, and the code has the rest.
  QRect rest = area.adjusted(0, 0, -digit, 0);
  const auto column = [&](int digits) {
    const int width = has_counts_ ? digits * digit : 0;
    rest.setRight(rest.right() - width);
    return QRect(rest.right() + 1, area.top(), width, area.height());
  };
  const auto [use, pattern, picture, runs] =
      std::array{column(10), column(17), column(14), column(row.is_access ? 14 : 8)};
  const auto write = [&](const QString& text, const QRect& place, Qt::Alignment side,
                         QPalette::ColorRole colour) {
    painter.setPen(palette().color(colour));
    painter.drawText(place, static_cast<int>(side | Qt::AlignVCenter),
                     elided(text, painter.fontMetrics(), place.width()));
  };
  if (row.is_blamed) painter.fillRect(area, tint(palette(), palette().color(role::bad), 0.09));
  const QPalette::ColorRole colour = row.is_culprit ? role::bad : role::quiet;
  painter.setFont(font());
  write(row.runs, runs, Qt::AlignRight, row.is_access || row.line == 0 ? role::quiet : QPalette::Text);
  write(row.pattern, row.line == 0 ? picture.adjusted(digit, 0, 0, 0).united(pattern) : pattern,
        Qt::AlignLeft, colour);
  write(row.use, use, Qt::AlignRight, colour);
  const QRectF strip = QRectF(picture).adjusted(digit, 0.25 * area.height(), -digit, -0.25 * area.height());
  if (!row.marks.empty()) painter.fillRect(strip, faint(palette(), 0.1));
  for (const auto& [begin, end] : row.marks) {
    painter.fillRect(QRectF(strip.left() + begin * strip.width(), strip.top(),
                            std::max((end - begin) * strip.width() - 1, 2.0), strip.height()),
                     palette().color(row.is_culprit ? role::bad : role::accent));
  }
  QFont fixed = fixed_font();
  fixed.setPixelSize(QFontInfo(font()).pixelSize());
  painter.setFont(fixed);
  if (row.line > 0 && !row.is_access)
    write(QString::number(row.line), {0, area.top(), 5 * digit, area.height()}, Qt::AlignRight, role::quiet);
  rest.setLeft((row.is_access ? 12 : 7) * digit);
  if (row.is_access || row.line == 0) {
    write(row.code, rest, Qt::AlignLeft, colour);
  } else {
    paint_code(painter, palette(), row.code, row.is_in_comment, rest);
  }
}

}  // namespace cltare
