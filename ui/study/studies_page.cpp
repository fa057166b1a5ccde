#include "ui/study/studies_page.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QStackedWidget>

#include "ui/common/plain_text.h"
#include "ui/look/card.h"
#include "ui/study/study_page.h"

namespace cltare {

StudiesPage::StudiesPage(WindowModel& model, FileActions& files, UnsavedWork& unsaved)
    : questions_(new QListWidget) {
  auto* stack = new QStackedWidget;
  for (const std::string_view name : words_of(StudyKind{})) {
    const StudyKind kind = parse_study(name);
    stack->addWidget(pages_.emplace_back(new StudyPage(kind, model, files, unsaved)));
    questions_->addItem(to_qt(question_of(kind)));
    connect(pages_.back(), &StudyPage::trial_chosen, this, &StudiesPage::trial_chosen);
  }
  questions_->setObjectName("Questions");
  questions_->setAccessibleName("Questions");
  questions_->setFrameShape(QFrame::NoFrame);
  questions_->setSpacing(2);
  questions_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  questions_->setFixedWidth(questions_->sizeHintForColumn(0) + 10);
  questions_->setCurrentRow(0);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(card_gap, card_gap, card_gap, card_gap);
  row->setSpacing(card_gap);
  row->addWidget(new Card(questions_));
  row->addWidget(stack, 1);

  connect(questions_, &QListWidget::currentRowChanged, stack, &QStackedWidget::setCurrentIndex);
  connect(questions_, &QListWidget::currentRowChanged, this, &StudiesPage::page_turned);
}

void StudiesPage::turn_to(StudyKind kind) {
  questions_->setCurrentRow(static_cast<int>(kind));
}

StudyPage& StudiesPage::current_page() const {
  return *pages_[std::max(questions_->currentRow(), 0)];
}

}  // namespace cltare
