#include "ui/results/advice_panel.h"

#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>

#include "core/analysis/findings/blame.h"
#include "core/model/text.h"
#include "core/report/site_words.h"
#include "core/report/table.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"
#include "ui/look/theme.h"
#include "ui/results/advice_parts.h"
#include "ui/timeline/viewport.h"

namespace cltare {
namespace {

QFont code_font(const QWidget& widget) {
  QFont font = fixed_font();
  font.setPointSizeF(0.85 * widget.font().pointSizeF());
  return font;
}

/// A tinted column below a caption.
QVBoxLayout* code_block(QWidget* block, const QString& caption) {
  block->setAutoFillBackground(true);
  block->setBackgroundRole(QPalette::Window);
  auto* lines = new QVBoxLayout(block);
  lines->setContentsMargins(6, 3, 2, 4);
  lines->setSpacing(0);
  QLabel* title = quiet(line_label(caption));
  title->setFont(small(title->font()));
  lines->addWidget(title);
  return lines;
}

QWidget* make_own_line(std::uint32_t number, const std::string& source) {
  auto* block = named(new QWidget, "Own line");
  QLabel* label = wrapping(plain_label(to_qt(shortened(source, 120))));
  label->setFont(code_font(*block));
  code_block(block, QString("Your line %1").arg(number))->addWidget(label);
  return block;
}

/// The lines that the remedy takes out and puts in, as in a patch.
QWidget* make_example(const Example& example) {
  auto* block = named(new QWidget, "Example");
  block->setToolTip("The lines marked − go, and those marked + come in");
  QVBoxLayout* lines = code_block(block, QString("An example in %1, not your code").arg(example.language));
  const QFont font = code_font(*block);
  for (const std::string_view line : split(example.change, '\n')) {
    QLabel* label =
        line_label((line.front() == '-' ? "−" : QString(line.front())) + " " + to_qt(line.substr(1)));
    label->setFont(font);
    label->setForegroundRole(line.front() == '-'   ? role::bad
                             : line.front() == '+' ? role::good
                                                   : role::quiet);
    lines->addWidget(label);
  }
  return block;
}

std::string text_without_advice(const Shown& shown) {
  if (shown.is_running) return "This appears when the run ends.";
  if (!shown.current->recording.run) return "After a run, this says why time was lost, and what to change.";
  return describe_lack_of_advice(shown.current->analysed());
}

}  // namespace

AdvicePanel::AdvicePanel(const QString& follow_up)
    : saving_heading_(quiet(plain_label("saves"))),
      outcome_(new QWidget),
      outcome_title_(wrapping(plain_label())),
      outcome_change_(wrapping(bold_label())),
      outcome_remarks_(named(wrapping(quiet(plain_label())), "Remarks")),
      scroller_(named(plain_scroll_area(), "What to change")) {
  setMinimumWidth(34 * fontMetrics().averageCharWidth());
  auto* heading = new QHBoxLayout;
  heading->setContentsMargins(0, 5, 0, 2);
  heading->addWidget(bold_label("What to change"), 1);
  heading->addWidget(saving_heading_);

  QPushButton* button = make_button(follow_up);
  connect(button, &QPushButton::clicked, this, &AdvicePanel::follow_up_asked);
  outcome_change_->setObjectName("Measured change");
  auto* title_row = new QHBoxLayout;
  title_row->addWidget(outcome_title_, 1);
  title_row->addWidget(button);
  QVBoxLayout* outcome = ruled_column(outcome_);
  outcome->addLayout(title_row);
  outcome->addWidget(outcome_change_);
  outcome->addWidget(outcome_remarks_);
  outcome_->hide();

  scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  column().addLayout(heading);
  column().addWidget(outcome_);
  column().addWidget(scroller_, 1);
}

void AdvicePanel::show_run(const Shown& shown, bool can_try) {
  if (std::exchange(was_running_, shown.is_running) && shown.is_running) return;
  try_buttons_.clear();
  blamed_.clear();
  auto* entries = new QWidget;
  auto* list = new QVBoxLayout(entries);
  list->setContentsMargins(0, 0, 0, 0);
  list->setSpacing(4);
  const std::vector<Advice> all = shown.is_running ? std::vector<Advice>{} : advice_for(shown.analysed());
  for (std::size_t index = 0; index < all.size(); ++index)
    list->addWidget(make_entry(all[index], all[index].is_on_first_run ? shown.first : shown.current, can_try,
                               index < leading_advice));
  if (all.empty()) list->addWidget(wrapping(quiet(plain_label(to_paragraph(text_without_advice(shown))))));
  saving_heading_->setVisible(!all.empty());
  list->addStretch();
  if (shown.has_results() && !shown.current->notes.empty()) {
    auto* notes = new QWidget;
    ruled_column(notes)->addWidget(named(
        wrapping(quiet(plain_label(to_paragraph(join(shown.current->notes, "\n\n"))))), "Program notes"));
    list->addWidget(notes);
  }
  scroller_->setWidget(entries);
  entries->setBackgroundRole(QPalette::Base);
}

QWidget* AdvicePanel::make_entry(const Advice& advice, const SnapshotPointer& run, bool can_try,
                                 bool is_leading) {
  auto* entry = new QWidget;
  entry->setObjectName(to_qt(advice.finding.id()));
  QLabel* action = wrapping(bold_label(to_qt(advice.action)));
  if (advice.finding.kind < Finding::Kind::first_run) action->setForegroundRole(role::bad);
  QHBoxLayout* top = advice_heading(action, advice.saving, advice.saving_each || advice.finding.saving);

  QLabel* evidence =
      wrapping(quiet(plain_label(to_paragraph(join(advice.evidence, " ") + "\n\n" + advice.remedy))));
  evidence->setObjectName("Evidence text");
  auto* details = new QWidget;
  auto* detail_list = new QVBoxLayout(details);
  detail_list->setContentsMargins(0, 0, 0, 0);
  detail_list->addWidget(evidence);
  if (advice.example && !is_leading) detail_list->addWidget(make_example(*advice.example));
  QPushButton* fold = make_fold("Evidence", details);
  fold->setToolTip("Show what was seen, and its place on the timeline");
  const auto choose = [this, run, finding = advice.finding] {
    Q_EMIT finding_chosen({run, padded(showcase_of(run->analysed(), finding))}, finding.sites);
  };
  connect(fold, &QPushButton::toggled, this, [choose](bool is_open) {
    if (is_open) choose();
  });
  auto* buttons = new QHBoxLayout;
  const SiteTable& sites = run->analysis.sites;
  const SiteId site = advice.finding.site();
  if (site != SiteId{}) {
    QPushButton* link = named(make_link(to_qt(shortened(site_name(sites, site), 28))), "Line");
    link->setToolTip(
        as_markup(to_qt(site_with_caller(sites, site) + "\n" + site_source(sites, site)).trimmed()));
    connect(link, &QPushButton::clicked, this, choose);
    buttons->addWidget(link);
    blamed_.emplace_back(entry, advice.finding.sites);
  }
  if (can_try && advice.change) {
    QPushButton* try_it = try_buttons_.emplace_back(make_button("Try it"));
    try_it->setToolTip("Change that setting, run again, and compare");
    connect(try_it, &QPushButton::clicked, this, [this, advice] { Q_EMIT try_asked(advice); });
    buttons->addWidget(try_it);
  }
  buttons->addStretch();
  buttons->addWidget(fold);

  QVBoxLayout* parts = ruled_column(entry);
  parts->addLayout(top);
  parts->addWidget(wrapping(plain_label(to_paragraph(advice.cause + "."))));
  if (site != SiteId{} && !site_source(sites, site).empty())
    parts->addWidget(make_own_line(sites[site].frame->line, site_source(sites, site)));
  if (advice.example && is_leading) {
    parts->addWidget(make_example(*advice.example));
    const std::string first_sentence = advice.condition.substr(0, advice.condition.find(". ") + 1);
    if (!advice.condition.empty())
      parts->addWidget(wrapping(
          quiet(plain_label(to_paragraph(first_sentence.empty() ? advice.condition : first_sentence)))));
  }
  if (const auto* bound = std::get_if<evidence::KernelBound>(&advice.finding.evidence);
      bound != nullptr && bound->launch) {
    QPushButton* capture = make_button("Run the program again, and look inside");
    capture->setToolTip(
        "Runs the command above, saves a typical launch with its data, and tries changes on it");
    connect(capture, &QPushButton::clicked, this,
            [this, kernel = bound->longest.kernel, launch = *bound->launch] {
              Q_EMIT capture_asked(kernel, launch);
            });
    parts->addWidget(capture);
  }
  parts->addLayout(buttons);
  parts->addWidget(details);
  return entry;
}

void AdvicePanel::mark_sites(const std::vector<SiteId>& sites) {
  for (const auto& [entry, guilty] : blamed_) {
    entry->setBackgroundRole(QPalette::AlternateBase);
    entry->setAutoFillBackground(std::ranges::find_first_of(guilty, sites) != guilty.end());
    entry->update();
  }
}

void AdvicePanel::enable_trying(bool is_enabled) {
  for (QPushButton* button : try_buttons_) button->setEnabled(is_enabled);
}

void AdvicePanel::show_outcome(const Outcome& outcome) {
  outcome_title_->setText(to_paragraph(outcome.title));
  outcome_change_->setText(to_paragraph(outcome.change));
  outcome_change_->setForegroundRole(outcome.is_gain ? role::good : QPalette::WindowText);
  outcome_remarks_->setText(to_paragraph(outcome.remarks));
  outcome_remarks_->setVisible(!outcome.remarks.empty());
  outcome_->setVisible(!outcome.change.empty());
}

}  // namespace cltare
