#include "ui/program/launch_form.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>

#include "core/model/secrets.h"
#include "core/model/text.h"
#include "core/report/summary.h"
#include "core/tracing/typed_command.h"
#include "core/tracing/user_process.h"
#include "core/workload/description.h"
#include "ui/common/controls.h"
#include "ui/common/plain_text.h"
#include "ui/common/status.h"
#include "ui/export/captions.h"
#include "ui/look/settings.h"

namespace cltare {
namespace {

std::vector<std::string> words_in(const QLineEdit& field) {
  if (auto words = split_words(field.text().toStdString())) return std::move(*words);
  throw Failure(ErrorCode::bad_argument, "A quote is left open in the " +
                                             field.objectName().toLower().toStdString() +
                                             ". Close it, or put a backslash before it.");
}

/// The settings keep only a secret's mask, which must not reach the program in its place.
void reject_masks(const std::vector<std::string>& arguments) {
  std::vector<std::string> filled = arguments;
  for (std::string& word : filled) word = replaced(word, secret_mask, "secret");
  const std::vector<std::string> masked = with_secrets_masked(filled);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (filled[index] == arguments[index] || masked[index] != arguments[index]) continue;
    throw Failure(ErrorCode::bad_argument,
                  "cltare doesn't remember secrets. Type the value again in place of " +
                      std::string(secret_mask) + " in the arguments.");
  }
}

QString without_secrets(const QLineEdit& field) {
  const std::vector<std::string> typed = words_in(field);
  const std::vector<std::string> masked = with_secrets_masked(typed);
  QStringList words;
  for (std::size_t index = 0; index < masked.size(); ++index) {
    // Quotes would take the meaning from these.
    const bool is_special = typed[index] == "<" ||
                            (typed[index].starts_with("~/") && typed[index].find(' ') == std::string::npos);
    words << to_qt(is_special ? masked[index] : format_command_line({{masked[index]}}));
  }
  return masked == typed ? field.text() : words.join(' ');
}

std::string path_in(const QLineEdit& field) {
  return with_home(QFile::encodeName(field.text().trimmed()).toStdString());
}

Status program_status(const WindowModel& model) {
  const Shown& shown = model.program();
  const Recording& recording = shown.current->recording;
  if (model.is_program_asked_to_end()) return {"It has been asked to end. Kill ends it at once."};
  if (shown.is_running) return {"Running…"};
  const bool is_kept = !shown.is_opened && !model.program_file().empty();
  if (!recording.run && is_kept)
    return {"What was recorded is in " + to_qt(model.program_file().string()), role::bad};
  if (!recording.run) return {"Your program needs no changes and no recompiling."};
  if (recording.outcome && recording.outcome->is_empty()) return {"Nothing was recorded."};
  const bool is_stopped = was_stopped(recording);
  QString outcome = is_stopped ? "It was stopped." : "It is incomplete.";
  if (recording.complete()) outcome = to_qt(describe_outcome(recording));
  const bool has_failed =
      !is_stopped && (!recording.complete() || recording.outcome->exit_status.value_or(0) != 0);
  const QString file = is_kept ? " It is kept under Compare, with your source lines." : "";
  const QString source = "A recording from " + format_date(recording.run->unix_time) + ". ";
  return {(shown.is_opened ? source : "") + outcome + file, has_failed ? role::bad : role::quiet};
}

}  // namespace

