#pragma once

#include "core/model/inspection.h"
#include "ui/export/page.h"

namespace cltare {

/// Its key figures, what to change, and what was tried.
Picture inspection_picture(const Inspection& inspection);
/// The same with its counted lines and its roofline. It must have counts.
Picture counts_picture(const Inspection& inspection);
/// The one that says most comes first.
std::vector<Picture> all_pictures(const Inspection& inspection);

}  // namespace cltare
