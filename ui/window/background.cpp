#include "ui/window/background.h"

#include "core/model/error.h"
#include "ui/common/plain_text.h"

namespace cltare {

void Background::start(std::function<Continuation()> work) {
  threads_.start([this, work = std::move(work)] {
    Continuation then;
    try {
      then = work();
    } catch (const std::exception& error) {
      then = [this, message = to_qt(error_of(error).message)] { Q_EMIT failed(message); };
    }
    QMetaObject::invokeMethod(this, then, Qt::QueuedConnection);
  });
}

}  // namespace cltare
