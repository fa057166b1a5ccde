#pragma once

#include <QWidget>

#include "ui/timeline/excerpt.h"

class QButtonGroup;
class QLabel;
class QLineEdit;

namespace cltare {

class ExportButtons;
class Legend;
class OverviewStrip;
class SelectionModel;
class TimelineView;

/// The timeline with its legend, and the buttons that choose what it shows.
class TimelinePanel : public QWidget {
  Q_OBJECT
 public:
  TimelinePanel(SelectionModel& selection, bool has_iterations);

  void show_run(const Shown& shown);
  /// Stays there until the user chooses a focus, or another run begins.
  void show_excerpt(const Excerpt& excerpt);
  [[nodiscard]] Excerpt excerpt() const;

  [[nodiscard]] ExportButtons* export_buttons() const { return export_buttons_; }

  /// Shows where a call or kernel of exactly that name is, and picks the next.
  void find_name(const std::string& name);
  void focus_search();

 Q_SIGNALS:
  void name_picked(const std::string& name);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void set_free(bool is_free);
  void display(const Excerpt& excerpt);
  void connect_view();
  void show_pick();

  SelectionModel& selection_;
  Shown shown_;
  std::string picked_name_;
  Focus focus_ = Focus::everything;
  bool is_free_ = false;  ///< The user has zoomed or panned away from the focus.
  QButtonGroup* focus_buttons_;
  ExportButtons* export_buttons_;
  QLineEdit* search_;
  OverviewStrip* overview_;
  QLabel* details_;
  TimelineView* view_;
  Legend* legend_;
};

}  // namespace cltare
