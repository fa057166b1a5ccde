#pragma once

#include "ui/look/card.h"
#include "ui/timeline/excerpt.h"

class QButtonGroup;
class QLabel;
class QLineEdit;

namespace cltare {

class ExportButtons;
class Legend;
class OverviewStrip;
class SelectionModel;
struct SiteChoice;
class TimelineView;

/// The timeline, with its search and the buttons that choose what it shows.
class TimelinePanel : public Card {
  Q_OBJECT
 public:
  TimelinePanel(SelectionModel& selection, bool is_for_jobs);

  /// With `holds_axis` it shows one iteration, on an axis that doesn't shrink.
  void show_run(const Shown& shown, bool holds_axis);
  /// Stays there until the user chooses a focus, or another run begins.
  void show_excerpt(const Excerpt& excerpt);
  [[nodiscard]] const Excerpt& excerpt() const;

  [[nodiscard]] ExportButtons* export_buttons() const { return export_buttons_; }

  /// Shows where a call or kernel of exactly that name is, and picks the next.
  void find_name(const std::string& name);
  /// Lights what comes from a line. It shows `place`, or without one picks the line's next call.
  void find_line(const SiteChoice& line, const std::optional<Excerpt>& place = {});
  void focus_search();

 Q_SIGNALS:
  void name_picked(const std::string& name);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  [[nodiscard]] Focus focus_in_effect() const;
  [[nodiscard]] bool has_parts() const;
  void set_free(bool is_free);
  void display(const Excerpt& excerpt);
  void connect_view();
  void show_pick();
  void show_view();

  SelectionModel& selection_;
  Shown shown_;
  std::string picked_name_;
  bool is_for_jobs_;
  Focus focus_;
  bool is_free_ = false;  ///< The user has zoomed or panned away from the focus.
  QButtonGroup* focus_buttons_;
  ExportButtons* export_buttons_;
  QLabel* source_;
  QLineEdit* search_;
  OverviewStrip* overview_;
  QLabel* matches_;
  Legend* legend_;
  QLabel* details_;
  TimelineView* view_;
};

}  // namespace cltare
