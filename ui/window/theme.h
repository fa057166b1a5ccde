#pragma once

class QMenu;

namespace cltare {

/// Adds the choice of palette, and applies the one that was last chosen.
void add_theme_actions(QMenu& menu);

}  // namespace cltare
