#pragma once

#include <QWidget>

#include "ui/run/snapshot.h"

class QButtonGroup;
class QLabel;
class QPushButton;

namespace cltare {

class Legend;
class TimelineView;

/// A stretch of one run's timeline.
struct Excerpt {
  SnapshotPointer run;
  Interval view;
};

/// A cold start lasts a thousand times longer than an iteration, so each has a view of its own.
enum class Focus : std::uint8_t { first, iteration, everything };

/// Everything, while there is no such part yet.
Excerpt excerpt_of(const Shown& shown, Focus focus);

/// The timeline with its legend, and the buttons that choose what it shows.
class TimelinePanel : public QWidget {
 public:
  explicit TimelinePanel(bool has_iterations);

  void show_run(const Shown& shown);
  /// Stays there until the user chooses a focus, or another run begins.
  void show_excerpt(const Excerpt& excerpt);
  [[nodiscard]] Excerpt excerpt() const;

  [[nodiscard]] QPushButton* export_button() const { return export_button_; }

 private:
  void set_free(bool is_free);
  void display(const Excerpt& excerpt);

  Shown shown_;
  Focus focus_ = Focus::everything;
  bool is_free_ = false;  ///< The user has zoomed or panned away from the focus.
  QButtonGroup* focus_buttons_;
  QPushButton* export_button_;
  QLabel* hint_;
  TimelineView* view_;
  Legend* legend_;
};

}  // namespace cltare
