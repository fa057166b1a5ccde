#include "ui/program/trace_controller.h"

#include <QDeadlineTimer>
#include <QStringDecoder>
#include <csignal>

#include "core/model/text.h"
#include "ui/run/live_analysis.h"

namespace cltare {

void TraceController::run(const Launch& launch) {
  should_stop_ = false;
  Q_EMIT updated({.is_running = true});
  thread_.start([this, launch] {
    try {
      record(launch);
    } catch (const std::exception& error) {
      publish(make_snapshot({.outcome = Outcome{.error = error_of(error)}}));
    }
  });
}

void TraceController::record(const Launch& launch) {
  LiveAnalysis analysis([this](const SnapshotPointer& snapshot) { publish(snapshot); });
  const auto keep = [&](const Trace& batch) { analysis.add(batch); };
  QDeadlineTimer patience(QDeadlineTimer::Forever);
  const auto next_signal = [&] {
    if (!should_stop_) return 0;
    if (!patience.isForever()) return patience.hasExpired() ? SIGKILL : 0;
    patience.setRemainingTime(500);
    return SIGTERM;
  };
  QStringDecoder decoder(QStringDecoder::Utf8);  // A character can be cut in two.
  const auto pass_on = [&](const std::string& bytes) {
    const QString text = decoder(QByteArrayView(bytes));
    const QString plain = QString::fromStdString(
        printable_lines(replaced(replaced(text.toStdString(), "\r\n", "\n"), "\r", "\n")));
    QMetaObject::invokeMethod(this, [this, plain] { Q_EMIT wrote(plain); }, Qt::QueuedConnection);
  };
  trace_program(launch, {keep, next_signal, pass_on});
}

void TraceController::publish(const SnapshotPointer& snapshot) {
  QMetaObject::invokeMethod(
      this, [this, snapshot] { Q_EMIT updated({snapshot, snapshot, !snapshot->trace.outcome}); },
      Qt::QueuedConnection);
}

}  // namespace cltare
