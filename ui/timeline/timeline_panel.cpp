#include "ui/timeline/timeline_panel.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QLineEdit>

#include "ui/common/controls.h"
#include "ui/common/export_buttons.h"
#include "ui/common/plain_text.h"
#include "ui/timeline/item_text.h"
#include "ui/timeline/overview_strip.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {

TimelinePanel::TimelinePanel(SelectionModel& selection, bool is_for_jobs)
    : selection_(selection),
      is_for_jobs_(is_for_jobs),
      focus_(is_for_jobs ? Focus::iteration : Focus::everything),
      export_buttons_(new ExportButtons("Timeline")),
      source_(quiet(line_label())),
      search_(named(short_field({}, "Find a call or kernel  "), "Search")),
      overview_(new OverviewStrip),
      details_(named(as_paragraph(plain_label()), "Details")),
      view_(new TimelineView(selection)) {
  search_->setPlaceholderText("Find a call or kernel");
  search_->setToolTip("Greys out all else. Enter goes to the next one.");
  search_->setClearButtonEnabled(true);
  details_->setAlignment(Qt::AlignTop);
  details_->setFixedHeight(2 * fontMetrics().lineSpacing());
  details_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  details_->hide();
  auto* header = new QHBoxLayout;
  header->addWidget(bold_label("Timeline"));
  header->addSpacing(8);
  focus_buttons_ =
      add_choices(*header, {is_for_jobs ? "First result" : "Before the loop", "One iteration", "Everything"});
  header->addWidget(source_, 1);
  header->addWidget(search_);
  header->addWidget(export_buttons_);
  QWidget* scroller = scrolling(view_, QPalette::Base);
  scroller->setMinimumSize(400, 8 * fontMetrics().height());
  column().addLayout(header);
  column().addWidget(scroller, 1);
  column().addWidget(overview_);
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
    overview_->show_run(view_->run(), view_->view());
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
  details_->setVisible(pick.has_value());
  if (!pick) {
    picked_name_.clear();
    return;
  }
  const Snapshot& run = *view_->run();
  details_->setText(to_paragraph(item_details(run, run.lanes[pick->lane], pick->item)).replace('\n', " · "));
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
  focus_buttons_->setExclusive(false);  // Or the last one can't be switched off.
  for (QAbstractButton* button : focus_buttons_->buttons())
    button->setChecked(!is_free && focus_buttons_->id(button) == static_cast<int>(focus_in_effect()));
  focus_buttons_->setExclusive(true);
}

void TimelinePanel::display(const Excerpt& excerpt) {
  view_->show_excerpt(excerpt);
  overview_->show_run(excerpt.run, excerpt.view);
  source_->setText(excerpt.run == shown_.current ? "" : "of the earlier cold run");
}

}  // namespace cltare