LaunchForm::LaunchForm(WindowModel& model)
    : model_(model),
      program_(new QLineEdit),
      arguments_(new QLineEdit),
      folder_(new QLineEdit),
      environment_(new QLineEdit),
      input_(new QLineEdit),
      cold_(named(new QCheckBox("Empty driver &caches"), "Empty caches")),
      calls_only_(named(new QCheckBox("Ca&lls only"), "Calls only")),
      no_stacks_(named(new QCheckBox("No stac&ks"), "No stacks")),
      no_samples_(named(new QCheckBox("No samples"), "No samples")),
      status_(named(line_label(), "Program status")),
      run_(new RunButton("Run program")) {
  const QSettings settings = open_settings();
  program_->setText(settings.value("program/file").toString());
  arguments_->setText(settings.value("program/arguments").toString());
  folder_->setText(settings.value("program/folder").toString());
  input_->setText(settings.value("program/input").toString());
  cold_->setChecked(settings.value("program/cold").toBool());
  calls_only_->setChecked(settings.value("program/calls_only").toBool());
  no_stacks_->setChecked(settings.value("program/no_stacks").toBool());
  no_samples_->setChecked(settings.value("program/no_samples").toBool());
  lay_out();
  show_state();
  for (QLineEdit* field : {program_, arguments_, folder_, environment_, input_}) {
    connect(field, &QLineEdit::returnPressed, this, &LaunchForm::start);
    connect(field, &QLineEdit::textChanged, this, &LaunchForm::edited);
  }
  for (QCheckBox* box : {cold_, calls_only_, no_stacks_, no_samples_})
    connect(box, &QCheckBox::clicked, this, &LaunchForm::edited);
  connect(this, &LaunchForm::edited, this, &LaunchForm::show_state);
  connect(run_, &RunButton::run_asked, this, &LaunchForm::start);
  connect(run_, &RunButton::stop_asked, &model, &WindowModel::stop);
  connect(&model, &WindowModel::measuring_changed, this, &LaunchForm::show_state);
  connect(&model, &WindowModel::program_changed, this, &LaunchForm::show_opened);
  connect(&model, &WindowModel::program_changed, this, &LaunchForm::show_state);
}

void LaunchForm::lay_out() {
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  const auto add = [&](QBoxLayout& row, const QString& caption, QLineEdit* field, const QString& hint) {
    field->setPlaceholderText(hint);
    field->setTextMargins(3, 0, 0, 0);
    add_field(row, caption, field, {});
  };
  const auto add_chooser = [&](QBoxLayout& row, QLineEdit* field, QString (*ask)(QWidget*)) {
    auto* button = new QPushButton("Choose…");
    row.insertWidget(row.count() - 1, button);
    connect(button, &QPushButton::clicked, this, [this, field, ask] {
      if (const QString path = ask(this); !path.isEmpty()) field->setText(path);
    });
  };
  auto* command = new QHBoxLayout;
  add(*command, "&Program", program_, "a path, a name on the PATH, or a whole command");
  add_chooser(*command, program_,
              [](QWidget* parent) { return QFileDialog::getOpenFileName(parent, "Choose a program"); });
  add(*command, "&Arguments", arguments_, "quoted as in a shell");
  command->addWidget(run_);

  auto* more = new QWidget;
  auto* surroundings = new QHBoxLayout(more);
  surroundings->setContentsMargins(0, 0, 0, 0);
  add(*surroundings, "Folder", folder_, "where it runs; cltare's own if empty");
  add_chooser(*surroundings, folder_,
              [](QWidget* parent) { return QFileDialog::getExistingDirectory(parent, "Choose its folder"); });
  add(*surroundings, "I&nput", input_, "a file to read");
  add(*surroundings, "Env&ironment", environment_, "NAME=value OTHER=value");
  surroundings->addWidget(calls_only_);
  surroundings->addWidget(no_stacks_);
  surroundings->addWidget(no_samples_);
  no_samples_->setToolTip("Takes no samples, and so names no function of your own code.");
  no_stacks_->setToolTip(
      "Records no call stacks, which slows the program less but finds no lines and no loops.");
  cold_->setToolTip("Shows what a first run costs. Your own caches are left alone.");
  calls_only_->setToolTip("Adds no events, which slows the program less but times no kernel.");
  status_->setAlignment(Qt::AlignRight);

  auto* row = new QHBoxLayout;
  column().addLayout(command);
  column().addLayout(row);
  column().addWidget(more);
  fold_ = make_fold("More options", more);
  unfold_what_is_set();
  row->addWidget(cold_);
  row->addWidget(fold_);
  row->addWidget(status_, 1);
}

void LaunchForm::unfold_what_is_set() {
  if (!folder_->text().isEmpty() || !input_->text().isEmpty() || calls_only_->isChecked() ||
      no_stacks_->isChecked() || no_samples_->isChecked())
    fold_->setChecked(true);
}

void LaunchForm::start() {
  try {
    const Launch wanted = launch();
    // A typing error should cost neither the results that are shown nor the command that is remembered.
    std::error_code ignored;
    if (!wanted.program.folder.empty() && !std::filesystem::is_directory(wanted.program.folder, ignored))
      throw Failure(ErrorCode::bad_argument,
                    "The folder " + in_quotes(wanted.program.folder) + " does not exist.");
    find_program(wanted.program.arguments.front(), wanted.program.folder, wanted.environment);
    if (model_.measuring() == Measurement::none) started_with_ = fields();
    model_.start_program(wanted);
    remember();
  } catch (const Failure& failure) {
    Q_EMIT failed(to_qt(failure.what()));
  }
}

