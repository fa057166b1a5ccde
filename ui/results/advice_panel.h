#pragma once

#include "core/report/advice.h"
#include "ui/look/card.h"
#include "ui/timeline/excerpt.h"

class QLabel;
class QPushButton;
class QScrollArea;

namespace cltare {

/// What to change: for each piece of advice the action, the cause and the saving, with the evidence on a
/// click. The first few show their code at once.
class AdvicePanel : public Card {
  Q_OBJECT

 public:
  /// What a change has done.
  struct Outcome {
    std::string title;
    std::string change;  ///< If it is empty, nothing is shown.
    bool is_gain = false;
    std::string remarks;
  };

  /// `follow_up` is the button beside an outcome.
  explicit AdvicePanel(const QString& follow_up);

  /// `can_try` offers to apply advice that is a setting of the job.
  void show_run(const Shown& shown, bool can_try);
  /// Tints the entries that blame any of these.
  void mark_sites(const std::vector<SiteId>& sites);
  void enable_trying(bool is_enabled);
  void show_outcome(const Outcome& outcome);

 Q_SIGNALS:
  void finding_chosen(const cltare::Excerpt& place, const std::vector<cltare::SiteId>& sites);
  void try_asked(const cltare::Advice& advice);
  void capture_asked(const std::string& kernel, std::int64_t launch);
  void follow_up_asked();

 private:
  QWidget* make_entry(const Advice& advice, const SnapshotPointer& run, bool can_try, bool is_leading);

  QLabel* saving_heading_;
  QWidget* outcome_;
  QLabel* outcome_title_;
  QLabel* outcome_change_;
  QLabel* outcome_remarks_;
  QScrollArea* scroller_;
  std::vector<QPushButton*> try_buttons_;
  std::vector<std::pair<QWidget*, std::vector<SiteId>>> blamed_;  ///< By each entry.
  bool was_running_ = false;
};

}  // namespace cltare
