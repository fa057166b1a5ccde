#include "ui/timeline/timeline_panel.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QPushButton>

#include "ui/common/panel_header.h"
#include "ui/common/plain_text.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_view.h"

namespace cltare {

Excerpt excerpt_of(const Shown& shown, Focus focus) {
  if (const auto& first = shown.first->analysis.first; first && focus == Focus::first) {
    return {shown.first, padded(first->span)};
  }
  if (const auto& steady = shown.current->analysis.steady; steady && focus == Focus::iteration) {
    return {shown.current, padded(steady->window.span)};
  }
  return {shown.current, padded(whole_span(*shown.current))};
}

TimelinePanel::TimelinePanel(bool has_iterations)
    : hint_(plain_label()), view_(new TimelineView), legend_(new Legend(1)) {
  const PanelHeader header =
      make_panel_header("Timeline", {"First run", "One iteration", "Everything"}, hint_);
  focus_buttons_ = header.choices;
  for (const Focus focus : {Focus::first, Focus::iteration}) {
    if (!has_iterations) focus_buttons_->button(static_cast<int>(focus))->hide();
  }
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(3);
  column->addLayout(header.row);
  column->addWidget(view_, 1);
  column->addWidget(legend_);

  export_button_ = header.export_button;
  connect(view_, &TimelineView::moved_by_user, this, [this] { set_free(true); });
  connect(focus_buttons_, &QButtonGroup::idClicked, this, [this](int id) {
    focus_ = static_cast<Focus>(id);
    set_free(false);
    display(excerpt_of(shown_, focus_));
  });
  show_run({});
}

void TimelinePanel::show_run(const Shown& shown) {
  const bool follows_current = view_->run() == shown_.current;
  const bool is_same_run = shown_.is_running && !shown.current->analysis.steps.empty() &&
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
  legend_->set_entries(TimelinePainter::legend_entries(*excerpt.run, palette()));
  hint_->setText(excerpt.run == shown_.current ? "Wheel to zoom, drag to pan"
                                               : "This is the earlier cold run");
}

}  // namespace cltare