QVariantList LaunchForm::fields() const {
  return {program_->text(),         arguments_->text(),      folder_->text(),
          environment_->text(),     input_->text(),          cold_->isChecked(),
          calls_only_->isChecked(), no_stacks_->isChecked(), no_samples_->isChecked()};
}

bool LaunchForm::has_changed() const {
  return model_.program().has_results() && !model_.program().is_opened && fields() != started_with_;
}

/// The fields say what is shown. Ctrl+Z brings back what each had.
void LaunchForm::show_opened() {
  const Recording& recording = model_.program().current->recording;
  const Program* program = recording.program();
  if (!model_.program().is_opened || program == nullptr || program->arguments.empty()) return;
  const auto fill = [](QLineEdit* field, const std::string& text) {
    field->selectAll();
    field->insert(to_qt(text));
    field->setCursorPosition(0);
  };
  const std::vector<std::string> words = with_secrets_masked(program->arguments);
  fill(program_, format_command_line({{words.front()}}));
  fill(arguments_, format_command_line({{words.begin() + 1, words.end()}}));
  std::error_code ignored;
  fill(folder_, std::filesystem::is_directory(program->folder, ignored) ? program->folder : "");
  for (QLineEdit* unrecorded : {environment_, input_}) fill(unrecorded, "");
  cold_->setChecked(recording.run->start == Start::cold);
  calls_only_->setChecked(program->is_calls_only);
  no_stacks_->setChecked(program->stacks == Program::Stacks::off);
  no_samples_->setChecked(program->sampling == Program::Sampling::off &&
                          program->stacks == Program::Stacks::on);
  unfold_what_is_set();
}

void LaunchForm::show_state() {
  const bool is_running = model_.measuring() == Measurement::program;
  run_->show_obstacle(is_running ? QString() : model_.obstacle_to(Measurement::program));
  run_->show_progress(is_running ? std::optional(0.0) : std::nullopt);
  if (model_.is_program_asked_to_end()) run_->setText("Kill");
  (has_changed() ? stale_status() : program_status(model_)).show_in(*status_);
}

/// A path that was chosen or typed needs no quotes.
bool LaunchForm::names_one_file() const {
  std::error_code ignored;
  return !path_in(*program_).empty() &&
         exists(std::filesystem::path(path_in(*folder_)) / path_in(*program_), ignored);
}

Launch LaunchForm::launch() const {
  Launch launch{.program = {{}, path_in(*folder_), calls_only_->isChecked()},
                .is_cold = cold_->isChecked(),
                .wants_stacks = !no_stacks_->isChecked(),
                .wants_samples = !no_samples_->isChecked(),
                .input = path_in(*input_)};
  if (names_one_file()) {
    launch.program.arguments = {path_in(*program_)};
  } else {
    add_typed_words(launch, QFile::encodeName(program_->text().trimmed()).toStdString(), "program");
  }
  if (launch.program.arguments.empty())
    throw Failure(ErrorCode::bad_argument, "Choose the program to profile.");
  add_typed_words(launch, arguments_->text().toStdString(), "arguments");
  reject_masks(launch.program.arguments);
  for (const std::string& entry : words_in(*environment_)) {
    const std::size_t sign = entry.find('=');
    if (sign == 0 || sign == std::string::npos) {
      throw Failure(ErrorCode::bad_argument,
                    "The environment's " + in_quotes(entry) + " is not allowed: use NAME=value.");
    }
    launch.environment[entry.substr(0, sign)] = entry.substr(sign + 1);
  }
  return launch;
}

void LaunchForm::remember() const {
  QSettings settings = open_settings();
  settings.setValue("program/file", names_one_file() ? program_->text() : without_secrets(*program_));
  settings.setValue("program/arguments", without_secrets(*arguments_));
  settings.setValue("program/input", input_->text());
  settings.setValue("program/folder", folder_->text());
  settings.setValue("program/cold", cold_->isChecked());
  settings.setValue("program/calls_only", calls_only_->isChecked());
  settings.setValue("program/no_stacks", no_stacks_->isChecked());
  settings.setValue("program/no_samples", no_samples_->isChecked());
}

}  // namespace cltare
