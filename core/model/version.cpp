#include "core/model/version.h"

namespace cltare {

std::string_view version() {
  return CLTARE_VERSION;
}

}  // namespace cltare
