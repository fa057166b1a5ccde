#include "ui/common/controls.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>

#include "ui/common/plain_text.h"

namespace cltare {
namespace {

QString without_marks(QString text) {
  return text.remove('&').remove("…");
}

}  // namespace

QPushButton* make_button(const QString& text) {
  return named(new QPushButton(text), without_marks(text));
}

QButtonGroup* add_choices(QBoxLayout& row, const QStringList& choices) {
  auto* group = new QButtonGroup(&row);
  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(2);
  for (int id = 0; id < choices.size(); ++id) {
    QPushButton* button = make_button(choices[id]);
    button->setCheckable(true);
    group->addButton(button, id);
    buttons->addWidget(button);
  }
  row.addLayout(buttons);
  return group;
}

void add_field(QBoxLayout& row, const QString& caption, QWidget* field, const QString& tip) {
  QLabel* label = quiet(plain_label(caption));
  label->setBuddy(field);
  field->setToolTip(tip);
  row.addWidget(label);
  row.addWidget(named(field, without_marks(caption)));
  row.addSpacing(6);
}

QLineEdit* short_field(const QString& text, const QString& sample) {
  auto* field = new QLineEdit(text);
  field->setTextMargins(3, 0, 0, 0);
  field->setFixedWidth(field->fontMetrics().horizontalAdvance(sample) + 16);
  return field;
}

QPushButton* make_link(QString text) {
  QPushButton* link = make_button(text.replace('&', "&&"));
  link->setFlat(true);
  link->setCursor(Qt::PointingHandCursor);
  return link;
}

QPushButton* make_fold(const QString& text, QWidget* content) {
  QPushButton* link = make_link(text);
  link->setCheckable(true);
  const auto show = [=](bool is_open) {
    link->setText(text + (is_open ? " ▾" : " ▸"));
    content->setVisible(is_open);
  };
  QObject::connect(link, &QPushButton::toggled, content, show);
  show(false);
  return link;
}

RunButton::RunButton(const QString& name) {
  setObjectName(name);
  setDefault(true);
  setFont(bold(font()));
  setMinimumSize(14 * fontMetrics().averageCharWidth(), 2 * fontMetrics().height());
  show_progress(std::nullopt);
  connect(this, &QPushButton::clicked, this, [this] { Q_EMIT progress_ ? stop_asked() : run_asked(); });
}

void RunButton::show_progress(std::optional<double> progress) {
  if (progress != progress_) update();
  progress_ = progress;
  setText(progress ? "St&op" : "&Run");
}

void RunButton::show_obstacle(const QString& obstacle) {
  setToolTip(obstacle);
  setEnabled(obstacle.isEmpty());
}

void RunButton::paintEvent(QPaintEvent* event) {
  QPushButton::paintEvent(event);
  if (!progress_) return;
  QPainter(this).fillRect(QRectF(5, height() - 5, *progress_ * (width() - 10), 2),
                          palette().highlightedText());
}

}  // namespace cltare
