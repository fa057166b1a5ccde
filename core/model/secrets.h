#pragma once

#include <string>
#include <vector>

namespace cltare {

constexpr std::string_view secret_mask = "***";

/// A command line as it may be stored and shown. The mask takes the place of each password in a URL or after
/// a user, and of each value whose name is like `--token` or `DB_PASSWORD`, also inside a script or a header.
std::vector<std::string> with_secrets_masked(std::vector<std::string> arguments);

}  // namespace cltare
