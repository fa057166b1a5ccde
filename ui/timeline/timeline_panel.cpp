#include "ui/timeline/timeline_panel.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

#include "ui/common/panel_header.h"
#include "ui/common/plain_text.h"
#include "ui/timeline/item_text.h"
#include "ui/timeline/overview_strip.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {

TimelinePanel::TimelinePanel(SelectionModel& selection, bool has_iterations)
    : selection_(selection),
      search_(new QLineEdit),
      overview_(new OverviewStrip),
      details_(plain_label()),
      view_(new TimelineView(selection)),
      legend_(new Legend(2)) {
  const PanelHeader header =
      make_panel_header("Timeline", {"First run", "One iteration", "Everything"}, search_);
  search_->setObjectName("Search");
  search_->setAccessibleName("Search the timeline");
  search_->setPlaceholderText("Find a call or kernel");
  search_->setToolTip("Greys out all else. Enter goes to the next one.");
  search_->setClearButtonEnabled(true);
  details_->setObjectName("Details");
  as_paragraph(details_);
  details_->setAlignment(Qt::AlignTop);
  details_->setFixedHeight(2 * fontMetrics().lineSpacing());
  details_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  details_->hide();
  focus_buttons_ = header.choices;
  for (const Focus focus : {Focus::first, Focus::iteration}) {
    if (!has_iterations) focus_buttons_->button(static_cast<int>(focus))->hide();
  }
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(3);
  column->addLayout(header.row);
  column->addWidget(overview_);
  auto* scroller = new QScrollArea;
  scroller->setWidget(view_);
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setFocusPolicy(Qt::NoFocus);
  scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroller->setMinimumSize(400, 9 * fontMetrics().height());
  column->addWidget(scroller, 1);
  column->addWidget(details_);
  column->addWidget(legend_);

  export_buttons_ = header.export_buttons;
  connect_view();
  connect(focus_buttons_, &QButtonGroup::idClicked, this, [this](int id) {
    focus_ = static_cast<Focus>(id);
    set_free(false);
    display(excerpt_of(shown_, focus_));
  });
  show_run({});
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
  connect(search_, &QLineEdit::returnPressed, this, [this] {
    if (view_->pick_next_match()) return;
    details_->setText("No call or command has that name. Try a part of one, such as Read.");
    details_->show();
    legend_->hide();
  });
}

void TimelinePanel::find_name(const std::string& name) {
  search_->setText(to_qt(name));
  selection_.set_search(search_->text().toStdString(), true);
  view_->pick_next_match();
}

void TimelinePanel::focus_search() {
  search_->setFocus();
  search_->selectAll();
}

/// In the legend's place, so that the lanes stay where they are.
void TimelinePanel::show_pick() {
  const auto& pick = selection_.selection().pick;
  details_->setVisible(pick.has_value());
  legend_->setVisible(!pick);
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

void TimelinePanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) display(excerpt());
}

void TimelinePanel::show_run(const Shown& shown) {
  const bool follows_current = view_->run() == shown_.current;
  const bool is_same_run = shown_.is_running && !shown.current->analysis.regions.empty() &&
                           whole_span(*shown.current).begin == whole_span(*shown_.current).begin;
  shown_ = shown;
  if (!is_same_run) set_free(false);
  if (!is_free_) {
    display(excerpt_of(shown_, focus_));
  } else if (follows_current) {
    display({shown_.current, view_->view()});
  }
}

void TimelinePanel::show_excerpt(const Excerpt& excerpt) {
  set_free(true);
  display(excerpt);
}

Excerpt TimelinePanel::excerpt() const {
  return {view_->run(), view_->view()};
}

void TimelinePanel::set_free(bool is_free) {
  is_free_ = is_free;
  focus_buttons_->setExclusive(false);  // Or the last one can't be switched off.
  focus_buttons_->button(static_cast<int>(focus_))->setChecked(!is_free);
  focus_buttons_->setExclusive(true);
}

void TimelinePanel::display(const Excerpt& excerpt) {
  view_->show_run(excerpt.run, excerpt.view);
  overview_->show_run(excerpt.run, excerpt.view);
  legend_->set_entries(TimelinePainter::legend_entries(*excerpt.run, palette()));
  search_->setPlaceholderText(excerpt.run == shown_.current ? "Find a call or kernel"
                                                            : "This is the earlier cold run");
}

}  // namespace cltare
