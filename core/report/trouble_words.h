// The words for what undermines a run's figures: its failure, and work that was not seen.
#pragma once

#include "core/report/finding_words.h"

namespace cltare {

FindingWords words_for(const evidence::UnseenWork& seen);
/// `job` is null for a probe.
FindingWords words_for(const evidence::RunFailure& seen, const Plan* job);
FindingWords words_for(const evidence::ProgramFailure& seen);

/// The first gap as a clause, such as "from 2.10 s on, the recording was full".
std::string describe_first_gap(const evidence::UnseenWork& seen);

}  // namespace cltare
