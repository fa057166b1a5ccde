#include "core/layer/hook.h"

namespace cltare::layer {

void hook_all_plainly() {
#define CLTARE_HOOK(name, ...) hook_plainly<CLTARE_SLOT(name)>();
  CLTARE_API_FUNCTIONS(CLTARE_HOOK)
}

}  // namespace cltare::layer
