#include "ui/study/studies_page.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QStackedWidget>

#include "core/io/clock.h"
#include "ui/common/plain_text.h"
#include "ui/study/study_page.h"

namespace cltare {

StudiesPage::StudiesPage() : questions_(new QListWidget) {
  auto* stack = new QStackedWidget;
  for (const std::string_view name : words_of(StudyKind{})) {
    add_page(parse_study(name));
    stack->addWidget(pages_.back());
  }
  questions_->setObjectName("Questions");
  questions_->setAccessibleName("Questions");
  questions_->setSpacing(4);
  questions_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  questions_->setFixedWidth(questions_->sizeHintForColumn(0) + 30);
  questions_->setCurrentRow(0);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(10, 8, 10, 0);
  row->setSpacing(10);
  row->addWidget(questions_);
  row->addWidget(stack, 1);

  connect(questions_, &QListWidget::currentRowChanged, stack, &QStackedWidget::setCurrentIndex);
  connect(questions_, &QListWidget::currentRowChanged, this, &StudiesPage::changed);
  connect(&controller_, &StudyController::updated, this,
          [this](const StudyPointer& study, const StudyProgress& progress) {
            const bool has_ended = study->study.outcome.has_value();
            running_->show_study(study, has_ended ? std::nullopt : std::optional(progress));
            if (has_ended) {
              running_ = nullptr;
              Q_EMIT finished(study, host_time() - began_);
            }
            refresh();
          });
}

void StudiesPage::add_page(StudyKind kind) {
  StudyPage* page = pages_.emplace_back(new StudyPage(kind));
  questions_->addItem(to_qt(question_of(kind)));
  connect(page, &StudyPage::run_asked, this, [this, page] { start(*page); });
  connect(page, &StudyPage::stop_asked, this, &StudiesPage::stop);
  connect(page, &StudyPage::chart_asked, this, [this, page](Destination destination) {
    Q_EMIT chart_asked(page->finished_study(), page->view_index(), destination);
  });
  connect(page, &StudyPage::csv_asked, this, [this, page] { Q_EMIT csv_asked(page->finished_study()); });
  connect(page, &StudyPage::trial_chosen, this,
          [this, kind](const Trace& trace) { Q_EMIT trial_chosen(trace, kind); });
}

void StudiesPage::set_devices(const std::vector<DeviceInfo>& devices) {
  devices_ = devices;
  for (StudyPage* page : pages_) page->set_devices(devices);
  refresh();
}

void StudiesPage::set_job(const JobOptions& job) {
  for (StudyPage* page : pages_) page->set_job(job);
}

void StudiesPage::set_other_running(bool is_running) {
  is_other_running_ = is_running;
  refresh();
}

bool StudiesPage::show_opened(const StudyPointer& study) {
  const auto index = static_cast<std::size_t>(study->study.info.kind);
  if (index >= pages_.size()) throw Failure(ErrorCode::unreadable_file, study->result.answer);
  if (pages_[index] == running_) {
    throw Failure(ErrorCode::bad_argument,
                  "That file's study is running now. Stop it, or let it end, and open the file again.");
  }
  if (!may_replace_(pages_[index]->finished_study())) return false;
  pages_[index]->show_study(study, std::nullopt);
  questions_->setCurrentRow(static_cast<int>(index));
  refresh();
  return true;
}

StudyPage& StudiesPage::current_page() const {
  return *pages_[std::max(questions_->currentRow(), 0)];
}

void StudiesPage::start(StudyPage& page) {
  try {
    const StudyInfo info = page.plan();
    if (!may_replace_(page.finished_study())) return;
    running_ = &page;
    began_ = host_time();
    controller_.run(info, devices_);
  } catch (const Failure& failure) {
    page.complain(to_qt(failure.what()));
  }
}

void StudiesPage::refresh() {
  using enum StudyPage::Busy;
  const auto unless_study = is_other_running_ ? with_other : no;
  for (StudyPage* page : pages_) page->set_busy(is_running() ? with_study : unless_study);
  Q_EMIT changed();
}

}  // namespace cltare
