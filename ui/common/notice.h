#pragma once

#include <QPlainTextEdit>

namespace cltare {

/// A strip of plain text that can be copied, and that is hidden while it has nothing to say.
class Notice : public QPlainTextEdit {
 public:
  enum class Tone : std::uint8_t { note, error };

  Notice(Tone tone, const QString& name);

  /// Empty text hides it.
  void say(const QString& text);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fit_height();

  Tone tone_;
};

}  // namespace cltare
