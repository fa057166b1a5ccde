#include "ui/code/code_view.h"

#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTreeWidget>

#include "core/model/text.h"
#include "core/report/table.h"
#include "ui/code/source_pane.h"
#include "ui/common/plain_text.h"
#include "ui/common/table_style.h"
#include "ui/look/category_style.h"
#include "ui/look/theme.h"

namespace cltare {
namespace {

enum CodeColumn : std::uint8_t { line_column, text_column, bar_column, count_column, time_column };
constexpr std::size_t most_lines = 500;
constexpr int row_role = Qt::UserRole;
constexpr int bar_text_role = Qt::UserRole + 1;

const CodeRow& row_in(const QVariant& data) {
  return *data.value<const CodeRow*>();
}
const CodeRow& row_of(const QTreeWidgetItem& item) {
  return row_in(item.data(bar_column, row_role));
}

/// The largest first.
std::vector<Segment> segments_of(const CodeRow& row) {
  std::vector<Segment> segments = row.budget.segments();
  if (row.own)
    segments = {{Category::host, false, row.time - row.own->asleep},
                {Category::idle, false, row.own->asleep}};
  if (row.states) {
    const Nanos waiting = row.states->all() - row.states->on_core();
    segments = {{Category::host, false, row.time - waiting}, {Category::idle, false, waiting}};
  }
  std::ranges::stable_sort(segments, std::greater{}, &Segment::time);
  return segments;
}

/// Draws a row's time as a bar, with its words on it or behind it.
class BarDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const QVariant holder = index.data(row_role);
    const CodeRow& row = row_in(holder);
    const Nanos longest = row_in(index.model()->index(0, bar_column).data(row_role)).time;
    const QRectF cell = QRectF(option.rect).adjusted(2, 3, -6, -3);
    const QString text = index.data(bar_text_role).toString();
    QRectF room = cell;
    QRectF first;
    QColor ink;
    for (const auto& [category, inferred, time] : segments_of(row)) {
      const QRectF box(room.topLeft(), QSizeF(cell.width() * fraction(time, longest), cell.height()));
      const QColor colour = category_colour(option.palette, category);
      painter->fillRect(box, colour);
      if (inferred) paint_stripes(*painter, box, colour);
      room.setLeft(box.right());
      if (ink.isValid()) continue;
      first = box;
      ink = text_colour_on(colour);
    }
    const bool is_inside = first.width() > room.width();
    const QRectF place = (is_inside ? first : room).adjusted(5, -3, 0, 3);
    const bool is_selected = option.state.testFlag(QStyle::State_Selected);
    painter->setPen(is_inside ? ink
                              : option.palette.color(is_selected ? QPalette::HighlightedText : role::quiet));
    painter->drawText(place, Qt::AlignVCenter,
                      elided(text, option.fontMetrics, static_cast<int>(place.width())));
  }
};

}  // namespace

CodeView::CodeView() : table_(named(new QTreeWidget, "Lines")), source_(new SourcePane) {
  style_as_table(*table_);
  table_->setHeaderLabels({"line", "", "where its time went", "count", "time"});
  elide_by_figures(*table_);
  table_->setItemDelegateForColumn(bar_column, new BarDelegate(table_));
  QHeaderView* header = table_->header();
  header->setStretchLastSection(false);
  for (const int column : {text_column, bar_column})
    header->setSectionResizeMode(column, QHeaderView::Stretch);
  for (const int column : {count_column, time_column})
    table_->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  addWidget(table_);
  addWidget(source_);
  setChildrenCollapsible(false);
  source_->hide();
  setSizes({640, 360});

  const auto choose = [this](const QTreeWidgetItem* item) {
    Q_EMIT line_chosen({row_of(*item).sites, row_of(*item).own.has_value()});
  };
  // The source appears between the press and the release, and moves another cell under the pointer.
  connect(table_, &QTreeWidget::itemPressed, this, choose);
  connect(table_, &QTreeWidget::itemActivated, this, choose);
  connect(table_, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
    const bool has_line = item != nullptr && row_of(*item).site != SiteId{};
    source_->setVisible(has_line);
    if (has_line) source_->show_site(run_, row_of(*item).site);
  });
  connect(source_, &SourcePane::failed, this, &CodeView::failed);
}

void CodeView::show_totals(const SnapshotPointer& run, const Totals& totals) {
  const int scrolled = run_ && run_->recording.outcome ? 0 : table_->verticalScrollBar()->value();
  table_->setCurrentItem(nullptr);
  table_->clear();
  run_ = run;
  rows_ = code_rows(run->analysed(), totals);
  source_->set_costs(site_costs(totals));
  rows_.resize(std::min(rows_.size(), most_lines));
  for (const CodeRow& row : rows_) {
    auto* item = new QTreeWidgetItem(table_);
    fill_row(*item, row);
    // Otherwise a helper that makes every launch would be all that is seen, and own code would have no name.
    item->setExpanded(&row == rows_.data() || (row.own && 10 * row.time > rows_[0].time));
  }
  table_->doItemsLayout();
  table_->verticalScrollBar()->setValue(scrolled);
  show_selected();
}

void CodeView::fill_row(QTreeWidgetItem& item, const CodeRow& row) const {
  const QString description = to_qt(describe_time(run_->analysed(), row));
  item.setText(line_column, to_qt(shortened(row.place, 28)));
  item.setText(text_column, to_qt(row.text));
  item.setText(count_column, row.count > 0 ? QString::number(row.count) : QString());
  item.setText(time_column, to_qt(format_duration(row.time)));
  item.setData(bar_column, row_role, QVariant::fromValue(&row));
  item.setData(bar_column, bar_text_role, description);
  item.setData(bar_column, Qt::AccessibleTextRole, description);
  item.setToolTip(line_column, as_markup(to_qt(row.place)));
  item.setToolTip(text_column, as_markup(item.text(text_column)));
  item.setToolTip(bar_column, as_markup(description));
  if (!row.own && row.site != SiteId{}) item.setFont(text_column, fixed_font());
  for (const int column : {count_column, time_column})
    item.setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  for (const CodeRow& part : std::span(row.parts).first(std::min(row.parts.size(), most_lines)))
    fill_row(*new QTreeWidgetItem(&item), part);
}

void CodeView::select_line(const SiteChoice& line) {
  selected_ = line;
  show_selected();
}

void CodeView::show_selected() {
  const auto holds_it = [&](const QTreeWidgetItem* item) {
    return item != nullptr && !selected_.sites.empty() &&
           row_of(*item).own.has_value() == selected_.is_own_code &&
           std::ranges::count(row_of(*item).sites, selected_.sites.front()) > 0;
  };
  // Several rows can hold it, and the one that was clicked stays.
  if (holds_it(table_->currentItem()) && row_of(*table_->currentItem()).sites == selected_.sites) return;
  QTreeWidgetItem* found = nullptr;
  for (QTreeWidgetItemIterator item(table_); *item != nullptr; ++item) {
    if (holds_it(*item) && (found == nullptr || ((*item)->parent() == found && !row_of(*found).states)))
      found = *item;
  }
  table_->setCurrentItem(found);
}

}  // namespace cltare
