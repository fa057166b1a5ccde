#pragma once

#include <QObject>
#include <QThreadPool>
#include <atomic>
#include <functional>

namespace cltare {

/// Runs slow work off the GUI thread, so that the window never freezes. Destroying it waits for the work.
class Background : public QObject {
  Q_OBJECT

 public:
  using Continuation = std::function<void()>;

  explicit Background(int threads) { threads_.setMaxThreadCount(threads); }
  ~Background() override { is_closing_ = true; }

  /// What `work` returns is then called on the GUI thread.
  void start(std::function<Continuation()> work);

  /// For work that can end early.
  [[nodiscard]] bool is_closing() const { return is_closing_; }

 Q_SIGNALS:
  /// `work` threw.
  void failed(const QString& message);

 private:
  std::atomic<bool> is_closing_ = false;
  QThreadPool threads_;
};

}  // namespace cltare
