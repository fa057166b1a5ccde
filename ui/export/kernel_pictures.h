#pragma once

#include "core/model/inspection.h"
#include "ui/export/page.h"

namespace cltare {

/// Its key figures, what to change, and what was tried.
Picture inspection_picture(const Inspection& inspection);

}  // namespace cltare
