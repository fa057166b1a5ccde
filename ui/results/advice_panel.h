#pragma once

#include "core/report/advice.h"
#include "ui/look/card.h"
#include "ui/timeline/excerpt.h"

class QLabel;
class QPushButton;
class QScrollArea;

namespace cltare {

/// A piece of advice, with the run in which it was found.
struct PlacedAdvice {
  Advice advice;
  SnapshotPointer run;
};

/// The advice on the current run, and on the run whose first result is shown.
std::vector<PlacedAdvice> advice_on(const Shown& shown);

/// What to change: for each piece of advice the action, the cause and the saving, with the evidence on a
/// click. The first few show their code at once.
class AdvicePanel : public Card {
  Q_OBJECT

 public:
  AdvicePanel();

  /// `can_try` offers to apply advice that is a setting of the job.
  void show_run(const Shown& shown, bool can_try);
  /// Tints the entries that blame any of these.
  void mark_sites(const std::vector<SiteId>& sites);
  void enable_trying(bool is_enabled);
  /// What following a piece of advice has changed. Empty text hides it.
  void show_trial(const QString& action, const QString& change, bool is_gain);

 Q_SIGNALS:
  void finding_chosen(const cltare::Excerpt& place, const std::vector<cltare::SiteId>& sites);
  void try_asked(const cltare::Advice& advice);
  void undo_asked();

 private:
  QWidget* make_entry(const PlacedAdvice& placed, bool can_try, bool is_leading);

  QLabel* saving_heading_;
  QWidget* trial_;
  QLabel* trial_action_;
  QLabel* trial_change_;
  QScrollArea* scroller_;
  std::vector<QPushButton*> try_buttons_;
  std::vector<std::pair<QWidget*, std::vector<SiteId>>> blamed_;  ///< By each entry.
  bool is_waiting_ = false;
};

}  // namespace cltare
