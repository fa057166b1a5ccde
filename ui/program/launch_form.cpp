#include "ui/program/launch_form.h"

#include <QCheckBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "core/model/text.h"
#include "ui/common/plain_text.h"
#include "ui/common/settings.h"

namespace cltare {
namespace {

std::vector<std::string> words_in(const QLineEdit& field) {
  if (auto words = split_words(field.text().toStdString())) return std::move(*words);
  throw Failure(ErrorCode::bad_argument, "A quote is left open in the " +
                                             field.objectName().toLower().toStdString() +
                                             ". Close it, or put a backslash before it.");
}

std::string path_in(const QLineEdit& field) {
  const QString text = field.text().trimmed();
  return QFile::encodeName(text == "~" || text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text)
      .toStdString();
}

}  // namespace

LaunchForm::LaunchForm(WindowModel& model)
    : program_(new QLineEdit),
      arguments_(new QLineEdit),
      folder_(new QLineEdit),
      environment_(new QLineEdit),
      cold_(new QCheckBox("Empty driver &caches")),
      calls_only_(new QCheckBox("Ca&lls only")),
      run_(new QPushButton("&Run")),
      stop_(new QPushButton("St&op")) {
  const QSettings settings = open_settings();
  program_->setText(settings.value("program/file").toString());
  arguments_->setText(settings.value("program/arguments").toString());
  folder_->setText(settings.value("program/folder").toString());
  cold_->setChecked(settings.value("program/cold").toBool());
  calls_only_->setChecked(settings.value("program/calls_only").toBool());
  lay_out();
  stop_->setEnabled(false);
  connect(run_, &QPushButton::clicked, this, [this, &model] {
    try {
      model.start_program(launch());
      remember();
    } catch (const Failure& failure) {
      Q_EMIT failed(to_qt(failure.what()));
    }
  });
  connect(stop_, &QPushButton::clicked, &model, &WindowModel::stop);
  connect(&model, &WindowModel::measuring_changed, this, [this, &model] {
    run_->setToolTip(model.obstacle_to(Measurement::program));
    run_->setEnabled(run_->toolTip().isEmpty());
    stop_->setEnabled(model.measuring() == Measurement::program);
  });
}

void LaunchForm::lay_out() {
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  const auto add = [&](int row, int column, const QString& caption, QLineEdit* field, const QString& hint) {
    QLabel* label = plain_label(caption);
    label->setBuddy(field);
    field->setObjectName(QString(caption).remove('&'));
    field->setPlaceholderText(hint);
    grid->addWidget(label, row, column);
    grid->addWidget(field, row, column + 1);
    connect(field, &QLineEdit::returnPressed, run_, &QPushButton::click);
  };
  const auto add_chooser = [&](int row, QLineEdit* field, QString (*ask)(QWidget*)) {
    auto* button = new QPushButton("Choose…");
    grid->addWidget(button, row, 2);
    connect(button, &QPushButton::clicked, this, [this, field, ask] {
      if (const QString path = ask(this); !path.isEmpty()) field->setText(path);
    });
  };
  add(0, 0, "&Program", program_, "a path, or a name on the PATH");
  add_chooser(0, program_,
              [](QWidget* parent) { return QFileDialog::getOpenFileName(parent, "Choose a program"); });
  add(0, 3, "&Arguments", arguments_, "quoted as in a shell");
  add(1, 0, "Folder", folder_, "where it runs; cltare's own if empty");
  add_chooser(1, folder_,
              [](QWidget* parent) { return QFileDialog::getExistingDirectory(parent, "Choose its folder"); });
  add(1, 3, "Env&ironment", environment_, "NAME=value OTHER=value");
  cold_->setObjectName("Empty caches");
  cold_->setToolTip("Shows what a first run costs. Your own caches are left alone.");
  calls_only_->setObjectName("Calls only");
  calls_only_->setToolTip("Adds no events, which slows the program less but times no kernel.");
  run_->setObjectName("Run program");
  stop_->setObjectName("Stop program");
  grid->addWidget(cold_, 0, 5);
  grid->addWidget(calls_only_, 1, 5);
  grid->addWidget(run_, 0, 6);
  grid->addWidget(stop_, 1, 6);
}

Launch LaunchForm::launch() const {
  if (path_in(*program_).empty()) throw Failure(ErrorCode::bad_argument, "Choose the program to profile.");
  Launch launch{{words_in(*arguments_), path_in(*folder_), calls_only_->isChecked()}, {}, cold_->isChecked()};
  launch.program.arguments.insert(launch.program.arguments.begin(), path_in(*program_));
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
  settings.setValue("program/file", program_->text());
  settings.setValue("program/arguments", arguments_->text());
  settings.setValue("program/folder", folder_->text());
  settings.setValue("program/cold", cold_->isChecked());
  settings.setValue("program/calls_only", calls_only_->isChecked());
}

}  // namespace cltare
