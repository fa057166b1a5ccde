#include "ui/kernel/kernel_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QScrollArea>

#include "core/model/text.h"
#include "core/report/inspection_words.h"
#include "ui/charts/experiments_chart.h"
#include "ui/charts/roofline_chart.h"
#include "ui/common/controls.h"
#include "ui/common/figure_row.h"
#include "ui/common/notice.h"
#include "ui/common/plain_text.h"
#include "ui/export/kernel_pictures.h"
#include "ui/files/file_actions.h"
#include "ui/files/file_names.h"
#include "ui/kernel/kernel_source.h"
#include "ui/results/advice_parts.h"

namespace cltare {
namespace {

void add_quietly(QVBoxLayout& to, const std::string& text) {
  to.addWidget(wrapping(quiet(plain_label(to_paragraph(text)))));
}

}  // namespace

KernelPage::KernelPage(WindowModel& model, FileActions& files)
    : model_(model),
      name_(named(bold_label({}, 1.2), "Kernel name")),
      launch_(quiet(line_label())),
      status_(named(line_label(), "Kernel status")),
      devices_(new QComboBox),
      seconds_(short_field(QString::number(default_inspection_time / second), "0000")),
      split_(make_button("Split it between two devices…")),
      run_(new RunButton("Measure")),
      error_(new Notice(Notice::Tone::error, "Kernel error")),
      figures_(named(new FigureRow, "Kernel figures")),
      source_(new KernelSource),
      chart_(named(new ExperimentsChart, "What was tried")),
      roofline_(named(new RooflineChart, "Roofline")),
      roofline_title_(line_label()),
      advice_(named(plain_scroll_area(), "Kernel advice")) {
  lay_out(files);
  show_kernel();
  connect(&model_, &WindowModel::listed, this, &KernelPage::show_devices);
  connect(&model_, &WindowModel::kernel_changed, this, &KernelPage::show_kernel);
  connect(&model_, &WindowModel::kernel_failed, this, &KernelPage::show_error);
  connect(&model_, &WindowModel::measuring_changed, this, [this] {
    show_controls();
    if (owes_edit_ && model_.measuring() == Measurement::none)
      QTimer::singleShot(0, this, [this] { measure(true); });
  });
  connect(run_, &RunButton::run_asked, this, [this] { measure(false); });
  connect(run_, &RunButton::stop_asked, &model_, &WindowModel::stop);
  connect(split_, &QPushButton::clicked, this,
          [this] { Q_EMIT split_asked(model_.kernel().inspection->launch.path); });
  connect(source_, &KernelSource::failed, this, &KernelPage::show_error);
  connect(source_, &KernelSource::followed, this, &KernelPage::show_kernel);
  connect(source_, &KernelSource::saved, this, [this] {
    // The newest edit matters more than the rest of an inspection, or than an edit that never ends.
    if (model_.measuring() == Measurement::inspection) model_.stop();
    measure(true);
  });
}

void KernelPage::lay_out(FileActions& files) {
  status_->setAlignment(Qt::AlignRight);
  devices_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  QPushButton* open = make_button("Open a capture…");
  connect(open, &QPushButton::clicked, this, &KernelPage::open_asked);
  auto* title = new QHBoxLayout;
  title->addWidget(name_);
  title->addWidget(launch_, 3);
  title->addWidget(status_, 1);
  auto* row = new QHBoxLayout;
  add_field(*row, "Run it on", devices_, {});
  add_field(*row, "Seconds to try", seconds_, "For all changes together");
  row->addWidget(split_);
  row->addStretch();
  row->addWidget(open);
  row->addWidget(run_);
  auto* controls = new Card;
  controls->column().addLayout(title);
  controls->column().addLayout(row);

  auto* export_chart = new ExportButtons("what was tried");
  connect(export_chart, &ExportButtons::asked, this, [this, &files](Destination destination) {
    if (finished()) files.export_picture(destination, inspection_picture(*finished()));
  });
  auto* heading = new QHBoxLayout;
  heading->addWidget(bold_label("What was tried"), 1);
  heading->addWidget(export_chart);
  auto* tried = new Card;
  tried->column().addLayout(heading);
  tried->column().addWidget(chart_, 1);
  connect(source_->export_buttons(), &ExportButtons::asked, this, [this, &files](Destination destination) {
    if (finished() && finished()->counts) files.export_picture(destination, counts_picture(*finished()));
  });
  roofline_title_->setFont(bold(font()));
  auto* limits = new Card;
  limits->column().addWidget(roofline_title_);
  limits->column().addWidget(roofline_, 1);
  auto* evidence = new QWidget;
  QVBoxLayout* left = card_column(evidence, 0);
  left->addWidget(figures_);
  left->addWidget(
      new CardSplitter(Qt::Vertical,
                       {{source_, 5}, {new CardSplitter(Qt::Horizontal, {{tried, 3}, {limits, 2}}), 4}}),
      1);

  advice_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto* advice = new Card;
  advice->setMinimumWidth(34 * fontMetrics().averageCharWidth());
  advice->column().addWidget(bold_label("What to change"));
  advice->column().addWidget(advice_, 1);

  QVBoxLayout* column = card_column(this);
  column->addWidget(controls);
  column->addWidget(error_);
  column->addWidget(new CardSplitter(Qt::Horizontal, {{evidence, 8}, {advice, 3}}), 1);
}

bool KernelPage::is_running() const {
  return model_.measuring() == Measurement::capture || model_.measuring() == Measurement::inspection;
}

InspectionPointer KernelPage::with_edit() const {
  const auto& [inspection, edit, progress] = model_.kernel();
  if (!edit) return inspection;
  const auto is_edited = [](const Experiment& one) { return !one.edited_file.empty(); };
  const auto edited = std::find_if(edit->experiments.rbegin(), edit->experiments.rend(), is_edited);
  if (edited == edit->experiments.rend()) return inspection;
  if (inspection->original() == nullptr || inspection->device != edit->device) return edit;
  auto both = std::make_shared<Inspection>(*inspection);
  std::erase_if(both->experiments, is_edited);
  both->experiments.push_back(*edited);
  std::tie(both->counts, both->why_uncounted, both->limits) =
      std::tie(edit->counts, edit->why_uncounted, edit->limits);
  return both;
}

InspectionPointer KernelPage::finished() const {
  const InspectionPointer shown = with_edit();
  return shown && !is_running() && shown->original() != nullptr ? shown : nullptr;
}

void KernelPage::measure(bool is_edit) {
  const InspectionPointer shown = with_edit();
  owes_edit_ = is_edit && model_.measuring() != Measurement::none;
  if (owes_edit_ || !shown || (is_edit && source_->edited_file().isEmpty())) return;
  try {
    InspectionRequest request{shown->launch.path, devices_->currentData().toString().toStdString(),
                              is_edit ? native(source_->edited_file()) : "",
                              parse_seconds("time", seconds_->text().toStdString())};
    if (is_edit && shown->original() != nullptr && request.device == shown->device.id)
      request.original = *shown->original();
    model_.start_inspection(request);
  } catch (const Failure& failure) {
    show_error(to_qt(failure.what()));
  }
}

void KernelPage::show_error(const QString& message) {
  const InspectionPointer shown = with_edit();
  const Error* error = shown ? error_of(*shown) : nullptr;
  error_->say((message + "\n" + (error != nullptr ? to_qt(error->message) : "")).trimmed());
}

void KernelPage::show_devices() {
  devices_->clear();
  for (const DeviceInfo& device : model_.listing().devices) {
    if (device.type != DeviceType::host)
      devices_->addItem(to_qt(short_name(device, model_.listing().devices)), to_qt(device.id));
  }
  devices_->setCurrentIndex(std::max(devices_->findData(to_qt(shown_device_)), 0));
  show_controls();
}

void KernelPage::show_kernel() {
  const InspectionPointer shown = with_edit();
  name_->setText(shown ? to_qt(shown->launch.kernel).left(48) : "No kernel yet");
  launch_->setText(shown ? to_qt(describe_launch(shown->launch)) : QString());
  launch_->setToolTip(shown ? as_markup(launch_->text() + "\n" + to_qt(shown->launch.path)) : QString());
  if (shown && std::exchange(shown_device_, shown->device.id) != shown->device.id) show_devices();
  std::vector<KeyFigure> figures{{"One launch", "", "None is captured yet."}};
  if (shown) figures = key_figures(*shown, model_.kernel().edit.get());
  figures_->show_figures(figures);
  const Inspection none{};
  const Inspection& inspection = shown ? *shown : none;
  const KernelVerdict verdict = verdict_of(inspection);
  source_->show_source(shown.get(), verdict);
  chart_->show_experiments(inspection, verdict);
  roofline_->show_roofline(inspection, verdict);
  roofline_->parentWidget()->setVisible(!roofline_->accessibleDescription().isEmpty());
  if (shown) roofline_title_->setText(to_qt("Against what " + short_name(shown->device, {}) + " can do"));
  show_advice(shown.get(), verdict);
  show_controls();
  show_error({});
}

QWidget* KernelPage::make_entry(const Inspection& inspection, const KernelFinding& finding) {
  const KernelAdvice words = advice_for(inspection, finding);
  auto* entry = named(new QWidget, to_qt(words.id));
  QVBoxLayout* parts = ruled_column(entry);
  parts->addLayout(
      advice_heading(wrapping(bold_label(to_qt(words.action))), words.saving, finding.experiment != nullptr));
  parts->addWidget(wrapping(plain_label(to_paragraph(words.evidence))));
  add_quietly(*parts, words.advice + " " + words.condition);
  if (finding.line != nullptr) {
    QPushButton* place = make_link(to_qt(place_of(*finding.line)));
    connect(place, &QPushButton::clicked, this,
            [this, file = finding.line->file, line = finding.line->line] { source_->show_line(file, line); });
    parts->addWidget(place, 0, Qt::AlignLeft);
  }
  return entry;
}

void KernelPage::show_advice(const Inspection* inspection, const KernelVerdict& verdict) {
  auto* entries = new QWidget;
  auto* list = new QVBoxLayout(entries);
  list->setContentsMargins(0, 0, 0, 0);
  if (inspection != nullptr) {
    for (const KernelFinding& finding : verdict.findings) list->addWidget(make_entry(*inspection, finding));
  }
  if (list->count() == 0 && is_running()) {
    add_quietly(*list, "This fills in as the changes are tried.");
  } else if (list->count() == 0) {
    add_quietly(*list,
                inspection != nullptr
                    ? describe_lack_of_advice(*inspection)
                    : "Profile a program. If a kernel has its time, the advice there offers to capture a "
                      "launch. Or open a file that `cltare capture` has saved.");
  }
  list->addStretch();
  if (inspection != nullptr && !is_running()) add_quietly(*list, join(notes_on(*inspection), "\n\n"));
  advice_->setWidget(entries);
  entries->setBackgroundRole(QPalette::Base);
}

Status KernelPage::status() const {
  if (model_.measuring() == Measurement::capture) return {"Running your program…"};
  if (is_running()) return {"Counting, and trying changes…"};
  if (const QString obstacle = model_.obstacle_to(Measurement::inspection); !obstacle.isEmpty())
    return {obstacle};
  const InspectionPointer shown = finished();
  if (!shown) return {model_.kernel().inspection ? "Press Run to try changes." : ""};
  if (!is_checked(*shown)) return {"Not verified", role::bad};
  if (const Experiment& last = shown->experiments.back();
      !last.edited_file.empty() && !last.has_right_result())
    return {last.rejection ? "Your edit didn't run" : "Your edit gives another result", role::bad};
  const bool is_same = shown->original()->agreement.match == Agreement::Match::same;
  return {is_same ? "✓ Same result as in your program" : "✓ Your program's result, but for rounding",
          role::good};
}

void KernelPage::show_controls() {
  const bool has_kernel = model_.kernel().inspection != nullptr;
  run_->show_obstacle(is_running() ? QString() : model_.obstacle_to(Measurement::inspection));
  run_->show_progress(is_running() ? std::optional(model_.kernel().progress) : std::nullopt);
  if (is_running() && model_.is_program_asked_to_end()) run_->setText("Kill");
  if (!is_running() && (!has_kernel || devices_->count() == 0)) run_->setEnabled(false);
  split_->setEnabled(has_kernel && model_.measuring() == Measurement::none && model_.is_listed());
  status().show_in(*status_);
}

}  // namespace cltare
