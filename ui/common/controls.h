// Small controls that several pages share.
#pragma once

#include <QPushButton>

class QBoxLayout;
class QButtonGroup;
class QLineEdit;

namespace cltare {

/// Named after its text.
QPushButton* make_button(const QString& text);

/// Adds a row of buttons of which one is chosen. Their ids are their positions.
QButtonGroup* add_choices(QBoxLayout& row, const QStringList& choices);

/// Adds `field` behind its caption, and names it after that.
void add_field(QBoxLayout& row, const QString& caption, QWidget* field, const QString& tip);

/// With room for `sample`. Numbers go in such fields too: a spin box drops the keys that it doesn't know, and
/// so turns 1e3 into 13, where a parser can say what is wrong.
QLineEdit* short_field(const QString& text, const QString& sample);

/// A button that looks like a link. Its text may be the user's own.
QPushButton* make_link(QString text);

/// A link that shows and hides `content`, which is hidden at first.
QPushButton* make_fold(const QString& text, QWidget* content);

/// A page's main button, which starts a measurement and then stops it.
class RunButton : public QPushButton {
  Q_OBJECT

 public:
  explicit RunButton(const QString& name);

  /// `progress` is the share that is done, or none while nothing runs.
  void show_progress(std::optional<double> progress);
  /// Switches it off, with the reason in its tooltip, unless the text is empty.
  void show_obstacle(const QString& obstacle);

 Q_SIGNALS:
  void run_asked();
  void stop_asked();

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::optional<double> progress_;
};

}  // namespace cltare
