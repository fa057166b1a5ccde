#pragma once

#include <QHeaderView>
#include <QTreeWidget>

namespace cltare {

/// Makes a tree a plain table, whose columns fit their contents.
inline void style_as_table(QTreeWidget& tree) {
  tree.setFrameShape(QFrame::NoFrame);
  tree.setUniformRowHeights(true);
  tree.setAlternatingRowColors(true);
  tree.header()->setSectionResizeMode(QHeaderView::ResizeToContents);
}

}  // namespace cltare
