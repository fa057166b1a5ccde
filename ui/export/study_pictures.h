// A study's charts as pictures, with its question, answer and devices. Call these on the GUI thread.
#pragma once

#include "ui/export/page.h"
#include "ui/model/snapshot.h"

namespace cltare {

/// `view` is a position in the result's views.
Picture study_picture(const StudySnapshot& snapshot, std::size_t view);

std::vector<Picture> all_pictures(const StudySnapshot& snapshot);

}  // namespace cltare
