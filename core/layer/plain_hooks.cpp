#include "core/layer/hook.h"

namespace cltare::layer {

void hook_all_plainly() {
  const auto plainly = [](const TimedCall& call, auto... /*all*/) { call.write(); };
#define CLTARE_HOOK(name, ...) hook<CLTARE_SLOT(name)>(plainly);
  CLTARE_API_FUNCTIONS(CLTARE_HOOK)
}

}  // namespace cltare::layer
