#pragma once

#include <memory>

#include "core/study/result.h"

namespace cltare {

/// A study at one moment, with what it has found. It never changes, so threads can share it.
struct StudySnapshot {
  Study study;
  StudyResult result = result_of(study);
};

using StudyPointer = std::shared_ptr<const StudySnapshot>;

inline StudyPointer make_study_snapshot(Study study) {
  return std::make_shared<const StudySnapshot>(StudySnapshot{std::move(study)});
}

}  // namespace cltare
