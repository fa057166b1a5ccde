#include "ui/timeline/timeline_panel.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QEvent>
#include <QLabel>
#include <QLineEdit>

#include "core/report/table.h"
#include "ui/common/controls.h"
#include "ui/common/export_buttons.h"
#include "ui/common/legend.h"
#include "ui/common/plain_text.h"
#include "ui/look/theme.h"
#include "ui/timeline/item_text.h"
#include "ui/timeline/overview_strip.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {
namespace {

constexpr std::size_t rows_of_details = 3;

/// Down each column, and then on to the next.
QString as_table(const std::vector<Detail>& details, const QPalette& palette) {
  QString table = "<table cellspacing='0' style='white-space:pre'>";
  for (std::size_t row = 0; row < rows_of_details; ++row) {
    table += "<tr>";
    for (std::size_t index = row; index < details.size(); index += rows_of_details) {
      table += "<td style='color:" + palette.color(role::quiet).name() + "'>" +
               to_qt(details[index].caption).toHtmlEscaped() + "  </td><td>" +
               to_qt(shortened(details[index].value, 48)).toHtmlEscaped() + "      </td>";
    }
    table += "</tr>";
  }
  return table + "</table>";
}

}  // namespace

TimelinePanel::TimelinePanel(SelectionModel& selection, bool is_for_jobs)
    : selection_(selection),
      is_for_jobs_(is_for_jobs),
      focus_(is_for_jobs ? Focus::iteration : Focus::everything),
      export_buttons_(new ExportButtons("Timeline")),
      source_(quiet(line_label())),
      search_(named(short_field({}, "Find a call or kernel  "), "Search")),
      overview_(new OverviewStrip),
      matches_(named(quiet(plain_label()), "Matches")),
      legend_(named(new Legend, "Timeline legend")),
      details_(named(as_paragraph(new QLabel), "Details")),
      view_(new TimelineView(selection)) {
  search_->setPlaceholderText("Find a call or kernel");
  search_->setToolTip("Greys out all else. Enter goes to the next one.");
  search_->setClearButtonEnabled(true);
  details_->setAlignment(Qt::AlignTop);
  details_->setTextFormat(Qt::RichText);
  for (QWidget* quiet_part : std::initializer_list<QWidget*>{legend_, details_})
    quiet_part->setFont(small(font()));
  details_->setFixedHeight(static_cast<int>(rows_of_details) * (details_->fontMetrics().lineSpacing() + 1));
  details_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  details_->hide();
  auto* header = new QHBoxLayout;
  header->addWidget(bold_label("Timeline"));
  header->addSpacing(8);
  focus_buttons_ =
      add_choices(*header, {is_for_jobs ? "First result" : "Before the loop", "One iteration", "Everything"});
  header->addWidget(source_, 1);
  header->addWidget(matches_);
  header->addWidget(search_);
  header->addWidget(export_buttons_);
  QWidget* scroller = scrolling(view_, QPalette::Base);
  scroller->setMinimumSize(400, 8 * fontMetrics().height());
  column().addLayout(header);
  column().addWidget(scroller, 1);
  column().addWidget(overview_);
  column().addWidget(legend_);
  column().addWidget(details_);

  connect_view();
  connect(focus_buttons_, &QButtonGroup::idClicked, this, [this](int id) {
    focus_ = static_cast<Focus>(id);
    set_free(false);
    display(excerpt_of(shown_, focus_in_effect()));
  });
}

void TimelinePanel::connect_view() {
  connect(view_, &TimelineView::moved_by_user, this, [this] {
    set_free(true);
    show_view();
  });
  connect(&selection_, &SelectionModel::changed, this, &TimelinePanel::show_pick);
  connect(overview_, &OverviewStrip::view_chosen, view_, &TimelineView::move_to);
  connect(search_, &QLineEdit::textChanged, this,
          [this](const QString& text) { selection_.set_search(text.toStdString(), false); });
  connect(search_, &QLineEdit::returnPressed, view_, &TimelineView::pick_next_match);
  connect(view_, &TimelineView::found_nothing, this, [this] {
    details_->setText("No call or command has that name. Try a part of one, such as Read.");
    details_->show();
  });
  connect(view_, &TimelineView::counted, this, [this](std::int64_t position, std::int64_t total) {
    matches_->setText(QString("%1 of %2").arg(position).arg(total));
  });
}

void TimelinePanel::find_name(const std::string& name) {
  search_->setText(to_qt(name));
  selection_.set_search(search_->text().toStdString(), true);
  view_->pick_next_match();
}

void TimelinePanel::find_line(const SiteChoice& line, const std::optional<Excerpt>& place) {
  if (place) show_excerpt(*place);
  if (line.sites.empty()) return;
  search_->clear();
  selection_.choose_line(line);
  if (!place) view_->pick_next_match();
}

void TimelinePanel::focus_search() {
  search_->setFocus();
  search_->selectAll();
}

void TimelinePanel::show_pick() {
  const auto& pick = selection_.selection().pick;
  matches_->clear();
  details_->setVisible(pick.has_value());
  legend_->setVisible(!pick);
  if (!pick) {
    picked_name_.clear();
    return;
  }
  const Snapshot& run = *view_->run();
  details_->setText(as_table(details_of(run, run.lanes[pick->lane], pick->item), palette()));
  // A live update shows the same pick again, which must not turn the tables' tabs.
  const std::string name = item_name(run, run.lanes[pick->lane], pick->item);
  if (std::exchange(picked_name_, name) != name) Q_EMIT name_picked(name);
}

void TimelinePanel::show_run(const Shown& shown, bool holds_axis) {
  const bool follows_current = view_->run() == shown_.current;
  const bool is_same_run = shown_.is_running && !shown.current->analysis.regions.empty() &&
                           whole_span(*shown.current).begin == whole_span(*shown_.current).begin;
  if (shown.current != shown_.current && (shown.is_opened || shown_.is_opened)) search_->clear();
  shown_ = shown;
  for (const Focus focus : {Focus::first, Focus::iteration})
    focus_buttons_->button(static_cast<int>(focus))->setVisible(has_parts());
  if (holds_axis) focus_ = Focus::iteration;
  set_free(is_free_ && is_same_run);
  if (!is_free_) {
    display(excerpt_of(shown_, focus_in_effect(), holds_axis && excerpt().only ? view_->view().length() : 0));
  } else if (follows_current) {
    display({shown_.current, view_->view()});
  }
}

/// A live run shows all, since its median iteration keeps changing.
Focus TimelinePanel::focus_in_effect() const {
  const bool lacks_iteration = shown_.is_running || shown_.current->analysis.iterations() == nullptr;
  return !has_parts() || (focus_ == Focus::iteration && lacks_iteration) ? Focus::everything : focus_;
}

bool TimelinePanel::has_parts() const {
  return is_for_jobs_ || (!shown_.is_running && !shown_.current->analysis.loops.empty());
}

void TimelinePanel::show_excerpt(const Excerpt& excerpt) {
  set_free(true);
  display(excerpt);
}

const Excerpt& TimelinePanel::excerpt() const {
  return view_->excerpt();
}

void TimelinePanel::set_free(bool is_free) {
  is_free_ = is_free;
  focus_buttons_->setExclusive(false);  // Otherwise the last one can't be switched off.
  for (QAbstractButton* button : focus_buttons_->buttons())
    button->setChecked(!is_free && focus_buttons_->id(button) == static_cast<int>(focus_in_effect()));
  focus_buttons_->setExclusive(true);
}

void TimelinePanel::show_view() {
  overview_->show_run(view_->run(), view_->view());
  const bool is_empty = view_->run()->analysis.regions.empty();
  legend_->set_entries(is_empty ? std::vector<LegendEntry>{}
                                : TimelinePainter::legend_entries(excerpt(), palette()));
}

void TimelinePanel::changeEvent(QEvent* event) {
  if (event->type() != QEvent::PaletteChange) return;
  show_view();
  show_pick();
}

void TimelinePanel::display(const Excerpt& excerpt) {
  view_->show_excerpt(excerpt);
  show_view();
  source_->setText(excerpt.run == shown_.current ? "" : "of the earlier cold run");
}

}  // namespace cltare
